#include "tui/settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "labels/labels.h"

static const char roles[] = "plain|title|accent|faint|bar|cursor|marked|warning|error";
static const char inks[] = "black|red|green|yellow|blue|magenta|cyan|white";
static const char attributes[] = "bold|dim|reverse";

/* Each list is in the order of the setting's enumeration, which starts at `first`. */
static const struct {
    const char *name, *choices;
    int first;
    size_t offset;
} switches[] = {
    {"charset", "auto|ascii|blocks|braille", UI_AUTO, offsetof(ui_settings, charset)},
    {"images", "auto|none|blocks|kitty|iterm|sixel", UI_AUTO, offsetof(ui_settings, images)},
    {"colors", "auto|none|8|256|24bit", UI_AUTO, offsetof(ui_settings, colors)},
    {"mouse", "off|on", 0, offsetof(ui_settings, mouse)},
};

ds_short_text ui_choice_at(const char *choices, int index)
{
    for (; choices && index > 0; index--)
        if ((choices = strchr(choices, '|')))
            choices++;
    ds_short_text choice = {""};
    if (choices)
        snprintf(choice.text, sizeof choice.text, "%.*s", (int)strcspn(choices, "|"), choices);
    return choice;
}

int ui_choice_index(const char *choices, const char *word)
{
    for (int i = 0; *ui_choice_at(choices, i).text; i++)
        if (strcasecmp(ui_choice_at(choices, i).text, word) == 0)
            return i;
    return -1;
}

const char *ui_setting_choices(const char *name)
{
    if (!name)
        return "charset|images|colors|mouse|rater";
    for (size_t i = 0; i < DS_COUNT(switches); i++)
        if (strcasecmp(switches[i].name, name) == 0)
            return switches[i].choices;
    return NULL;
}

static bool parse_pen(const char *value, ds_glyph *pen, ds_error *err)
{
    ds_glyph made = {' ', DS_NO_INK, DS_NO_INK, 0};
    char word[32];
    for (int used = 0; sscanf(value, "%31s%n", word, &used) == 1; value += used) {
        if (ui_choice_index(attributes, word) >= 0)
            made.attributes |= 1U << ui_choice_index(attributes, word);
        else if (*word == '#' && strlen(word) == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6)
            made.fore = UI_RGB + (ds_ink)strtol(word + 1, NULL, 16);
        else if ((made.fore = ui_choice_index(inks, word)) < 0 && strcasecmp(word, "default") != 0)
            return ds_fail(err, "\"%s\" is not one of default|%s|#RRGGBB|%s", word, inks, attributes);
    }
    *pen = made;
    return true;
}

bool ui_settings_set(ui_settings *settings, const char *name, const char *value, ds_error *err)
{
    for (size_t i = 0; i < DS_COUNT(switches); i++) {
        if (strcasecmp(switches[i].name, name) != 0)
            continue;
        int index = ui_choice_index(switches[i].choices, value);
        if (index < 0)
            return ds_fail_usage(err, "%s takes %s, not \"%s\"", name, switches[i].choices, value);
        *(int *)((char *)settings + switches[i].offset) = switches[i].first + index;
        return true;
    }
    if (strcasecmp(name, "rater") == 0) {
        snprintf(settings->rater, sizeof settings->rater, "%s", *value ? value : ds_default_rater());
        return true;
    }
    if (ds_text_starts(name, "color.")) {
        int role = ui_choice_index(roles, name + strlen("color."));
        return role >= 0 ? parse_pen(value, &settings->pens[role], err)
                         : ds_fail_usage(err, "there is no %s; the roles are %s", name, roles);
    }
    if (ds_text_starts(name, "key.")) {
        ui_action action = ui_action_find(name + strlen("key."));
        return action || strcmp(name, "key.none") == 0
                   ? ui_bind(&settings->bindings, value, action, err)
                   : ds_fail_usage(err, "there is no %s; the help screen lists the actions", name);
    }
    return ds_fail_usage(err, "there is no setting \"%s\"; there are %s, color.ROLE and key.ACTION", name,
                         ui_setting_choices(NULL));
}

void ui_settings_reset(ui_settings *settings)
{
    /* Each reads on a dark and on a light background. */
    static const char *const pens[UI_ROLE_COUNT] = {
        [UI_PLAIN] = "",
        [UI_TITLE] = "bold",
        [UI_ACCENT] = "#0087d7 bold",
        [UI_FAINT] = "dim",
        [UI_BAR] = "#0087d7",
        [UI_CURSOR] = "reverse",
        [UI_MARKED] = "#00875f bold",
        [UI_WARNING] = "#d75f00 bold",
        [UI_ERROR] = "red bold",
    };
    ds_error unused;
    *settings = (ui_settings){.charset = UI_AUTO, .images = UI_AUTO, .colors = UI_AUTO};
    for (size_t role = 0; role < UI_ROLE_COUNT; role++)
        parse_pen(pens[role], &settings->pens[role], &unused);
    ui_settings_set(settings, "rater", "", &unused);
    ui_bindings_reset(&settings->bindings);
}

static char *trimmed(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = 0;
    return text + strspn(text, " \t");
}

static bool apply_line(ui_settings *settings, char *line, ds_error *err)
{
    line = trimmed(line + (ds_text_starts(line, "\xEF\xBB\xBF") ? 3 : 0));
    if (!*line || *line == '#')
        return true;
    char *equals = strchr(line, '=');
    if (!equals)
        return ds_fail(err, "expected NAME = VALUE");
    *equals = 0;
    return ui_settings_set(settings, trimmed(line), trimmed(equals + 1), err);
}

bool ui_settings_read(ui_settings *settings, ds_error *err)
{
    char folder[PATH_MAX], path[PATH_MAX], line[1024];
    if (!ds_user_directory(folder, "XDG_CONFIG_HOME", ".config", err) ||
        !ds_path_join(path, folder, "settings", err))
        return true; /* no home, so no file */
    FILE *file = fopen(path, "r");
    if (!file)
        return errno == ENOENT || ds_fail_errno(err, "cannot read %s", path);
    bool ok = true;
    ds_error later;
    for (size_t number = 1; fgets(line, sizeof line, file); number++)
        if (!apply_line(settings, line, ok ? err : &later) && ok)
            ok = ds_fail_in(err, "%s, line %zu", path, number);
    fclose(file);
    return ok;
}
