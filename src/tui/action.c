#include "tui/action.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const ui_action_info ui_actions[UI_ACTION_COUNT] = {
    {"none", "", NULL, UI_SCOPE_ANY, ""},
#define ACTION(symbol, name, keys, argument, scope, help) {name, keys, argument, UI_SCOPE_##scope, help},
#include "tui/actions.def"
};

static const char *const key_names[UI_KEY_F1] = {
    [UI_KEY_TAB] = "Tab",       [UI_KEY_ENTER] = "Enter",
    [UI_KEY_ESCAPE] = "Esc",    [' '] = "Space",
    [UI_KEY_UP] = "Up",         [UI_KEY_BACKSPACE] = "Backspace",
    [UI_KEY_DOWN] = "Down",     [UI_KEY_LEFT] = "Left",
    [UI_KEY_RIGHT] = "Right",   [UI_KEY_PAGE_UP] = "PgUp",
    [UI_KEY_HOME] = "Home",     [UI_KEY_PAGE_DOWN] = "PgDn",
    [UI_KEY_END] = "End",       [UI_KEY_BACK_TAB] = "BackTab",
    [UI_KEY_DELETE] = "Delete",
};

ui_action ui_action_find(const char *name)
{
    for (ui_action action = 1; action < UI_ACTION_COUNT; action++)
        if (strcmp(ui_actions[action].name, name) == 0)
            return action;
    return UI_NO_ACTION;
}

const char *ui_action_group(ui_action action)
{
    static const struct {
        const char *title;
        ui_action action;
    } entries[] = {
#define GROUP(title) {title, UI_NO_ACTION},
#define ACTION(symbol, ...) {NULL, UI_##symbol},
#include "tui/actions.def"
    };

    for (size_t i = 1; i < DS_COUNT(entries); i++)
        if (entries[i].action == action)
            return entries[i - 1].title;
    return NULL;
}

static ds_short_text key_name(int key)
{
    ds_short_text name = {""};
    if (key >= UI_KEY_F1)
        snprintf(name.text, sizeof name.text, "F%d", key - UI_KEY_F1 + 1);
    else if (key_names[key])
        snprintf(name.text, sizeof name.text, "%s", key_names[key]);
    else if (key < ' ')
        snprintf(name.text, sizeof name.text, "^%c", key + '@');
    else if (key < 127)
        name.text[0] = (char)key;
    return name;
}

/* The name of a key may be in any letter case, but a character stands for itself. */
static bool is_called(int key, const char *word, size_t length)
{
    ds_short_text name = key_name(key);
    if (strlen(name.text) != length)
        return false;
    if (length == 1)
        return *word == *name.text;
    return strncasecmp(name.text, word, length) == 0;
}

/* 0 for an unknown name. */
static int key_named(const char *word, size_t length)
{
    for (int key = 1; key < UI_KEY_COUNT; key++) {
        if (is_called(key, word, length))
            return key;
    }
    return 0;
}

static bool is_bound(const ui_bindings *bindings, int key, ui_action action)
{
    return key && bindings->action[ui_actions[action].scope][key] == action;
}

bool ui_bind(ui_bindings *bindings, const char *keys, ui_action action, ds_error *err)
{
    const char *first = keys + strspn(keys, " ");
    const char *word = first;
    while (*word) {
        size_t length = strcspn(word, " ");
        int key = key_named(word, length);
        if (!key)
            return ds_fail(err,
                           "no key is called \"%.*s\"; write a character, ^X, F1, or a name such as PgUp",
                           (int)length, word);

        bindings->action[ui_actions[action].scope][key] = (uint8_t)action;
        if (word == first)
            bindings->shown[action] = (uint16_t)key;
        word += length + strspn(word + length, " ");
    }
    return true;
}

void ui_bindings_reset(ui_bindings *bindings)
{
    ds_error unused;
    *bindings = (ui_bindings){0};
    for (ui_action action = 1; action < UI_ACTION_COUNT; action++)
        ui_bind(bindings, ui_actions[action].keys, action, &unused);
}

ui_action ui_bound_action(const ui_bindings *bindings, ui_scope scope, int key)
{
    ui_action own = bindings->action[scope][key];
    return own ? own : bindings->action[UI_SCOPE_ANY][key];
}

static int chief_key(const ui_bindings *bindings, ui_action action)
{
    if (is_bound(bindings, bindings->shown[action], action))
        return bindings->shown[action];
    for (int key = 1; key < UI_KEY_COUNT; key++)
        if (is_bound(bindings, key, action))
            return key;
    return 0;
}

ds_short_text ui_key_for(const ui_bindings *bindings, ui_action action)
{
    int key = chief_key(bindings, action);
    ds_short_text name = key_name(key);
    if (!key)
        snprintf(name.text, sizeof name.text, ":%s", ui_actions[action].name);
    return name;
}

void ui_keys_for(ds_buffer *out, const ui_bindings *bindings, ui_action action)
{
    int chief = chief_key(bindings, action);
    if (chief)
        ds_buffer_text(out, key_name(chief).text);
    for (int key = 1; key < UI_KEY_COUNT; key++)
        if (key != chief && is_bound(bindings, key, action))
            ds_buffer_format(out, " %s", key_name(key).text);
}
