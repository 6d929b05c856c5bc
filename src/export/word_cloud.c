/* Texts are set like prose: a short one joins the line if it fits, and a long one has lines of its own. */
#include "export/word_cloud.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "render/palette.h"

enum { MOST_LINES_OF_ONE = 4, MOST_PIECES = DS_STORED_TOP * MOST_LINES_OF_ONE };

static const double SMALLEST_EM = 8;         /* pixels */
static const double LEAST_LEADING_EM = 11;   /* below this, texts are left out and not made smaller */
static const double LEADING_EMS_IN_SIDE = 7; /* at least */
static const double SHRINKING = 0.96;
static const double LEADING = 1.3, ASCENT = 1, GAP = 0.8; /* in ems */

/* A text, or one line of a long one. */
typedef struct {
    const char *start;
    size_t length;
    size_t item;
    double em, x;
    size_t line;
} piece;

typedef struct {
    double width, em, top;
} line;

typedef struct {
    ds_font *font;
    ds_region region;
    const ds_top_list *top;
    const char *texts[DS_STORED_TOP]; /* printable */

    piece pieces[MOST_PIECES];
    size_t piece_count;
    line lines[MOST_PIECES];
    size_t line_count;
    bool line_is_open;
    bool splits_a_word;
} cloud;

static double height_of(const cloud *c)
{
    if (!c->line_count)
        return 0;
    const line *last = &c->lines[c->line_count - 1];
    return last->top + LEADING * last->em;
}

/* Sizes only fall, so a line's first piece is its largest. */
static void start_line(cloud *c, double em)
{
    c->lines[c->line_count] = (line){.em = em, .top = height_of(c)};
    c->line_count++;
}

static void add_piece(cloud *c, piece added, double width)
{
    line *last = &c->lines[c->line_count - 1];
    added.line = c->line_count - 1;
    added.x = last->width > 0 ? last->width + GAP * added.em : 0;

    last->width = added.x + width;
    c->pieces[c->piece_count++] = added;
}

/* Up to the last blank that fits, if there is one. */
static size_t length_of_line(cloud *c, const char *text, double em)
{
    size_t length = ds_font_fit(c->font, text, em, c->region.width);
    if (!text[length])
        return length;

    const char *blank = memrchr(text, ' ', length + 1);
    if (blank)
        return (size_t)(blank - text);
    c->splits_a_word = true;
    return length;
}

/* The last line has all that is left, and the canvas cuts it. */
static void set_long_text(cloud *c, size_t item, double em)
{
    const char *rest = c->texts[item];
    for (size_t lines = 1; *rest; lines++) {
        size_t length = lines < MOST_LINES_OF_ONE ? length_of_line(c, rest, em) : strlen(rest);
        start_line(c, em);
        add_piece(c, (piece){.start = rest, .length = length, .item = item, .em = em}, c->region.width);

        rest += length;
        rest += strspn(rest, " ");
    }
    c->line_is_open = false;
}

static void set_text(cloud *c, size_t item, double em)
{
    const char *text = c->texts[item];
    if (text[ds_font_fit(c->font, text, em, c->region.width)]) {
        set_long_text(c, item, em);
        return;
    }

    double width = ds_font_width(c->font, text, em);
    bool joins = c->line_is_open && c->lines[c->line_count - 1].width + GAP * em + width <= c->region.width;
    if (!joins)
        start_line(c, em);
    add_piece(c, (piece){.start = text, .length = strlen(text), .item = item, .em = em}, width);
    c->line_is_open = true;
}

static double share_of_first(const ds_top_list *top, size_t item)
{
    if (!(top->loadings[0] > 0))
        return 1;
    return fmin(top->loadings[item] / top->loadings[0], 1);
}

/* Returns whether they fit. */
static bool set_all(cloud *c, size_t count, double leading_em)
{
    c->piece_count = 0;
    c->line_count = 0;
    c->line_is_open = false;
    c->splits_a_word = false;

    for (size_t item = 0; item < count; item++)
        set_text(c, item, fmax(leading_em * share_of_first(c->top, item), SMALLEST_EM));
    return height_of(c) <= c->region.height;
}

static void lay_out(cloud *c, size_t count)
{
    double em = fmin(c->region.width, c->region.height) / LEADING_EMS_IN_SIDE;
    while (em > LEAST_LEADING_EM) {
        if (set_all(c, count, em) && !c->splits_a_word)
            return;
        em *= SHRINKING;
    }

    while (count && !set_all(c, count, LEAST_LEADING_EM))
        count--;
    if (!count)
        c->piece_count = 0;
}

/* Neighbours differ in colour, which shows where one text of several words ends. */
static void draw_piece(ds_canvas *canvas, const cloud *c, const piece *shown, ds_arena *arena)
{
    static const uint32_t inks[] = {DS_BLACK, 0x0062A3};
    const line *own = &c->lines[shown->line];
    ds_xy at = {c->region.left + shown->x, c->region.top + own->top + ASCENT * own->em};
    ds_text_style style = {
        .size = shown->em, .rgb = inks[shown->item % DS_COUNT(inks)], .room = c->region.width - shown->x};

    ds_canvas_text(canvas, at, ds_format(arena, "%.*s", (int)shown->length, shown->start), style);
}

/* No more of it than could be shown. */
static const char *printable_start(const char *text, ds_arena *arena)
{
    enum { MOST_CHARACTERS = 1000 };
    const char *end = text;
    for (size_t i = 0; i < MOST_CHARACTERS; i++)
        ds_text_next(&end);

    ds_buffer printable = {0};
    ds_text_printable(&printable, ds_format(arena, "%.*s%s", (int)(end - text), text, *end ? "…" : ""));
    const char *copy = ds_copy_text(arena, ds_buffer_string(&printable));
    ds_buffer_free(&printable);
    return copy;
}

void ds_word_cloud_draw(ds_canvas *canvas, ds_region region, const ds_top_list *top, size_t count,
                        const char *const *texts)
{
    ds_arena arena = {0};
    cloud *c = ds_one(&arena, cloud);
    c->font = canvas->font;
    c->region = region;
    c->top = top;

    count = DS_MIN(count, top->count);
    for (size_t item = 0; item < count; item++)
        c->texts[item] = printable_start(texts[top->rows[item]], &arena);
    lay_out(c, count);

    for (size_t i = 0; i < c->piece_count; i++)
        draw_piece(canvas, c, &c->pieces[i], &arena);
    ds_arena_free(&arena);
}
