/* What a report shows, and in what order. */
#include "export/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "catalog/dims.h"
#include "export/files.h"
#include "export/page.h"
#include "study/tables.h"

/* A grid takes some 15 kB. Past MOST_GRIDS dimensions in the study, each model shows only its extremes. */
enum { EXTREME_DIMS = 12, EXTREME_DIMS_OF_MODEL = 5, MOST_GRIDS = 2000 };
static const ds_montage_format FEW_GRIDS = {.tile = 64, .top = 16}, MANY_GRIDS = {.tile = 48, .top = 9};

/* `what` and then the model, if there is one, name both the file and the thing to export. */
static bool start_own(const ds_page *page, const char *command, const char *what, const ds_model *model,
                      const char *caption, ds_exhibit *exhibit, ds_arena *arena, ds_error *err)
{
    const char *name = model ? ds_arena_format(arena, err, "model-%s-%s", model->name, what) : what;
    if (!name)
        return false;
    *exhibit = (ds_exhibit){name, caption, ds_stamp_start(page->study, command)};
    if (strcmp(command, "grid") != 0)
        ds_stamp_word(&exhibit->stamp, what);
    if (model) {
        ds_stamp_address(&exhibit->stamp, (ds_address){model, DS_NONE});
        ds_stamp_fit(&exhibit->stamp, model);
    }
    return true;
}

/* Of one model or, for NULL, of the study. */
static bool add_builtins(ds_page *page, const ds_model *model, ds_arena *arena, ds_error *err)
{
    for (const ds_builtin_figure *builtin = ds_builtin_figures; builtin->name; builtin++) {
        ds_figure figure;
        ds_exhibit exhibit;
        if (builtin->subject != DS_OF_STUDY_OR_MODEL &&
            builtin->subject != (model ? DS_OF_MODEL : DS_OF_STUDY))
            continue;
        if (!builtin->make(page->study, (ds_address){model, DS_NONE}, &figure, arena, err) ||
            !start_own(page, "figure", builtin->name, model, builtin->summary, &exhibit, arena, err))
            return false;
        if (figure.chart.trend)
            exhibit.caption = figure.chart.y.label;
        ds_stamp_table(&exhibit.stamp, page->study, figure.table);
        if (!ds_page_chart(page, &exhibit, &figure, err))
            return false;
    }
    return true;
}

static bool add_sorted(ds_page *page, const char *what, const ds_model *model, const char *caption,
                       const ds_table *table, ds_arena *arena, ds_error *err)
{
    ds_exhibit exhibit;
    if (!table || !(table = ds_table_query(table, NULL, "-universality", NULL, arena, err)) ||
        !start_own(page, "table", what, model, caption, &exhibit, arena, err))
        return false;
    ds_stamp_option(&exhibit.stamp, "sort", "-universality");
    ds_stamp_table(&exhibit.stamp, page->study, table);
    return ds_page_table(page, &exhibit, table, !model, err);
}

typedef struct {
    const char *name, *caption, *sort;
    size_t limit; /* so many of the dimensions that have scores, or 0 for all dimensions */
} sheet;

/* Of one model or, for NULL, of the study. */
static bool add_sheet(ds_page *page, const sheet *kind, const ds_model *model, const ds_table *dims,
                      ds_arena *arena, ds_error *err)
{
    const char *where = kind->limit ? "universality is not missing and dead = 0" : NULL;
    ds_selection rows;
    if (!ds_select(&rows, dims, where, kind->sort, arena, err))
        return false;
    size_t count = kind->limit ? DS_MIN(rows.count, kind->limit) : rows.count;
    if (!count || !page->tiles.study)
        return true;
    ds_address *shown = ds_new(arena, ds_address, count, err);
    for (size_t i = 0; shown && i < count; i++)
        shown[i] = (ds_address){
            ds_study_find(page->study, ds_table_text(dims, rows.rows[i], ds_table_find(dims, "model"))),
            (size_t)ds_table_number(dims, rows.rows[i], ds_table_find(dims, "dim"))};
    ds_montage montage;
    ds_exhibit exhibit;
    if (!shown || !ds_montage_sheet(page->study, shown, count, true, &montage, arena, err) ||
        !start_own(page, "grid", kind->name, model, kind->caption, &exhibit, arena, err))
        return false;
    ds_stamp_option(&exhibit.stamp, "sheet", NULL);
    ds_stamp_option(&exhibit.stamp, "sort", kind->sort);
    if (where) {
        ds_stamp_option(&exhibit.stamp, "where", where);
        ds_buffer_format(&exhibit.stamp.command, " --limit %zu", count);
    }
    return ds_page_montage(page, &exhibit, &montage, model ? MANY_GRIDS : FEW_GRIDS, err);
}

