/* A few fields, filled in before some work starts. */
#ifndef DIMSCOPE_TUI_VIEW_FORM_H
#define DIMSCOPE_TUI_VIEW_FORM_H

#include "tui/app.h"

enum { UI_MAX_FIELDS = 12 };

typedef struct {
    const char *name, *help;
    const char *choices; /* as "a|b", or NULL for text */
    char usual[128];     /* shown while the text is empty */
    ui_line line;
} ui_field;

typedef struct ui_form ui_form;
struct ui_form {
    char title[256];
    size_t count, current;
    ui_field fields[UI_MAX_FIELDS];
    /* The form has left the screen by then, and comes back on a failure. */
    bool (*submit)(ui_app *app, ui_view *view, ds_error *err);
    /* NULL, or starts a child whose last line says what the work would cost. */
    pid_t (*start_estimate)(ui_app *app, const ui_view *view, ds_error *err);
    const ds_analysis *analysis;

    /* Private. */
    pid_t estimating;
    bool is_estimated; /* the latest command is for the present values */
    ui_outcome outcome;
};

/* Its `own` is the form. */
ui_view *ui_form_new(ds_error *err);
/* A choice starts at `value` or, for NULL, at the first. */
ui_field *ui_form_add(ui_form *form, const char *name, const char *choices, const char *value,
                      const char *help);
/* What has been entered. */
const char *ui_form_value(const ui_form *form, const char *name);

#endif
