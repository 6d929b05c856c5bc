#include "export/stamp.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

ds_stamp ds_stamp_start(const ds_study *study, const char *command)
{
    ds_stamp stamp = {0};
    char store[PATH_MAX];
    ds_buffer_text(&stamp.command, "dimscope -s");
    ds_stamp_word(&stamp, realpath(ds_store_path(study->store), store) ? store : ds_store_path(study->store));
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

void ds_stamp_option(ds_stamp *stamp, const char *name, const char *value)
{
    ds_buffer_format(&stamp->command, " --%s", name);
    if (value)
        ds_stamp_word(stamp, value);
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
    ds_buffer entry = {0};
    ds_buffer_format(&entry, " %s@%s", model->name, ds_fit_text(model->fit).text);
    if (!strstr(ds_buffer_string(&stamp->fits), ds_buffer_string(&entry)))
        ds_buffer_text(&stamp->fits, ds_buffer_string(&entry));
    stamp->fits.failed |= entry.failed;
    stamp->stale |= model->state == DS_STALE;
    ds_buffer_free(&entry);
}

void ds_stamp_table(ds_stamp *stamp, const ds_study *study, const ds_table *table)
{
    const size_t columns[] = {ds_table_find(table, "model"), ds_table_find(table, "other_model")};
    for (size_t i = 0; i < DS_COUNT(columns); i++) {
        const char *previous = "";
        for (size_t row = 0; row < table->row_count; row++) {
            const char *name = ds_table_text(table, row, columns[i]);
            const ds_model *model = strcmp(name, previous) != 0 ? ds_study_find(study, name) : NULL;
            if (model)
                ds_stamp_fit(stamp, model);
            previous = name;
        }
    }
}

void ds_stamp_result(ds_stamp *stamp, const ds_analysis_status *status)
{
    stamp->stale |= status->state != DS_READY;
    for (size_t i = 0; status->state == DS_READY && i < status->model_count; i++)
        ds_stamp_fit(stamp, status->models[i]);
}

bool ds_stamp_notes(const ds_stamp *stamp, const char *path, ds_picture_note notes[DS_STAMP_NOTES],
                    ds_arena *arena, ds_error *err)
{
    ds_buffer name = {0};
    ds_text_shell_word(&name, ds_path_name(path));
    const char *command =
        ds_arena_format(arena, err, "%s -o %s", ds_buffer_string(&stamp->command), ds_buffer_string(&name));
    const char *fits = ds_arena_format(arena, err, "%s%s", stamp->fits.size ? stamp->fits.data + 1 : "none",
                                       stamp->stale ? " (stale)" : "");
    notes[DS_NOTE_COMMAND] = (ds_picture_note){"Command", command};
    notes[DS_NOTE_FIT] = (ds_picture_note){"Fit", fits};
    notes[DS_NOTE_SOFTWARE] = (ds_picture_note){"Software", PACKAGE_STRING};
    bool ok = command && fits && ds_buffer_check(&name, err) && ds_buffer_check(&stamp->command, err) &&
              ds_buffer_check(&stamp->fits, err);
    ds_buffer_free(&name);
    return ok;
}
