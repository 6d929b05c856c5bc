/* MATLAB v5 to v7, through matio. One top-level variable is in memory at a time; the format keeps it under 4
 * GiB. */
#include "format/array/container.h"

#ifdef HAVE_MATIO
#include <byteswap.h>
#include <matio.h>
#include <stdio.h>
#include <string.h>

enum { HEADER_SIZE = 128, ORDER_AT = 126, NESTING_LIMIT = 16 };
#define VARIABLE_LIMIT ((uint64_t)16 << 30)

typedef struct {
    mat_t *mat;
    size_t next;      /* the variable that the file is at */
    matvar_t *loaded; /* the one before it, or NULL */
} matlab_file;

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
    char order = 0, last = 0;
    bool ok = ds_source_read(source, ORDER_AT, &order, 1, err);
    for (uint64_t at = HEADER_SIZE; ok && at < ds_source_size(source);) {
        uint32_t tag[2] = {0, 0};
        ok = ds_source_read(source, at, tag, sizeof tag, err);
        at += sizeof tag + (order == 'M' ? bswap_32(tag[1]) : tag[1]);
        ok = ok && ds_source_read(source, at - 1, &last, 1, err);
    }
    return ok;
}

static ds_dtype number_type(const matvar_t *variable)
{
    static const ds_dtype types[] = {
        [MAT_C_DOUBLE] = DS_FLOAT64, [MAT_C_SINGLE] = DS_FLOAT32, [MAT_C_INT8] = DS_INT8,
        [MAT_C_UINT8] = DS_UINT8,    [MAT_C_INT16] = DS_INT16,    [MAT_C_UINT16] = DS_UINT16,
        [MAT_C_INT32] = DS_INT32,    [MAT_C_UINT32] = DS_UINT32,  [MAT_C_INT64] = DS_INT64,
        [MAT_C_UINT64] = DS_UINT64};
    return variable->class_type < DS_COUNT(types) && !variable->isComplex ? types[variable->class_type]
                                                                          : DS_NO_DTYPE;
}

static bool is_flat(const matvar_t *variable, enum matio_classes class)
{
    return variable && variable->class_type == class && variable->rank == 2 && variable->dims;
}

static bool is_one_struct(const matvar_t *variable)
{
    return is_flat(variable, MAT_C_STRUCT) && variable->dims[0] == 1 && variable->dims[1] == 1 &&
           variable->data;
}

static void describe(const matvar_t *variable, ds_array_member *member)
{
    ds_layout *layout = &member->layout;
    if (is_flat(variable, MAT_C_CHAR)) {
        member->text_count = variable->dims[0];
    } else if (is_flat(variable, MAT_C_CELL)) {
        member->text_count = variable->dims[0] * variable->dims[1];
        member->refusal = "is a cell array; save a matrix, as cell2mat makes";
    } else if (variable->rank > DS_AXIS_LIMIT || !variable->dims) {
        member->refusal = "is past the limit of 8 axes, or is an object; save a plain matrix";
    } else {
        *layout =
            (ds_layout){.type = number_type(variable), .axes = (size_t)variable->rank, .column_major = true};
        memcpy(layout->shape, variable->dims, layout->axes * sizeof *layout->shape);
        member->has_records = variable->class_type == MAT_C_STRUCT;
        if (!layout->type)
            member->refusal = "is sparse, complex or no matrix; save full(real(x)), or table2array(x)";
    }
}

static bool add_variable(ds_container *container, matvar_t *variable, const char *name, size_t place,
                         size_t depth, ds_error *err)
{
    if (!is_one_struct(variable) || depth == NESTING_LIMIT) {
        ds_array_member *member = ds_container_add(container, name, err);
        if (member) {
            member->place = place;
            describe(variable, member);
        }
        return member;
    }
    for (unsigned i = 0; i < Mat_VarGetNumberOfFields(variable); i++) {
        matvar_t *field = Mat_VarGetStructFieldByIndex(variable, i, 0);
        if (!field || !field->name)
            continue;
        char *path = ds_arena_format(&container->arena, err, "%s/%s", name, field->name);
        if (!path || !add_variable(container, field, path, place, depth + 1, err))
            return false;
    }
    return true;
}

