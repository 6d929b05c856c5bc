/* What a report shows, and in what order. */
#include "export/report.h"

#include <stdlib.h>

#include "base/file.h"
#include "export/files.h"
#include "export/report_parts.h"
#include "study/names.h"
#include "study/outputs.h"

/* Of the time that writing takes; the rest goes to the dimensions. */
static const double ANALYSES_SHARE = 0.2;

static bool is_single_page(const char *target)
{
    return ds_text_ends(target, ".html") && !ds_is_directory(target);
}

static bool prepare_target(const ds_study *study, const char *target, ds_error *err)
{
    if (is_single_page(target))
        return ds_check_named_output(study->store, target, err);

    char index[PATH_MAX];
    if (!ds_path_join(index, target, DS_PAGE_NAME, err) || !ds_check_side_output(index, err))
        return false;
    return ds_make_directories(target, err);
}

bool ds_report_prepare(const ds_export *export, const char *target, ds_error *err)
{
    const ds_study *study = export->study;
    if (!ds_study_need_images(study, err))
        return false;
    if (!study->model_count)
        return ds_fail(err, "%s has no models; add them with `dimscope import features`",
                       ds_store_path(study->store));

    bool is_behind = false;
    for (size_t i = 0; i < study->model_count; i++)
        is_behind |= study->models[i].state != DS_READY || ds_model_awaits_names(study, &study->models[i]);
    if (is_behind)
        ds_warn(export->progress,
                "some results are missing or stale; `dimscope compute` brings them up to date");

    return prepare_target(study, target, err);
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
    if (!ds_page_start(page, ds_real_name(ds_store_path(page->study->store)).text, err))
        return false;

    ds_report_introduce(page);
    ds_buffer_text(&page->html, "<nav>");
    if (page->is_single)
        ds_buffer_text(&page->html, "<a href=\"#dimensions\">Dimensions</a>\n");
    else
        ds_buffer_text(&page->html, "<a href=\"#models\">Each model</a>\n");
    ds_buffer_text(&page->html, "<a href=\"#overview\">Overview</a>\n");
    ds_report_link_questions(page, statuses);
    ds_buffer_text(&page->html, "<a href=\"#methods\">Methods</a></nav>\n");

    ds_report_add_findings(page, statuses);
    return true;
}

static bool add_methods(ds_page *page, const char *target, ds_error *err)
{
    ds_buffer methods = {0};
    bool ok = ds_methods_paragraph(&methods, page->study, err);
    ds_buffer_text(&page->html, "<h2 id=\"methods\">Methods</h2>\n");
    ds_page_element(page, "p", ds_buffer_string(&methods));
    ds_buffer_free(&methods);

    ds_stamp stamp = ds_stamp_start(page->study, "report");
    ds_stamp_path(&stamp, target);
    ds_buffer_text(&page->html, "<p>Each figure and table holds the command that remakes it. This page: ");
    ds_page_element(page, "code", ds_buffer_string(&stamp.command));
    ds_buffer_text(&page->html, "</p>\n");
    ds_stamp_free(&stamp);
    return ok;
}

static bool add_sections(const ds_export *export, ds_page *page, const ds_analysis_status *statuses,
                         ds_error *err)
{
    ds_progress of_dimensions = ds_progress_part(export->progress, 0, 1 - ANALYSES_SHARE);
    ds_progress of_analyses = ds_progress_part(export->progress, 1 - ANALYSES_SHARE, 1);

    if (!add_front(page, statuses, err))
        return false;
    if (page->is_single && !ds_report_add_browser(page, &of_dimensions, err))
        return false;
    if (!ds_report_add_overview(page, export->arena, err))
        return false;
    if (!page->is_single && !ds_report_add_models(page, &of_dimensions, err))
        return false;
    return ds_report_add_analyses(page, statuses, &of_analyses, err);
}

static bool write_page(const ds_export *export, ds_page *page, const ds_analysis_status *statuses,
                       const char *target, ds_error *err)
{
    const ds_images_record *images = export->study->images;
    bool has_grids = images->thumbnails.size > 0 || images->are_texts;
    if (has_grids && !ds_tiles_open(&page->tiles, export->study, NULL, NULL, err))
        return false;

    if (!add_sections(export, page, statuses, err))
        return false;
    if (!add_methods(page, target, err))
        return false;
    if (!ds_report_add_absent(page, statuses, export->arena, err))
        return false;

    const char *path = target;
    if (!page->is_single) {
        char *index = ds_few(export->arena, char, PATH_MAX);
        if (!ds_path_join(index, target, DS_PAGE_NAME, err) || !ds_check_side_output(index, err))
            return false;
        path = index;
    }

    if (!ds_page_finish(page, path, err))
        return false;
    export->wrote(export->context, path);
    return true;
}

bool ds_report_write(const ds_export *export, const ds_analysis_status *unstored, const char *target,
                     ds_error *err)
{
    ds_analysis_status *statuses = ds_analyses_status(export->study, export->arena, err);
    if (!statuses)
        return false;
    for (size_t i = 0; i < ds_analysis_count; i++) {
        if (unstored[i].result)
            statuses[i] = unstored[i];
    }

    ds_page page = {.study = export->study, .folder = target, .is_single = is_single_page(target)};
    if (page.is_single)
        page.folder = mkdtemp(ds_format(export->arena, "%s.part-XXXXXX", target));
    if (!page.folder)
        return ds_fail_errno(err, "cannot write %s", target);

    page.font = ds_font_open(err);
    bool ok = page.font && write_page(export, &page, statuses, target, err);

    if (page.is_single)
        ds_remove_tree(page.folder);
    ds_tiles_close(&page.tiles);
    ds_font_close(page.font);
    ds_buffer_free(&page.html);
    return ok;
}