static bool add_overview(ds_page *page, ds_arena *arena, ds_error *err)
{
    static const sheet most = {"most-universal", "the most universal dimensions", "-universality",
                               EXTREME_DIMS},
                       least = {"least-universal", "the least universal dimensions", "universality",
                                EXTREME_DIMS};
    const ds_table *dims = ds_dims_table(page->study, NULL, true, arena, err);
    ds_buffer_text(&page->html, "<h2 id=\"overview\">Overview</h2>\n");
    return dims && add_builtins(page, NULL, arena, err) &&
           add_sorted(page, "models", NULL, "Models", ds_models_table(page->study, arena, err), arena, err) &&
           add_sorted(page, "dims", NULL, "Dimensions", dims, arena, err) &&
           add_sheet(page, &most, NULL, dims, arena, err) && add_sheet(page, &least, NULL, dims, arena, err);
}

static bool add_model(ds_page *page, const ds_model *model, bool in_brief, ds_error *err)
{
    static const sheet all = {"sheet", "its dimensions, the most universal first", "-universality", 0},
                       most = {"most", "its most universal dimensions", "-universality",
                               EXTREME_DIMS_OF_MODEL},
                       least = {"least", "its least universal dimensions", "universality",
                                EXTREME_DIMS_OF_MODEL};
    ds_arena arena = {0};
    ds_buffer_text(&page->html, "<details>");
    ds_page_element(page, "summary", model->name);
    const ds_table *dims = ds_dims_table(page->study, model, true, &arena, err);
    bool ok = dims && add_builtins(page, model, &arena, err) &&
              add_sheet(page, in_brief ? &most : &all, model, dims, &arena, err) &&
              (!in_brief || add_sheet(page, &least, model, dims, &arena, err)) &&
              add_sorted(page, "dims", model, "Dimensions", dims, &arena, err);
    ds_buffer_text(&page->html, "</details>\n");
    ds_arena_free(&arena);
    return ok;
}

static bool add_models(ds_page *page, const ds_progress *progress, ds_error *err)
{
    const ds_study *study = page->study;
    ds_buffer_text(&page->html, "<h2 id=\"models\">Each model</h2>\n");
    size_t dims = 0;
    for (size_t i = 0; i < study->model_count; i++)
        dims += study->models[i].fit ? study->models[i].fit->width : 0;
    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (!ds_progress_report(progress, (double)i / (double)study->model_count, err, "%s", model->name) ||
            (model->fit && !add_model(page, model, dims > MOST_GRIDS && model->scores, err)))
            return false;
    }
    return true;
}

/* One stored result. */
typedef struct {
    const ds_analysis_status *status;
    const char *name;   /* "compare", or "compare2" for an older one */
    const char **words; /* of its command */
    ds_result result;
    ds_arena *arena;
} finding;

/* `command` is "figure" for a chart, and "table" for a table. */
static bool start_part(const ds_page *page, const finding *of, const char *command, const char *part,
                       const char *caption, ds_exhibit *exhibit, ds_error *err)
{
    const char *name = ds_arena_format(of->arena, err, "%s-%s", of->name, part);
    if (!name)
        return false;
    *exhibit = (ds_exhibit){name, caption && *caption ? caption : part, ds_stamp_start(page->study, command)};
    for (const char *const *word = of->words + 1; *word; word++)
        ds_stamp_word(&exhibit->stamp, *word);
    ds_stamp_option(&exhibit->stamp, !strcmp(command, "figure") ? "chart" : "table", part);
    ds_stamp_result(&exhibit->stamp, of->status);
    return true;
}

