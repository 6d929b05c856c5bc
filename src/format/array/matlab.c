/* MATLAB v5 to v7, through matio. One top-level variable is in memory at a time; the format keeps it under 4
 * GiB. The cells of a cell array, or one field of all of a struct array, are a series, and make one member.
 */
#include "format/array/container.h"

#ifdef HAVE_MATIO
#include <byteswap.h>
#include <matio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/small.h"

enum { HEADER_SIZE = 128, ORDER_AT = 126, NESTING_LIMIT = 16, UNLIKE_CELL_LIMIT = 1000 };
#define VARIABLE_LIMIT ((uint64_t)16 << 30)

typedef struct {
    mat_t *mat;
    size_t next;      /* the variable that the file is at */
    matvar_t *loaded; /* the one before it, or NULL */
    ds_arena stack;   /* holds the open member, if that is a series */
} matlab_file;

/* With a field, `variable` is a struct array. Else it is a cell array, or no series at all. */
typedef struct {
    matvar_t *variable;
    const char *field;
} selection;

/* matio reports trouble to a callback that has no context, and may then go on with zeros. */
static _Thread_local char complaint[200];

static void keep_complaint(int level, char *message)
{
    if (level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL))
        snprintf(complaint, sizeof complaint, "%s", message);
}

static bool fail_matlab(const ds_container *container, ds_error *err)
{
    return ds_fail(err, "%s is a damaged MATLAB file (%s); copy or save it again", container->name,
                   *complaint ? complaint : "a variable cannot be read");
}

/* matio takes a file that ends early for one with fewer variables, or fewer values. */
static bool check_length(ds_source *source, ds_error *err)
{
    char order = 0;
    if (!ds_source_read(source, ORDER_AT, &order, 1, err))
        return false;

    for (uint64_t at = HEADER_SIZE; at < ds_source_size(source);) {
        struct {
            uint32_t type, size;
        } tag;
        if (!ds_source_read(source, at, &tag, sizeof tag, err))
            return false;
        at += sizeof tag + (order == 'M' ? bswap_32(tag.size) : tag.size);

        char last = 0;
        if (!ds_source_read(source, at - 1, &last, 1, err))
            return false;
    }
    return true;
}

static bool is_flat(const matvar_t *variable, enum matio_classes class)
{
    return variable && variable->class_type == class && variable->rank == 2 && variable->dims;
}

/* Of a cell array or a struct array; 0 for anything else. */
static size_t item_count(const matvar_t *variable)
{
    if (!is_flat(variable, MAT_C_CELL) && !is_flat(variable, MAT_C_STRUCT))
        return 0;
    return variable->data ? variable->dims[0] * variable->dims[1] : 0;
}

static bool is_series(selection chosen)
{
    return chosen.field || is_flat(chosen.variable, MAT_C_CELL);
}

static matvar_t *item_at(selection series, size_t index)
{
    if (series.field)
        return Mat_VarGetStructFieldByName(series.variable, series.field, index);
    return Mat_VarGetCell(series.variable, (int)index);
}

/* It has no type unless the variable is a plain array of real numbers. */
static ds_layout layout_of(const matvar_t *variable)
{
    static const ds_dtype types[] = {
        [MAT_C_DOUBLE] = DS_FLOAT64, [MAT_C_SINGLE] = DS_FLOAT32, [MAT_C_INT8] = DS_INT8,
        [MAT_C_UINT8] = DS_UINT8,    [MAT_C_INT16] = DS_INT16,    [MAT_C_UINT16] = DS_UINT16,
        [MAT_C_INT32] = DS_INT32,    [MAT_C_UINT32] = DS_UINT32,  [MAT_C_INT64] = DS_INT64,
        [MAT_C_UINT64] = DS_UINT64};

    ds_layout layout = {.column_major = true};
    if (!variable || !variable->dims || variable->rank > DS_AXIS_LIMIT)
        return layout;

    layout.axes = (size_t)variable->rank;
    memcpy(layout.shape, variable->dims, layout.axes * sizeof *layout.shape);
    if (variable->class_type < DS_COUNT(types) && !variable->isComplex)
        layout.type = types[variable->class_type];
    return layout;
}

static void describe_plain(const matvar_t *variable, ds_array_member *member)
{
    if (is_flat(variable, MAT_C_CHAR)) {
        member->text_count = variable->dims[0];
        return;
    }
    if (variable->class_type == MAT_C_OPAQUE || variable->class_type == MAT_C_OBJECT) {
        member->hidden_texts = DS_NONE;
        member->refusal = "is a string array, a table or another object; save cellstr(x), or table2array(x)";
        return;
    }

    member->layout = layout_of(variable);
    if (variable->rank > DS_AXIS_LIMIT)
        member->refusal = DS_TOO_MANY_AXES;
    else if (!member->layout.type)
        member->refusal = "is sparse, complex or no matrix; save full(real(x)), or table2array(x)";
}

