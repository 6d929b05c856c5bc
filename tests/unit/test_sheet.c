#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "format/sheet.h"
#include "table/write.h"

static ds_arena arena;
static ds_error err;

static int release(void **state)
{
    (void)state;
    ds_arena_free(&arena);
    return 0;
}

static ds_sheet *load(const char *text)
{
    ds_source *source = ds_source_of_bytes("t.csv", text, strlen(text), &err);
    ds_sheet *sheet = ds_sheet_load(source, "model|feature_uid", &arena, &err);
    ds_source_close(source);
    return sheet;
}

/* The sheet as "a|b/1|2/", or the message that refuses it. */
static const char *outcome(const char *text)
{
    const ds_sheet *sheet = load(text);
    if (!sheet)
        return err.message;
    ds_buffer out = {0};
    for (size_t row = 0; row <= sheet->row_count; row++)
        for (size_t column = 0; column < sheet->column_count; column++)
            ds_buffer_format(&out, "%s%c", row ? sheet->cells[column][row - 1] : sheet->header[column],
                             column + 1 < sheet->column_count ? '|' : '/');
    const char *copy = ds_arena_text(&arena, ds_buffer_string(&out), &err);
    ds_buffer_free(&out);
    return copy;
}

static void reads_one_table_in_many_forms(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "model,top1,data\na,1076.5,\"x, y\"\nb,,z",
        "\xEF\xBB\xBFmodel;top1;data\r\na;1.076,5;x, y\r\nb;;z\r\n",
        "model\ttop1\tdata\ra\t1,076.5\tx, y\rb\tNA\tz\r",
        "sep=|\nmodel|top1|data\na|1 076,5|x, y\nb|#N/A|z\n",
        "Models, by year;;;;\n;;;;\n;model;top1;data;\n;a;1076,5;x, y;\n;;;;\n;b;;z;\n",
        ("Model\nSaved,today\n\n# a \"comment\nmodel , top1 , data\n a ,\"1076,5\", \"x, y\"\n#later\n"
         "model,top1,data\nb,,z\xC2\xA0\n"),
        "model  top1 data\na \t1076.5 \"x, y\"\n  b \"\" z  \n",
        "model,top1,data\na,1076.5,\"x, y\",\nb,,z,\n",
        "[{\"model\": \"a\", \"top1\": 1076.5, \"data\": \"x, y\"}, {\"data\": \"z\", \"model\": \"b\"}]",
        "{\"model\": [\"a\", \"b\"], \"top1\": [1076.5, null], \"data\": {\"0\": \"x, y\", \"1\": \"z\"}}",
    };
    for (size_t i = 0; i < DS_COUNT(forms); i++)
        assert_string_equal(outcome(forms[i]), "model|top1|data/a|1076.5|x, y/b||z/");
}

static void reads_particular_cases(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"model\nmy net\n#1 net\n", "model/my net/#1 net/"},
        {"A title\nnet,size\na,5\" disk\nb\n", "net|size/a|5\" disk/b|/"},
        {"\"model\" \"n\"\n\"1\" \"a\" 3\n\"2\" \"b\" 4\n", "|model|n/1|a|3/2|b|4/"},
        {"model,note\r\na,\"two\r\n# lines\"\r\n", "model|note/a|two\n# lines/"},
        {"model;n;share\na;1.234;0,5\n", "model|n|share/a|1234|0.5/"},
        {"model;n;share\na;1.234;0.5\n", "model|n|share/a|1.234|0.5/"},
        {"model;n\na;1,234\n", "model|n/a|1.234/"},
        {"model;n\na;\xE2\x88\x92"
         "2,5E+07\n",
         "model|n/a|-2.5E+07/"},
        {"model,layers,share\na,\"1,2\",0.5\n", "model|layers|share/a|1,2|0.5/"},
        {"model,region\na,NA\n007,EU\n", "model|region/a|NA/007|EU/"},
        {"{\"a\": {\"n\": 1}, \"b\": {\"n\": true}}", "|n/a|1/b|true/"},
    };
    for (size_t i = 0; i < DS_COUNT(cases); i++)
        assert_string_equal(outcome(cases[i][0]), cases[i][1]);
}