static bool add_result_montage(ds_page *page, const finding *of, ds_error *err)
{
    const ds_result_montage *kind = of->status->request.analysis->montage;
    if (!kind || !page->tiles.study || of->status->state != DS_READY)
        return true;
    const ds_result_table *table = ds_result_find_table(&of->result, kind->table, err);
    ds_montage montage;
    ds_exhibit exhibit;
    return !table || !table->table->row_count ||
           (ds_montage_of_result(page->study, kind, &of->result, NULL, DS_USUAL_PANELS, &montage, of->arena,
                                 err) &&
            start_part(page, of, "figure", kind->name, NULL, &exhibit, err) &&
            ds_page_montage(page, &exhibit, &montage, FEW_GRIDS, err));
}

static void introduce(ds_page *page, const finding *of)
{
    const ds_analysis *analysis = of->status->request.analysis;
    const ds_result_record *record = of->status->result;
    ds_buffer line = {0};
    ds_buffer_format(&line, "%s: %s", analysis->name, analysis->summary);
    ds_page_element(page, "h3", ds_buffer_string(&line));
    ds_buffer_clear(&line);
    ds_buffer_text(&line, "dimscope");
    for (const char *const *word = of->words; *word; word++) {
        ds_buffer_text(&line, " ");
        ds_text_shell_word(&line, *word);
    }
    for (const ds_option *option = analysis->options; option && option->name; option++) {
        if (option->fallback &&
            !strcmp(option->fallback, ds_request_text(&of->status->request, option->name)))
            ds_buffer_format(&line, " --%s %s", option->name, option->fallback);
    }
    ds_page_element(page, "code", ds_buffer_string(&line));
    if (of->status->state != DS_READY || of->status->never_reused)
        ds_page_element(page, "mark",
                        of->status->state != DS_READY ? "stale: its inputs have changed since"
                                                      : "read from outside the store");
    ds_page_element(page, "p", analysis->details);
    ds_buffer_text(&page->html, "<ul>\n");
    for (size_t i = 0; i < record->note_count; i++)
        ds_page_element(page, "li", record->notes[i]);
    ds_buffer_text(&page->html, "</ul>\n");
    page->html.failed |= line.failed;
    ds_buffer_free(&line);
}

static bool add_result(ds_page *page, const ds_analysis_status *status, size_t age, ds_arena *arena,
                       ds_error *err)
{
    const char *name = status->request.analysis->name;
    finding of = {.status = status,
                  .name = age ? ds_arena_format(arena, err, "%s%zu", name, age + 1) : name,
                  .words = ds_request_words(&status->request, arena, err),
                  .arena = arena};
    if (!of.name || !of.words || !ds_result_read(page->study->store, status->result, &of.result, arena, err))
        return false;
    introduce(page, &of);
    ds_exhibit exhibit;
    for (size_t i = 0; i < of.result.chart_count; i++) {
        const ds_result_chart *chart = &of.result.charts[i];
        if (!start_part(page, &of, "figure", chart->name, NULL, &exhibit, err) ||
            !ds_page_chart(page, &exhibit, &(ds_figure){chart->chart, chart->table}, err))
            return false;
    }
    if (!add_result_montage(page, &of, err))
        return false;
    for (size_t i = 0; i < of.result.table_count; i++) {
        const ds_result_table *table = &of.result.tables[i];
        if (!start_part(page, &of, "table", table->name, table->title, &exhibit, err) ||
            !ds_page_table(page, &exhibit, table->table, false, err))
            return false;
    }
    return true;
}

static bool add_analysis(ds_page *page, const ds_analysis_status *newest, ds_error *err)
{
    ds_arena arena = {0};
    ds_analysis_status *statuses;
    size_t count = 0;
    size_t ahead = newest->result && newest->result->unstored;
    bool ok = (!ahead || add_result(page, newest, 0, &arena, err)) &&
              ds_analysis_results(page->study, newest->request.analysis, &statuses, &count, &arena, err);
    for (size_t i = 0; ok && i < count; i++) {
        size_t age = ahead + i;
        ds_arena scratch = {0};
        /* An older result that no longer holds would only mislead. */
        ok = (age && statuses[i].state != DS_READY) || add_result(page, &statuses[i], age, &scratch, err);
        ds_arena_free(&scratch);
    }
    ds_arena_free(&arena);
    return ok;
}