static bool items_are_alike(selection series)
{
    ds_layout first = layout_of(item_at(series, 0));
    for (size_t i = 1; i < item_count(series.variable); i++) {
        ds_layout layout = layout_of(item_at(series, i));
        if (!ds_layout_equals(&layout, &first))
            return false;
    }
    return first.type != DS_NO_DTYPE;
}

static bool has_texts(selection series)
{
    for (size_t i = 0; i < item_count(series.variable); i++)
        if (is_flat(item_at(series, i), MAT_C_CHAR))
            return true;
    return false;
}

static void describe_series(selection series, ds_array_member *member)
{
    size_t count = item_count(series.variable);
    if (has_texts(series)) {
        bool is_list = series.variable->dims[0] == 1 || series.variable->dims[1] == 1;
        if (is_list)
            member->text_count = count;
        else
            member->hidden_texts = series.variable->dims[0];
        return;
    }

    if (count && items_are_alike(series)) {
        ds_layout each = layout_of(item_at(series, 0));
        member->layout = ds_layout_stacked(&each, count);
    }
    if (!member->layout.type) {
        member->hidden_texts = count;
        member->refusal = "holds arrays that differ in size or type; save one matrix, as cell2mat makes";
    }
}

typedef struct {
    ds_container *container;
    size_t place; /* of the top-level variable */
    ds_error *err;
} listing;

static bool add_member(const listing *list, selection chosen, const char *name)
{
    ds_array_member *member = ds_container_add(list->container, name, list->err);
    if (!member)
        return false;

    member->place = list->place;
    if (is_series(chosen))
        describe_series(chosen, member);
    else
        describe_plain(chosen.variable, member);
    return true;
}

static bool add_variable(const listing *list, matvar_t *variable, const char *name, size_t depth);

static bool add_fields(const listing *list, matvar_t *structure, const char *name, size_t depth)
{
    for (unsigned i = 0; i < Mat_VarGetNumberOfFields(structure); i++) {
        matvar_t *field = Mat_VarGetStructFieldByIndex(structure, i, 0);
        if (!field || !field->name)
            continue;

        const char *path = ds_arena_format(&list->container->arena, list->err, "%s/%s", name, field->name);
        if (!path)
            return false;
        bool added = item_count(structure) == 1 ? add_variable(list, field, path, depth + 1)
                                                : add_member(list, (selection){structure, field->name}, path);
        if (!added)
            return false;
    }
    return true;
}

/* Such as a network's layers: NAME/1, NAME/2 and so on. */
static bool add_cells(const listing *list, matvar_t *cells, const char *name, size_t depth)
{
    for (size_t i = 0; i < item_count(cells); i++) {
        matvar_t *cell = Mat_VarGetCell(cells, (int)i);
        const char *path = ds_arena_format(&list->container->arena, list->err, "%s/%zu", name, i + 1);
        if (!path || (cell && !add_variable(list, cell, path, depth + 1)))
            return false;
    }
    return true;
}

static bool add_variable(const listing *list, matvar_t *variable, const char *name, size_t depth)
{
    selection whole = {.variable = variable};
    size_t count = item_count(variable);
    if (!count || depth == NESTING_LIMIT)
        return add_member(list, whole, name);

    if (variable->class_type == MAT_C_STRUCT)
        return add_fields(list, variable, name, depth);
    if (count <= UNLIKE_CELL_LIMIT && !has_texts(whole) && !items_are_alike(whole))
        return add_cells(list, variable, name, depth);
    return add_member(list, whole, name);
}

static bool list_variables(ds_container *container, mat_t *mat, ds_error *err)
{
    for (listing list = {.container = container, .err = err};; list.place++) {
        matvar_t *variable = Mat_VarReadNextInfo(mat);
        if (!variable)
            return true;

        /* matio gives objects no name. */
        const char *name = variable->name;
        if (variable->class_type == MAT_C_OPAQUE && (!name || !*name))
            name = "(an object)";

        bool ok = !name || !*name || add_variable(&list, variable, name, 0);
        Mat_VarFree(variable);
        if (!ok)
            return false;
    }
}

static bool list(ds_container *container, ds_error *err)
{
    const char *path = ds_source_path(container->source, err);
    if (!path || !check_length(container->source, err))
        return false;

    matlab_file *file = ds_one(&container->arena, matlab_file);
    container->state = file;
    container->sequential = true;

    *complaint = '\0';
    /* Newer releases of matio make the message const, and this converts to either type. */
    Mat_LogInitFunc("dimscope", (void *)keep_complaint);
    file->mat = Mat_Open(path, MAT_ACC_RDONLY);
    if (!file->mat)
        return fail_matlab(container, err);

    file->next = DS_NONE;
    if (!list_variables(container, file->mat, err))
        return false;
    if (*complaint)
        return fail_matlab(container, err);
    return true;
}

