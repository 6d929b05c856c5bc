/* Actions and the keys that are bound to them. Views see actions, never keys. */
#ifndef DIMSCOPE_TUI_ACTION_H
#define DIMSCOPE_TUI_ACTION_H

#include "base/text.h"
#include "dimscope/base/memory.h"

typedef enum {
    UI_NO_ACTION,
#define ACTION(symbol, ...) UI_##symbol,
#include "tui/actions.def"
    UI_ACTION_COUNT
} ui_action;

/* Where a binding holds. A view's own scope comes before UI_SCOPE_ANY. */
typedef enum { UI_SCOPE_ANY, UI_SCOPE_JOBS, UI_SCOPE_RATING, UI_SCOPE_COUNT } ui_scope;

typedef struct {
    const char *name, *keys, *argument;
    ui_scope scope;
    const char *help;
} ui_action_info;

extern const ui_action_info ui_actions[UI_ACTION_COUNT];

/* A key is a byte, or one of these. */
enum {
    UI_KEY_TAB = '\t',
    UI_KEY_ENTER = '\r',
    UI_KEY_ESCAPE = 27,
    UI_KEY_BACKSPACE = 127,
    UI_KEY_UP = 256,
    UI_KEY_DOWN,
    UI_KEY_LEFT,
    UI_KEY_RIGHT,
    UI_KEY_PAGE_UP,
    UI_KEY_PAGE_DOWN,
    UI_KEY_HOME,
    UI_KEY_END,
    UI_KEY_DELETE,
    UI_KEY_BACK_TAB,
    UI_KEY_F1,
    UI_KEY_COUNT = UI_KEY_F1 + 12
};
#define UI_CONTROL(letter) ((letter)&31)

typedef struct {
    uint8_t action[UI_SCOPE_COUNT][UI_KEY_COUNT];
    uint16_t shown[UI_ACTION_COUNT]; /* the key that hints name */
} ui_bindings;

/* UI_NO_ACTION if there is none of that name. */
ui_action ui_action_find(const char *name);
/* The title of the group that starts with this action, or NULL. */
const char *ui_action_group(ui_action action);

void ui_bindings_reset(ui_bindings *bindings);
/* `keys` is as "Up k ^P". UI_NO_ACTION unbinds them. */
bool ui_bind(ui_bindings *bindings, const char *keys, ui_action action, ds_error *err);
ui_action ui_bound_action(const ui_bindings *bindings, ui_scope scope, int key);
/* The action's chief key or, if it has none, ":name". */
ds_short_text ui_key_for(const ui_bindings *bindings, ui_action action);
/* Appends all of its keys, with spaces between. */
void ui_keys_for(ds_buffer *out, const ui_bindings *bindings, ui_action action);

#endif
