/* What the explorer has other processes do. */
#include <stdarg.h>
#include <string.h>

#include "tui/app.h"

enum { MOST_LABELLED_AT_ONCE = 32 };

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

pid_t ui_start(ui_app *app, ui_command *command, const char *done, ds_error *err)
{
    const ds_buffer *words = &command->words;
    const char **argv =
        ds_buffer_check(words, err) ? ds_new(&app->scratch, const char *, words->size + 4, err) : NULL;
    pid_t pid = 0;
    if (argv) {
        size_t count = 0;
        argv[count++] = app->options.program;
        argv[count++] = "--store";
        argv[count++] = app->options.store_path;
        for (size_t at = 0; at < words->size; at += strlen(words->data + at) + 1)
            argv[count++] = words->data + at;
        pid = ui_child_start(&app->children, argv, command->subject, done, err);
    }
    ds_buffer_free(&command->words);
    return pid;
}

bool ui_need_writable(const ui_app *app, ds_error *err)
{
    if (!app->store)
        return ds_fail(err, "there is no store yet: import images first");
    return !ds_store_is_read_only(app->store) ||
           ds_fail(err, "this store is read-only for you; copy it with cp -r to work on it");
}

pid_t ui_start_writing(ui_app *app, ui_command *command, const char *done, ds_error *err)
{
    ui_word(command, "--rank=%zu", app->study->rank);
    if (ui_need_writable(app, err))
        return ui_start(app, command, done, err);
    ds_buffer_free(&command->words);
    return 0;
}

bool ui_need_address(const ui_app *app, bool need_dim, ds_address *address, ds_error *err)
{
    *address = ui_address(app->study, ui_view_subject(app, ui_top(app)));
    if (address->model && (!need_dim || address->dim != DS_NONE))
        return true;
    return ds_fail(err, "put the cursor on a %s first", need_dim ? "dimension" : "model");
}

static bool label_one(ui_app *app, ds_address dim, ui_action action, const char *text, ds_error *err)
{
    ui_command command = {.subject = ui_dim_key(dim.model->name, dim.dim)};
    ui_word(&command, "label");
    ui_address_word(&command, dim);
    ui_word(&command, "%s%s", action == UI_NOTE ? "--note=" : "", text);
    ui_word(&command, "--rater=%s", app->settings.rater);
    char done[256];
    snprintf(done, sizeof done, "%s:%zu: %s%s", dim.model->name, dim.dim,
             action == UI_NOTE ? "" : "labelled ",
             action != UI_NOTE ? text
             : *text           ? "note saved"
                               : "note removed");
    return ui_start_writing(app, &command, done, err);
}

/* The start of a class's name will do, and the marked dimensions come before the one under the cursor. */
static bool label(ui_app *app, const char *text, ds_error *err)
{
    ds_short_text class = {""};
    for (int i = 0; *text && !*class.text && *ui_choice_at(UI_LABEL_CLASSES, i).text; i++)
        if (ds_text_starts(ui_choice_at(UI_LABEL_CLASSES, i).text, text))
            class = ui_choice_at(UI_LABEL_CLASSES, i);
    if (!*class.text)
        return ds_fail_usage(err, "a label is one of %s", UI_LABEL_CLASSES);
    ds_address *dims, current = {0};
    size_t count;
    if (!ui_view_marked(app, ui_top(app), false, &dims, &count, &app->scratch, err) ||
        (!count && !ui_need_address(app, true, &current, err)))
        return false;
    if (count > MOST_LABELLED_AT_ONCE)
        return ds_fail(err, "at most %d marked dimensions are labelled at once; `import ratings` takes more",
                       MOST_LABELLED_AT_ONCE);
    for (size_t i = 0; i < count; i++)
        if (dims[i].dim == DS_NONE)
            return ds_fail(err, "the marked row of %s is not of a dimension that it has now",
                           dims[i].model->name);
    for (size_t i = 0; i < count; i++)
        if (!label_one(app, dims[i], UI_LABEL, class.text, err))
            return false;
    return count || label_one(app, current, UI_LABEL, class.text, err);
}

static bool accept_offers(ui_app *app, ds_error *err)
{
    ds_address address;
    if (!ui_need_address(app, false, &address, err))
        return false;
    ui_command command = {0};
    ui_word(&command, "label");
    ui_address_word(&command, address);
    ui_word(&command, "--accept");
    return ui_start_writing(app, &command, "", err);
}

static bool copy(ui_app *app, ds_error *err)
{
    ui_subject subject = ui_view_subject(app, ui_top(app));
    ds_address address = ui_address(app->study, subject);
    ds_buffer text = {0};
    if (subject.image != DS_NONE && !address.model)
        ds_buffer_text(&text, app->study->images->filenames[subject.image]);
    else if (address.model)
        ui_address_text(&text, address);
    else
        return ds_fail(err, "put the cursor on a model, a dimension or an image first");
    ui_terminal_copy(ds_buffer_string(&text));
    ui_say(app, UI_PLAIN, "copied %s", ds_buffer_string(&text));
    ds_buffer_free(&text);
    return true;
}

ui_reply ui_work(ui_app *app, ui_action action, const char *argument, ds_error *err)
{
    ds_address dim;
    switch (action) {
    case UI_LABEL:
        return label(app, argument, err);
    case UI_NOTE:
        return ui_need_address(app, true, &dim, err) && label_one(app, dim, action, argument, err);
    case UI_ACCEPT:
        return accept_offers(app, err);
    case UI_EXPORT:
        return ui_export(app, argument, err);
    case UI_COPY:
        return copy(app, err);
    default:
        return UI_PASSED;
    }
}
