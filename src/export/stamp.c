#include "export/stamp.h"

#include <string.h>

#include "base/file.h"
#include "base/small.h"

ds_stamp ds_stamp_start(const ds_study *study, const char *command)
{
    ds_stamp stamp = {0};
    ds_buffer_text(&stamp.command, "dimscope -s");
    ds_stamp_path(&stamp, ds_store_path(study->store));
    ds_buffer_format(&stamp.command, " --rank %zu export %s", study->rank, command);
    return stamp;
}

void ds_stamp_free(ds_stamp *stamp)
{
    ds_buffer_free(&stamp->command);
    ds_buffer_free(&stamp->fits);
}

void ds_stamp_word(ds_stamp *stamp, const char *word)
{
    ds_buffer_text(&stamp->command, " ");
    ds_text_shell_word(&stamp->command, word);
}

void ds_stamp_path(ds_stamp *stamp, const char *path)
{
    ds_file_name name = ds_real_name(path);
    ds_buffer_text(&stamp->command, *name.text == '-' ? " ./" : " ");
    ds_text_shell_word(&stamp->command, name.text);
}

void ds_stamp_option(ds_stamp *stamp, const char *name, const char *value)
{
    ds_buffer_format(&stamp->command, " --%s", name);
    if (value)
        ds_stamp_word(stamp, value);
}

void ds_stamp_count(ds_stamp *stamp, const char *name, size_t count)
{
    if (count)
        ds_buffer_format(&stamp->command, " --%s %zu", name, count);
}

static bool takes_path(const ds_option *option)
{
    static const char *const kinds[] = {"FILE", "DIR", "PATH", "STORE"};
    for (size_t i = 0; option->value && i < DS_COUNT(kinds); i++) {
        if (strstr(option->value, kinds[i]))
            return true;
    }
    return false;
}

void ds_stamp_given(ds_stamp *stamp, const ds_option *option, const char *value)
{
    ds_stamp_option(stamp, option->name, NULL);
    if (takes_path(option))
        ds_stamp_path(stamp, value);
    else if (option->value)
        ds_stamp_word(stamp, value);
}

bool ds_stamp_request(ds_stamp *stamp, const ds_request *request, ds_arena *arena, ds_error *err)
{
    const char **words = ds_request_words(request, arena, err);
    if (!words)
        return false;

    /* The first word is "analyze". */
    for (size_t i = 1; words[i]; i++) {
        const ds_option *before = NULL;
        if (ds_text_starts(words[i - 1], "--"))
            before = ds_option_find(request->analysis->options, words[i - 1] + strlen("--"));

        if (before && takes_path(before))
            ds_stamp_path(stamp, words[i]);
        else
            ds_stamp_word(stamp, words[i]);
    }
    return true;
}

void ds_stamp_address(ds_stamp *stamp, ds_address address)
{
    ds_stamp_word(stamp, address.model->name);
    if (address.dim != DS_NONE)
        ds_buffer_format(&stamp->command, ":%zu", address.dim);
    if (address.model->fit)
        ds_buffer_format(&stamp->command, "@%s", ds_fit_text(address.model->fit).text);
}

void ds_stamp_fit(ds_stamp *stamp, const ds_model *model)
{
    if (!model->fit)
        return;

    ds_arena arena = {0};
    const char *entry = ds_format(&arena, " %s@%s", model->name, ds_fit_text(model->fit).text);
    if (!strstr(ds_buffer_string(&stamp->fits), entry))
        ds_buffer_text(&stamp->fits, entry);
    ds_arena_free(&arena);

    if (model->state == DS_STALE)
        stamp->stale = true;
}

static void stamp_column(ds_stamp *stamp, const ds_study *study, const ds_table *table, size_t column)
{
    const char *previous = "";
    for (size_t row = 0; row < table->row_count; row++) {
        const char *name = ds_table_text(table, row, column);
        if (strcmp(name, previous) == 0)
            continue;
        previous = name;

        const ds_model *model = ds_study_find(study, name);
        if (model)
            ds_stamp_fit(stamp, model);
    }
}

void ds_stamp_table(ds_stamp *stamp, const ds_study *study, const ds_table *table)
{
    stamp_column(stamp, study, table, ds_table_find(table, "model"));
    stamp_column(stamp, study, table, ds_table_find(table, "other_model"));
}

void ds_stamp_result(ds_stamp *stamp, const ds_analysis_status *status)
{
    if (status->state != DS_READY) {
        stamp->stale = true;
        return;
    }

    for (size_t i = 0; i < status->model_count; i++)
        ds_stamp_fit(stamp, status->models[i]);
}

bool ds_stamp_notes(const ds_stamp *stamp, const char *path, ds_picture_note notes[DS_STAMP_NOTES],
                    ds_arena *arena, ds_error *err)
{
    if (!ds_buffer_check(&stamp->command, err) || !ds_buffer_check(&stamp->fits, err))
        return false;

    ds_buffer name = {0};
    ds_text_shell_word(&name, ds_path_name(path));
    const char *command =
        ds_format(arena, "%s -o %s", ds_buffer_string(&stamp->command), ds_buffer_string(&name));
    bool ok = ds_buffer_check(&name, err);
    ds_buffer_free(&name);

    const char *fits = stamp->fits.size ? stamp->fits.data + 1 : "none";
    notes[DS_NOTE_COMMAND] = (ds_picture_note){"Command", command};
    notes[DS_NOTE_FIT] =
        (ds_picture_note){"Fit", ds_format(arena, "%s%s", fits, stamp->stale ? " (stale)" : "")};
    notes[DS_NOTE_SOFTWARE] = (ds_picture_note){"Software", PACKAGE_STRING};
    return ok;
}
