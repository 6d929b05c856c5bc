#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "table/search.h"
#include "table/write.h"

static ds_arena arena;
static ds_error err;

static int release(void **state)
{
    (void)state;
    ds_arena_free(&arena);
    return 0;
}

static ds_table *sample(void)
{
    static const ds_column columns[] = {
        {"model", NULL, DS_COLUMN_TEXT, 0},
        {"dim", NULL, DS_COLUMN_INTEGER, 0},
        {"universality", NULL, DS_COLUMN_NUMBER, 3},
        {"model class", NULL, DS_COLUMN_TEXT, 0},
    };
    static const struct {
        const char *model;
        double dim, universality;
        const char *class;
    } rows[] = {
        {"resnet50", 0, 0.4F, "Convolutional"},
        {"resnet18", 1, -0.0001, "Convolutional"},
        {"ViT", 2, NAN, "Vision Transformer"},
        {"resnet101", 1234567890123, 0.75, NULL},
    };
    ds_table *table = ds_table_new(&arena, columns, DS_COUNT(columns), &err);
    for (size_t i = 0; i < DS_COUNT(rows); i++) {
        ds_table_add_row(table);
        ds_table_put_text(table, rows[i].model);
        ds_table_put_number(table, rows[i].dim);
        ds_table_put_number(table, rows[i].universality);
        ds_table_put_text(table, rows[i].class);
    }
    assert_true(ds_table_check(table, &err));
    return table;
}

static const char *digits_of(const ds_selection *selection)
{
    char *digits = ds_new(&arena, char, selection->count + 1, &err);
    for (size_t i = 0; i < selection->count; i++)
        digits[i] = (char)('0' + selection->rows[i]);
    return digits;
}

static const char *written(const ds_table *table, const char *names, ds_table_format format)
{
    char *text = NULL;
    size_t size = 0;
    ds_column_choice columns;
    assert_true(ds_choose_columns(&columns, table, names, &arena, &err));
    FILE *out = open_memstream(&text, &size);
    assert_true(ds_table_write(out, table, NULL, &columns, format, &err));
    fclose(out);
    const char *copy = ds_arena_text(&arena, text, &err);
    free(text);
    return copy;
}

static void selects_and_sorts(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {" ", NULL, "0123"},
        {"universality>0.3", NULL, "03"},
        {"univ = 0.4", NULL, "0"},
        {"univ > 0.4", NULL, "3"},
        {"universality != 0.75", NULL, "01"},
        {"not universality = 0.75", NULL, "012"},
        {"dim = 1234567890124", NULL, ""},
        {"MODEL = vit or model ~ NET and dim >= 1", NULL, "123"},
        {"(model = vit or model ~ NET) and dim <= 1", NULL, "01"},
        {"'model class' = \"vision transformer\"", NULL, "2"},
        {"'model class' !~ conv", NULL, "2"},
        {"'model class' is missing or universality is missing", NULL, "23"},
        {"universality is not missing and dim in (0, 2)", NULL, "0"},
        {"'model class' not in (convolutional)", NULL, "2"},
        {"model < resnet100", NULL, "01"},
        {"model = 'it''s'", NULL, ""},
        {NULL, "model", "1032"},
        {NULL, "universality", "1032"},
        {NULL, "-universality", "3012"},
        {NULL, "-model class", "2013"},
        {NULL, "model class, -dim", "1023"},
    };
    const ds_table *table = sample();
    ds_selection rows;
    for (size_t i = 0; i < DS_COUNT(cases); i++) {
        assert_true(ds_select(&rows, table, cases[i][0], cases[i][1], &arena, &err));
        assert_string_equal(digits_of(&rows), cases[i][2]);
    }
}

static void searches_for_every_word_in_any_case(void **state)
{
    (void)state;
    const bool *found = ds_search_rows(ds_search_for(" CONV  net1 ", &arena), sample(), &arena, &err);
    assert_memory_equal(found, ((bool[]){false, true, false, false}), 4);

    static const struct {
        const char *text, *typed;
        bool is_found;
    } cases[] = {
        {"aab_C", "AB_c", true}, {"ab", "abc", false},          {"a[b", "{", false},
        {"", " ", true},         {"CAFE\u0301s", "café", true}, {"cafe\u0301", "cafe", false},
        {"Straße", "SSE", true}, {"strasse", "ß", true},        {"\xff.JPG", "jpg", true},
    };
    for (size_t i = 0; i < DS_COUNT(cases); i++)
        assert_int_equal(ds_search_texts(ds_search_for(cases[i].typed, &arena), &cases[i].text, 1),
                         cases[i].is_found);
}

static void many_numbers_sort_stably_with_the_missing_last(void **state)
{
    (void)state;
    const double odd[] = {0.0, -0.0, NAN, -NAN, 1, -1, 5e-324, -5e-324, 1e308, -1e308};
    ds_random random = ds_random_start(1, 0);
    ds_table *table = ds_table_new(&arena, &(ds_column){.name = "x"}, 1, &err);
    for (size_t row = 0; row < 1000; row++) {
        ds_table_add_row(table);
        ds_table_put_number(table, row % 3 ? ds_random_uniform(&random) - 0.5 : odd[row % DS_COUNT(odd)]);
    }

    for (int sign = -1; sign <= 1; sign += 2) {
        ds_selection rows;
        assert_true(ds_select(&rows, table, NULL, sign < 0 ? "-x" : "x", &arena, &err));
        assert_int_equal(rows.count, table->row_count);

        for (size_t i = 1; i < rows.count; i++) {
            double a = sign * ds_table_number(table, rows.rows[i - 1], 0);
            double b = sign * ds_table_number(table, rows.rows[i], 0);
            bool tie = a == b || (isnan(a) && isnan(b));
            assert_true(tie ? rows.rows[i - 1] < rows.rows[i] : a < b || isnan(b));
        }
    }
}

