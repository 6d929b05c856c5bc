#include "import/neural/stack.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"

enum { MOST_MATRICES = 1000 };

bool ds_stack_pair(const ds_matrix_stack *stack, ds_pairer *pairer, const ds_names *beside,
                   ds_pairing *pairing, ds_error *err)
{
    const ds_squares *squares = stack->squares;
    if (squares->count > MOST_MATRICES)
        return ds_fail(err, "%s is past the limit of %s matrices", squares->array->name,
                       ds_count_text(MOST_MATRICES).text);

    ds_array items = {.name = squares->array->name,
                      .rows = squares->size,
                      .columns = squares->size,
                      .row_lists = squares->item_lists};
    return ds_pair_rows(pairer, &items, beside, stack->arena, pairing, err);
}

static bool all_differ(const ds_sheet *sheet, size_t column)
{
    ds_names names = {.items = sheet->typed[column], .count = sheet->row_count};
    size_t distinct = 0;
    ds_error ignored;
    return ds_count_distinct(&names, &distinct, &ignored) && distinct == names.count;
}

/* Up to the last bar that all the names share. */
static size_t shared_prefix_of(const ds_sheet *sheet, size_t column)
{
    const char *first = ds_sheet_typed(sheet, 0, column);
    size_t length = strlen(first);
    for (size_t row = 1; row < sheet->row_count; row++)
        while (strncmp(ds_sheet_typed(sheet, row, column), first, length) != 0)
            length--;

    while (length && first[length - 1] != '|')
        length--;
    return length + strspn(first + length, " ");
}

/* With no list of subjects or regions, the first texts that tell the matrices apart name the subjects. */
static void take_names_for_subjects(ds_matrix_stack *stack)
{
    ds_role_table *table = &stack->table;
    if (table->column[DS_ROLE_SUBJECT] != DS_NONE || table->column[DS_ROLE_REGION] != DS_NONE)
        return;
    if (stack->choices->heading[DS_ROLE_SUBJECT])
        return;

    for (size_t column = 0; column < table->sheet->column_count; column++) {
        ds_names names = {.items = table->sheet->typed[column], .count = table->sheet->row_count};
        if (ds_array_list_of_names("", &names).kind == DS_LIST_OF_TEXTS && all_differ(table->sheet, column)) {
            table->column[DS_ROLE_SUBJECT] = column;
            stack->shared_prefix = shared_prefix_of(table->sheet, column);
            return;
        }
    }
}

const char *ds_stack_subject(const ds_matrix_stack *stack, size_t index)
{
    const ds_role_table *table = &stack->table;
    const char *asked = stack->subject;
    if (table->column[DS_ROLE_SUBJECT] != DS_NONE)
        return ds_role_cell(table, index, DS_ROLE_SUBJECT) + stack->shared_prefix;

    size_t regions = table->column[DS_ROLE_REGION];
    bool is_one_subject =
        stack->squares->count == 1 || (regions != DS_NONE && all_differ(table->sheet, regions));
    if (is_one_subject)
        return asked ? asked : "";
    return ds_format(stack->arena, "%zu", index + 1);
}

const char *ds_stack_region(const ds_matrix_stack *stack, size_t index)
{
    const char *asked = stack->region;
    if (stack->table.column[DS_ROLE_REGION] != DS_NONE)
        return ds_role_cell(&stack->table, index, DS_ROLE_REGION);
    return asked ? asked : "";
}

bool ds_stack_is_asked_for(const ds_matrix_stack *stack, size_t index)
{
    if (stack->subject && !ds_same_tag(stack->subject, ds_stack_subject(stack, index)))
        return false;
    return !stack->region || ds_same_tag(stack->region, ds_stack_region(stack, index));
}

bool ds_stack_identify(ds_matrix_stack *stack, const ds_progress *progress, ds_error *err)
{
    static const ds_column_role roles[] = {DS_ROLE_SUBJECT, DS_ROLE_REGION, DS_ROLE_COUNT};
    const ds_squares *squares = stack->squares;
    const char *file = squares->array->name;

    const ds_sheet *sheet =
        ds_sheet_of_lists(file, &squares->matrix_lists, squares->count, stack->arena, err);
    if (!sheet)
        return false;
    stack->table = ds_role_table_of(sheet, roles, stack->choices, stack->arena);
    take_names_for_subjects(stack);
    ds_role_table_report(&stack->table, progress);

    for (size_t i = 0; i < squares->count; i++)
        if (ds_stack_is_asked_for(stack, i))
            return true;
    return ds_fail(err, "%s has no matrix of that --subject and --region; its first is of '%s' and '%s'",
                   file, ds_stack_subject(stack, 0), ds_stack_region(stack, 0));
}

const char *ds_stack_title(const ds_matrix_stack *stack, size_t index)
{
    const char *file = stack->squares->array->name;
    if (stack->squares->count == 1)
        return file;
    return ds_format(stack->arena, "%s, matrix %zu,", file, index + 1);
}

static bool add_to_sums(const ds_matrix_stack *stack, size_t index, double *sums, uint32_t *counts,
                        ds_error *err)
{
    ds_arena scratch = {0};
    ds_square square;
    bool ok = ds_squares_load(stack->squares, index, &scratch, &square, err);
    for (size_t cell = 0; ok && cell < stack->squares->size * stack->squares->size; cell++) {
        if (isnan(square.values[cell]))
            continue;
        sums[cell] += square.values[cell];
        counts[cell]++;
    }

    ds_arena_free(&scratch);
    return ok;
}

bool ds_stack_mean(const ds_matrix_stack *stack, ds_square *mean, ds_error *err)
{
    size_t cells = stack->squares->size * stack->squares->size;
    double *means = ds_new(stack->arena, double, cells, err);
    uint32_t *counts = ds_new(stack->arena, uint32_t, cells, err);
    if (!means || !counts)
        return false;

    for (size_t i = 0; i < stack->squares->count; i++) {
        bool is_identified = stack->table.sheet != NULL;
        if (is_identified && !ds_stack_is_asked_for(stack, i))
            continue;
        if (!add_to_sums(stack, i, means, counts, err))
            return false;
    }
    for (size_t cell = 0; cell < cells; cell++)
        means[cell] = counts[cell] ? means[cell] / counts[cell] : NAN;

    *mean = (ds_square){.values = means, .form = DS_WHOLE_SQUARE};
    return true;
}
