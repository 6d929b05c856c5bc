/* What each kind of montage shows. */
#include "export/montage.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/small.h"
#include "meaning/explain.h"
#include "study/names.h"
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

/* Of a dimension or a model, with its interval. */
static const char *estimate(const char *name, ds_address of, ds_arena *arena)
{
    ds_estimate u = ds_universality_of(of);
    if (isnan(u.low))
        return ds_copy_text(arena, score(name, u.value).text);
    return ds_format(arena, "%s (%.2f to %.2f)", score(name, u.value).text, u.low, u.high);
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

static bool fill_panel(const ds_study *study, ds_address dim, ds_short_text scores, ds_cap_rule rule,
                       ds_montage *montage, size_t place, ds_arena *arena, ds_error *err)
{
    ds_grid grid;
    if (!ds_study_grid(study, dim, rule, ds_montage_usual_top(montage), &grid, err))
        return false;

    montage->panels[place] = (ds_montage_panel){
        .lines = {dim.model->name, ds_format(arena, "dim %zu%s", dim.dim, scores.text),
                  ds_dim_title(study, dim, arena)},
        .top = grid.top,
        .cap = grid.cap,
        .model = dim.model,
        .dim = dim.dim,
    };
    return true;
}

static const char *stale_mark(const ds_model *model)
{
    return model->state == DS_STALE ? " (stale)" : "";
}

/* Ends the note with the cap per category, or with the range of the panels' caps. */
static void state_cap(const ds_study *study, ds_montage *montage, ds_arena *arena)
{
    size_t least = SIZE_MAX, most = 0;
    for (size_t i = 0; i < montage->panel_count; i++) {
        if (montage->panels[i].model) {
            least = DS_MIN(least, montage->panels[i].cap);
            most = DS_MAX(most, montage->panels[i].cap);
        }
    }

    ds_short_text cap = ds_cap_text(study, &(ds_grid){.cap = most});
    if (least < most)
        montage->note = ds_format(arena, "%s; caps of %zu to %zu per category", montage->note, least, most);
    else if (least == most && *cap.text)
        montage->note = ds_format(arena, "%s; %s", montage->note, cap.text);
}

bool ds_montage_grid(const ds_study *study, ds_address dim, ds_cap_rule rule, ds_montage *montage,
                     ds_arena *arena, ds_error *err)
{
    if (!start(montage, 1, arena, err))
        return false;

    montage->is_grid = true;
    if (!fill_panel(study, dim, (ds_short_text){""}, rule, montage, 0, arena, err))
        return false;
    memset((void *)montage->panels->lines, 0, sizeof montage->panels->lines);

    const ds_fit_record *fit = dim.model->fit;
    montage->title =
        ds_format(arena, "%s:%zu · %s", dim.model->name, dim.dim, ds_explain_name(study, dim, arena));
    montage->note = ds_format(arena, "rank %zu, fit %s%s%s%s", study->rank, ds_fit_text(fit).text,
                              estimate("u", dim, arena), score("η²", fit->dims[dim.dim].eta2).text,
                              stale_mark(dim.model));
    state_cap(study, montage, arena);
    return true;
}

bool ds_montage_sheet(const ds_study *study, const ds_address *dims, size_t count, ds_cap_rule rule,
                      ds_montage *montage, ds_arena *arena, ds_error *err)
{
    const ds_model *first = dims[0].model;
    bool mixed = false;
    for (size_t i = 0; i < count; i++)
        mixed |= dims[i].model != first;

    if (!start(montage, count, arena, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!fill_panel(study, dims[i], universality(dims[i]), rule, montage, i, arena, err))
            return false;
        if (!mixed)
            montage->panels[i].lines[0] = NULL;
    }

    if (mixed) {
        montage->title = ds_format(arena, "%zu dimensions", count);
        montage->note = ds_format(arena, "rank %zu", study->rank);
    } else {
        montage->title = first->name;
        montage->note = ds_format(arena, "rank %zu, fit %s%s%s", study->rank, ds_fit_text(first->fit).text,
                                  estimate("U", (ds_address){first, DS_NONE}, arena), stale_mark(first));
    }
    state_cap(study, montage, arena);
    return true;
}

bool ds_montage_matches(const ds_study *study, ds_address dim, const ds_table *matches, ds_selection rows,
                        ds_cap_rule rule, ds_montage *montage, ds_arena *arena, ds_error *err)
{
    if (!start(montage, rows.count + 1, arena, err))
        return false;
    if (!fill_panel(study, dim, universality(dim), rule, montage, 0, arena, err))
        return false;
    montage->panels[0].framed = true;

    for (size_t i = 0; i < rows.count; i++) {
        ds_address match;
        if (!address_in(study, matches, rows.rows[i], &match, err))
            return false;

        ds_short_text cos2 = score("cos²", ds_get_number(matches, rows.rows[i], "cos2"));
        if (!fill_panel(study, match, cos2, rule, montage, i + 1, arena, err))
            return false;

        const char *relation = ds_get_text(matches, rows.rows[i], "relation");
        if (*relation)
            montage->panels[i + 1].lines[0] = ds_format(arena, "%s: %s", match.model->name, relation);
    }

    montage->title = ds_format(arena, "%s:%zu and its matches", dim.model->name, dim.dim);
    montage->note = ds_format(arena, "rank %zu, %zu of %zu other models%s", study->rank, rows.count,
                              matches->row_count, stale_mark(dim.model));
    state_cap(study, montage, arena);
    return true;
}

static bool fill_dim_panel(const ds_study *study, const ds_table *table, size_t row, ds_panel_caption caption,
                           ds_montage *montage, ds_arena *arena, ds_error *err)
{
    ds_address dim;
    if (!address_in(study, table, row, &dim, err))
        return false;
    if (!fill_panel(study, dim, (ds_short_text){""}, DS_FITTING_CAP, montage, caption.place, arena, err))
        return false;

    ds_montage_panel *panel = &montage->panels[caption.place];
    panel->lines[0] = caption.text;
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
        if (!(image >= 0 && image < (double)study->images->count))
            continue;

        panel->top.loadings[panel->top.count] = (float)ds_get_number(pictures, i, "loading");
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
        else if (!fill_dim_panel(study, table, rows.rows[i], captions[i], montage, arena, err))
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
    state_cap(study, montage, arena);
    return true;
}
