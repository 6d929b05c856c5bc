/* Tables in JSON: a list of rows, a row on each line, or any of the layouts of pandas' to_json. */
#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/sheet/private.h"

#define BLANKS " \t\r\n"

enum { KEPT_DIGITS = 15 };

typedef struct {
    ds_table *cells;
    json_t *columns, *rows; /* the index of each name */
    bool is_bare;
    ds_error *err;
} builder;

bool ds_text_is_json(const char *start)
{
    start += strspn(start, BLANKS);
    if (*start != '[' && *start != '{')
        return false;

    char next = start[1 + strspn(start + 1, BLANKS)];
    if (strchr("{}[]\"", next))
        return true;

    /* A list of numbers, but not a title that starts with "[2024]", nor NumPy's "[1 2 3]". */
    const char *after = start + 1 + strspn(start + 1, BLANKS "0123456789.eE+-");
    return *start == '[' && (isdigit((unsigned char)next) || next == '-') && *after == ',';
}

/* Numbers a name that is new. Out of memory, it gives one that is past the limits. */
static size_t index_of(json_t *indices, const char *name)
{
    json_t *index = json_object_get(indices, name);
    if (index)
        return (size_t)json_integer_value(index);

    size_t next = json_object_size(indices);
    if (json_object_set_new(indices, name, json_integer((json_int_t)next)))
        return DS_SHEET_CELL_LIMIT;
    return next;
}

static char *spell(const json_t *value)
{
    if (json_is_string(value))
        return strdup(json_string_value(value));
    if (json_is_null(value))
        return strdup("");
    return json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(KEPT_DIGITS));
}

static bool put_at(builder *b, size_t row, size_t column, const json_t *value)
{
    if (!ds_sheet_make_room(b->cells, row + 1, column + 1, b->err))
        return false;

    char *text = spell(value);
    if (!text)
        return ds_fail(b->err, "out of memory");
    ds_table_set_text(b->cells, row, column, ds_cell_trim(text));
    free(text);
    return true;
}

static bool put(builder *b, size_t row, const char *heading, const json_t *value)
{
    size_t column = index_of(b->columns, heading);
    if (!put_at(b, row + 1, column, value))
        return false;

    if (!*ds_table_text(b->cells, 0, column))
        ds_table_set_text(b->cells, 0, column, heading);
    return true;
}

static bool put_record(builder *b, size_t row, json_t *object)
{
    if (!json_is_object(object))
        return ds_fail(b->err, "row %zu is not an object; a table in JSON is a list of objects", row + 1);

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!put(b, row, json_object_iter_key(at), json_object_iter_value(at)))
            return false;
    return true;
}

static bool put_records(builder *b, json_t *list)
{
    for (size_t row = 0; row < json_array_size(list); row++)
        if (!put_record(b, row, json_array_get(list, row)))
            return false;
    return true;
}

/* A list of cells, or a single one. */
static bool put_list(builder *b, size_t row, size_t first_column, json_t *list)
{
    if (!json_is_array(list))
        return put_at(b, row, first_column, list);

    for (size_t i = 0; i < json_array_size(list); i++)
        if (!put_at(b, row, first_column + i, json_array_get(list, i)))
            return false;
    return true;
}

static bool put_bare_rows(builder *b, json_t *list)
{
    b->is_bare = true;
    for (size_t row = 0; row < json_array_size(list); row++)
        if (!put_list(b, row, 0, json_array_get(list, row)))
            return false;
    return true;
}

/* {"columns": [...], "index": [...], "data": [[...], ...]} */
static bool put_split(builder *b, json_t *columns, json_t *index, json_t *data)
{
    size_t first_column = json_is_array(index) ? 1 : 0;
    if (!put_list(b, 0, first_column, columns))
        return false;

    for (size_t row = 0; row < json_array_size(data); row++) {
        if (row < json_array_size(index) && !put_at(b, row + 1, 0, json_array_get(index, row)))
            return false;
        if (!put_list(b, row + 1, first_column, json_array_get(data, row)))
            return false;
    }
    return true;
}

static bool put_key(builder *b, size_t row, const char *key)
{
    json_t *text = json_string(key);
    bool ok = put(b, row, "", text);
    json_decref(text);
    return ok;
}

