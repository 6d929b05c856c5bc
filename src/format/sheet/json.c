/* Tables in JSON: a list of rows, rows under their keys, or columns under their names as pandas writes them.
 */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/sheet/private.h"

typedef struct {
    ds_table *grid;
    json_t *columns, *rows; /* the index of each name */
} builder;

static size_t index_of(json_t *indices, const char *name)
{
    json_t *index = json_object_get(indices, name);
    if (index)
        return (size_t)json_integer_value(index);
    size_t next = json_object_size(indices);
    return json_object_set_new(indices, name, json_integer((json_int_t)next)) ? DS_SHEET_CELL_LIMIT : next;
}

static bool put(builder *b, size_t row, const char *name, const json_t *value, ds_error *err)
{
    size_t column = index_of(b->columns, name);
    if (!ds_sheet_make_room(b->grid, row + 2, column + 1, err))
        return false;
    if (!*ds_table_text(b->grid, 0, column))
        ds_table_set_text(b->grid, 0, column, name);
    char *text = json_is_string(value) ? strdup(json_string_value(value))
                 : json_is_null(value) ? strdup("")
                                       : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (!text)
        return ds_fail(err, "out of memory");
    ds_table_set_text(b->grid, row + 1, column, ds_cell_trim(text));
    free(text);
    return true;
}

static bool put_row(builder *b, size_t row, json_t *object, ds_error *err)
{
    if (!json_is_object(object))
        return ds_fail(err, "row %zu is not an object; a table in JSON is a list of objects", row + 1);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!put(b, row, json_object_iter_key(at), json_object_iter_value(at), err))
            return false;
    return true;
}

static bool put_keyed_row(builder *b, size_t row, const char *key, json_t *object, ds_error *err)
{
    json_t *text = json_string(key);
    bool ok = put(b, row, "", text, err) && put_row(b, row, object, err);
    json_decref(text);
    return ok;
}

static bool put_column(builder *b, const char *name, json_t *values, ds_error *err)
{
    if (!json_is_array(values) && !json_is_object(values))
        return ds_fail(err, "the column '%.100s' is not a list", name);
    for (size_t row = 0; row < json_array_size(values); row++)
        if (!put(b, row, name, json_array_get(values, row), err))
            return false;
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
        if (!put(b, index_of(b->rows, json_object_iter_key(at)), name, json_object_iter_value(at), err))
            return false;
    return true;
}

static bool put_all(builder *b, json_t *top, const char *names, ds_error *err)
{
    for (size_t row = 0; row < json_array_size(top); row++)
        if (!put_row(b, row, json_array_get(top, row), err))
            return false;
    bool by_column = false;
    for (void *at = json_object_iter(top); at; at = json_object_iter_next(top, at))
        by_column = by_column || json_is_array(json_object_iter_value(at)) ||
                    ds_sheet_match(json_object_iter_key(at), names) != DS_NONE;
    size_t row = 0;
    for (void *at = json_object_iter(top); at; at = json_object_iter_next(top, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (!(by_column ? put_column(b, key, value, err) : put_keyed_row(b, row++, key, value, err)))
            return false;
    }
    return true;
}

bool ds_sheet_parse_json(ds_source *source, const char *names, ds_table *grid, ds_error *err)
{
    ds_arena scratch = {0};
    size_t size = 0;
    const char *text = ds_source_load(source, DS_SHEET_JSON_LIMIT, &scratch, &size, err);
    bool ok = text;
    if (ok) {
        size_t before = strcspn(text, "[{");
        json_error_t fault;
        json_t *top = json_loadb(text + before, size - before, JSON_REJECT_DUPLICATES, &fault);
        builder b = {grid, json_object(), json_object()};
        if (!top)
            ok = ds_fail(err, "%s, line %d: not valid JSON: %s", ds_source_name(source), fault.line,
                         fault.text);
        else
            ok = put_all(&b, top, names, err) || ds_fail_in(err, "%s", ds_source_name(source));
        json_decref(top);
        json_decref(b.columns);
        json_decref(b.rows);
    }
    ds_arena_free(&scratch);
    return ok;
}
