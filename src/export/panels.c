/* What each kind of montage shows. */
#include "export/montage.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "store/label.h"
#include "study/tables.h"

/* Such as ", u = 0.48", and nothing for a missing value. */
static ds_short_text score(const char *name, double value)
{
    ds_short_text label = {""};
    if (!isnan(value))
        snprintf(label.text, sizeof label.text, ", %s = %.2f", name, value);
    return label;
}

static ds_short_text universality(ds_address dim)
{
    return score("u", dim.model->scores ? dim.model->scores->universality[dim.dim] : NAN);
}

static double number_in(const ds_table *table, size_t row, const char *column)
{
    return ds_table_number(table, row, ds_table_find(table, column));
}

static const char *text_in(const ds_table *table, size_t row, const char *column)
{
    return ds_table_text(table, row, ds_table_find(table, column));
}

static bool address_in(const ds_study *study, const ds_table *table, size_t row, ds_address *dim,
                       ds_error *err)
{
    double number = number_in(table, row, "dim");
    dim->model = ds_study_model(study, text_in(table, row, "model"), err);
    if (!dim->model || !ds_study_need_fit(study, dim->model, err))
        return false;
    if (!(number >= 0 && number < (double)dim->model->fit->width))
        return ds_fail(err, "%s has no dimension %g", dim->model->name, number);
    dim->dim = (size_t)number;
    return true;
}

static bool start(ds_montage *montage, size_t count, ds_arena *arena, ds_error *err)
{
    *montage = (ds_montage){.panel_count = count, .panels = ds_new(arena, ds_panel, count, err)};
    return montage->panels;
}

static bool fill_panel(const ds_study *study, ds_address dim, ds_short_text scores, bool capped,
                       ds_panel *panel, ds_arena *arena, ds_error *err)
{
    *panel = (ds_panel){.model = dim.model};
    panel->lines[0] = dim.model->name;
    panel->lines[1] = ds_arena_format(arena, err, "dim %zu%s", dim.dim, scores.text);
    panel->lines[2] =
        dim.model->fit->dims[dim.dim].dead ? "no image loads on it" : ds_dim_name(study, dim, arena, err);
    return panel->lines[1] && panel->lines[2] && ds_study_top(study, dim, capped, &panel->top, err);
}

static const char *stale_mark(const ds_model *model)
{
    return model->state == DS_STALE ? " (stale)" : "";
}

bool ds_montage_grid(const ds_study *study, ds_address dim, bool capped, ds_montage *montage, ds_arena *arena,
                     ds_error *err)
{
    ds_panel panel;
    if (!start(montage, 1, arena, err) ||
        !fill_panel(study, dim, (ds_short_text){""}, capped, &panel, arena, err))
        return false;
    const char *name = panel.lines[2];
    montage->is_grid = true;
    montage->panels[0] = (ds_panel){.top = panel.top, .model = dim.model};
    montage->title =
        ds_arena_format(arena, err, "%s:%zu%s%s", dim.model->name, dim.dim, *name ? " · " : "", name);
    montage->note = ds_arena_format(
        arena, err, "rank %zu, fit %s%s%s%s", study->rank, ds_fit_text(dim.model->fit).text,
        universality(dim).text, score("η²", dim.model->fit->dims[dim.dim].eta2).text, stale_mark(dim.model));
    return montage->title && montage->note;
}

bool ds_montage_sheet(const ds_study *study, const ds_address *dims, size_t count, bool capped,
                      ds_montage *montage, ds_arena *arena, ds_error *err)
{
    const ds_model *first = dims[0].model;
    bool mixed = false;
    for (size_t i = 0; i < count; i++)
        mixed |= dims[i].model != first;
    if (!start(montage, count, arena, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!fill_panel(study, dims[i], universality(dims[i]), capped, &montage->panels[i], arena, err))
            return false;
        if (!mixed)
            montage->panels[i].lines[0] = NULL;
    }
    montage->title = !mixed ? first->name : ds_arena_format(arena, err, "%zu dimensions", count);
    montage->note = !mixed ? ds_arena_format(arena, err, "rank %zu, fit %s%s%s", study->rank,
                                             ds_fit_text(first->fit).text,
                                             score("U", first->universality).text, stale_mark(first))
                           : ds_arena_format(arena, err, "rank %zu", study->rank);
    return montage->title && montage->note;
}

bool ds_montage_matches(const ds_study *study, ds_address dim, const ds_table *matches, ds_selection rows,
                        bool capped, ds_montage *montage, ds_arena *arena, ds_error *err)
{
    if (!start(montage, rows.count + 1, arena, err) ||
        !fill_panel(study, dim, universality(dim), capped, montage->panels, arena, err))
        return false;
    montage->panels[0].framed = true;
    for (size_t i = 0; i < rows.count; i++) {
        ds_address match;
        if (!address_in(study, matches, rows.rows[i], &match, err) ||
            !fill_panel(study, match, score("cos²", number_in(matches, rows.rows[i], "cos2")), capped,
                        &montage->panels[i + 1], arena, err))
            return false;
    }
    montage->title = ds_arena_format(arena, err, "%s:%zu and its matches", dim.model->name, dim.dim);
    montage->note = ds_arena_format(arena, err, "rank %zu, %zu of %zu other models%s", study->rank,
                                    rows.count, matches->row_count, stale_mark(dim.model));
    return montage->title && montage->note;
}

