/* Labels and notes on what is on screen. The worker writes them. */
#include <unistd.h>

#include "base/small.h"
#include "tui/app.h"

enum { MOST_LABELLED_AT_ONCE = 32 };

void ui_keep_shown_column(ui_app *app)
{
    ds_arena_free(&app->shown_arena);
    app->shown = (ds_shown_column){0};

    /* If the fit is gone already, the column is still known by its hash. */
    ds_address dim;
    ds_error ignored;
    if (ui_need_address(app, true, &dim, &ignored))
        (void)ds_shown_column_read(app->study, dim, &app->shown_arena, &app->shown, &ignored);
}

static bool is_kept(const ui_app *app, ds_address dim)
{
    ds_shown_column column = ds_shown_column_at(dim);
    const ds_shown_column *kept = &app->shown;
    return column.model == kept->model && column.rank == kept->rank && column.hash == kept->hash;
}

/* `change` is a class, or a --note. Unless its column is handed over, the label is refused after a refit. */
static bool start_edit(ui_app *app, ds_address dim, const char *change, const char *done, ds_error *err)
{
    ui_command command = {.subject = ui_dim_key(dim.model->name, dim.dim)};
    ui_word(&command, "label");
    ui_address_word(&command, dim);
    ui_word(&command, "%s", change);
    ui_word(&command, "--rater=%s", app->settings.rater);

    char path[PATH_MAX];
    ds_error ignored;
    bool is_handed_over = is_kept(app, dim) && ds_shown_column_hand_over(&app->shown, path, &ignored);
    if (is_handed_over)
        ui_word(&command, "--shown=%s", path);

    const char *message = ds_format(&app->scratch, "%s:%zu: %s", dim.model->name, dim.dim, done);
    if (ui_start_writing(app, &command, message, err))
        return true;

    if (is_handed_over)
        unlink(path);
    return false;
}

static bool check_marked(const ds_address *dims, size_t count, ds_error *err)
{
    if (count > MOST_LABELLED_AT_ONCE)
        return ds_fail(err, "at most %d marked dimensions are labelled at once; `import ratings` takes more",
                       MOST_LABELLED_AT_ONCE);

    for (size_t i = 0; i < count; i++) {
        if (dims[i].dim == DS_NONE)
            return ds_fail(err, "the marked row of %s is not of a dimension that it has now",
                           dims[i].model->name);
    }
    return true;
}

bool ui_label(ui_app *app, const char *text, ds_error *err)
{
    ds_short_text class = ds_label_class_complete(text);
    if (!*class.text)
        return ds_fail_usage(err, "a label is one of %s", DS_LABEL_CLASSES);

    ds_address *dims = NULL;
    size_t count = 0;
    if (!ui_view_marked(app, ui_top(app), false, &dims, &count, &app->scratch, err))
        return false;
    if (!check_marked(dims, count, err))
        return false;

    if (!count) {
        dims = ds_one(&app->scratch, ds_address);
        count = 1;
        if (!ui_need_address(app, true, dims, err))
            return false;
    }

    const char *done = ds_format(&app->scratch, "labelled %s", class.text);
    for (size_t i = 0; i < count; i++) {
        if (!start_edit(app, dims[i], class.text, done, err))
            return false;
    }
    return true;
}

bool ui_note(ui_app *app, const char *text, ds_error *err)
{
    ds_address dim;
    if (!ui_need_address(app, true, &dim, err))
        return false;

    const char *change = ds_format(&app->scratch, "--note=%s", text);
    return start_edit(app, dim, change, *text ? "note saved" : "note removed", err);
}

bool ui_accept_offers(ui_app *app, ds_error *err)
{
    ds_address address;
    if (!ui_need_address(app, false, &address, err))
        return false;

    ui_command command = {0};
    ui_word(&command, "label");
    ui_address_word(&command, address);
    ui_word(&command, "--accept");
    return ui_start_writing(app, &command, "", err) != 0;
}
