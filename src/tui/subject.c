#include "tui/subject.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/unicode.h"
#include "tui/pane/pane.h"

ui_subject ui_subject_at(ds_address address)
{
    ui_subject subject = UI_NOTHING;
    subject.model = address.model ? address.model->record->id : 0;
    subject.dim = address.dim;
    return subject;
}

static size_t index_in(const ds_table *table, size_t row, const char *column, size_t limit)
{
    double value = ds_table_number(table, row, ds_table_find(table, column));
    return value >= 0 && value < (double)limit ? (size_t)value : DS_NONE;
}

static ui_subject dim_in(const ds_study *study, const ui_content *content, size_t row,
                         const char *model_column, const char *dim_column)
{
    const ds_table *table = content->table;
    const char *name = ds_table_text(table, row, ds_table_find(table, model_column));
    ds_address address = {ds_study_find(study, name), DS_NONE};

    const ds_fit_record *fit = address.model ? address.model->fit : NULL;
    bool numbers_hold = fit && (!content->stale_from || fit->made.time < content->stale_from);
    if (numbers_hold)
        address.dim = index_in(table, row, dim_column, fit->width);
    return ui_subject_at(address);
}

ui_subject ui_dim_of_row(const ds_study *study, const ui_content *content, size_t row)
{
    return dim_in(study, content, row, "model", "dim");
}

ui_subject ui_other_of_row(const ds_study *study, const ui_content *content, size_t row)
{
    return dim_in(study, content, row, "other_model", "other_dim");
}

ui_subject ui_subject_of_row(const ds_study *study, const ui_content *content, size_t row)
{
    const ds_table *table = content->table;
    ui_subject subject = ui_dim_of_row(study, content, row);
    subject.image = index_in(table, row, "row", study->images->count);
    subject.cluster = index_in(table, row, "concept", UINT32_MAX);

    const char *category = ds_table_text(table, row, ds_table_find(table, "category"));
    const ds_labelling *categories = &study->images->categories;
    for (size_t i = 0; *category && i < categories->class_count; i++)
        if (ds_same_name(categories->classes[i], category))
            subject.category = i;
    return subject;
}

ds_address ui_address(const ds_study *study, ui_subject subject)
{
    const ds_model *model = subject.model ? ds_study_find_id(study, subject.model) : NULL;
    bool has_dim = model && model->fit && subject.dim < model->fit->width;
    return (ds_address){model, has_dim ? subject.dim : DS_NONE};
}

void ui_address_text(ds_buffer *out, ds_address address)
{
    ds_buffer_text(out, address.model->name);
    if (address.dim != DS_NONE)
        ds_buffer_format(out, ":%zu@%s", address.dim, ds_fit_text(address.model->fit).text);
}

/* Into an open-addressed set that has room. Returns false if the key was there. */
static bool insert(uint64_t *slots, size_t slot_count, uint64_t key)
{
    size_t at = key % slot_count;
    while (slots[at] && slots[at] != key)
        at = (at + 1) % slot_count;

    bool is_new = !slots[at];
    slots[at] = key;
    return is_new;
}

static void hash_column(const ds_table *table, size_t column, uint64_t *keys)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const ds_cell *cell = &table->cells[column][row];
        if (table->columns[column].type == DS_COLUMN_TEXT)
            keys[row] = ds_hash_text(keys[row], cell->text);
        else
            keys[row] = ds_hash_bytes(keys[row], &cell->number, sizeof cell->number);
    }
}

uint64_t *ui_row_keys(const ds_table *table, ds_arena *arena, ds_error *err)
{
    static const char *const identities[] = {"model", "dim", "row", "concept", "id", "analysis"};
    size_t slot_count = 2 * table->row_count + 1;
    uint64_t *keys = ds_new(arena, uint64_t, table->row_count, err);
    uint64_t *slots = ds_new(arena, uint64_t, slot_count, err);
    if (!keys || !slots)
        return NULL;

    for (size_t i = 0; i < DS_COUNT(identities); i++) {
        size_t column = ds_table_find(table, identities[i]);
        if (column != DS_NONE)
            hash_column(table, column, keys);
    }

    /* Rows that those columns do not tell apart are known by their position. */
    for (size_t row = 0; row < table->row_count; row++) {
        if (!keys[row] || !insert(slots, slot_count, keys[row]))
            keys[row] = ds_hash_number(keys[row], row);
    }
    return keys;
}

uint64_t ui_dim_key(const char *model, size_t dim)
{
    double number = (double)dim;
    return ds_hash_bytes(ds_hash_text(0, model), &number, sizeof number);
}

static int compare_keys(const void *a, const void *b)
{
    return DS_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

size_t ui_keys_count(const ui_key_set *set)
{
    return set->size / sizeof(uint64_t);
}

void ui_keys_add(ui_key_set *set, uint64_t key)
{
    ds_buffer_add(set, &key, sizeof key);
}

uint64_t ui_keys_at(const ui_key_set *set, size_t index)
{
    uint64_t key;
    memcpy(&key, set->data + index * sizeof key, sizeof key);
    return key;
}

/* The longest sets are of positions, and come in order. */
void ui_keys_sort(ui_key_set *set)
{
    size_t count = ui_keys_count(set);
    size_t in_order = 1;
    while (in_order < count && ui_keys_at(set, in_order - 1) <= ui_keys_at(set, in_order))
        in_order++;

    if (in_order < count)
        qsort(set->data, count, sizeof(uint64_t), compare_keys);
}

static char *find_key(const ui_key_set *set, uint64_t key)
{
    return set->size ? bsearch(&key, set->data, ui_keys_count(set), sizeof key, compare_keys) : NULL;
}

bool ui_keys_have(const ui_key_set *set, uint64_t key)
{
    return find_key(set, key);
}

void ui_keys_toggle(ui_key_set *set, uint64_t key)
{
    char *found = find_key(set, key);
    if (found) {
        set->size -= sizeof key;
        memmove(found, set->data + set->size, sizeof key);
    } else {
        ui_keys_add(set, key);
    }
    ui_keys_sort(set);
}