static void explains_wrong_expressions(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"size > 1", "no column 'size'; the columns are model, dim,"},
        {"mod = a", "could be any of the columns model, model class"},
        {"dim > many", "dim holds numbers, and 'many' is not one"},
        {"dim ~ 1", "~ is for text"},
        {"dim >", "expected a value at the end"},
        {"dim => 1", "not '=>'"},
        {"(dim = 1", "or ) at the end"},
        {"model = a b", "quote a value"},
        {"model = 'a", "not closed"},
        {"((((((((((((((((((((((((((((((((((dim", "nested"},
    };
    const ds_table *table = sample();
    for (size_t i = 0; i < DS_COUNT(cases); i++) {
        ds_selection rows;
        assert_false(ds_select(&rows, table, cases[i][0], NULL, &arena, &err));
        assert_int_equal(err.kind, DS_USAGE);
        assert_non_null(strstr(err.message, cases[i][1]));
        assert_string_equal(digits_of(&rows), "0123");
    }
}

static int sign(int value)
{
    return (value > 0) - (value < 0);
}

static void natural_order_is_an_order(void **state)
{
    (void)state;
    assert_true(ds_compare_naturally("a99999999999999999999", "A100000000000000000000") < 0);
    assert_int_equal(ds_compare_naturally("Layer02", "layer2"), 0);
    ds_random random = ds_random_start(1, 0);
    for (int trial = 0; trial < 20000; trial++) {
        char text[3][5] = {{0}};
        for (size_t i = 0; i < 12; i++)
            text[i / 4][i % 4] = "0019aB-"[ds_random_below(&random, 8)];
        int ab = sign(ds_compare_naturally(text[0], text[1]));
        assert_int_equal(ab, -sign(ds_compare_naturally(text[1], text[0])));
        if (ab == sign(ds_compare_naturally(text[1], text[2])))
            assert_int_equal(ab, sign(ds_compare_naturally(text[0], text[2])));
    }
}

static void writes_three_formats(void **state)
{
    (void)state;
    const ds_table *table = sample();
    assert_string_equal(written(table, "model,univ,model class", DS_TABLE_ALIGNED),
                        "model      universality  model class\n"
                        "resnet50          0.400  Convolutional\n"
                        "resnet18          0.000  Convolutional\n"
                        "ViT                   -  Vision Transformer\n"
                        "resnet101         0.750  -\n");
    assert_string_equal(written(table, "dim,univ", DS_TABLE_CSV),
                        "dim,universality\n0,0.400000006\n1,-0.0001\n2,\n1234567890123,0.75\n");
    assert_string_equal(written(table, "univ", DS_TABLE_JSON),
                        "[\n{\"universality\": 0.400000006},\n{\"universality\": -0.0001},\n"
                        "{\"universality\": null},\n{\"universality\": 0.75}\n]\n");
}

static void text_stays_text(void **state)
{
    (void)state;
    static const char *const texts[] = {"=1+1", "'@a", "-3", "a\"b,c", "#1", "\033[2J", "\xff", ""};
    ds_table *table = ds_table_new(&arena, &(ds_column){"t", NULL, DS_COLUMN_TEXT, 0}, 1, &err);
    for (size_t i = 0; i < DS_COUNT(texts); i++) {
        ds_table_set_text(table, ds_table_add_row(table), 0, texts[i]);
        assert_string_equal(ds_csv_unguard(texts[i]), i == 1 ? "@a" : texts[i]);
    }
    assert_string_equal(written(table, NULL, DS_TABLE_CSV),
                        "t\n'=1+1\n''@a\n-3\n\"a\"\"b,c\"\n\"#1\"\n\033[2J\n\xff\n\"\"\n");
    assert_string_equal(ds_csv_unguard("''@a"), "'@a");
    assert_non_null(strstr(written(table, NULL, DS_TABLE_ALIGNED), "\n\\x1b[2J\n\\xff\n"));
    assert_non_null(strstr(written(table, NULL, DS_TABLE_JSON), "\"\\u001B[2J\"},\n{\"t\": \"\\\\xff\"}"));
}

static void grows_both_ways(void **state)
{
    (void)state;
    ds_table *table = sample();
    for (size_t row = table->row_count; row < 100; row++)
        ds_table_copy_cell(table, ds_table_add_row(table), 0, table, row % 4, 0);
    for (size_t column = table->column_count; column < 20; column++)
        ds_table_set_number(table, 99, ds_table_add_column(table, &(ds_column){.name = "x"}), (double)column);
    ds_table_set_number(table, 99, 0, 1);
    assert_string_equal(ds_table_text(table, 99, 0), "resnet101");
    assert_true(ds_table_number(table, 99, 19) == 19);
    assert_true(ds_table_is_missing(table, 98, 19));
    assert_true(ds_table_is_missing(table, 0, DS_NONE));
    assert_int_equal(ds_table_find_row(table, 0, "ViT"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selects_and_sorts),
        cmocka_unit_test(explains_wrong_expressions),
        cmocka_unit_test(natural_order_is_an_order),
        cmocka_unit_test(writes_three_formats),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(grows_both_ways),
        cmocka_unit_test(searches_for_every_word_in_any_case),
        cmocka_unit_test(many_numbers_sort_stably_with_the_missing_last),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
