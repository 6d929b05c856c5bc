/* What each kind of montage shows. */
#include "export/montage.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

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

static bool address_in(const ds_study *study, const ds_table *table, size_t row, ds_address *dim,
                       ds_error *err)
{
    double number = ds_get_number(table, row, "dim");
    dim->model = ds_study_model(study, ds_get_text(table, row, "model"), err);
    if (!dim->model || !ds_study_need_fit(study, dim->model, err))
        return false;
    if (!(number >= 0 && number < (double)dim->model->fit->width))
        return ds_fail(err, "%s has no dimension %g", dim->model->name, number);
    dim->dim = (size_t)number;
    return true;
}

static bool start(ds_montage *montage, size_t count, ds_arena *arena, ds_error *err)
{
    *montage = (ds_montage){.panel_count = count, .panels = ds_new(arena, ds_montage_panel, count, err)};
    return montage->panels;
}

static bool fill_panel(const ds_study *study, ds_address dim, ds_short_text scores, bool capped,
                       ds_montage_panel *panel, ds_arena *arena, ds_error *err)
{
    *panel = (ds_montage_panel){.model = dim.model};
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
    ds_montage_panel panel;
    if (!start(montage, 1, arena, err) ||
        !fill_panel(study, dim, (ds_short_text){""}, capped, &panel, arena, err))
        return false;
    const char *name = panel.lines[2];
    montage->is_grid = true;
    montage->panels[0] = (ds_montage_panel){.top = panel.top, .model = dim.model};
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
            !fill_panel(study, match, score("cos²", ds_get_number(matches, rows.rows[i], "cos2")), capped,
                        &montage->panels[i + 1], arena, err))
            return false;
    }
    montage->title = ds_arena_format(arena, err, "%s:%zu and its matches", dim.model->name, dim.dim);
    montage->note = ds_arena_format(arena, err, "rank %zu, %zu of %zu other models%s", study->rank,
                                    rows.count, matches->row_count, stale_mark(dim.model));
    return montage->title && montage->note;
}

static bool fill_dim_panel(const ds_study *study, const ds_table *table, size_t row, const char *caption,
                           ds_montage_panel *panel, ds_arena *arena, ds_error *err)
{
    ds_address dim;
    if (!address_in(study, table, row, &dim, err))
        return false;
    if (!fill_panel(study, dim, (ds_short_text){""}, true, panel, arena, err))
        return false;

    panel->lines[0] = caption;
    panel->lines[1] = ds_format(arena, "%s:%zu%s", dim.model->name, dim.dim, universality(dim).text);
    return true;
}

static void fill_concept_panel(const ds_study *study, const ds_table *table, size_t row, const char *caption,
                               const ds_table *pictures, ds_montage_panel *panel)
{
    panel->lines[1] = caption;
    panel->lines[2] = ds_get_text(table, row, "name");

    double concept = ds_get_number(table, row, "concept");
    size_t concepts = ds_table_find(pictures, "concept");
    for (size_t i = 0; i < pictures->row_count && panel->top.count < DS_STORED_TOP; i++) {
        if (ds_table_number(pictures, i, concepts) != concept)
            continue;

        double image = ds_get_number(pictures, i, "row");
        if (image >= 0 && image < (double)study->images->count)
            panel->top.rows[panel->top.count++] = (uint32_t)image;
    }
}

static bool fill_result_panels(const ds_study *study, const ds_result_montage *kind, const ds_result *result,
                               const ds_table *table, ds_selection rows, ds_montage *montage, ds_arena *arena,
                               ds_error *err)
{
    const ds_result_table *pictures = NULL;
    if (kind->pictures) {
        pictures = ds_result_find_table(result, kind->pictures, err);
        if (!pictures)
            return false;
    }

    ds_panel_caption *captions = ds_few(arena, ds_panel_caption, rows.count);
    size_t places = 0;
    for (size_t i = 0; i < rows.count; i++) {
        captions[i] = kind->caption(table, rows, i, arena);
        places = DS_MAX(places, captions[i].place + 1);
    }
    if (kind->across)
        places = (places + kind->across - 1) / kind->across * kind->across;
    if (!start(montage, places, arena, err))
        return false;
    montage->across = kind->across;

    for (size_t i = 0; i < rows.count; i++) {
        ds_montage_panel *panel = &montage->panels[captions[i].place];
        if (pictures)
            fill_concept_panel(study, table, rows.rows[i], captions[i].text, pictures->table, panel);
        else if (!fill_dim_panel(study, table, rows.rows[i], captions[i].text, panel, arena, err))
            return false;
    }
    return true;
}

bool ds_montage_of_result(const ds_study *study, const ds_result_montage *kind, const ds_result *result,
                          const char *filter, size_t limit, ds_montage *montage, ds_arena *arena,
                          ds_error *err)
{
    const ds_result_table *found = ds_result_find_table(result, kind->table, err);
    if (!found)
        return false;
    const ds_table *table = found->table;

    ds_selection rows;
    if (!ds_select(&rows, table, filter, NULL, arena, err))
        return false;
    if (!rows.count)
        return ds_fail(err, "there is nothing to show: no row of the table %s is left", kind->table);
    rows.count = DS_MIN(rows.count, limit);

    if (!fill_result_panels(study, kind, result, table, rows, montage, arena, err))
        return false;

    montage->title = kind->title;
    montage->note = ds_format(arena, "rank %zu", study->rank);
    if (rows.count < table->row_count)
        montage->note = ds_format(arena, "%s, %zu of %s", montage->note, rows.count,
                                  ds_count_text(table->row_count).text);
    return true;
}
