/* What a row, a picture or a mark is about. Enter, export, labels and copying all act on a subject, so they
 * work the same in every view. */
#ifndef DIMSCOPE_TUI_SUBJECT_H
#define DIMSCOPE_TUI_SUBJECT_H

#include "study/study.h"
#include "table/table.h"

typedef struct ui_content ui_content;

/* Models are held by id, so that a subject outlasts a snapshot and a rename. 0 and DS_NONE are absent. */
typedef struct {
    uint64_t model, other;
    size_t dim, image, category, cluster;
} ui_subject;

#define UI_NOTHING ((ui_subject){0, 0, DS_NONE, DS_NONE, DS_NONE, DS_NONE})

ui_subject ui_subject_at(ds_address address);
/* From the row's columns model, dim, row, category and concept. In a stale table, a row about a dimension of
 * a model that has been refitted since is about that model only. */
ui_subject ui_subject_of_row(const ds_study *study, const ui_content *content, size_t row);
/* From model and dim alone, and from other_model and other_dim. */
ui_subject ui_dim_of_row(const ds_study *study, const ui_content *content, size_t row);
ui_subject ui_other_of_row(const ds_study *study, const ui_content *content, size_t row);
/* The model is NULL, and the dimension DS_NONE, where the study has no such thing. */
ds_address ui_address(const ds_study *study, ui_subject subject);
/* "MODEL:K@FIT", or the model's name. */
void ui_address_text(ds_buffer *out, ds_address address);

/* For each row a number, unique in the table, that finds it again in a later snapshot. */
uint64_t *ui_row_keys(const ds_table *table, ds_arena *arena, ds_error *err);

/* The key of a dimension in a table that has a row for each. */
uint64_t ui_dim_key(const char *model, size_t dim);

/* A set of such keys. Start with {0}, add in any order, and sort before looking anything up. */
typedef ds_buffer ui_key_set;
size_t ui_keys_count(const ui_key_set *set);
uint64_t ui_keys_at(const ui_key_set *set, size_t index);
void ui_keys_add(ui_key_set *set, uint64_t key);
void ui_keys_sort(ui_key_set *set);
bool ui_keys_have(const ui_key_set *set, uint64_t key);
void ui_keys_toggle(ui_key_set *set, uint64_t key);

#endif
