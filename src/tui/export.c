/* Exports of what is on screen. Pictures and charts are made by the command line's own commands. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "tui/app.h"

typedef enum { GRID, SHEET, MATCHES, CHART, TABLE } export_kind; /* as in UI_EXPORT_KINDS */

/* The focused pane if it is a chart, else the first chart that is shown, or NULL. */
static const ui_pane *chart_pane(const ui_app *app)
{
    const ui_view *view = ui_top(app);
    for (size_t i = 0; !ui_focused(app)->content.plot && i < UI_MAX_PANES; i++)
        if (view->panes[i].content.plot && ui_pane_is_shown(view, i))
            return &view->panes[i];
    return ui_focused(app)->content.plot ? ui_focused(app) : NULL;
}

/* The concept of the atlas whose pictures are on screen, or DS_NONE. */
static size_t concept_meant(const ui_app *app)
{
    const ui_pane *pane = ui_focused(app);
    return ui_atlas_holder(ui_top(app)) && pane->content.table && ui_is_concept_list(pane->content.table)
               ? ui_pane_subject(app, pane).cluster
               : DS_NONE;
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
    return ui_address(app->study, kind == MATCHES && view->subject.dim != DS_NONE
                                      ? view->subject
                                      : ui_view_subject(app, view));
}

static void name_file(const ui_app *app, export_kind kind, char *name, size_t size)
{
    ds_address address = address_for(app, kind);
    const ui_pane *pane = kind == CHART && chart_pane(app) ? chart_pane(app) : ui_focused(app);
    ds_short_text word = ds_choice_at(UI_EXPORT_KINDS, kind);
    const char *what = kind >= CHART && pane->content.name ? pane->content.name : word.text;
    if (kind == GRID && concept_meant(app) != DS_NONE)
        snprintf(name, size, "concept%zu", concept_meant(app));
    else if (kind >= CHART || !address.model)
        snprintf(name, size, "%s", what);
    else if (kind == SHEET || address.dim == DS_NONE)
        snprintf(name, size, "%s_%s", address.model->name, what);
    else
        snprintf(name, size, "%s__d%zu%s", address.model->name, address.dim,
                 kind == MATCHES ? "_matches" : "");
    ds_text_to_name(name);
}

