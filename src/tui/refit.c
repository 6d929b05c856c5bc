/* A refit renumbers dimensions. What the user has chosen stays with the dimension, not with its number. */
#include "tui/app.h"

typedef struct {
    const ds_model *before, *after;
} refit;

/* DS_NONE if it has no successor, or there were other fits in between. */
static size_t successor(refit change, size_t dim)
{
    const ds_lineage *previous = &change.after->fit->previous;

    if (previous->hash != change.before->fit->w.hash || dim >= previous->width)
        return DS_NONE;
    if (previous->became[dim] < 0)
        return DS_NONE;
    return (size_t)previous->became[dim];
}

static void move_subject(ui_app *app, refit change, ui_view *view)
{
    size_t dim = view->subject.dim;
    if (view->subject.model != change.before->record->id || dim == DS_NONE)
        return;

    view->subject.dim = successor(change, dim);
    if (view == ui_top(app) && view->subject.dim != DS_NONE)
        ui_say(app, UI_WARNING, "%s was refitted: dimension %zu became %zu (cos² %.2f)", change.after->name,
               dim, view->subject.dim, change.after->fit->previous.cos2[dim]);
}

static void move_keys(refit change, ui_key_set *set)
{
    ui_key_set moved = {0};

    for (size_t dim = 0; set->size && dim < change.before->fit->width; dim++) {
        uint64_t key = ui_dim_key(change.before->name, dim);
        if (!ui_keys_have(set, key))
            continue;

        ui_keys_toggle(set, key);
        if (successor(change, dim) != DS_NONE)
            ui_keys_add(&moved, ui_dim_key(change.after->name, successor(change, dim)));
    }

    if (moved.size) {
        ds_buffer_add(set, moved.data, moved.size);
        ui_keys_sort(set);
    }
    ds_buffer_free(&moved);
}

static void move_cursor(refit change, ui_place *place)
{
    for (size_t dim = 0; place->placed && dim < change.before->fit->width; dim++) {
        if (place->key == ui_dim_key(change.before->name, dim) && successor(change, dim) != DS_NONE) {
            place->key = ui_dim_key(change.after->name, successor(change, dim));
            return;
        }
    }
}

/* A stored analysis keeps the old numbers. */
static void move_view(ui_app *app, refit change, ui_view *view)
{
    if (ui_result_holder(view))
        return;
    move_subject(app, change, view);

    bool was_selection = view->only.size;
    move_keys(change, &view->only);
    if (was_selection && !view->only.size)
        ui_view_select_nothing(view);

    for (ui_pane *pane = view->panes; pane < view->panes + UI_MAX_PANES; pane++) {
        move_keys(change, &pane->marks);
        move_cursor(change, &pane->place);
    }
}

void ui_follow_refits(ui_app *app, const ds_study *next)
{
    for (size_t m = 0; m < app->study->model_count; m++) {
        const ds_model *old = &app->study->models[m];
        if (!old->fit)
            continue;

        refit change = {old, ds_study_find_id(next, old->record->id)};
        if (!change.after || !change.after->fit || change.after->fit->w.hash == old->fit->w.hash)
            continue;

        for (size_t i = 0; i < app->depth; i++)
            move_view(app, change, app->views[i]);
    }
}
