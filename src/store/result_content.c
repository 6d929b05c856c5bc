/* The tables and charts of a result as bytes. A table's cells are row by row. */
#include "store/result_content.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/option.h"
#include "base/small.h"

enum { PAGE_ROWS = 1024 };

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
    for (size_t c = 0; c < shape->column_count; c++) {
        shape->cells[c] = ds_new(codec->arena, ds_cell, shape->row_count, codec->err);
        if (!shape->cells[c])
            return NULL;
    }
    return ds_arena_copy(codec->arena, shape, sizeof *shape, codec->err);
}

static void code_rows(ds_codec *codec, const ds_table *table, size_t first, size_t end)
{
    for (size_t r = first; r < end && !codec->failed; r++) {
        for (size_t c = 0; c < table->column_count; c++)
            code_cell(codec, table->columns[c].type, &table->cells[c][r]);
    }
}

static void write_pages(ds_codec *codec, const ds_table *table, ds_result_record *record)
{
    for (size_t first = 0; first < table->row_count; first += PAGE_ROWS) {
        size_t end = DS_MIN(first + PAGE_ROWS, table->row_count);
        ds_result_page page = {
            .offset = codec->out->size, .row_count = end - first, .least = NAN, .most = NAN};
        for (size_t row = first; row < end; row++) {
            page.least = fmin(page.least, table->cells[0][row].number);
            page.most = fmax(page.most, table->cells[0][row].number);
        }

        code_rows(codec, table, first, end);
        page.size = codec->out->size - page.offset;
        ds_append(codec->arena, record->pages, record->page_count, page);
    }
}

/* `paged` is NULL, or gets the pages of a table that is being written. */
static void code_table(ds_codec *codec, const ds_table **table, ds_result_record *paged)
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

    if (paged)
        write_pages(codec, &shape, paged);
    else
        code_rows(codec, &shape, 0, shape.row_count);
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

/* The table at `paged`, which may be DS_NONE, leaves its pages in `record`. */
static void code_content(ds_codec *codec, ds_result *result, size_t paged, ds_result_record *record)
{
    ds_code_list(codec, &result->tables, &result->table_count);
    for (size_t t = 0; t < result->table_count; t++) {
        ds_code_text(codec, &result->tables[t].name);
        ds_code_text(codec, &result->tables[t].title);
        code_table(codec, &result->tables[t].table, t == paged ? record : NULL);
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

static bool can_be_paged(const ds_result *result, const ds_table *table)
{
    for (size_t c = 0; c < result->chart_count; c++) {
        if (result->charts[c].table == table)
            return false;
    }
    return table->column_count > 0 && table->columns[0].type != DS_COLUMN_TEXT;
}

void ds_result_encode(ds_codec *codec, ds_result result, ds_result_record *record)
{
    size_t paged = DS_NONE, most_rows = 0;
    for (size_t t = 0; t < result.table_count; t++) {
        const ds_table *table = result.tables[t].table;
        if (table->row_count > most_rows && can_be_paged(&result, table)) {
            paged = t;
            most_rows = table->row_count;
        }
    }

    record->paged_table = paged == DS_NONE ? "" : result.tables[paged].name;
    record->page_count = 0;
    record->pages = NULL;
    code_content(codec, &result, paged, record);
}

static bool decode(const char *bytes, size_t size, ds_result *result, ds_arena *arena, ds_error *err)
{
    ds_codec codec = {.in = bytes, .left = size, .arena = arena, .err = err};
    *result = (ds_result){0};
    code_content(&codec, result, DS_NONE, NULL);
    return !codec.failed;
}

static const char *read_bytes(ds_store *store, const ds_blob *blob, uint64_t offset, size_t size,
                              ds_arena *arena, ds_error *err)
{
    char *bytes = ds_new(arena, char, size, err);
    if (!bytes || !ds_blob_read(store, blob, offset, size, bytes, err))
        return NULL;
    return bytes;
}

bool ds_result_read(ds_store *store, const ds_result_record *record, ds_result *result, ds_arena *arena,
                    ds_error *err)
{
    const char *bytes = record->unstored;
    if (!bytes)
        bytes = read_bytes(store, &record->content, 0, record->content.size, arena, err);
    if (!bytes)
        return false;
    return decode(bytes, record->content.size, result, arena, err);
}

bool ds_result_read_sparing(ds_store *store, const ds_result_record *record, const char *names,
                            ds_result *result, ds_arena *arena, ds_error *err)
{
    if (!record->page_count || !names || ds_choice_position(names, record->paged_table) == DS_NONE)
        return ds_result_read(store, record, result, arena, err);

    /* The count of rows stands right before them. It is left out too, and so reads as 0. */
    const ds_result_page *last = &record->pages[record->page_count - 1];
    uint64_t start = record->pages[0].offset, end = last->offset + last->size;
    if (start < sizeof(uint64_t) || start > end || end > record->content.size)
        return ds_result_read(store, record, result, arena, err);

    size_t rest = record->content.size - end;
    char *bytes = ds_new(arena, char, start + rest, err);
    if (!bytes || !ds_blob_read(store, &record->content, 0, start - sizeof(uint64_t), bytes, err))
        return false;
    if (!ds_blob_read(store, &record->content, end, rest, bytes + start, err))
        return false;
    return decode(bytes, start + rest, result, arena, err);
}

/* From the first page that may have the value to the last, as one. */
static ds_result_page pages_around(const ds_result_record *record, double value)
{
    ds_result_page all = {0};
    size_t rows_passed = 0;

    for (const ds_result_page *page = record->pages; page < record->pages + record->page_count; page++) {
        bool may_have = page->least <= value && value <= page->most;
        if (may_have && !rows_passed)
            all.offset = page->offset;
        if (may_have || rows_passed)
            rows_passed += page->row_count;
        if (may_have) {
            all.size = page->offset + page->size - all.offset;
            all.row_count = rows_passed;
        }
    }
    return all;
}

const ds_table *ds_result_read_around(ds_store *store, const ds_result_record *record,
                                      const ds_result_table *table, double value, ds_arena *arena,
                                      ds_error *err)
{
    bool was_spared =
        !table->table->row_count && record->page_count && strcmp(table->name, record->paged_table) == 0;
    if (!was_spared)
        return table->table;

    ds_result_page part = pages_around(record, value);
    ds_codec codec = {.left = part.size, .arena = arena, .err = err};
    codec.in = read_bytes(store, &record->content, part.offset, part.size, arena, err);
    if (!codec.in)
        return NULL;

    ds_table shape = *table->table;
    shape.row_count = part.row_count;
    const ds_table *rows = make_room(&codec, &shape);
    if (!rows)
        return NULL;

    code_rows(&codec, rows, 0, rows->row_count);
    return codec.failed ? NULL : rows;
}
