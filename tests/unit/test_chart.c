/* Charts in cells. Figures are read back in tests/cli/test_export_figure.py. */
#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include <cmocka.h>

#include "base/random.h"
#include "render/cell_chart.h"
#include "render/cell_picture.h"
#include "render/figure.h"

static ds_arena arena;
static ds_error err;
static ds_chart_frame frame;

static int release(void **state)
{
    (void)state;
    ds_arena_free(&arena);
    return 0;
}

/* Columns x, y and group; the groups take turns. */
static ds_table *table_of(const double *x, const double *y, size_t count, size_t groups)
{
    static const char *const names[] = {"ant", "bee", "cod", "a long name with 漢字", "\033[2J", "", "f", "g",
                                        "h",   "i",   "j"};
    static const ds_column columns[] = {
        {.name = "x"}, {.name = "y"}, {.name = "group", .type = DS_COLUMN_TEXT}};
    ds_table *table = ds_table_new(&arena, columns, DS_COUNT(columns), &err);
    for (size_t i = 0; i < count; i++) {
        ds_table_add_row(table);
        ds_table_put_number(table, x[i]);
        ds_table_put_number(table, y[i]);
        ds_table_put_text(table, names[i % groups]);
    }
    return table;
}

static ds_cells *draw(ds_chart chart, const ds_table *table, int width, int height, ds_cell_style style)
{
    ds_cells *cells = ds_cells_new(width, height, style, &arena, &err);
    const ds_plot *plot = ds_plot_new(&chart, table, &arena, &err);
    assert_non_null(plot);
    assert_true(ds_cells_chart(cells, plot, &frame, &err));
    return cells;
}

static void assert_screen(const ds_cells *cells, const char *expected)
{
    ds_buffer text = {0};
    for (const ds_glyph *row = cells->glyphs; row < cells->glyphs + cells->width * cells->height;
         row += cells->width) {
        int end = cells->width;
        while (end && row[end - 1].code == ' ')
            end--;
        for (int x = 0; x < end; x++)
            ds_buffer_format(&text, "%lc", (wint_t)row[x].code);
        ds_buffer_text(&text, "\n");
    }
    const char *shown = ds_arena_text(&arena, text.data, &err);
    ds_buffer_free(&text);
    if (strcmp(shown, expected) != 0)
        fail_msg("the screen is\n%s", shown);
}

static void histogram_in_blocks_and_ascii(void **state)
{
    (void)state;
    const double x[] = {0.1, 0.3, 0.3, 0.3, 0.3, 0.5, 0.5, 0.9};
    ds_chart chart = {
        .kind = DS_CHART_HISTOGRAM, .x = {.columns = "x"}, .y = {.from = 0, .to = 4}, .bins = 5};
    const ds_table *table = table_of(x, x, DS_COUNT(x), 1);
    assert_screen(draw(chart, table, 22, 12, (ds_cell_style){DS_CHARSET_BLOCKS, DS_COLORS_256}),
                  "count\n"
                  "4┤    ████\n"
                  " │    ████\n"
                  " │    ████\n"
                  " │    ████\n"
                  "2┤    ████████\n"
                  " │    ████████\n"
                  " │████████████    ████\n"
                  "0┤████████████    ████\n"
                  " └┬─────────┬────────┬\n"
                  "  0        0.5     1.0\n"
                  "           x\n");
    assert_screen(draw(chart, table, 22, 12, (ds_cell_style){DS_CHARSET_ASCII, DS_COLORS_NONE}),
                  "count\n"
                  "4+    ####\n"
                  " |    ####\n"
                  " |    ####\n"
                  " |    ####\n"
                  "2+    ########\n"
                  " |    ########\n"
                  " |############    ####\n"
                  "0+############    ####\n"
                  " ++---------+--------+\n"
                  "  0        0.5     1.0\n"
                  "           x\n");
}

static void line_in_braille(void **state)
{
    (void)state;
    const double x[] = {0, 5, 10}, y[] = {0, 10, 5};
    ds_chart chart = {.kind = DS_CHART_LINES, .x = {"x", NULL, 0, 10, false}, .y = {"y", NULL, 0, 10, false}};
    assert_screen(
        draw(chart, table_of(x, y, 3, 1), 24, 9, (ds_cell_style){DS_CHARSET_BRAILLE, DS_COLORS_256}),
        "y\n"
        "10┤        ⢀⠔●⠑⠢⢄⡀\n"
        "  │      ⢀⠔⠁     ⠈⠑⠒⠤⣀\n"
        " 5┤    ⡠⠔⠁            ⠉●\n"
        "  │  ⡠⠊\n"
        " 0┤●⠊\n"
        "  └┬─────────┬─────────┬\n"
        "   0         5        10\n"
        "             x\n");
}

