#include "labels/private.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/option.h"
#include "base/unicode.h"

bool ds_label_class_parse(const char *text, ds_label_class *class, ds_error *err)
{
    for (size_t position = 0; position <= DS_NO_CLASS; position++) {
        if (strcasecmp(text, ds_choice_at(DS_LABEL_CLASSES, position).text) == 0) {
            *class = position;
            return true;
        }
    }
    return ds_fail(
        err, "'%.80s' is no class; write semantic, visual, both, neither or none, and other words as a note",
        text);
}

ds_short_text ds_label_class_complete(const char *start)
{
    for (size_t position = 0; *start && position <= DS_NO_CLASS; position++) {
        ds_short_text name = ds_choice_at(DS_LABEL_CLASSES, position);
        if (ds_text_starts(name.text, start))
            return name;
    }
    return (ds_short_text){""};
}

static void use_plain_line_ends(char *text)
{
    char *end = text;
    for (const char *at = text; *at; at++) {
        if (*at != '\r')
            *end++ = *at;
        else if (at[1] != '\n')
            *end++ = '\n';
    }
    *end = '\0';
}

const char *ds_label_text(const char *text, const char *what, size_t limit, ds_arena *arena, ds_error *err)
{
    if (strlen(text) > limit) {
        ds_error_set(err, DS_FAILURE, "the %s is longer than the limit of %s bytes", what,
                     ds_count_text(limit).text);
        return NULL;
    }
    if (!ds_text_is_utf8(text)) {
        ds_error_set(err, DS_FAILURE, "the %s is not UTF-8; set the terminal's encoding to that", what);
        return NULL;
    }

    /* Fallible, since a table has one for each row. */
    char *copy = ds_arena_text(arena, text, err);
    if (!copy)
        return NULL;

    use_plain_line_ends(copy);
    return ds_cell_trim(copy);
}

bool ds_labels_say_the_same(const ds_label_record *a, const ds_label_record *b)
{
    return a->class == b->class && a->difficulty == b->difficulty && strcmp(a->note, b->note) == 0;
}

bool ds_label_is_as_seen(ds_store *store, ds_key key, const ds_label_record *seen, bool *is_as_seen,
                         ds_error *err)
{
    ds_arena arena = {0};
    ds_label_record *now = NULL;
    bool ok = ds_record_get(store, &ds_label_type, key, &arena, &now, err);

    if (now && seen)
        *is_as_seen = now->time == seen->time && ds_labels_say_the_same(now, seen);
    else
        *is_as_seen = !now && !seen;

    ds_arena_free(&arena);
    return ok;
}

/* The copy of a column that another of its labels has, or no blob. */
static bool find_copy(ds_store *store, uint64_t model, uint64_t column, ds_blob *blob, ds_error *err)
{
    ds_arena arena = {0};
    ds_label_record *others = NULL;
    size_t count = 0;
    bool ok = ds_record_list(store, &ds_label_type, DS_KEY(model, column), 2, &arena, &others, &count, err);

    *blob = (ds_blob){0};
    for (size_t i = 0; i < count && !blob->id; i++)
        *blob = others[i].loadings;

    ds_arena_free(&arena);
    return ok;
}

bool ds_label_keep_column(ds_store *store, const ds_fit_record *fit, const float *w, size_t dim,
                          ds_blob *blob, ds_error *err)
{
    if (!find_copy(store, fit->model, fit->dims[dim].hash, blob, err))
        return false;
    if (blob->id)
        return true;

    ds_arena arena = {0};
    float *column = ds_new(&arena, float, fit->rows, err);
    if (!column)
        return false;
    for (size_t row = 0; row < fit->rows; row++)
        column[row] = w[row * fit->width + dim];

    bool ok = ds_blob_write(store, column, fit->rows * sizeof *column, blob, err);
    ds_arena_free(&arena);
    return ok;
}

static bool put_on_column(ds_store *store, const ds_shown_column *column, ds_label_record *label,
                          ds_error *err)
{
    label->rank = column->rank;
    label->dim = column->dim;
    if (!ds_model_require_id(store, column->model, err))
        return false;
    if (!find_copy(store, column->model, column->hash, &label->loadings, err))
        return false;

    size_t size = column->rows * sizeof *column->loadings;
    if (!label->loadings.id && size && !ds_blob_write(store, column->loadings, size, &label->loadings, err))
        return false;
    return ds_record_put(store, &ds_label_type, label, err);
}

static bool change_fields(const ds_label_edit *edit, ds_label_record *label, ds_error *err)
{
    if (edit->sets_class)
        label->class = edit->class;
    if (edit->note)
        label->note = edit->note;

    bool has_class = label->class != DS_NO_CLASS;
    if (edit->difficulty && !has_class)
        return ds_fail_usage(err, "--difficulty goes with a class; give one too");
    if (edit->difficulty || !has_class)
        label->difficulty = edit->difficulty;

    label->time = (uint64_t)time(NULL);
    return true;
}

typedef struct {
    ds_arena arena;
    ds_label_edit edit;
} editing;

static bool apply_edit(ds_store *store, void *context, ds_error *err)
{
    editing *work = context;
    const ds_label_edit *edit = &work->edit;
    bool is_catch = edit->trial == DS_TRIAL_CATCH;
    uint64_t slot = ds_label_slot(edit->rater, edit->trial);
    ds_key key = is_catch ? DS_KEY(0, edit->grid, slot) : DS_KEY(edit->column.model, edit->column.hash, slot);

    /* An earlier label may lie under another spelling of the rater's name. */
    ds_label_list of_column = {0};
    if (!ds_record_list(store, &ds_label_type, key, 2, &work->arena, &of_column.records, &of_column.count,
                        err))
        return false;
    const ds_label_record *old = ds_labels_by(&of_column, edit->rater, edit->trial);

    ds_label_record label = {
        .key = key, .rater = edit->rater, .trial = edit->trial, .class = DS_NO_CLASS, .note = ""};
    if (old)
        label = *old;
    if (!change_fields(edit, &label, err))
        return false;

    if (label.class == DS_NO_CLASS && !*label.note)
        return ds_record_delete(store, &ds_label_type, label.key, DS_KEY_PARTS, err);
    if (is_catch)
        return ds_record_put(store, &ds_label_type, &label, err);
    return put_on_column(store, &edit->column, &label, err);
}

static bool tidy_texts(ds_label_edit *edit, ds_arena *arena, ds_error *err)
{
    const char *rater = ds_compose(arena, edit->rater ? edit->rater : ds_default_rater());
    edit->rater = ds_label_text(rater, "rater's name", DS_RATER_LIMIT, arena, err);
    if (!edit->rater)
        return false;
    if (!*edit->rater)
        return ds_fail_usage(err, "the rater's name is empty");

    if (!edit->note)
        return true;
    edit->note = ds_label_text(edit->note, "note", DS_NOTE_LIMIT, arena, err);
    return edit->note != NULL;
}

bool ds_label_set(ds_store *store, const ds_label_edit *edit, ds_error *err)
{
    editing work = {.edit = *edit};
    bool ok = tidy_texts(&work.edit, &work.arena, err);
    if (ok)
        ok = ds_store_write(store, apply_edit, &work, err);

    ds_arena_free(&work.arena);
    return ok;
}
