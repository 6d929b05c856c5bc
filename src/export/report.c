/* What a report shows, and in what order. */
#include "export/report.h"

#include "base/file.h"
#include "export/report_parts.h"
#include "study/outputs.h"

/* Of the time that writing takes; the rest goes to the models' grids. */
static const double ANALYSES_SHARE = 0.2;

bool ds_report_prepare(const ds_export *export, const char *folder, ds_error *err)
{
    const ds_study *study = export->study;
    if (!ds_study_need_images(study, err))
        return false;
    if (!study->model_count)
        return ds_fail(err, "%s has no models; add them with `dimscope import features`",
                       ds_store_path(study->store));

    char index[PATH_MAX];
    if (!ds_path_join(index, folder, DS_PAGE_NAME, err) || !ds_check_side_output(index, err))
        return false;

    bool is_behind = false;
    for (size_t i = 0; i < study->model_count; i++)
        is_behind |= study->models[i].state != DS_READY;
    if (is_behind)
        ds_warn(export->progress,
                "some results are missing or stale; `dimscope compute` brings them up to date");

    return ds_make_directories(folder, err);
}

ds_request *ds_report_requests(const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_request *requests = ds_few(arena, ds_request, ds_analysis_count);
    for (size_t i = 0; i < ds_analysis_count; i++) {
        ds_analysis_status *stored = NULL;
        size_t count = 0;
        if (!ds_analysis_results(study, ds_analyses[i], &stored, &count, arena, err))
            return NULL;

        requests[i] = (ds_request){.analysis = ds_analyses[i]};
        if (count && !stored->lack)
            requests[i] = stored->request;
    }
    return requests;
}

static bool add_front(ds_page *page, const ds_analysis_status *statuses, ds_error *err)
{
    const ds_study *study = page->study;
    ds_page_start(page, ds_real_name(ds_store_path(study->store)).text);

    ds_buffer_text(&page->html, "<nav><a href=\"#overview\">Overview</a>\n");
    ds_report_link_questions(page, statuses);
    ds_buffer_text(&page->html, "<a href=\"#models\">Each model</a></nav>\n");

    ds_buffer methods = {0};
    bool ok = ds_methods_paragraph(&methods, study, err);
    ds_buffer_text(&page->html, "<h2 id=\"methods\">Methods</h2>\n");
    ds_page_element(page, "p", ds_buffer_string(&methods));
    ds_buffer_free(&methods);

    ds_stamp stamp = ds_stamp_start(study, "report");
    ds_stamp_path(&stamp, page->folder);
    ds_buffer_text(&page->html, "<p>Each figure and table holds the command that remakes it. This page: ");
    ds_page_element(page, "code", ds_buffer_string(&stamp.command));
    ds_buffer_text(&page->html, "</p>\n");
    ds_stamp_free(&stamp);
    return ok;
}

static bool write_page(const ds_export *export, ds_page *page, const ds_analysis_status *statuses,
                       ds_error *err)
{
    ds_progress of_analyses = ds_progress_part(export->progress, 0, ANALYSES_SHARE);
    ds_progress of_models = ds_progress_part(export->progress, ANALYSES_SHARE, 1);

    bool has_pictures = export->study->images->thumbnails.size > 0;
    if (has_pictures && !ds_tiles_open(&page->tiles, export->study, NULL, NULL, err))
        return false;

    if (!add_front(page, statuses, err))
        return false;
    if (!ds_report_add_overview(page, export->arena, err))
        return false;
    if (!ds_report_add_analyses(page, statuses, &of_analyses, err))
        return false;
    if (!ds_report_add_models(page, &of_models, err))
        return false;
    if (!ds_report_add_absent(page, statuses, export->arena, err))
        return false;

    char index[PATH_MAX];
    if (!ds_path_join(index, page->folder, DS_PAGE_NAME, err) || !ds_page_finish(page, index, err))
        return false;
    export->wrote(export->context, index);
    return true;
}

bool ds_report_write(const ds_export *export, const ds_analysis_status *unstored, const char *folder,
                     ds_error *err)
{
    ds_analysis_status *statuses = ds_analyses_status(export->study, export->arena, err);
    if (!statuses)
        return false;
    for (size_t i = 0; i < ds_analysis_count; i++) {
        if (unstored[i].result)
            statuses[i] = unstored[i];
    }

    ds_page page = {.study = export->study, .folder = folder, .font = ds_font_open(err)};
    bool ok = page.font && write_page(export, &page, statuses, err);

    ds_tiles_close(&page.tiles);
    ds_font_close(page.font);
    ds_buffer_free(&page.html);
    return ok;
}