static void names_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"model,n\na,1\n\nb,x,y\n", "t.csv, line 4: 3 cells, but the header on line 1 has 2"},
        {"model,data,n\na,x,1\nb,x,y,\n", "line 3: 4 cells"},
        {"model,n\na,\"1\nb,2\n", "line 2: a quote is not closed"},
        {"model,n\na,\"1\nb,\"2\"\n", "line 2: a quote is not closed"},
        {"model,n,N\na,1,2\n", "two columns named"},
        {"model;n\na;1\nb;1.234\n", "line 3: n '1.234' may have decimals or thousands"},
        {"model,n\na,\"1,234\"\n", "line 2: n '1,234' may have"},
        {"model,by\na,M\xFCller\n", "line 2: 'M\xFCller' is not UTF-8"},
        {"\n\n,,\n", "has no rows"},
        {"[{\"model\": 1},\n{]", "line 2: not valid JSON"},
        {"[[1, 2]]", "row 1 is not an object"},
    };
    for (size_t i = 0; i < DS_COUNT(cases); i++)
        if (!strstr(outcome(cases[i][0]), cases[i][1]))
            fail_msg("case %zu: %s", i, outcome(cases[i][0]));
}

static void finds_columns_and_numbers(void **state)
{
    (void)state;
    const ds_sheet *sheet = load("Feature UID;Model;N;x\n1,0;a;2;0,5\n2,0;b;-1;many\n");
    size_t found = 0;
    assert_int_equal(ds_sheet_find(sheet, "model|feature_uid"), 1);
    assert_int_equal(ds_sheet_find(sheet, "mode|feature_uid"), 0);
    assert_string_equal(ds_sheet_typed(sheet, 0, 0), "1,0");
    assert_false(ds_sheet_require(sheet, "run|block", &found, &err));
    assert_non_null(strstr(err.message, "named 'run'; its header has 'Feature UID', 'Model'"));
    assert_true(ds_sheet_count(sheet, 1, 0, &found, &err));
    assert_int_equal(found, 2);
    assert_false(ds_sheet_count(sheet, 1, 2, &found, &err));
    assert_false(ds_sheet_number(sheet, 0, 3, &(double){0}, &err));
    assert_non_null(strstr(err.message, "line 3: x is 'many'"));
}

/* Long enough for rows, quotes and line ends to straddle the reader's chunks. */
static void reads_back_what_was_written(void **state)
{
    (void)state;
    static const ds_column columns[] = {{"model", "", DS_COLUMN_TEXT, 0}, {"note", "", DS_COLUMN_TEXT, 0}};
    static const char alphabet[] = "a1,;\"'=-#|\n\t .";
    ds_table *table = ds_table_new(&arena, columns, 2, &err);
    ds_random random = ds_random_start(2, 0);
    while (table->row_count < 40000) {
        ds_table_add_row(table);
        for (size_t column = 0; column < 2; column++) {
            char text[12] = "";
            for (size_t i = 0; i < 10; i++)
                text[i] = alphabet[ds_random_below(&random, sizeof alphabet - 1)];
            text[10] = 'z';
            ds_table_put_text(table, ds_cell_trim(text));
        }
    }
    char *text = ds_new(&arena, char, 2 << 20, &err);
    FILE *out = fmemopen(text, 2 << 20, "w");
    assert_true(ds_table_write(out, table, NULL, NULL, DS_TABLE_CSV, &err));
    fclose(out);
    const ds_sheet *sheet = load(text);
    assert_int_equal(sheet->row_count, table->row_count);
    for (size_t i = 0; i < 2 * table->row_count; i++)
        assert_string_equal(ds_sheet_typed(sheet, i / 2, i % 2), ds_table_text(table, i / 2, i % 2));
}

static void streams_numbers(void **state)
{
    (void)state;
    enum { LINES = 100000 };
    ds_buffer text = {0};
    ds_buffer_text(&text, "#header, of a kind\r\n");
    for (size_t i = 0; i < LINES; i++)
        ds_buffer_format(&text, " %zu  -0.5%cnan\r\n", i, i % 3 ? ' ' : '\t');
    ds_source *source = ds_source_of_bytes("t.txt", text.data, text.size, &err);
    ds_rows *rows = ds_rows_open(source, &err);
    ds_row row;
    for (size_t i = 0; i < LINES; i++) {
        double values[3];
        assert_true(ds_rows_next(rows, &row, &err));
        assert_int_equal(row.line, i + 2);
        assert_int_equal(row.count, 3);
        for (size_t k = 0; k < 3; k++)
            assert_true(ds_cell_number(row.cells[k], &values[k]));
        assert_true(values[0] == (double)i && values[1] == -0.5 && isnan(values[2]));
    }
    assert_true(ds_rows_next(rows, &row, &err) && !row.count && ds_rows_fraction(rows) == 1);
    ds_rows_close(rows);
    ds_source_close(source);
    ds_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_one_table_in_many_forms), cmocka_unit_test(reads_particular_cases),
        cmocka_unit_test(names_the_line_and_the_cause),  cmocka_unit_test(finds_columns_and_numbers),
        cmocka_unit_test(reads_back_what_was_written),   cmocka_unit_test(streams_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