static void series_differ_without_colour(void **state)
{
    (void)state;
    const double x[] = {1, 4, 9}, y[] = {1, 9, 5};
    ds_chart chart = {.kind = DS_CHART_SCATTER,
                      .x = {"x", NULL, 0, 10, false},
                      .y = {"y", NULL, 0, 10, false},
                      .color = "group"};
    assert_screen(
        draw(chart, table_of(x, y, 3, 3), 24, 10, (ds_cell_style){DS_CHARSET_ASCII, DS_COLORS_NONE}),
        "o ant  x bee  ^ cod\n"
        "y\n"
        "10+        x\n"
        "  |\n"
        " 5+                  ^\n"
        "  |\n"
        " 0+  o\n"
        "  ++---------+---------+\n"
        "   0         5        10\n"
        "             x\n");
}

static ds_table *cloud(ds_random *random, size_t count, size_t groups)
{
    double *x = ds_new(&arena, double, count, &err), *y = ds_new(&arena, double, count, &err);
    for (size_t i = 0; i < count; i++) {
        x[i] = ds_random_normal(random);
        y[i] = ds_random_normal(random);
    }
    return table_of(x, y, count, groups);
}

static void crowded_cells_show_how_many_they_hold(void **state)
{
    (void)state;
    ds_random random = ds_random_start(1, 0);
    ds_chart chart = {.kind = DS_CHART_SCATTER, .x = {.columns = "x"}, .y = {.columns = "y"}};
    const ds_cells *cells =
        draw(chart, cloud(&random, 3000, 1), 40, 14, (ds_cell_style){DS_CHARSET_BRAILLE, DS_COLORS_256});
    const wchar_t *shades = L"░▒▓█";
    size_t least[5] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX}, most[5] = {0}, total = 0;
    for (int i = 0; i < frame.area.width * frame.area.height; i++) {
        ds_cell_area cell = {frame.area.x + i % frame.area.width, frame.area.y + i / frame.area.width, 1, 1};
        ds_selection rows;
        assert_true(ds_plot_rows_in(frame.plot, ds_frame_region(&frame, cell), &rows, &arena, &err));
        uint32_t code = cells->glyphs[cell.y * cells->width + cell.x].code;
        assert_int_equal(code == ' ', rows.count == 0);
        const wchar_t *shade = wcschr(shades, (wchar_t)code);
        size_t level = shade ? (size_t)(shade - shades) + 1 : 0;
        least[level] = DS_MIN(least[level], rows.count);
        most[level] = DS_MAX(most[level], rows.count);
        total += rows.count;
    }
    assert_int_equal(total, 3000);
    for (size_t level = 1; level < DS_COUNT(most); level++)
        assert_in_range(least[level], most[level - 1] + 1, most[level]);
}

static void cursor_walks_every_bin_and_zoom_keeps_its_rows(void **state)
{
    (void)state;
    ds_random random = ds_random_start(2, 0);
    ds_chart chart = {.kind = DS_CHART_HISTOGRAM, .x = {.columns = "x"}};
    const ds_table *table = cloud(&random, 500, 1);
    ds_cell_style style = {DS_CHARSET_BLOCKS, DS_COLORS_8};
    draw(chart, table, 60, 12, style);
    size_t total = 0, mark = ds_frame_nearest(&frame, 0, 9);
    for (size_t previous = DS_NONE; mark != previous;
         previous = mark, mark = ds_frame_step(&frame, mark, 1, 0)) {
        ds_selection rows;
        assert_true(ds_frame_rows(&frame, mark, &rows, &arena, &err));
        ds_extent bin = frame.plot->marks[mark].extent;
        for (size_t i = 0; i < rows.count; i++) {
            double x = ds_table_number(table, rows.rows[i], 0);
            assert_true(x >= bin.x0 && x <= bin.x1);
        }
        total += rows.count;
    }
    assert_int_equal(total, 500);

    const ds_mark *middle = &frame.plot->marks[frame.plot->mark_count / 2];
    ds_chart_zoom(&chart, frame.plot, middle->extent);
    draw(chart, table, 60, 12, style);
    total = 0;
    for (size_t i = 0; i < frame.plot->mark_count; i++)
        total += frame.plot->marks[i].rows.count;
    assert_true(frame.plot->mark_count > 1);
    assert_int_equal(total, middle->rows.count);
}