static matvar_t *load_variable(matlab_file *file, size_t place)
{
    if (file->loaded && file->next == place + 1)
        return file->loaded;

    if (file->next > place) {
        Mat_Rewind(file->mat);
        file->next = 0;
    }
    for (; file->next < place; file->next++)
        Mat_VarFree(Mat_VarReadNextInfo(file->mat));

    Mat_VarFree(file->loaded);
    file->loaded = Mat_VarReadNext(file->mat);
    file->next++;
    return file->loaded;
}

/* Loads the member's variable, and follows the rest of its name into it. */
static bool load(ds_container *container, const ds_array_member *member, selection *chosen, ds_error *err)
{
    *complaint = '\0';
    matvar_t *variable = load_variable(container->state, member->place);
    *chosen = (selection){0};

    const char *rest = "";
    if (variable && variable->name)
        rest = member->name + strnlen(member->name, strlen(variable->name));
    while (variable && *rest) {
        char step[DS_NAME_LIMIT];
        rest++;
        if (variable->class_type == MAT_C_STRUCT && item_count(variable) > 1) {
            chosen->field = rest;
            break;
        }

        size_t length = strcspn(rest, "/");
        snprintf(step, sizeof step, "%.*s", (int)length, rest);
        rest += length;
        if (variable->class_type == MAT_C_CELL)
            variable = Mat_VarGetCell(variable, (int)strtol(step, NULL, 10) - 1);
        else
            variable = Mat_VarGetStructFieldByName(variable, step, 0);
    }

    chosen->variable = variable;
    if (!variable || *complaint)
        return fail_matlab(container, err);
    return true;
}

static bool holds_bytes(const matvar_t *variable, uint64_t bytes)
{
    return variable && variable->data && variable->nbytes == bytes;
}

static const void *stack_series(ds_container *container, const ds_layout *layout, selection series,
                                ds_error *err)
{
    matlab_file *file = container->state;
    uint64_t bytes = ds_layout_bytes(layout);
    ds_arena_free(&file->stack);
    char *all = ds_new(&file->stack, char, bytes, err);
    if (!all)
        return NULL;

    for (size_t i = 0; i < layout->shape[0]; i++) {
        const matvar_t *item = item_at(series, i);
        if (!holds_bytes(item, bytes / layout->shape[0])) {
            fail_matlab(container, err);
            return NULL;
        }
        ds_layout_put_in_stack(layout, i, item->data, all);
    }
    return all;
}

static const void *load_elements(ds_container *container, const ds_array_member *member, ds_error *err)
{
    uint64_t bytes = ds_layout_bytes(&member->layout);
    selection chosen = {0};
    if (bytes <= VARIABLE_LIMIT && !load(container, member, &chosen, err))
        return NULL;

    if (is_series(chosen))
        return stack_series(container, &member->layout, chosen, err);
    if (holds_bytes(chosen.variable, bytes))
        return chosen.variable->data;

    fail_matlab(container, err);
    return NULL;
}

static ds_source *open_member(ds_container *container, const ds_array_member *member, ds_error *err)
{
    const void *elements = load_elements(container, member, err);
    if (!elements)
        return NULL;
    return ds_source_of_bytes(container->name, elements, ds_layout_bytes(&member->layout), err);
}

/* A row of a character matrix; "" for anything else. */
static const char *text_of(const matvar_t *variable, size_t row, ds_arena *arena, ds_error *err)
{
    if (!is_flat(variable, MAT_C_CHAR) || !variable->data || row >= variable->dims[0])
        return "";

    size_t size = variable->data_size == 2 ? 2 : 1;
    size_t rows = variable->dims[0];
    ds_characters characters = {.encoding = "UTF-16LE",
                                .first = (const char *)variable->data + row * size,
                                .size = size,
                                .count = variable->nbytes / size / rows,
                                .stride = rows * size};
    return ds_padded_text(characters, arena, err);
}

static bool read_texts(ds_container *container, const ds_array_member *member, const char **texts,
                       ds_arena *arena, ds_error *err)
{
    /* An open member points into the variable that is about to go. */
    ds_container_release(container);
    selection chosen;
    if (!load(container, member, &chosen, err))
        return false;

    for (size_t i = 0; i < member->text_count; i++) {
        if (is_series(chosen))
            texts[i] = text_of(item_at(chosen, i), 0, arena, err);
        else
            texts[i] = text_of(chosen.variable, i, arena, err);
        if (!texts[i])
            return false;
    }
    return true;
}

static void close_file(ds_container *container)
{
    matlab_file *file = container->state;
    if (!file || !file->mat)
        return;

    ds_arena_free(&file->stack);
    Mat_VarFree(file->loaded);
    Mat_Close(file->mat);
}

const ds_reader ds_matlab_reader = {list, open_member, read_texts, close_file};
#endif
