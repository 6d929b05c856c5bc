/* A report's overview, and its section on each model. Wherever a model is NULL, the whole study is meant. */
#include "export/report_parts.h"

#include <string.h>

#include "catalog/dims.h"
#include "export/files.h"
#include "study/tables.h"

/* A grid takes some 15 kB. Past MOST_GRIDS dimensions in the study, each model shows only its extremes. */
enum { EXTREME_DIMS = 12, EXTREME_DIMS_OF_MODEL = 5, MOST_GRIDS = 2000 };
static const ds_montage_format MANY_GRIDS = {.tile = 48, .top = 9};

/* `command` is what follows `export`, up to the model. */
static ds_exhibit start_exhibit(const ds_page *page, const char *command, const char *name,
                                const ds_model *model, const char *caption, ds_arena *arena)
{
    ds_exhibit exhibit = {name, caption, ds_stamp_start(page->study, command)};
    if (model) {
        exhibit.name = ds_format(arena, "model-%s-%s", model->name, name);
        ds_stamp_address(&exhibit.stamp, (ds_address){model, DS_NONE});
        ds_stamp_fit(&exhibit.stamp, model);
    }
    return exhibit;
}

static bool add_builtins(ds_page *page, const ds_model *model, ds_arena *arena, ds_error *err)
{
    ds_figure_subject subject = model ? DS_OF_MODEL : DS_OF_STUDY;
    for (const ds_builtin_figure *builtin = ds_builtin_figures; builtin->name; builtin++) {
        if (builtin->subject != subject && builtin->subject != DS_OF_STUDY_OR_MODEL)
            continue;

        ds_figure figure;
        if (!builtin->make(page->study, (ds_address){model, DS_NONE}, &figure, arena, err))
            return false;

        const char *command = ds_format(arena, "figure %s", builtin->name);
        const char *caption = figure.chart.trend ? figure.chart.y.label : builtin->summary;
        ds_exhibit exhibit = start_exhibit(page, command, builtin->name, model, caption, arena);
        ds_stamp_table(&exhibit.stamp, page->study, figure.table);
        if (!ds_page_chart(page, &exhibit, &figure, err))
            return false;
    }
    return true;
}

static bool add_sorted(ds_page *page, const char *name, const ds_model *model, const char *caption,
                       const ds_table *table, ds_arena *arena, ds_error *err)
{
    const ds_table *sorted = ds_table_query(table, NULL, "-universality", NULL, arena, err);
    if (!sorted)
        return false;

    ds_exhibit exhibit = start_exhibit(page, ds_format(arena, "table %s", name), name, model, caption, arena);
    ds_stamp_option(&exhibit.stamp, "sort", "-universality");
    ds_stamp_table(&exhibit.stamp, page->study, sorted);

    bool is_open = strcmp(name, "models") == 0 || (!model && !page->is_single);
    return ds_page_table(page, &exhibit, sorted, is_open, err);
}

typedef struct {
    const char *name, *caption, *sort;
    size_t limit; /* so many of the dimensions that have scores, or 0 for all dimensions */
} sheet_kind;

static bool add_sheet(ds_page *page, const sheet_kind *kind, const ds_model *model, const ds_table *dims,
                      ds_arena *arena, ds_error *err)
{
    const char *where = kind->limit ? "universality is not missing and dead = 0" : NULL;
    ds_selection rows;
    if (!ds_select(&rows, dims, where, kind->sort, arena, err))
        return false;

    size_t count = kind->limit ? DS_MIN(rows.count, kind->limit) : rows.count;
    if (!count || !page->tiles.study)
        return true;

    ds_address *shown = ds_few(arena, ds_address, count);
    for (size_t i = 0; i < count; i++) {
        shown[i].model = ds_study_find(page->study, ds_get_text(dims, rows.rows[i], "model"));
        shown[i].dim = (size_t)ds_get_number(dims, rows.rows[i], "dim");
    }

    ds_montage montage;
    if (!ds_montage_sheet(page->study, shown, count, true, &montage, arena, err))
        return false;

    ds_exhibit exhibit = start_exhibit(page, "grid", kind->name, model, kind->caption, arena);
    ds_stamp_option(&exhibit.stamp, "sheet", NULL);
    if (where)
        ds_stamp_option(&exhibit.stamp, "where", where);
    ds_stamp_option(&exhibit.stamp, "sort", kind->sort);
    if (where)
        ds_stamp_count(&exhibit.stamp, "limit", count);
    return ds_page_montage(page, &exhibit, &montage, model ? MANY_GRIDS : DS_FEW_GRIDS, err);
}

