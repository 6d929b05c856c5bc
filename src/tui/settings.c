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

ds_short_text ui_lower_case(const char *word)
{
    ds_short_text lower = {""};
    for (size_t i = 0; word[i] && i + 1 < sizeof lower.text; i++)
        lower.text[i] = (char)tolower((unsigned char)word[i]);
    return lower;
}

const char *ui_setting_choices(const char *name)
{
    if (!name)
        return "charset|images|colors|mouse|rater";

    for (size_t i = 0; i < DS_COUNT(switches); i++) {
        if (strcasecmp(switches[i].name, name) == 0)
            return switches[i].choices;
    }
    return NULL;
}

static bool is_rgb(const char *word)
{
    enum { DIGITS = 6 };
    return *word == '#' && strlen(word + 1) == DIGITS && strspn(word + 1, "0123456789abcdefABCDEF") == DIGITS;
}

static bool apply_pen_word(const char *word, ds_glyph *pen, ds_error *err)
{
    ds_short_text lower = ui_lower_case(word);
    size_t attribute = ds_choice_position(attributes, lower.text);
    size_t ink = ds_choice_position(inks, lower.text);

    if (attribute != DS_NONE)
        pen->attributes |= 1U << attribute;
    else if (ink != DS_NONE)
        pen->fore = (ds_ink)ink;
    else if (is_rgb(word))
        pen->fore = UI_RGB + (ds_ink)strtol(word + 1, NULL, 16);
    else if (strcmp(lower.text, "default") == 0)
        pen->fore = DS_NO_INK;
    else
        return ds_fail(err, "\"%s\" is not one of default|%s|#RRGGBB|%s", word, inks, attributes);
    return true;
}

static bool parse_pen(const char *value, ds_glyph *pen, ds_error *err)
{
    ds_glyph made = {' ', DS_NO_INK, DS_NO_INK, 0};
    char word[32];
    for (int used = 0; sscanf(value, "%31s%n", word, &used) == 1; value += used) {
        if (!apply_pen_word(word, &made, err))
            return false;
    }

    *pen = made;
    return true;
}

static bool set_color(ui_settings *settings, const char *name, const char *value, ds_error *err)
{
    size_t role = ds_choice_position(roles, ui_lower_case(name + strlen("color.")).text);
    if (role == DS_NONE)
        return ds_fail_usage(err, "there is no %s; the roles are %s", name, roles);
    return parse_pen(value, &settings->pens[role], err);
}

static bool set_key(ui_settings *settings, const char *name, const char *value, ds_error *err)
{
    ui_action action = ui_action_find(name + strlen("key."));
    if (!action && strcmp(name, "key.none") != 0)
        return ds_fail_usage(err, "there is no %s; the help screen lists the actions", name);
    return ui_bind(&settings->bindings, value, action, err);
}

bool ui_settings_set(ui_settings *settings, const char *name, const char *value, ds_error *err)
{
    for (size_t i = 0; i < DS_COUNT(switches); i++) {
        if (strcasecmp(switches[i].name, name) != 0)
            continue;

        size_t position = ds_choice_position(switches[i].choices, ui_lower_case(value).text);
        if (position == DS_NONE)
            return ds_fail_usage(err, "%s takes %s, not \"%s\"", name, switches[i].choices, value);

        *(int *)((char *)settings + switches[i].offset) = switches[i].first + (int)position;
        return true;
    }

    if (strcasecmp(name, "rater") == 0) {
        snprintf(settings->rater, sizeof settings->rater, "%s", *value ? value : ds_default_rater());
        return true;
    }
    if (ds_text_starts(name, "color."))
        return set_color(settings, name, value, err);
    if (ds_text_starts(name, "key."))
        return set_key(settings, name, value, err);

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
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (ds_text_starts(line, byte_order_mark))
        line += strlen(byte_order_mark);

    line = trimmed(line);
    if (!*line || *line == '#')
        return true;

    char *equals = strchr(line, '=');
    if (!equals)
        return ds_fail(err, "expected NAME = VALUE");

    *equals = 0;
    return ui_settings_set(settings, trimmed(line), trimmed(equals + 1), err);
}

/* Every mistake is reported, and the other lines still count. */
static bool apply_lines(ui_settings *settings, FILE *file, const char *path, ds_error *err)
{
    ds_buffer mistakes = {0};
    char line[1024];
    for (size_t number = 1; fgets(line, sizeof line, file); number++) {
        ds_error mistake;
        if (!apply_line(settings, line, &mistake))
            ds_buffer_format(&mistakes, "%sline %zu: %s", mistakes.size ? "; " : "", number, mistake.message);
    }

    bool ok = true;
    if (mistakes.size)
        ok = ds_fail(err, "%s, %s", path, ds_buffer_string(&mistakes));
    ds_buffer_free(&mistakes);
    return ok;
}

bool ui_settings_read(ui_settings *settings, ds_error *err)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (!ds_user_directory(folder, "XDG_CONFIG_HOME", ".config", err))
        return true; /* no home, so no file */
    if (!ds_path_join(path, folder, "settings", err))
        return true;

    FILE *file = fopen(path, "r");
    if (!file && errno == ENOENT)
        return true;
    if (!file)
        return ds_fail_errno(err, "cannot read %s", path);

    bool ok = apply_lines(settings, file, path, err);
    fclose(file);
    return ok;
}