/* {"key": {"column": cell, ...}, ...}, or a series: {"key": cell, ...} */
static bool put_keyed_rows(builder *b, json_t *top)
{
    size_t row = 0;
    for (void *at = json_object_iter(top); at; at = json_object_iter_next(top, at), row++) {
        if (!put_key(b, row, json_object_iter_key(at)))
            return false;

        json_t *value = json_object_iter_value(at);
        bool ok = json_is_object(value) ? put_record(b, row, value) : put(b, row, "value", value);
        if (!ok)
            return false;
    }
    return true;
}

static bool put_column(builder *b, const char *heading, json_t *values)
{
    if (!json_is_array(values) && !json_is_object(values))
        return ds_fail(b->err, "the column '%.100s' is not a list", heading);

    for (size_t row = 0; row < json_array_size(values); row++)
        if (!put(b, row, heading, json_array_get(values, row)))
            return false;
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
        if (!put(b, index_of(b->rows, json_object_iter_key(at)), heading, json_object_iter_value(at)))
            return false;
    return true;
}

/* {"column": [cell, ...], ...} or {"column": {"key": cell, ...}, ...} */
static bool put_columns(builder *b, json_t *top)
{
    for (void *at = json_object_iter(top); at; at = json_object_iter_next(top, at))
        if (!put_column(b, json_object_iter_key(at), json_object_iter_value(at)))
            return false;
    return true;
}

static bool is_numbered(json_t *column)
{
    uint64_t number = 0;
    for (void *at = json_object_iter(column); at; at = json_object_iter_next(column, at))
        if (!ds_parse_count(json_object_iter_key(at), &number))
            return false;
    return json_is_object(column);
}

static bool put_object(builder *b, json_t *top, const char *names)
{
    json_t *data = json_object_get(top, "data"), *columns = json_object_get(top, "columns");
    if (json_is_array(data) && json_is_array(columns))
        return put_split(b, columns, json_object_get(top, "index"), data);
    if (json_is_array(data) && json_is_object(json_array_get(data, 0)))
        return put_records(b, data);

    bool by_column = false;
    for (void *at = json_object_iter(top); at; at = json_object_iter_next(top, at)) {
        json_t *value = json_object_iter_value(at);
        bool is_wanted = ds_sheet_match(json_object_iter_key(at), names) != DS_NONE;
        if (is_wanted && !json_is_array(value) && !json_is_object(value))
            return put_record(b, 0, top);
        if (is_wanted || json_is_array(value) || is_numbered(value))
            by_column = true;
    }
    return by_column ? put_columns(b, top) : put_keyed_rows(b, top);
}

/* `values` has one for each line of JSON Lines, or just the one of a JSON file. */
static bool put_all(builder *b, json_t *values, const char *names)
{
    json_t *top = json_array_size(values) == 1 ? json_array_get(values, 0) : values;
    if (json_is_object(top))
        return put_object(b, top, names);
    if (json_is_object(json_array_get(top, 0)))
        return put_records(b, top);
    return put_bare_rows(b, top);
}

static size_t count_line_ends(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\n')
            count++;
    return count;
}

static bool parse_values(const char *name, const char *text, size_t size, json_t *values, ds_error *err)
{
    for (size_t at = strcspn(text, "[{"); at < size; at += strspn(text + at, BLANKS)) {
        json_error_t fault;
        size_t flags = JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK;
        json_t *value = json_loadb(text + at, size - at, flags, &fault);
        if (!value)
            return ds_fail(err, "%s, line %zu: not valid JSON: %s", name,
                           count_line_ends(text, at) + (size_t)fault.line, fault.text);
        if (json_array_append_new(values, value))
            return ds_fail(err, "out of memory");
        at += (size_t)fault.position;
    }
    return true;
}

bool ds_json_to_cells(ds_source *source, const char *names, ds_table *cells, bool *is_bare, ds_error *err)
{
    const char *name = ds_source_name(source);
    ds_arena scratch = {0};
    json_t *values = json_array();
    size_t size = 0;
    const char *text = ds_source_load(source, DS_SHEET_JSON_LIMIT, &scratch, &size, err);
    bool ok = text && parse_values(name, text, size, values, err);
    ds_arena_free(&scratch);

    builder b = {.cells = cells, .columns = json_object(), .rows = json_object(), .err = err};
    if (ok && !put_all(&b, values, names))
        ok = ds_fail_in(err, "%s", name);
    *is_bare = b.is_bare;

    json_decref(values);
    json_decref(b.columns);
    json_decref(b.rows);
    return ok;
}