static void ticks_are_round_distinct_and_in_range(void **state)
{
    (void)state;
    ds_random random = ds_random_start(3, 0);
    for (int trial = 0; trial < 5000; trial++) {
        double span = pow(10, 16 * ds_random_uniform(&random) - 8),
               from = span * 20 * ds_random_normal(&random);
        ds_axis axis = {.from = from, .to = from + span};
        ds_ticks ticks;
        ds_axis_ticks(&axis, 2 + ds_random_below(&random, 9), &ticks);
        assert_in_range(ticks.count, 2, 10);
        double step = ticks.at[1] - ticks.at[0], digit = step / pow(10, floor(log10(step) + 1e-6));
        assert_true(fabs(digit - 1) < 1e-6 || fabs(digit - 2) < 1e-6 || fabs(digit - 5) < 1e-6);
        for (size_t i = 0; i < ticks.count; i++) {
            assert_true(ticks.at[i] > from - 1e-6 * span && ticks.at[i] < axis.to + 1e-6 * span);
            assert_true(fabs(remainder(ticks.at[i], step)) < 1e-6 * step);
            assert_true(!i || strcmp(ticks.labels[i].text, ticks.labels[i - 1].text) != 0);
        }
    }
}

static ds_table *awkward_table(ds_random *random)
{
    static const double odd[] = {0, 0, 1, -1, NAN, 1e-300, 1e99, -1e99, 1e300, 1 + 1e-15};
    ds_table *table =
        cloud(random, ds_random_below(random, 2) ? ds_random_below(random, 4) : ds_random_below(random, 260),
              1 + ds_random_below(random, 11));
    uint32_t one_in = 1 + ds_random_below(random, 2) * 40, kinds = 1 + ds_random_below(random, DS_COUNT(odd));
    for (size_t i = 0; i < 2 * table->row_count; i++) {
        if (!ds_random_below(random, one_in))
            ds_table_set_number(table, i / 2, i % 2, odd[ds_random_below(random, kinds)]);
    }
    return table;
}

static ds_chart any_chart(ds_random *random)
{
    static const char *const columns[] = {"x", "y", "group", "x,y", NULL, NULL, NULL, NULL};
    uint64_t bits = ds_random_next(random);
    ds_chart chart = {.kind = (ds_chart_kind)ds_random_below(random, DS_CHART_KINDS),
                      .x = {.columns = columns[bits & 3], .log = (bits >> 2 & 7) == 0},
                      .y = {.columns = columns[bits >> 5 & 3], .log = (bits >> 7 & 7) == 0},
                      .color = columns[bits >> 10 & 6],
                      .low = columns[bits >> 13 & 4],
                      .high = "y",
                      .chosen = columns[bits >> 16 & 5],
                      .weight = columns[bits >> 19 & 5],
                      .names = "group",
                      .stacked = bits >> 22 & 1,
                      .trend = bits >> 23 & 1,
                      .diagonal = bits >> 24 & 1};
    ds_chart_axis *zoomed = bits >> 25 & 1 ? &chart.x : &chart.y;
    if (bits >> 26 & 1) {
        zoomed->from = 2 * ds_random_normal(random);
        zoomed->to = bits >> 27 & 3 ? zoomed->from + exp(4 * ds_random_normal(random)) : NAN;
    }
    return chart;
}

static void check_cells(ds_random *random, const ds_plot *plot)
{
    ds_cell_style style = {(ds_charset)ds_random_below(random, 3),
                           (ds_color_depth)ds_random_below(random, 4)};
    ds_cells *cells =
        ds_cells_new((int)ds_random_below(random, 70), (int)ds_random_below(random, 22), style, &arena, &err);
    assert_true(ds_cells_chart(cells, plot, &frame, &err));
    for (int i = 0; i < cells->width * cells->height; i++) {
        uint32_t code = cells->glyphs[i].code;
        assert_true(style.charset == DS_CHARSET_ASCII ? code >= ' ' && code <= '~'
                                                      : !code || wcwidth((wchar_t)code) > 0);
        assert_true(style.charset == DS_CHARSET_BRAILLE || code >> 8 != 0x28);
        assert_true(style.colors != DS_COLORS_NONE || cells->glyphs[i].fore == DS_NO_INK);
    }
    for (size_t mark = 0; frame.area.width && mark < plot->mark_count; mark++) {
        ds_cell_area area = ds_frame_mark_area(&frame, mark);
        assert_true(area.x >= 0 && area.width > 0 && area.x + area.width <= cells->width);
        assert_true(area.y >= 0 && area.height > 0 && area.y + area.height <= cells->height);
    }
}

