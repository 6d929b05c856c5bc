#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "base/small.h"
#include "study/names.h"
#include "study/tables.h"
#include "tui/app.h"

#define DIM_COLUMNS "dim,universality,name,eta2,delta_r2,label,note,-dead,-fit,*"

const char *const *ui_words(ds_arena *arena, ds_error *err, ...)
{
    const char **words = NULL;
    size_t count = 0;

    va_list arguments;
    va_start(arguments, err);
    for (const char *word = va_arg(arguments, const char *); word; word = va_arg(arguments, const char *))
        ds_append(arena, words, count, ds_copy_text(arena, word));
    va_end(arguments);

    ds_append(arena, words, count, NULL);
    return words;
}

ds_short_text ui_key(const ui_app *app, ui_action action)
{
    return ui_key_for(&app->settings.bindings, action);
}

void ui_add_score(ds_buffer *out, const char *name, double value)
{
    if (!isnan(value))
        ds_buffer_format(out, " · %s %.3f", name, value);
}

bool ui_show_text(ui_pane *pane, ui_content content, ds_buffer *text, ds_arena *arena, ds_error *err)
{
    content.type = &ui_text_pane;
    content.text = ds_buffer_check(text, err) ? ds_arena_text(arena, ds_buffer_string(text), err) : NULL;
    ds_buffer_free(text);
    return ui_pane_show(pane, content, err);
}

bool ui_show_heading(ui_view *view, ds_buffer *text, ds_error *err)
{
    if (text->size || text->failed)
        return ui_show_text(&view->panes[UI_HEADING], (ui_content){.passive = true}, text, &view->arena, err);
    ds_buffer_free(text);
    return true;
}

/* The first of ds_builtin_figures take long with many models, and every visit to the overview needs them. */
static bool make_figure(ui_app *app, const char *name, ds_address of, ds_figure *figure, ds_arena *arena,
                        ds_error *err)
{
    size_t index = (size_t)(ds_builtin_figure_find(name) - ds_builtin_figures);
    if (of.model || index >= UI_CACHED_FIGURES)
        return ds_figure_make(app->study, name, of, figure, arena, err);

    ds_figure *universality = &app->figures[0], *cached = &app->figures[index];
    if (!universality->table &&
        !ds_figure_make(app->study, "universality", of, universality, &app->cache, err))
        return false;
    if (!cached->table && !ds_eta2_figure(app->study, universality->table, cached, &app->cache, err))
        return false;

    *figure = *cached;
    return true;
}

const char *const *ui_words_about(const char *first, ds_address of, ds_arena *arena, ds_error *err)
{
    ds_buffer address = {0};
    if (of.model)
        ui_address_text(&address, of);

    const char *const *words = ui_words(arena, err, first, address.data, NULL);
    ds_buffer_free(&address);
    return words;
}

ui_content ui_dims_content(ui_app *app, const ds_model *model, ds_arena *arena, ds_error *err)
{
    ds_address of = {model, DS_NONE};
    ui_content content = {.type = &ui_list_pane,
                          .name = "dimensions",
                          .empty = "Nothing is fitted at this rank yet.",
                          .columns = model ? "-model," DIM_COLUMNS : "model," DIM_COLUMNS,
                          .sort = "-universality",
                          .source = ui_words_about("dims", of, arena, err)};

    ds_figure figure;
    if (make_figure(app, "universality", of, &figure, arena, err))
        content.table = figure.table;
    return content;
}

bool ui_show_figure(ui_app *app, ui_pane *pane, const char *name, ds_address of, bool is_preview,
                    ds_arena *arena, ds_error *err)
{
    ds_figure figure;
    if (!make_figure(app, name, of, &figure, arena, err))
        return false;

    const char *const *words = ui_words_about(name, of, arena, err);
    ui_content content = {.type = &ui_chart_pane,
                          .table = figure.table,
                          .name = name,
                          .figure = words,
                          .source = words,
                          .chart = figure.chart,
                          .is_preview = is_preview};

    /* Its rows are dimensions, images, or what a fit tried. */
    if (ds_table_find(figure.table, "dim") != DS_NONE) {
        content.columns = "model," DIM_COLUMNS;
        content.sort = "-universality";
        content.empty = "No scores yet: they need two fitted models.";
        content.source = ui_words_about("dims", of, arena, err);
    } else if (of.dim != DS_NONE) {
        content.sort = "-loading";
        content.keyed_by_position = true;
    } else {
        content.empty = "Not there: this comes with a fit from features.";
    }

    if (!ui_pane_show(pane, content, err))
        return false;
    if (strcmp(name, "eta2") == 0)
        ui_pane_title(pane, "%s against u", figure.chart.y.label);
    return true;
}

