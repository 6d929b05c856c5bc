/* Exports of what is on screen. Pictures and charts are made by the command line's own commands. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/small.h"
#include "export/export.h"
#include "export/files.h"
#include "study/heat.h"
#include "study/outputs.h"
#include "tui/app.h"

typedef enum { GRID, SHEET, MATCHES, CHART, TABLE } export_kind; /* as in UI_EXPORT_KINDS */

/* The focused pane if it is a chart, else the first chart that is shown, or NULL. */
static const ui_pane *chart_pane(const ui_app *app)
{
    if (ui_focused(app)->content.plot)
        return ui_focused(app);

    const ui_view *view = ui_top(app);
    for (size_t i = 0; i < UI_MAX_PANES; i++) {
        if (view->panes[i].content.plot && ui_pane_is_shown(view, i))
            return &view->panes[i];
    }
    return NULL;
}

/* The concept of the atlas whose pictures are on screen, or DS_NONE. */
static size_t concept_meant(const ui_app *app)
{
    const ui_pane *pane = ui_focused(app);
    if (!ui_atlas_holder(ui_top(app)) || !pane->content.table || !ui_is_concept_list(pane->content.table))
        return DS_NONE;
    return ui_pane_subject(app, pane).cluster;
}

static export_kind suitable_kind(const ui_app *app, ds_address address)
{
    const ui_view *view = ui_top(app);
    if (ui_focused(app)->content.plot)
        return CHART;
    if (view->type == &ui_concept_view && concept_meant(app) != DS_NONE)
        return GRID;
    if (view->type == &ui_matches_view)
        return MATCHES;
    if (address.dim == DS_NONE || view->type == &ui_result_view)
        return TABLE;
    return ui_keys_count(&view->panes[view->lead].marks) ? SHEET : GRID;
}

/* In the view of a dimension's matches, that dimension rather than the match under the cursor. */
static ds_address address_for(const ui_app *app, export_kind kind)
{
    const ui_view *view = ui_top(app);
    if (kind == MATCHES && view->subject.dim != DS_NONE)
        return ui_address(app->study, view->subject);
    return ui_address(app->study, ui_view_subject(app, view));
}

static const char *file_stem(const ui_app *app, export_kind kind, ds_arena *arena)
{
    const char *word = ds_copy_text(arena, ds_choice_at(UI_EXPORT_KINDS, kind).text);
    if (kind == CHART || kind == TABLE) {
        const ui_pane *pane = kind == CHART && chart_pane(app) ? chart_pane(app) : ui_focused(app);
        return pane->content.name ? pane->content.name : word;
    }
    if (kind == GRID && concept_meant(app) != DS_NONE)
        return ds_format(arena, "concept%zu", concept_meant(app));

    ds_address address = address_for(app, kind);
    if (!address.model)
        return word;
    if (kind == SHEET || address.dim == DS_NONE)
        return ds_format(arena, "%s_%s", address.model->name, word);
    return ds_grid_stem(address, kind == MATCHES, arena);
}

void ui_export_suggestion(const ui_app *app, const char *word, ds_buffer *out)
{
    enum { LONGEST_STEM = NAME_MAX - 17 }; /* leaves room for a number and an ending */
    export_kind kind = suitable_kind(app, address_for(app, GRID));
    if (word)
        kind = (export_kind)ds_choice_position(UI_EXPORT_KINDS, word);

    ds_arena arena = {0};
    char *stem = ds_format(&arena, "%.*s", LONGEST_STEM, file_stem(app, kind, &arena));
    ds_text_to_name(stem);

    const char *path = ds_unused_path(stem, kind == TABLE ? "csv" : "png", &arena);
    ds_buffer_format(out, "%s %s", ds_choice_at(UI_EXPORT_KINDS, kind).text, path);
    ds_arena_free(&arena);
}

static void add_option(ui_command *command, const char *name, const char *value)
{
    if (value && *value)
        ds_buffer_format(&command->words, "--%s=%s%c", name, value, 0);
}

static void add_range(ui_command *command, const char *name, const ds_chart_axis *axis)
{
    if (isfinite(axis->from) && isfinite(axis->to) && axis->from != axis->to)
        ui_word(command, "--%s=%.9g:%.9g", name, axis->from, axis->to);
}

