/* The analyses in a report, under the questions that they answer. */
#include "export/report_parts.h"

#include <string.h>

#include "export/files.h"

/* One stored result. */
typedef struct {
    const ds_analysis_status *status;
    const char *name;      /* "compare", or "compare2" for an older one */
    const char *arguments; /* of its command, each after a blank and quoted for a shell */
    ds_result result;
    ds_arena *arena;
} shown_result;

typedef struct {
    const char *command, *option;
} part_kind;

static const part_kind CHART_PART = {"figure", "chart"};
static const part_kind TABLE_PART = {"table", "table"};

static ds_exhibit start_part(const ds_page *page, const shown_result *shown, part_kind kind, const char *name)
{
    ds_exhibit exhibit = {
        .name = ds_format(shown->arena, "%s-%s", shown->name, name),
        .caption = name,
        .stamp = ds_stamp_start(page->study, kind.command),
    };
    ds_buffer_text(&exhibit.stamp.command, shown->arguments);
    ds_stamp_option(&exhibit.stamp, kind.option, name);
    ds_stamp_result(&exhibit.stamp, shown->status);
    return exhibit;
}

/* With the defaults spelled out. */
static const char *whole_command(const shown_result *shown)
{
    const ds_request *request = &shown->status->request;
    const char *command = ds_format(shown->arena, "dimscope analyze%s", shown->arguments);

    for (const ds_option *option = request->analysis->options; option && option->name; option++) {
        if (option->fallback && strcmp(option->fallback, ds_request_text(request, option->name)) == 0)
            command = ds_format(shown->arena, "%s --%s %s", command, option->name, option->fallback);
    }
    return command;
}

static void introduce(ds_page *page, const shown_result *shown)
{
    const ds_analysis_status *status = shown->status;
    const ds_analysis *analysis = status->request.analysis;
    ds_page_element(page, "h3", ds_format(shown->arena, "%s: %s", analysis->name, analysis->summary));
    ds_page_element(page, "code", whole_command(shown));

    if (status->state != DS_READY)
        ds_page_element(page, "mark", "stale: its inputs have changed since");
    else if (status->never_reused)
        ds_page_element(page, "mark", "read from outside the store");

    ds_buffer_text(&page->html, "<ul>\n");
    for (size_t i = 0; i < status->result->note_count; i++)
        ds_page_element(page, "li", status->result->notes[i]);
    ds_buffer_text(&page->html, "</ul>\n");
    ds_page_element(page, "p", analysis->details);
}

static bool add_charts(ds_page *page, const shown_result *shown, ds_error *err)
{
    for (size_t i = 0; i < shown->result.chart_count; i++) {
        const ds_result_chart *chart = &shown->result.charts[i];
        ds_exhibit exhibit = start_part(page, shown, CHART_PART, chart->name);
        if (!ds_page_chart(page, &exhibit, &(ds_figure){chart->chart, chart->table}, err))
            return false;
    }
    return true;
}

static bool add_montage(ds_page *page, const shown_result *shown, ds_error *err)
{
    const ds_result_montage *kind = shown->status->request.analysis->montage;
    if (!kind || !page->tiles.study || shown->status->state != DS_READY)
        return true;

    const ds_result_table *table = ds_result_find_table(&shown->result, kind->table, err);
    if (!table || !table->table->row_count)
        return true;

    ds_montage montage;
    if (!ds_montage_of_result(page->study, kind, &shown->result, NULL, DS_USUAL_PANELS, &montage,
                              shown->arena, err))
        return false;

    ds_exhibit exhibit = start_part(page, shown, CHART_PART, kind->name);
    return ds_page_montage(page, &exhibit, &montage, DS_FEW_GRIDS, err);
}

static bool add_tables(ds_page *page, const shown_result *shown, ds_error *err)
{
    for (size_t i = 0; i < shown->result.table_count; i++) {
        const ds_result_table *table = &shown->result.tables[i];
        ds_exhibit exhibit = start_part(page, shown, TABLE_PART, table->name);
        if (table->title && *table->title)
            exhibit.caption = table->title;

        if (!ds_page_table(page, &exhibit, table->table, false, err))
            return false;
    }
    return true;
}

static const char *spell_arguments(const ds_request *request, ds_arena *arena, ds_error *err)
{
    ds_stamp stamp = {0};
    const char *arguments = NULL;
    if (ds_stamp_request(&stamp, request, arena, err) && ds_buffer_check(&stamp.command, err))
        arguments = ds_copy_text(arena, ds_buffer_string(&stamp.command));

    ds_stamp_free(&stamp);
    return arguments;
}

