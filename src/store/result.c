#include "store/result.h"

#include <float.h>
#include <string.h>

#include "base/pages.h"

/* Per analysis and rank, each for other options. */
enum { KEPT_RESULTS = 24 };
/* A key is the analysis and the rank, and then the options. */
enum { PARTS_BEFORE_OPTIONS = 2 };

static void code_heading(ds_codec *codec, ds_result_record *result)
{
    ds_code_provenance(codec, &result->made);
    ds_code_u64(codec, &result->order);
    ds_code_text(codec, &result->where);

    ds_code_list(codec, &result->settings, &result->setting_count);
    for (size_t i = 0; i < result->setting_count; i++) {
        ds_code_text(codec, &result->settings[i].name);
        ds_code_text(codec, &result->settings[i].value);
    }

    ds_code_size(codec, &result->note_count);
    ds_code_texts(codec, &result->notes, result->note_count);
}

static void code_result(ds_codec *codec, void *record)
{
    ds_result_record *result = record;
    code_heading(codec, result);
    ds_code_blob(codec, &result->content);
}

static void code_partial(ds_codec *codec, void *record)
{
    ds_partial_record *partial = record;
    ds_code_u64(codec, &partial->inputs);
    ds_code_size(codec, &partial->count);
    ds_code_array(codec, &partial->values, partial->count);
}

const ds_record_type ds_result_type = {
    .tag = 'A', .name = "analysis", .size = sizeof(ds_result_record), .code = code_result, .derived = true};

const ds_record_type ds_partial_type = {.tag = 'B',
                                        .name = "part of an analysis",
                                        .size = sizeof(ds_partial_record),
                                        .code = code_partial,
                                        .model_parts = 1,
                                        .derived = true,
                                        .quiet = true};

/* An enum or another small number that must be below `bound`. */
static uint32_t code_below(ds_codec *codec, uint32_t value, size_t bound)
{
    ds_code_u32(codec, &value);
    if (codec->failed || value < bound)
        return value;

    ds_error_set(codec->err, DS_DAMAGED, "this version cannot read the stored result: compute it --again");
    codec->failed = true;
    return 0;
}

static void code_column(ds_codec *codec, ds_column *column)
{
    ds_code_text(codec, &column->name);
    ds_code_text(codec, &column->help);
    column->type = code_below(codec, column->type, DS_COLUMN_TEXT + 1);
    column->digits = (int)code_below(codec, (uint32_t)column->digits, DBL_DECIMAL_DIG + 1);
}

static void code_cell(ds_codec *codec, ds_column_type type, ds_cell *cell)
{
    if (type == DS_COLUMN_TEXT)
        ds_code_text(codec, &cell->text);
    else
        ds_code_double(codec, &cell->number);
}

/* A table that is read never grows, so it takes no more than its cells, and its texts stay in the bytes. */
static ds_table *make_room(ds_codec *codec, ds_table *shape)
{
    if (codec->failed)
        return NULL;

    /* Each cell takes a byte at least. */
    if (shape->column_count && shape->row_count > codec->left / shape->column_count) {
        ds_error_set(codec->err, DS_DAMAGED, "a stored result is shorter than it says: compute it --again");
        return NULL;
    }

    shape->cells = ds_new(codec->arena, ds_cell *, shape->column_count, codec->err);
    if (!shape->cells)
        return NULL;

    size_t count = shape->column_count * shape->row_count;
    ds_cell *cells = ds_new(codec->arena, ds_cell, count, codec->err);
    if (!cells)
        return NULL;
    ds_ask_for_large_pages(cells, count * sizeof *cells);

    for (size_t c = 0; c < shape->column_count; c++)
        shape->cells[c] = cells + c * shape->row_count;
    return ds_arena_copy(codec->arena, shape, sizeof *shape, codec->err);
}

static void code_table(ds_codec *codec, const ds_table **table)
{
    ds_table shape = codec->out ? **table : (ds_table){0};
    ds_code_list(codec, &shape.columns, &shape.column_count);
    for (size_t c = 0; c < shape.column_count; c++)
        code_column(codec, &shape.columns[c]);
    ds_code_size(codec, &shape.row_count);

    if (!codec->out) {
        *table = make_room(codec, &shape);
        if (!*table)
            codec->failed = true;
    }

    /* Without columns, nothing bounds the count of rows. */
    if (!shape.column_count)
        return;
    for (size_t r = 0; r < shape.row_count && !codec->failed; r++) {
        for (size_t c = 0; c < shape.column_count; c++)
            code_cell(codec, shape.columns[c].type, &shape.cells[c][r]);
    }
}

static void code_axis(ds_codec *codec, ds_chart_axis *axis)
{
    ds_code_text(codec, &axis->columns);
    ds_code_text(codec, &axis->label);
    ds_code_double(codec, &axis->from);
    ds_code_double(codec, &axis->to);
    ds_code_bool(codec, &axis->log);
}

static void code_chart(ds_codec *codec, ds_chart *chart)
{
    chart->kind = code_below(codec, chart->kind, DS_CHART_KINDS);
    code_axis(codec, &chart->x);
    code_axis(codec, &chart->y);

    const char **texts[] = {&chart->title, &chart->note,   &chart->where,  &chart->color, &chart->low,
                            &chart->high,  &chart->weight, &chart->chosen, &chart->names};
    for (size_t i = 0; i < DS_COUNT(texts); i++)
        ds_code_text(codec, texts[i]);

    ds_code_size(codec, &chart->bins);
    ds_code_bool(codec, &chart->stacked);
    ds_code_bool(codec, &chart->trend);
    ds_code_bool(codec, &chart->diagonal);
}