static bool list(ds_container *container, ds_error *err)
{
    const char *path = ds_source_path(container->source, err);
    matlab_file *file = container->state = path ? ds_new(&container->arena, matlab_file, 1, err) : NULL;
    if (!file || !check_length(container->source, err))
        return false;
    container->sequential = true;
    *complaint = '\0';
    /* Newer releases of matio make the message const, and this converts to either type. */
    Mat_LogInitFunc("dimscope", (void *)keep_complaint);
    if (!(file->mat = Mat_Open(path, MAT_ACC_RDONLY)))
        return fail_matlab(container, err);
    bool ok = true;
    for (matvar_t *variable; ok && (variable = Mat_VarReadNextInfo(file->mat)); file->next++) {
        ok = !variable->name || !*variable->name ||
             add_variable(container, variable, variable->name, file->next, 0, err);
        Mat_VarFree(variable);
    }
    file->next = DS_NONE;
    return ok && (!*complaint || fail_matlab(container, err));
}

static matvar_t *load(ds_container *container, const ds_array_member *member, ds_error *err)
{
    matlab_file *file = container->state;
    *complaint = '\0';
    if (!file->loaded || file->next != member->place + 1) {
        if (file->next > member->place) {
            Mat_Rewind(file->mat);
            file->next = 0;
        }
        for (; file->next <= member->place; file->next++) {
            Mat_VarFree(file->loaded);
            file->loaded =
                file->next < member->place ? Mat_VarReadNextInfo(file->mat) : Mat_VarReadNext(file->mat);
        }
    }
    matvar_t *variable = file->loaded;
    const char *rest =
        variable && variable->name ? member->name + strnlen(member->name, strlen(variable->name)) : "";
    while (variable && *rest) {
        char field[DS_NAME_LIMIT];
        size_t length = strcspn(++rest, "/");
        snprintf(field, sizeof field, "%.*s", (int)length, rest);
        rest += length;
        variable = Mat_VarGetStructFieldByName(variable, field, 0);
    }
    return (variable && !*complaint) || fail_matlab(container, err) ? variable : NULL;
}

static ds_source *open_member(ds_container *container, const ds_array_member *member, ds_error *err)
{
    uint64_t bytes = ds_layout_bytes(&member->layout);
    matvar_t *variable =
        bytes <= VARIABLE_LIMIT || fail_matlab(container, err) ? load(container, member, err) : NULL;
    return variable && ((variable->data && variable->nbytes == bytes) || fail_matlab(container, err))
               ? ds_source_of_bytes(container->name, variable->data, bytes, err)
               : NULL;
}

/* A row of a character matrix; "" for anything else. */
static const char *text_of(const matvar_t *variable, size_t row, ds_arena *arena, ds_error *err)
{
    if (!is_flat(variable, MAT_C_CHAR) || !variable->data || row >= variable->dims[0])
        return "";
    size_t size = variable->data_size == 2 ? 2 : 1, rows = variable->dims[0];
    return ds_padded_text("UTF-16LE", (const char *)variable->data + row * size, size,
                          variable->nbytes / size / rows, rows * size, arena, err);
}

static bool read_texts(ds_container *container, const ds_array_member *member, const char **texts,
                       ds_arena *arena, ds_error *err)
{
    ds_container_release(container);
    matvar_t *variable = load(container, member, err);
    for (size_t i = 0; variable && i < member->text_count; i++) {
        bool cells = variable->class_type == MAT_C_CELL && variable->data;
        if (!(texts[i] =
                  text_of(cells ? Mat_VarGetCell(variable, (int)i) : variable, cells ? 0 : i, arena, err)))
            return false;
    }
    return variable;
}

static void close_file(ds_container *container)
{
    matlab_file *file = container->state;
    if (file && file->mat) {
        Mat_VarFree(file->loaded);
        Mat_Close(file->mat);
    }
}

const ds_reader ds_matlab_reader = {list, open_member, read_texts, close_file};
#endif