/* The command would run the analysis again, and write something else than is on screen. */
static bool need_fresh(const ui_app *app, const ui_content *content, ds_error *err)
{
    if (content->stale_from)
        return ds_fail(err, "this analysis is stale; %s in it runs it again", ui_key(app, UI_RECOMPUTE).text);
    return true;
}

/* Adds the table's name and a filter. Rows that no command can name are instead left in *unnamed. */
static bool add_source(ui_app *app, const ui_pane *pane, ui_command *command, const ds_table **unnamed,
                       ds_error *err)
{
    const ui_content *content = &pane->content;
    ds_selection rows;
    *unnamed = NULL;
    if (!ui_pane_chosen(pane, &rows, &app->scratch, err))
        return false;

    ds_buffer filter = {0};
    bool has_name = content->source && ui_pane_spell_choice(pane, rows, &filter, &app->scratch);
    if (has_name) {
        ui_add_words(command, content->source);
        add_option(command, "filter", filter.data);
    }
    ds_buffer_free(&filter);
    if (has_name)
        return true;

    const ds_column_choice *columns = *pane->place.columns ? &content->shown : NULL;
    *unnamed = ds_table_part(content->table, &rows, columns, &app->scratch, err);
    return *unnamed != NULL;
}

/* Leaves the command empty if it has written the file itself. */
static bool add_table(ui_app *app, const char *path, ui_command *command, ds_error *err)
{
    const ui_pane *pane = ui_focused(app);
    if (!pane->content.table || pane->content.bare)
        return ds_fail(err, "there is no table here");
    if (!need_fresh(app, &pane->content, err))
        return false;

    const ds_table *unnamed = NULL;
    ui_word(command, "table");
    if (!add_source(app, pane, command, &unnamed, err))
        return false;

    if (unnamed) {
        ds_buffer_clear(&command->words);
        return ds_check_named_output(app->store, path, err) && ds_csv_write_plain(path, unnamed, err);
    }

    add_option(command, "sort", *pane->place.sort ? pane->place.sort : pane->content.sort);
    add_option(command, "columns", pane->place.columns);
    return true;
}

static bool add_plot(ui_app *app, const ui_pane *pane, const char *path, ui_command *command, ds_error *err)
{
    const ds_table *unnamed = NULL;
    ui_word(command, "plot");
    if (!add_source(app, pane, command, &unnamed, err))
        return false;

    if (unnamed) {
        const char *rows = ds_format(&app->scratch, "%s%s.rows.csv", *path == '-' ? "./" : "", path);
        if (!ds_check_side_output(rows, err) || !ds_csv_write(rows, unnamed, NULL, err))
            return false;
        ui_word(command, "%s", rows);
    }

    add_option(command, "x", pane->content.chart.x.columns);
    add_option(command, "y", pane->content.chart.y.columns);
    return true;
}

static bool add_chart(ui_app *app, const char *path, ui_command *command, ds_error *err)
{
    const ui_pane *pane = chart_pane(app);
    if (!pane)
        return ds_fail(err, "there is no chart here; %s plots a table", ui_key(app, UI_PLOT_TABLE).text);
    if (!need_fresh(app, &pane->content, err))
        return false;

    ui_word(command, "figure");
    if (pane->content.figure) {
        ui_add_words(command, pane->content.figure);
        add_option(command, "filter", pane->place.filter);
    } else if (!add_plot(app, pane, path, command, err)) {
        return false;
    }

    add_option(command, "color", pane->place.color);
    add_option(command, "log", pane->place.log);
    if (pane->place.zoom) {
        ds_chart chart = ui_chart_shown(pane);
        add_range(command, "x-range", pane->content.plot->sideways ? &chart.y : &chart.x);
        add_range(command, "y-range", pane->content.plot->sideways ? &chart.x : &chart.y);
    }
    return true;
}

static bool add_concept(ui_app *app, ui_command *command, ds_error *err)
{
    ui_view *atlas = ui_atlas_holder(ui_top(app));
    const char *const *words = ui_result_words(atlas, "--chart", "concepts", err);
    if (!words || !need_fresh(app, &atlas->panes->content, err))
        return false;

    ui_word(command, "figure");
    ui_add_words(command, words);
    ui_word(command, "--filter=concept = %zu", concept_meant(app));
    return true;
}

