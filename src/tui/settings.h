/* What the settings file, the command line and `:set` can change. */
#ifndef DIMSCOPE_TUI_SETTINGS_H
#define DIMSCOPE_TUI_SETTINGS_H

#include "base/option.h"
#include "render/cells.h"
#include "tui/action.h"

typedef enum {
    UI_IMAGES_NONE,
    UI_IMAGES_BLOCKS,
    UI_IMAGES_KITTY,
    UI_IMAGES_ITERM,
    UI_IMAGES_SIXEL,
} ui_images;

typedef enum {
    UI_PLAIN,
    UI_TITLE,
    UI_ACCENT,
    UI_FAINT,
    UI_BAR,
    UI_CURSOR,
    UI_MARKED,
    UI_WARNING,
    UI_ERROR,
    UI_ROLE_COUNT
} ui_role;

enum { UI_AUTO = -1 };
/* Added to 0xRRGGBB in a pen's colour, which is otherwise one of the eight ANSI ones. */
enum { UI_RGB = 1 << 24 };

typedef struct {
    int charset, images, colors; /* a ds_charset, a ui_images and a ds_color_depth, or UI_AUTO */
    int mouse;
    char rater[128];
    ds_glyph pens[UI_ROLE_COUNT];
    ui_bindings bindings;
} ui_settings;

void ui_settings_reset(ui_settings *settings);
/* Applies every good line of the file, if there is one, and fails for the first bad one. */
bool ui_settings_read(ui_settings *settings, ds_error *err);
bool ui_settings_set(ui_settings *settings, const char *name, const char *value, ds_error *err);
/* The values that a setting takes, as "a|b", or NULL. For a NULL name, the settings. */
const char *ui_setting_choices(const char *name);

/* For finding a typed word among choices, in any letter case. */
ds_short_text ui_lower_case(const char *word);

#endif