static void any_chart_draws_at_any_size(void **state)
{
    ds_random random = ds_random_start(4, 0);
    ds_font *font = ds_font_open(&err);
    ds_buffer file = {0};
    size_t drawn = 0;
    assert_non_null(font);
    for (int trial = 0; trial < 6000; trial++, release(state)) {
        ds_chart chart = any_chart(&random);
        const ds_plot *plot = ds_plot_new(&chart, awkward_table(&random), &arena, &err);
        assert_true(plot || err.kind == DS_USAGE);
        if (!plot)
            continue;
        drawn += plot->mark_count > 0;
        check_cells(&random, plot);
        assert_non_null(ds_plot_points(plot, &arena, &err));
        ds_buffer_clear(&file);
        ds_figure_format format = {.font_size = DS_DEFAULT_FONT_SIZE, .dpi = trial % 16 ? 0 : 40};
        assert_true(ds_figure_draw(plot, format, font, NULL, 0, &file, &err));
        assert_true(format.dpi > 0 ||
                    (!strstr(file.data, "nan") && !strstr(file.data, "inf") && !strchr(file.data, '\033')));
    }
    assert_true(drawn > 1000);
    ds_buffer_free(&file);
    ds_font_close(font);
}

static void kitty_has_a_mark_of_no_width_for_every_cell(void **state)
{
    (void)state;
    uint32_t codes[3], previous = 0;
    for (int column = 0; column < DS_KITTY_MAX_CELLS; column++, previous = codes[2]) {
        ds_kitty_placeholder(column, 1, codes);
        assert_int_equal(codes[1], 0x030D);
        assert_true(codes[2] > previous && wcwidth((wchar_t)codes[2]) == 0);
    }
    assert_int_equal(previous, 0xA8E5);
}

static void a_legend_lists_only_groups_that_are_drawn(void **state)
{
    (void)state;
    const ds_table *table = table_of((double[]){1, 1, 2}, (double[]){1, NAN, 3}, 3, 3);
    ds_chart chart = {.kind = DS_CHART_BOXES, .x = {"x"}, .y = {"y"}, .color = "group"};

    const ds_plot *plot = ds_plot_new(&chart, table, &arena, &err);
    assert_non_null(plot);
    assert_int_equal(plot->series_count, 2);
    assert_string_equal(plot->series[1], "cod");
}

static void assert_same_bars(const ds_plot *a, const ds_plot *b)
{
    assert_string_equal(a->note, b->note);
    assert_int_equal(a->mark_count, b->mark_count);

    for (size_t i = 0; i < a->mark_count; i++) {
        ds_selection rows = a->marks[i].rows;
        assert_memory_equal(&a->marks[i].extent, &b->marks[i].extent, sizeof(ds_extent));
        assert_int_equal(rows.count, b->marks[i].rows.count);
        assert_memory_equal(rows.rows, b->marks[i].rows.rows, rows.count * sizeof *rows.rows);
    }
}

/* The first is counted straight from its column, and the second from sorted samples. */
static void a_plain_histogram_has_the_bars_of_one_with_a_single_colour(void **state)
{
    (void)state;
    enum { COUNT = 500 };
    double x[COUNT] = {NAN, 0, -1, 1e200, 2, 2};
    ds_random random = ds_random_start(2, 0);
    for (size_t i = 6; i < COUNT; i++)
        x[i] = 2 * pow(ds_random_uniform(&random), 4);
    const ds_table *table = table_of(x, x, COUNT, 1);

    const ds_chart charts[] = {
        {.x = {"x"}},
        {.x = {"x", .log = true}},
        {.x = {"x", .from = 0.5, .to = 1}, .bins = 1000},
        {.x = {"x", .from = 5, .to = 6}},
        {.x = {"x"}, .where = "y > 0.1", .stacked = true},
        {.x = {"x"}, .where = "y = 2"},
    };
    for (size_t i = 0; i < DS_COUNT(charts); i++) {
        ds_chart chart = charts[i];
        chart.kind = DS_CHART_HISTOGRAM;
        const ds_plot *plain = ds_plot_new(&chart, table, &arena, &err);
        chart.color = "group";
        assert_same_bars(plain, ds_plot_new(&chart, table, &arena, &err));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(histogram_in_blocks_and_ascii, release),
        cmocka_unit_test_teardown(line_in_braille, release),
        cmocka_unit_test_teardown(series_differ_without_colour, release),
        cmocka_unit_test_teardown(crowded_cells_show_how_many_they_hold, release),
        cmocka_unit_test_teardown(cursor_walks_every_bin_and_zoom_keeps_its_rows, release),
        cmocka_unit_test(ticks_are_round_distinct_and_in_range),
        cmocka_unit_test_teardown(any_chart_draws_at_any_size, release),
        cmocka_unit_test_teardown(a_legend_lists_only_groups_that_are_drawn, release),
        cmocka_unit_test_teardown(a_plain_histogram_has_the_bars_of_one_with_a_single_colour, release),
        cmocka_unit_test(kitty_has_a_mark_of_no_width_for_every_cell),
    };
    return !setlocale(LC_CTYPE, "C.UTF-8") || cmocka_run_group_tests(tests, NULL, NULL);
}