void ui_export_suggestion(const ui_app *app, const char *word, ds_buffer *out)
{
    export_kind kind = word ? (export_kind)ui_choice_index(UI_EXPORT_KINDS, word)
                            : suitable_kind(app, address_for(app, GRID));
    const char *extension = kind == TABLE ? "csv" : "png";
    char name[NAME_MAX - 16], path[PATH_MAX];
    name_file(app, kind, name, sizeof name);
    snprintf(path, sizeof path, "%s.%s", name, extension);
    for (unsigned number = 2; access(path, F_OK) == 0; number++)
        snprintf(path, sizeof path, "%s-%u.%s", name, number, extension);
    ds_buffer_format(out, "%s %s", ds_choice_at(UI_EXPORT_KINDS, kind).text, path);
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

static bool write_rows(const ui_pane *pane, ds_selection rows, const char *path, ds_error *err)
{
    ds_output output;
    return ds_output_open(&output, path, err) &&
           ds_output_close(&output,
                           ds_table_write(output.stream, pane->content.table, &rows,
                                          *pane->place.columns ? &pane->content.shown : NULL, DS_TABLE_CSV,
                                          err),
                           err);
}

/* The command would run the analysis again, and write something else than is on screen. */
static bool need_fresh(const ui_app *app, const ui_content *content, ds_error *err)
{
    return !content->stale_from ||
           ds_fail(err, "this analysis is stale; %s in it runs it again", ui_key(app, UI_RECOMPUTE).text);
}

/* Adds the table's name and a filter. Rows that no command can name are instead written to `path`. */
static bool add_source(ui_app *app, const ui_pane *pane, const char *path, ui_command *command, bool *written,
                       ds_error *err)
{
    ds_selection rows;
    ds_buffer filter = {0};
    if (!ui_pane_chosen(pane, &rows, &app->scratch, err))
        return false;
    *written = !pane->content.source || !ui_pane_spell_choice(pane, rows, &filter, &app->scratch);
    if (!*written) {
        ui_add_words(command, pane->content.source);
        add_option(command, "filter", filter.data);
    }
    ds_buffer_free(&filter);
    return !*written || write_rows(pane, rows, path, err);
}

/* Leaves the command empty if it has written the file itself. */
static bool add_table(ui_app *app, const char *path, ui_command *command, ds_error *err)
{
    const ui_pane *pane = ui_focused(app);
    bool written;
    if (!pane->content.table || pane->content.bare)
        return ds_fail(err, "there is no table here");
    ui_word(command, "table");
    if (!need_fresh(app, &pane->content, err) || !add_source(app, pane, path, command, &written, err))
        return false;
    add_option(command, "sort", *pane->place.sort ? pane->place.sort : pane->content.sort);
    add_option(command, "columns", pane->place.columns);
    if (written)
        ds_buffer_clear(&command->words);
    return true;
}

static bool add_plot(ui_app *app, const ui_pane *pane, const char *path, ui_command *command, ds_error *err)
{
    char rows[PATH_MAX];
    bool written;
    snprintf(rows, sizeof rows, "%s%s.rows.csv", *path == '-' ? "./" : "", path);
    ui_word(command, "plot");
    if (!add_source(app, pane, rows, command, &written, err))
        return false;
    if (written)
        ui_word(command, "%s", rows);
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
    ds_address *dims, address;
    size_t count, used = 0;
    bool whole = lead->content.rows.count <= SHORT_LIST;
    if (!ui_view_marked(app, view, whole, &dims, &count, &app->scratch, err))
        return false;
    ui_word(command, "--sheet");
    for (size_t i = 0; i < count; i++)
        if (dims[i].dim != DS_NONE && ++used)
            ui_address_word(command, dims[i]);
    if (!used && !ui_need_address(app, false, &address, err))
        return false;
    if (!used)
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
    if (kind == SHEET)
        return add_sheet(app, command, err);
    ds_address address = address_for(app, kind);
    if (address.dim == DS_NONE)
        return ds_fail(err, "put the cursor on a dimension first");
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

/* Blanks part the words, except between quotes. */
static void add_typed_words(ui_command *command, const char *text)
{
    while (*(text += strspn(text, " "))) {
        for (char quote = 0; *text && (quote || *text != ' '); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                ds_buffer_add(&command->words, text, 1);
        }
        ds_buffer_add(&command->words, "", 1);
    }
}

static bool start_export(ui_app *app, export_kind kind, const char *path, const char *options, ds_error *err)
{
    ui_command command = {0};
    ui_word(&command, "export");
    bool ok = kind == CHART   ? add_chart(app, path, &command, err)
              : kind == TABLE ? add_table(app, path, &command, err)
                              : add_grid(app, kind, &command, err);
    if (!ok || !command.words.size) {
        ds_buffer_free(&command.words);
        if (ok)
            ui_say(app, UI_PLAIN, "wrote %s", path);
        return ok;
    }
    ui_word(&command, "--rank=%zu", app->study->rank);
    ui_word(&command, "--output=%s", path);
    add_typed_words(&command, options ? options : "");
    char done[PATH_MAX];
    snprintf(done, sizeof done, "wrote %s", path);
    ui_say(app, UI_PLAIN, "writing %s", path);
    return ui_start(app, &command, done, err);
}

/* KIND FILE [--OPTION...]. The file's name may have spaces. */
bool ui_export(ui_app *app, const char *argument, ds_error *err)
{
    char text[UI_TEXT_MAX], *file = text, path[PATH_MAX];
    snprintf(text, sizeof text, "%s", argument);
    int kind = ui_choice_index(UI_EXPORT_KINDS, strsep(&file, " "));
    char *options = file ? strstr(file, " --") : NULL;
    if (options)
        *options++ = 0;
    if (kind < 0 || !file || !*(file = ds_cell_trim(file)) || ds_text_starts(file, "--"))
        return ds_fail_usage(err, "export takes one of %s, and then a file", UI_EXPORT_KINDS);
    const char *home = ds_text_starts(file, "~/") ? getenv("HOME") : NULL;
    snprintf(path, sizeof path, "%s%s", home ? home : "", file + (home != NULL));
    return start_export(app, (export_kind)kind, path, options, err);
}