/* The marked dimensions, else those of a short list, else all of the model's. */
static bool add_sheet(ui_app *app, ui_command *command, ds_error *err)
{
    enum { SHORT_LIST = 100 };
    const ui_view *view = ui_top(app);
    const ui_pane *lead = &view->panes[view->lead];
    bool takes_whole_list = lead->content.rows.count <= SHORT_LIST;

    ds_address *dims = NULL;
    size_t count = 0;
    if (!ui_view_marked(app, view, takes_whole_list, &dims, &count, &app->scratch, err))
        return false;

    bool has_dims = false;
    ui_word(command, "--sheet");
    for (size_t i = 0; i < count; i++) {
        if (dims[i].dim == DS_NONE)
            continue;
        ui_address_word(command, dims[i]);
        has_dims = true;
    }
    if (has_dims)
        return true;

    ds_address address;
    if (!ui_need_address(app, false, &address, err))
        return false;
    ui_word(command, "%s", address.model->name);
    return true;
}

static bool add_grid(ui_app *app, export_kind kind, ui_command *command, ds_error *err)
{
    if (kind == GRID && concept_meant(app) != DS_NONE)
        return add_concept(app, command, err);

    ui_word(command, "grid");
    if (app->uncapped)
        ui_word(command, "--no-cap");
    if (app->paper_cap)
        ui_word(command, "--paper-cap");
    if (kind == SHEET)
        return add_sheet(app, command, err);

    ds_address address = address_for(app, kind);
    if (address.dim == DS_NONE)
        return ds_fail(err, "put the cursor on a dimension first");
    if (app->pictures.with_heat && ds_model_has_heat(app->study, address.model))
        ui_word(command, "--heat");
    ui_address_word(command, address);
    if (kind == MATCHES)
        ui_word(command, "--matches");

    const ui_view *view = ui_top(app);
    if (kind == MATCHES && view->type == &ui_matches_view) {
        add_option(command, "where", view->panes->place.filter);
        add_option(command, "sort", view->panes->place.sort);
    }
    return true;
}

/* Up to a blank that is not between quotes. Returns where it ends. */
static const char *add_typed_word(ui_command *command, const char *text)
{
    char quote = 0;
    for (; *text && (quote || *text != ' '); text++) {
        if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else
            ds_buffer_add(&command->words, text, 1);
    }

    ds_buffer_add(&command->words, "", 1);
    return text;
}

static void add_typed_words(ui_command *command, const char *text)
{
    while (*text) {
        if (*text == ' ')
            text++;
        else
            text = add_typed_word(command, text);
    }
}

static bool add_subject(ui_app *app, export_kind kind, const char *path, ui_command *command, ds_error *err)
{
    if (kind == CHART)
        return add_chart(app, path, command, err);
    if (kind == TABLE)
        return add_table(app, path, command, err);
    return add_grid(app, kind, command, err);
}

static bool start_export(ui_app *app, export_kind kind, const char *path, const char *options, ds_error *err)
{
    const char *done = ds_format(&app->scratch, "wrote %s", path);
    ui_command command = {0};
    ui_word(&command, "export");

    bool ok = add_subject(app, kind, path, &command, err);
    bool is_written = ok && !command.words.size;
    if (is_written)
        ui_say(app, UI_PLAIN, "%s", done);
    if (is_written || !ok) {
        ds_buffer_free(&command.words);
        return ok;
    }

    ui_word(&command, "--rank=%zu", app->study->rank);
    ui_word(&command, "--output=%s", path);
    add_typed_words(&command, options);
    ui_say(app, UI_PLAIN, "writing %s", path);
    return ui_start(app, &command, done, err) != 0;
}

/* KIND FILE [--OPTION...]. The file's name may have spaces. */
bool ui_export(ui_app *app, const char *argument, ds_error *err)
{
    char *rest = ds_copy_text(&app->scratch, argument);
    size_t kind = ds_choice_position(UI_EXPORT_KINDS, ui_lower_case(strsep(&rest, " ")).text);

    char *options = rest ? strstr(rest, " --") : NULL;
    if (options)
        *options++ = '\0';

    const char *path = rest ? ds_cell_trim(rest) : "";
    if (kind == DS_NONE || !*path || ds_text_starts(path, "--"))
        return ds_fail_usage(err, "export takes one of %s, and then a file", UI_EXPORT_KINDS);

    const char *home = getenv("HOME");
    if (home && ds_text_starts(path, "~/"))
        path = ds_format(&app->scratch, "%s%s", home, path + 1);
    return start_export(app, (export_kind)kind, path, options ? options : "", err);
}