void ds_report_introduce(ds_page *page)
{
    const ds_study *study = page->study;
    const char *noun = ds_images_noun(study->images);
    ds_buffer_format(&page->html,
                     "<p>%s model%s, %s %ss, rank %zu. Each model's similarities are split into "
                     "<i>dimensions</i>, on which each %s has a <i>loading</i> of 0 or more. A dimension's "
                     "<i>universality</i> (u) is how well the other models match it, from 0 at chance to 1. "
                     "A model's (U) is the mean over its dimensions.</p>\n",
                     ds_count_text(study->model_count).text, ds_plural(study->model_count),
                     ds_count_text(study->images->count).text, noun, study->rank, noun);
}

bool ds_report_add_overview(ds_page *page, ds_arena *arena, ds_error *err)
{
    static const sheet_kind most = {"most-universal", "the most universal dimensions", "-universality",
                                    EXTREME_DIMS};
    static const sheet_kind least = {"least-universal", "the least universal dimensions", "universality",
                                     EXTREME_DIMS};

    ds_buffer_text(&page->html, "<h2 id=\"overview\">Overview</h2>\n");
    if (!add_builtins(page, NULL, arena, err))
        return false;

    const ds_table *models = ds_models_table(page->study, arena, err);
    if (!models || !add_sorted(page, "models", NULL, "Models", models, arena, err))
        return false;

    const ds_table *dims = ds_dims_table(page->study, NULL, true, arena, err);
    if (!dims || !add_sorted(page, "dims", NULL, "Dimensions", dims, arena, err))
        return false;

    if (!add_sheet(page, &most, NULL, dims, arena, err))
        return false;
    return add_sheet(page, &least, NULL, dims, arena, err);
}

static bool add_model(ds_page *page, const ds_model *model, bool in_brief, ds_arena *arena, ds_error *err)
{
    static const sheet_kind all = {"sheet", "its dimensions, the most universal first", "-universality", 0};
    static const sheet_kind most = {"most", "its most universal dimensions", "-universality",
                                    EXTREME_DIMS_OF_MODEL};
    static const sheet_kind least = {"least", "its least universal dimensions", "universality",
                                     EXTREME_DIMS_OF_MODEL};

    const ds_table *dims = ds_dims_table(page->study, model, true, arena, err);
    if (!dims)
        return false;

    ds_buffer_text(&page->html, "<details>");
    ds_page_element(page, "summary", model->name);
    if (!add_builtins(page, model, arena, err))
        return false;

    if (!add_sheet(page, in_brief ? &most : &all, model, dims, arena, err))
        return false;
    if (in_brief && !add_sheet(page, &least, model, dims, arena, err))
        return false;

    if (!add_sorted(page, "dims", model, "Dimensions", dims, arena, err))
        return false;
    ds_buffer_text(&page->html, "</details>\n");
    return true;
}

bool ds_report_add_models(ds_page *page, const ds_progress *progress, ds_error *err)
{
    const ds_study *study = page->study;
    bool is_crowded = ds_study_count_dims(study) > MOST_GRIDS;
    ds_buffer_text(&page->html, "<h2 id=\"models\">Each model</h2>\n");

    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (!ds_progress_report(progress, (double)i / (double)study->model_count, err, "%s", model->name))
            return false;
        if (!model->fit)
            continue;

        ds_arena arena = {0};
        bool ok = add_model(page, model, is_crowded && model->scores, &arena, err);
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    return true;
}