/* The newest result of an analysis has the age 0. */
static bool add_result(ds_page *page, const ds_analysis_status *status, size_t age, ds_arena *arena,
                       ds_error *err)
{
    shown_result shown = {.status = status, .name = status->request.analysis->name, .arena = arena};
    if (age)
        shown.name = ds_format(arena, "%s%zu", shown.name, age + 1);

    shown.arguments = spell_arguments(&status->request, arena, err);
    if (!shown.arguments)
        return false;
    if (!ds_result_read(page->study->store, status->result, &shown.result, arena, err))
        return false;

    introduce(page, &shown);
    if (!add_charts(page, &shown, err))
        return false;
    if (!add_montage(page, &shown, err))
        return false;
    return add_tables(page, &shown, err);
}

static bool add_analysis(ds_page *page, const ds_analysis_status *newest, ds_arena *arena, ds_error *err)
{
    size_t age = 0;
    if (newest->result && newest->result->unstored) {
        if (!add_result(page, newest, age, arena, err))
            return false;
        age++;
    }

    ds_analysis_status *stored = NULL;
    size_t count = 0;
    if (!ds_analysis_results(page->study, newest->request.analysis, &stored, &count, arena, err))
        return false;

    for (size_t i = 0; i < count; i++, age++) {
        /* An older result that no longer holds would only mislead. */
        if (age && stored[i].state != DS_READY)
            continue;

        ds_arena scratch = {0};
        bool ok = add_result(page, &stored[i], age, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return true;
}

/* Whether it is the first with a result among those of its question. */
static bool opens_question(const ds_analysis_status *statuses, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (statuses[i].result && ds_analyses[i]->question == ds_analyses[index]->question)
            return false;
    }
    return statuses[index].result != NULL;
}

void ds_report_link_questions(ds_page *page, const ds_analysis_status *statuses)
{
    for (size_t i = 0; i < ds_analysis_count; i++) {
        ds_question question = ds_analyses[i]->question;
        if (opens_question(statuses, i))
            ds_buffer_format(&page->html, "<a href=\"#question%d\">%s</a>\n", (int)question,
                             ds_question_text(question));
    }
}

static void add_chief_sentence(ds_page *page, const ds_analysis_status *status)
{
    const char *name = status->request.analysis->name;
    ds_buffer_text(&page->html, "<li>");
    ds_markup_text(&page->html, status->result->notes[0]);
    if (status->state != DS_READY)
        ds_page_element(page, "mark", "stale");
    ds_buffer_format(&page->html, " (<a href=\"#analysis-%s\">%s</a>)</li>\n", name, name);
}

void ds_report_add_findings(ds_page *page, const ds_analysis_status *statuses)
{
    const ds_analysis *previous = NULL;
    ds_buffer_text(&page->html, "<h2 id=\"findings\">Findings</h2>\n");

    for (size_t i = 0; i < ds_analysis_count; i++) {
        const ds_analysis *analysis = ds_analyses[i];
        if (!analysis->is_main || !statuses[i].result || !statuses[i].result->note_count)
            continue;

        if (!previous || previous->question != analysis->question) {
            ds_buffer_text(&page->html, previous ? "</ul>\n" : "");
            ds_page_element(page, "h4", ds_question_text(analysis->question));
            ds_buffer_text(&page->html, "<ul>\n");
        }
        add_chief_sentence(page, &statuses[i]);
        previous = analysis;
    }
    ds_buffer_text(&page->html, previous ? "</ul>\n" : "<p>None of the main analyses has been run.</p>\n");
}

bool ds_report_add_analyses(ds_page *page, const ds_analysis_status *statuses, const ds_progress *progress,
                            ds_error *err)
{
    for (size_t i = 0; i < ds_analysis_count; i++) {
        const ds_analysis *analysis = ds_analyses[i];
        if (!ds_progress_report(progress, (double)i / (double)ds_analysis_count, err, "%s", analysis->name))
            return false;
        if (opens_question(statuses, i))
            ds_buffer_format(&page->html, "<h2 id=\"question%d\">%s</h2>\n", (int)analysis->question,
                             ds_question_text(analysis->question));

        if (statuses[i].result)
            ds_buffer_format(&page->html, "<span id=\"analysis-%s\"></span>\n", analysis->name);

        ds_arena arena = {0};
        bool ok = add_analysis(page, &statuses[i], &arena, err);
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    return true;
}

bool ds_report_add_absent(ds_page *page, const ds_analysis_status *statuses, ds_arena *arena, ds_error *err)
{
    const ds_table *all = ds_analyses_table(statuses, arena, err);
    if (!all)
        return false;
    const ds_table *absent =
        ds_table_query(all, "state in (missing, running)", NULL, "analysis,summary,needs", arena, err);
    if (!absent)
        return false;

    if (absent->row_count) {
        ds_buffer_text(&page->html, "<h2>Analyses that are not in this report</h2>\n");
        ds_page_rows(page, absent, SIZE_MAX);
    }
    return true;
}