/* It is stored as its position among the result's tables. */
static void code_chart_table(ds_codec *codec, const ds_result *result, ds_result_chart *chart)
{
    uint32_t position = 0;
    while (codec->out && position < result->table_count && result->tables[position].table != chart->table)
        position++;

    position = code_below(codec, position, result->table_count);
    chart->table = codec->failed ? NULL : result->tables[position].table;
}

static void code_level(ds_codec *codec, ds_chart_level *level)
{
    ds_code_bool(codec, &level->drawn);
    ds_code_double(codec, &level->at);
    ds_code_double(codec, &level->spread);
}

static void code_content(ds_codec *codec, ds_result *result)
{
    ds_code_list(codec, &result->tables, &result->table_count);
    for (size_t t = 0; t < result->table_count; t++) {
        ds_code_text(codec, &result->tables[t].name);
        ds_code_text(codec, &result->tables[t].title);
        code_table(codec, &result->tables[t].table);
    }

    ds_code_list(codec, &result->charts, &result->chart_count);
    for (size_t c = 0; c < result->chart_count && !codec->failed; c++) {
        ds_result_chart *chart = &result->charts[c];
        code_chart_table(codec, result, chart);
        ds_code_text(codec, &chart->name);
        code_chart(codec, &chart->chart);
    }
    for (size_t c = 0; c < result->chart_count; c++)
        code_level(codec, &result->charts[c].chart.level);
}

bool ds_result_read(ds_store *store, const ds_result_record *record, ds_result *result, ds_arena *arena,
                    ds_error *err)
{
    ds_codec codec = {.in = record->unstored, .left = record->content.size, .arena = arena, .err = err};
    if (!codec.in) {
        char *bytes = ds_new(arena, char, codec.left, err);
        if (!bytes)
            return false;

        ds_ask_for_large_pages(bytes, codec.left);
        if (!ds_blob_read(store, &record->content, 0, codec.left, bytes, err))
            return false;
        codec.in = bytes;
    }

    *result = (ds_result){0};
    code_content(&codec, result);
    return !codec.failed;
}

bool ds_result_pack(ds_buffer *out, ds_result_record record, ds_result result, ds_error *err)
{
    ds_codec codec = {.out = out, .err = err};
    code_heading(&codec, &record);
    code_content(&codec, &result);
    return !codec.failed && ds_buffer_check(out, err);
}

ds_result_record *ds_result_unpack(const char *bytes, size_t size, ds_arena *arena, ds_error *err)
{
    ds_result_record *record = ds_new(arena, ds_result_record, 1, err);
    if (!record)
        return NULL;

    ds_codec codec = {.in = bytes, .left = size, .arena = arena, .err = err};
    code_heading(&codec, record);
    record->unstored = codec.in;
    record->content.size = codec.left;
    return codec.failed ? NULL : record;
}

static bool drop_oldest_if_many(ds_store *store, const ds_result_record *newest, ds_arena *arena,
                                ds_error *err)
{
    ds_result_record *kept;
    size_t count = 0;
    if (!ds_record_list(store, &ds_result_type, newest->key, PARTS_BEFORE_OPTIONS, arena, &kept, &count, err))
        return false;
    if (count <= KEPT_RESULTS)
        return true;

    const ds_result_record *oldest = kept;
    for (size_t i = 1; i < count; i++) {
        if (kept[i].order < oldest->order)
            oldest = &kept[i];
    }
    return ds_record_delete(store, &ds_result_type, oldest->key, DS_KEY_PARTS, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    ds_result_record *record = context;
    if (!ds_store_new_id(store, &record->order, err))
        return false;
    if (!ds_record_put(store, &ds_result_type, record, err))
        return false;

    ds_arena arena = {0};
    bool ok = drop_oldest_if_many(store, record, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

static bool write_content(ds_store *store, ds_result content, ds_blob *blob, ds_error *err)
{
    ds_buffer bytes = {0};
    ds_codec codec = {.out = &bytes, .err = err};
    code_content(&codec, &content);

    bool ok = !codec.failed && ds_buffer_check(&bytes, err);
    if (ok)
        ok = ds_blob_write(store, bytes.data, bytes.size, blob, err);
    ds_buffer_free(&bytes);
    return ok;
}

bool ds_result_write(ds_store *store, ds_result_record *record, const ds_result *result, ds_error *err)
{
    if (!write_content(store, *result, &record->content, err))
        return false;
    return ds_store_write(store, publish, record, err);
}

const ds_result_table *ds_result_find_table(const ds_result *result, const char *name, ds_error *err)
{
    if (!result->table_count) {
        ds_error_set(err, DS_USAGE, "this analysis has no table");
        return NULL;
    }
    for (size_t i = 0; i < result->table_count; i++) {
        if (!name || strcmp(result->tables[i].name, name) == 0)
            return &result->tables[i];
    }

    ds_buffer names = {0};
    for (size_t i = 0; i < result->table_count; i++)
        ds_buffer_format(&names, "%s%s", i ? ", " : "", result->tables[i].name);
    ds_error_set(err, DS_USAGE, "no table is named '%s'; there are: %s", name, ds_buffer_string(&names));
    ds_buffer_free(&names);
    return NULL;
}
