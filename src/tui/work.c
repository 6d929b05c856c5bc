/* What the explorer has other processes do. */
#include <stdarg.h>
#include <string.h>

#include "tui/app.h"

void ui_word(ui_command *command, const char *format, ...)
{
    char word[2 * UI_TEXT_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);

    ds_buffer_add(&command->words, word, strlen(word) + 1);
}

void ui_add_words(ui_command *command, const char *const *words)
{
    for (; *words; words++)
        ui_word(command, "%s", *words);
}

void ui_address_word(ui_command *command, ds_address address)
{
    ui_address_text(&command->words, address);
    ds_buffer_add(&command->words, "", 1);
}

static const char **arguments_of(ui_app *app, const ds_buffer *words, ds_error *err)
{
    enum { BEFORE = 3 };
    if (!ds_buffer_check(words, err))
        return NULL;

    /* There are no more words than bytes. */
    const char **argv = ds_new(&app->scratch, const char *, BEFORE + words->size + 1, err);
    if (!argv)
        return NULL;

    argv[0] = app->options.program;
    argv[1] = "--store";
    argv[2] = app->options.store_path;
    size_t count = BEFORE;
    for (size_t at = 0; at < words->size; at += strlen(words->data + at) + 1)
        argv[count++] = words->data + at;
    return argv;
}

pid_t ui_start(ui_app *app, ui_command *command, const char *done, ds_error *err)
{
    pid_t pid = 0;
    const char **argv = arguments_of(app, &command->words, err);
    if (argv)
        pid = ui_child_start(&app->children, argv, command->subject, done, err);

    ds_buffer_free(&command->words);
    return pid;
}

bool ui_need_writable(const ui_app *app, ds_error *err)
{
    if (!app->store)
        return ds_fail(err, "there is no store yet: import images first");
    if (ds_store_is_read_only(app->store))
        return ds_fail(err, "this store is read-only for you; copy it with cp -r to work on it");
    return true;
}

pid_t ui_start_writing(ui_app *app, ui_command *command, const char *done, ds_error *err)
{
    if (!ui_need_writable(app, err)) {
        ds_buffer_free(&command->words);
        return 0;
    }

    ui_word(command, "--rank=%zu", app->study->rank);
    return ui_start(app, command, done, err);
}

bool ui_need_address(const ui_app *app, bool need_dim, ds_address *address, ds_error *err)
{
    *address = ui_address(app->study, ui_view_subject(app, ui_top(app)));
    if (address->model && (!need_dim || address->dim != DS_NONE))
        return true;
    return ds_fail(err, "put the cursor on a %s first", need_dim ? "dimension" : "model");
}

static bool copy(ui_app *app, ds_error *err)
{
    ui_subject subject = ui_view_subject(app, ui_top(app));
    ds_address address = ui_address(app->study, subject);

    ds_buffer text = {0};
    if (address.model)
        ui_address_text(&text, address);
    else if (subject.image != DS_NONE)
        ds_buffer_text(&text, app->study->images->filenames[subject.image]);
    else
        return ds_fail(err, "put the cursor on a model, a dimension or an image first");

    ui_terminal_copy(ds_buffer_string(&text));
    ui_say(app, UI_PLAIN, "copied %s", ds_buffer_string(&text));
    ds_buffer_free(&text);
    return true;
}

ui_reply ui_work(ui_app *app, ui_action action, const char *argument, ds_error *err)
{
    switch (action) {
    case UI_LABEL:
        return ui_label(app, argument, err);
    case UI_NOTE:
        return ui_note(app, argument, err);
    case UI_ACCEPT:
        return ui_accept_offers(app, err);
    case UI_EXPORT:
        return ui_export(app, argument, err);
    case UI_HEAT:
        return ui_toggle_heat(app, err);
    case UI_COPY:
        return copy(app, err);
    default:
        return UI_PASSED;
    }
}