ds_table *ui_image_rows(const uint32_t *images, size_t count, ds_arena *arena, ds_error *err)
{
    static const ds_column column = {"row", "the image's row", DS_COLUMN_INTEGER, 0};
    ds_table *table = ds_table_new(arena, &column, 1, err);
    if (!table)
        return NULL;

    for (size_t i = 0; i < count; i++) {
        ds_table_add_row(table);
        ds_table_put_number(table, images[i]);
    }
    return ds_table_check(table, err) ? table : NULL;
}

static ds_table *category_rows(const ds_images_record *images, size_t category, ds_arena *arena,
                               ds_error *err)
{
    uint32_t *rows = ds_new(arena, uint32_t, images->count, err);
    if (!rows)
        return NULL;

    size_t count = 0;
    for (size_t row = 0; row < images->count; row++) {
        if (images->categories.of_row[row] == (int32_t)category)
            rows[count++] = (uint32_t)row;
    }
    return ui_image_rows(rows, count, arena, err);
}

ds_cap_rule ui_cap_rule(const ui_app *app)
{
    if (app->uncapped)
        return DS_NO_CAP;
    return app->paper_cap ? DS_PAPER_CAP : DS_FITTING_CAP;
}

ui_content ui_grid_content(const ui_app *app, ds_address dim, const char **cap, ds_arena *arena,
                           ds_error *err)
{
    static const char *const tables[] = {
        [DS_NO_CAP] = "highest", [DS_FITTING_CAP] = "tiles", [DS_PAPER_CAP] = "top"};
    ui_content content = {.type = &ui_gallery_pane,
                          .name = "pictures",
                          .source = ui_words_about(tables[ui_cap_rule(app)], dim, arena, err),
                          .top_model = dim.model->record->id,
                          .top_dim = dim.dim,
                          .empty = "No image loads on this dimension."};

    ds_grid grid;
    *cap = "";
    if (!ds_study_grid(app->study, dim, ui_cap_rule(app), DS_STORED_TOP, &grid, err))
        return content;

    ds_short_text text = ds_cap_text(app->study, &grid);
    if (*text.text)
        *cap = ds_format(arena, " · %s", text.text);
    content.table = ds_top_table(app->study, &grid.top, arena, err);
    return content;
}

bool ui_show_preview(ui_app *app, ui_pane *pane, ui_subject subject, ds_arena *arena, ds_error *err)
{
    const ds_images_record *images = app->study->images;
    ds_address address = ui_address(app->study, subject);
    ui_content content = {.type = &ui_gallery_pane, .name = "pictures"};
    const char *title = NULL;

    if (subject.image < images->count) {
        content.table = ui_image_rows(&(uint32_t){(uint32_t)subject.image}, 1, arena, err);
        title = images->filenames[subject.image];
    } else if (address.dim != DS_NONE) {
        const char *cap = NULL;
        content = ui_grid_content(app, address, &cap, arena, err);
        title = ds_format(arena, "%s:%zu %s%s", address.model->name, address.dim,
                          ds_dim_title(app->study, address, arena), cap);
    } else if (address.model) {
        bool ok = ui_show_figure(app, pane, "universality", address, true, arena, err);
        ui_pane_title(pane, "%s", address.model->name);
        return ok;
    } else if (subject.category < images->categories.class_count) {
        content.table = category_rows(images, subject.category, arena, err);
        title = images->categories.classes[subject.category];
    } else {
        return true;
    }

    content.is_preview = true;
    bool ok = ui_pane_show(pane, content, err);
    ui_pane_title(pane, "%s", title);
    return ok;
}

bool ui_follow_row(ui_app *app, ui_view *view, ds_error *err)
{
    const ui_pane *lead = &view->panes[view->lead];
    size_t row = ui_pane_row(lead);
    bool marks_sum_rows = lead->content.plot && !ds_plot_has_points(lead->content.plot);
    if (row == DS_NONE || marks_sum_rows)
        return true;

    ui_subject subject = ui_subject_of_row(app->study, &lead->content, row);
    return ui_show_preview(app, &view->panes[1], subject, &view->preview, err);
}

bool ui_view_address(const ui_app *app, const ui_view *view, bool need_dim, ds_address *address,
                     ds_error *err)
{
    *address = ui_address(app->study, view->subject);
    if (!address->model)
        return ds_fail(err, "This model has been removed.");
    if (need_dim && address->dim == DS_NONE)
        return ds_fail(err, "This dimension of %s has gone: a refit left nothing like it.",
                       address->model->name);
    return true;
}