static bool representatives(const ds_study *study, const ds_result *result, const ds_table *table,
                            ds_selection rows, ds_montage *montage, ds_arena *arena, ds_error *err)
{
    (void)result;
    for (size_t i = 0; i < rows.count; i++) {
        ds_address dim;
        ds_panel *panel = &montage->panels[i];
        if (!address_in(study, table, rows.rows[i], &dim, err) ||
            !fill_panel(study, dim, (ds_short_text){""}, true, panel, arena, err))
            return false;
        double models = number_in(table, rows.rows[i], "models");
        panel->lines[0] =
            ds_arena_format(arena, err, "cluster %.0f, in %.0f model%s",
                            number_in(table, rows.rows[i], "cluster"), models, models == 1 ? "" : "s");
        panel->lines[1] = ds_arena_format(arena, err, "%s:%zu", dim.model->name, dim.dim);
        if (!panel->lines[0] || !panel->lines[1])
            return false;
    }
    return true;
}

static bool concepts(const ds_study *study, const ds_result *result, const ds_table *table, ds_selection rows,
                     ds_montage *montage, ds_arena *arena, ds_error *err)
{
    const ds_result_table *top = ds_result_find_table(result, "top", err);
    if (!top)
        return false;
    size_t concept_column = ds_table_find(top->table, "concept");
    for (size_t i = 0; i < rows.count; i++) {
        ds_panel *panel = &montage->panels[i];
        double concept = number_in(table, rows.rows[i], "concept"),
               models = number_in(table, rows.rows[i], "models");
        panel->lines[1] = ds_arena_format(arena, err, "concept %.0f, in %.0f model%s", concept, models,
                                          models == 1 ? "" : "s");
        panel->lines[2] = text_in(table, rows.rows[i], "name");
        if (!panel->lines[1])
            return false;
        for (size_t row = 0; row < top->table->row_count && panel->top.count < DS_STORED_TOP; row++) {
            if (ds_table_number(top->table, row, concept_column) != concept)
                continue;
            double image = number_in(top->table, row, "row");
            if (image >= 0 && image < (double)study->images->count)
                panel->top.rows[panel->top.count++] = (uint32_t)image;
        }
    }
    return true;
}

static size_t column_of(const char *label)
{
    size_t column = 0;
    while (column + 1 < DS_CLASS_COUNT && strcmp(ds_label_class_name((ds_label_class)column), label) != 0)
        column++;
    return column;
}

/* A row for each level of universality and a column for each label, with a gap where there is no example. */
static bool examples(const ds_study *study, const ds_result *result, const ds_table *table, ds_selection rows,
                     ds_montage *montage, ds_arena *arena, ds_error *err)
{
    (void)result;
    if (!start(montage, rows.count * DS_CLASS_COUNT, arena, err))
        return false;
    montage->across = DS_CLASS_COUNT;
    montage->panel_count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const char *group = text_in(table, rows.rows[i], "group"),
                   *label = text_in(table, rows.rows[i], "label");
        if (!i || strcmp(group, text_in(table, rows.rows[i - 1], "group")) != 0)
            montage->panel_count += DS_CLASS_COUNT;
        ds_panel *panel = &montage->panels[montage->panel_count - DS_CLASS_COUNT + column_of(label)];
        ds_address dim;
        if (!address_in(study, table, rows.rows[i], &dim, err) ||
            !fill_panel(study, dim, (ds_short_text){""}, true, panel, arena, err))
            return false;
        panel->lines[0] = ds_arena_format(arena, err, "%s, %s", label, group);
        panel->lines[1] =
            ds_arena_format(arena, err, "%s:%zu%s", dim.model->name, dim.dim, universality(dim).text);
        if (!panel->lines[0] || !panel->lines[1])
            return false;
    }
    return true;
}

const ds_result_montage *ds_result_montage_of(const char *analysis)
{
    static const ds_result_montage kinds[] = {
        {"labels", "montage", "Examples of each label, by universality", "montage", examples},
        {"clusters", "representatives", "The representatives of clusters", "clusters", representatives},
        {"atlas", "concepts", "The consensus of each concept", "concepts", concepts},
    };
    for (size_t i = 0; i < DS_COUNT(kinds); i++) {
        if (!strcmp(kinds[i].analysis, analysis))
            return &kinds[i];
    }
    return NULL;
}

bool ds_montage_of_result(const ds_study *study, const ds_result_montage *kind, const ds_result *result,
                          const char *filter, size_t limit, ds_montage *montage, ds_arena *arena,
                          ds_error *err)
{
    const ds_result_table *table = ds_result_find_table(result, kind->table, err);
    ds_selection rows;
    if (!table || !ds_select(&rows, table->table, filter, NULL, arena, err))
        return false;
    if (!rows.count)
        return ds_fail(err, "there is nothing to show: no row of the table %s is left", kind->table);
    rows.count = DS_MIN(rows.count, limit);
    if (!start(montage, rows.count, arena, err) ||
        !kind->fill(study, result, table->table, rows, montage, arena, err))
        return false;
    montage->title = kind->title;
    montage->note = rows.count < table->table->row_count
                        ? ds_arena_format(arena, err, "rank %zu, %zu of %s", study->rank, rows.count,
                                          ds_count_text(table->table->row_count).text)
                        : ds_arena_format(arena, err, "rank %zu", study->rank);
    return montage->note;
}
