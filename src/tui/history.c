/* What has been typed at the prompt, in this explorer and in earlier ones. */
#include <string.h>

#include "base/file.h"
#include "tui/prompt.h"

static bool find_file(char path[PATH_MAX], bool making)
{
    char folder[PATH_MAX];
    ds_error ignored;
    return ds_user_directory(folder, "XDG_STATE_HOME", ".local/state", &ignored) &&
           (!making || ds_make_directories(folder, &ignored)) &&
           ds_path_join(path, folder, "history", &ignored);
}

static void remember(ui_prompt *prompt, const char *entry)
{
    size_t old = 0;
    while (old < prompt->history_count && strcmp(prompt->history[old], entry) != 0)
        old++;
    if (old == UI_HISTORY_MAX)
        old = 0;
    if (old < prompt->history_count)
        memmove(prompt->history + old, prompt->history + old + 1,
                (--prompt->history_count - old) * sizeof *prompt->history);
    snprintf(prompt->history[prompt->history_count++], sizeof *prompt->history, "%s", entry);
}

void ui_history_read(ui_prompt *prompt)
{
    char path[PATH_MAX], line[UI_TEXT_MAX + 1];
    FILE *file = find_file(path, false) ? fopen(path, "r") : NULL;
    if (!file)
        return;
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = 0;
        remember(prompt, line);
    }
    fclose(file);
}

/* Not through ds_output, which would wait for the disk between a key and its frame. */
void ui_history_add(ui_prompt *prompt, const char *entry)
{
    char path[PATH_MAX];
    ui_history_read(prompt);
    remember(prompt, entry);
    FILE *file = find_file(path, true) ? fopen(path, "w") : NULL;
    if (!file)
        return;
    for (size_t i = 0; i < prompt->history_count; i++)
        fprintf(file, "%s\n", prompt->history[i]);
    fclose(file);
}