static bool is_first_shown(const ds_analysis_status *statuses, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (statuses[i].result && ds_analyses[i]->question == ds_analyses[index]->question)
            return false;
    }
    return statuses[index].result;
}

/* As headings, with the analyses of each, or else as links to those. */
static bool add_groups(ds_page *page, const ds_analysis_status *statuses, bool as_links,
                       const ds_progress *progress, ds_error *err)
{
    for (size_t i = 0; i < ds_analysis_count; i++) {
        ds_question question = ds_analyses[i]->question;
        if (is_first_shown(statuses, i))
            ds_buffer_format(&page->html,
                             as_links ? "<a href=\"#question%d\">%s</a>\n"
                                      : "<h2 id=\"question%d\">%s</h2>\n",
                             (int)question, ds_question_text(question));
        if (!as_links && (!ds_progress_report(progress, (double)i / (double)ds_analysis_count, err, "%s",
                                              ds_analyses[i]->name) ||
                          !add_analysis(page, &statuses[i], err)))
            return false;
    }
    return true;
}

static bool add_absent(ds_page *page, const ds_analysis_status *statuses, ds_arena *arena, ds_error *err)
{
    const ds_table *table = ds_analyses_table(statuses, arena, err);
    if (!table || !(table = ds_table_query(table, "state in (missing, running)", NULL,
                                           "analysis,summary,needs", arena, err)))
        return false;
    if (table->row_count) {
        ds_buffer_text(&page->html, "<h2>Analyses that are not in this report</h2>\n");
        ds_page_rows(page, table, SIZE_MAX);
    }
    return true;
}

static bool add_front(ds_page *page, const ds_analysis_status *statuses, ds_error *err)
{
    const ds_study *study = page->study;
    char store[PATH_MAX];
    ds_page_start(page, ds_path_name(realpath(ds_store_path(study->store), store) ? store : "study"));
    ds_buffer_text(&page->html, "<nav><a href=\"#overview\">Overview</a>\n");
    ds_buffer methods = {0};
    bool ok = add_groups(page, statuses, true, NULL, err) && ds_methods_paragraph(&methods, study, err);
    ds_buffer_text(&page->html,
                   "<a href=\"#models\">Each model</a></nav>\n<h2 id=\"methods\">Methods</h2>\n");
    ds_page_element(page, "p", ds_buffer_string(&methods));
    ds_buffer_free(&methods);

    ds_stamp stamp = ds_stamp_start(study, "report");
    ds_stamp_word(&stamp, page->folder);
    ds_buffer_text(&page->html, "<p>Each figure and table holds the command that remakes it. This page: ");
    ds_page_element(page, "code", ds_buffer_string(&stamp.command));
    ds_buffer_text(&page->html, "</p>\n");
    ds_stamp_free(&stamp);
    return ok;
}

bool ds_report_write(const ds_study *study, const ds_analysis_status *unstored, const char *folder,
                     const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    ds_page page = {.study = study, .folder = folder, .font = ds_font_open(err)};
    ds_progress analyses = ds_progress_part(progress, 0, 0.2), models = ds_progress_part(progress, 0.2, 1);
    ds_analysis_status *statuses = page.font ? ds_analyses_status(study, &arena, err) : NULL;
    for (size_t i = 0; statuses && i < ds_analysis_count; i++)
        statuses[i] = unstored[i].result ? unstored[i] : statuses[i];
    bool ok = statuses &&
              (!study->images->thumbnails.size || ds_tiles_open(&page.tiles, study, NULL, NULL, err)) &&
              ds_make_directories(folder, err) && add_front(&page, statuses, err) &&
              add_overview(&page, &arena, err) && add_groups(&page, statuses, false, &analyses, err) &&
              add_models(&page, &models, err) && add_absent(&page, statuses, &arena, err) &&
              ds_page_finish(&page, err);
    ds_tiles_close(&page.tiles);
    ds_font_close(page.font);
    ds_buffer_free(&page.html);
    ds_arena_free(&arena);
    return ok;
}
