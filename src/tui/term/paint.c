#include "tui/term/paint.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "export/tile.h"
#include "render/cell_picture.h"
#include "study/originals.h"

enum {
    FIRST_KITTY_ID = 16,
    USUAL_CELL_WIDTH = 8,
    USUAL_CELL_HEIGHT = 16,
    WIDEST_SIXEL = 1000, /* xterm cuts off the rest */
    SIXEL_BAND = 6,
};

/* The first digit of the sequence that sets such a colour. */
typedef enum { FOREGROUND = 3, BACKGROUND = 4 } color_layer;

static const char save_cursor[] = "\0337", restore_cursor[] = "\0338", plain_text[] = "\033[m";

typedef struct {
    ui_pictures *pictures;
    const ui_terminal *terminal;
    const ds_study *study;
    int cell_width, cell_height;
    ds_arena arena;
    ds_buffer *out;

    ui_tile heated;      /* the last tile of a dimension */
    const ds_heat *heat; /* that dimension's, or NULL */
    ds_arena heat_arena;
} painter;

static size_t pixels_across(const painter *p, int columns)
{
    return (size_t)columns * p->cell_width;
}

static size_t pixels_down(const painter *p, int lines)
{
    return (size_t)lines * p->cell_height;
}

static bool read_original(painter *p, size_t row, size_t side, ds_picture *picture)
{
    ds_error ignored; /* the thumbnail will do */
    ds_originals *originals = ds_originals_of(p->study->store, p->study->images, NULL, &ignored);
    if (!originals)
        return false;

    size_t size = 0;
    void *bytes = ds_originals_load(originals, row, &p->arena, &size, &ignored);
    ds_originals_close(originals);
    if (!bytes)
        return false;
    return ds_picture_decode(bytes, size, side, &p->arena, picture, &ignored);
}

static bool find_heat(painter *p, const ui_tile *tile, ds_error *err)
{
    if (tile->model == p->heated.model && tile->dim == p->heated.dim)
        return true;
    p->heated = *tile;
    p->heat = NULL;

    const ds_model *model = ds_study_find_id(p->study, tile->model);
    if (!model || !model->fit || tile->dim >= model->fit->width || !ds_model_has_heat(p->study, model))
        return true;

    p->heat = ds_heat_of(p->study, (ds_address){model, tile->dim}, &p->heat_arena, err);
    return p->heat != NULL;
}

/* A first picture that is large, in pixels and alone on its line. */
static bool deserves_original(const painter *p, const ui_tile *tile)
{
    if (p->terminal->images == UI_IMAGES_BLOCKS || tile != p->pictures->tiles)
        return false;

    bool is_alone = p->pictures->count == 1 || tile[1].area.y != tile->area.y;
    return is_alone && pixels_down(p, tile->area.height) > 2 * DS_THUMBNAIL_SIDE;
}

static bool read_picture(painter *p, const ui_tile *tile, ds_picture *picture, ds_error *err)
{
    if (deserves_original(p, tile) && read_original(p, tile->row, pixels_down(p, tile->area.height), picture))
        return true;
    return ds_thumbnail_picture(p->study, tile->row, picture, &p->arena, err);
}

/* The picture has no width if the store has none for that image. */
static bool read_tile(painter *p, const ui_tile *tile, ds_picture *picture, ds_error *err)
{
    if (!read_picture(p, tile, picture, err))
        return false;
    if (!find_heat(p, tile, err))
        return false;

    if (!p->heat || !picture->width)
        return true;
    return ds_heat_paint(p->heat, tile->row, picture, err);
}

static void move_to(painter *p, int x, int y)
{
    ds_buffer_format(p->out, "\033[%d;%dH", y + 1, x + 1);
}

static void put_code(painter *p, uint32_t code)
{
    char bytes[MB_LEN_MAX];
    size_t size = wcrtomb(bytes, (wchar_t)code, &(mbstate_t){0});
    if (size == (size_t)-1)
        ds_buffer_text(p->out, " ");
    else
        ds_buffer_add(p->out, bytes, size);
}

/* Writes a semicolon and a number below 256, and returns where they end. */
static char *add_level(char *end, int level)
{
    *end++ = ';';
    if (level >= 100)
        *end++ = (char)('0' + level / 100);
    if (level >= 10)
        *end++ = (char)('0' + level / 10 % 10);
    *end++ = (char)('0' + level % 10);
    return end;
}

/* There are two for most cells of a picture, which is too many for printf. */
static void put_ink(painter *p, color_layer layer, ds_ink ink)
{
    enum { ANSI_COLORS = 8 };
    char sequence[sizeof "\033[38;2;255;255;255m"];
    char *end = stpcpy(sequence, "\033[");
    *end++ = (char)('0' + layer);

    if (ink == DS_NO_INK) {
        *end++ = '9';
    } else if (ink < ANSI_COLORS) {
        *end++ = (char)('0' + ink);
    } else if (p->terminal->picture_colors == DS_COLORS_DIRECT) {
        end = stpcpy(end, "8;2");
        end = add_level(end, ink >> 16);
        end = add_level(end, ink >> 8 & 0xFF);
        end = add_level(end, ink & 0xFF);
    } else {
        end = stpcpy(end, "8;5");
        end = add_level(end, ink);
    }

    *end++ = 'm';
    ds_buffer_add(p->out, sequence, (size_t)(end - sequence));
}

static void put_cells(painter *p, const ds_cells *cells, int left, int top)
{
    ds_glyph pen = {.fore = DS_NO_INK, .back = DS_NO_INK};
    for (int y = 0; y < cells->height; y++) {
        move_to(p, left, top + y);
        for (int x = 0; x < cells->width; x++) {
            ds_glyph glyph = cells->glyphs[y * cells->width + x];
            if (glyph.fore != pen.fore)
                put_ink(p, FOREGROUND, glyph.fore);
            if (glyph.back != pen.back)
                put_ink(p, BACKGROUND, glyph.back);

            put_code(p, glyph.code);
            pen = glyph;
        }
    }
    ds_buffer_text(p->out, plain_text);
}

/* A tile without a picture is painted blank, as the last one may still be there. */
static bool paint_blocks(painter *p, ds_cell_area area, const ds_picture *picture, ds_error *err)
{
    ds_cell_style style = {p->terminal->style.charset, p->terminal->picture_colors};
    ds_cells *cells = ds_cells_new(area.width, area.height, style, &p->arena, err);
    if (!cells)
        return false;

    ds_cell_area whole = {0, 0, area.width, area.height};
    if (picture->width && !ds_cells_picture(cells, whole, picture, err))
        return false;
    put_cells(p, cells, area.x, area.y);
    return true;
}

static unsigned new_kitty_id(painter *p)
{
    return FIRST_KITTY_ID + (unsigned)p->pictures->uploaded++;
}

static bool paint_old_kitty(painter *p, ds_cell_area area, const ds_picture *picture, ds_error *err)
{
    size_t width = pixels_across(p, area.width), height = pixels_down(p, area.height);
    ds_picture fitted;
    if (!ds_picture_fit(picture, width, height, &p->arena, &fitted, err))
        return false;

    int spare_columns = (int)(width - fitted.width) / p->cell_width;
    int spare_lines = (int)(height - fitted.height) / p->cell_height;
    move_to(p, area.x + spare_columns / 2, area.y + spare_lines / 2);
    return ds_kitty_upload(p->out, &fitted, new_kitty_id(p), 0, 0, false, err);
}

static void put_placeholder(painter *p, int column, int row)
{
    uint32_t codes[3];
    ds_kitty_placeholder(column, row, codes);
    for (size_t i = 0; i < DS_COUNT(codes); i++)
        put_code(p, codes[i]);
}

static bool paint_kitty(painter *p, ds_cell_area area, const ds_picture *picture, ds_error *err)
{
    unsigned id = new_kitty_id(p);
    int columns = DS_MIN(area.width, DS_KITTY_MAX_CELLS), rows = DS_MIN(area.height, DS_KITTY_MAX_CELLS);
    if (!ds_kitty_upload(p->out, picture, id, columns, rows, p->terminal->in_tmux, err))
        return false;

    /* A placeholder names its picture by its colour. */
    ds_buffer_format(p->out, "\033[38;5;%um", id);
    for (int row = 0; row < rows; row++) {
        move_to(p, area.x, area.y + row);
        for (int column = 0; column < columns; column++)
            put_placeholder(p, column, row);
    }
    ds_buffer_text(p->out, plain_text);
    return true;
}

static bool paint_tile(painter *p, const ui_tile *tile, ds_error *err)
{
    ds_picture picture;
    if (!read_tile(p, tile, &picture, err))
        return false;

    ds_cell_area area = tile->area;
    if (!picture.width || p->terminal->images == UI_IMAGES_BLOCKS)
        return paint_blocks(p, area, &picture, err);
    if (p->terminal->images == UI_IMAGES_KITTY && p->terminal->is_old_kitty)
        return paint_old_kitty(p, area, &picture, err);

    /* No more pixels travel than can be shown. */
    size_t width = pixels_across(p, area.width), height = pixels_down(p, area.height);
    bool is_too_large = picture.width > width || picture.height > height;
    if (is_too_large && !ds_picture_fit(&picture, width, height, &p->arena, &picture, err))
        return false;

    if (p->terminal->images == UI_IMAGES_KITTY)
        return paint_kitty(p, area, &picture, err);
    move_to(p, area.x, area.y);
    return ds_iterm_picture(p->out, &picture, area.width, area.height, p->terminal->in_tmux, err);
}

/* xterm keeps only 16 sixel pictures, so neighbours on a line travel as one. Returns how many do. */
static size_t strip_length(const painter *p, const ui_tile *tiles, size_t most)
{
    ds_cell_area first = tiles->area;
    for (size_t count = 1; count < most; count++) {
        ds_cell_area last = tiles[count - 1].area, next = tiles[count].area;
        bool adjoins = next.y == first.y && next.height == first.height && next.x == last.x + last.width + 1;
        if (!adjoins || pixels_across(p, next.x + next.width - first.x) > WIDEST_SIXEL)
            return count;
    }
    return most;
}

/* In the middle of its part of a strip that starts at the column `strip_x`. */
static bool paste_tile(painter *p, const ui_tile *tile, ds_picture *strip, int strip_x, ds_error *err)
{
    ds_picture picture;
    if (!read_tile(p, tile, &picture, err))
        return false;
    if (!picture.width)
        return true;

    size_t width = pixels_across(p, tile->area.width);
    if (!ds_picture_fit(&picture, width, strip->height, &p->arena, &picture, err))
        return false;

    size_t left = pixels_across(p, tile->area.x - strip_x) + (width - picture.width) / 2;
    size_t top = (strip->height - picture.height) / 2;
    ds_picture_paste(strip, &picture, (long)left, (long)top);
    return true;
}

static bool paint_sixel_strip(painter *p, const ui_tile *tiles, size_t count, ds_error *err)
{
    ds_cell_area first = tiles[0].area, last = tiles[count - 1].area;
    size_t width = pixels_across(p, last.x + last.width - first.x);
    size_t whole_bands = pixels_down(p, first.height) / SIXEL_BAND * SIXEL_BAND;

    ds_picture strip;
    if (!ds_picture_new(width, DS_MAX(whole_bands, 1), &p->arena, &strip, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!paste_tile(p, &tiles[i], &strip, first.x, err))
            return false;
    }

    move_to(p, first.x, first.y);
    return ds_sixel_picture(p->out, &strip, err);
}

static bool paint_tiles(painter *p, ds_error *err)
{
    const ui_tile *tile = p->pictures->tiles;
    const ui_tile *end = tile + p->pictures->count;
    bool is_sixel = p->terminal->images == UI_IMAGES_SIXEL;

    while (tile < end) {
        size_t count = is_sixel ? strip_length(p, tile, (size_t)(end - tile)) : 1;
        bool ok = is_sixel ? paint_sixel_strip(p, tile, count, err) : paint_tile(p, tile, err);
        ds_arena_free(&p->arena);
        if (!ok)
            return false;
        tile += count;
    }
    return true;
}

bool ui_paint_pictures(ui_pictures *pictures, const ui_terminal *terminal, const ds_study *study,
                       ds_buffer *out, ds_error *err)
{
    painter p = {.pictures = pictures,
                 .terminal = terminal,
                 .study = study,
                 .cell_width = terminal->cell_width ? terminal->cell_width : USUAL_CELL_WIDTH,
                 .cell_height = terminal->cell_height ? terminal->cell_height : USUAL_CELL_HEIGHT,
                 .out = out};

    ds_buffer_text(out, save_cursor);
    ds_buffer_text(out, plain_text);
    bool ok = paint_tiles(&p, err);
    ds_buffer_text(out, restore_cursor);

    ds_arena_free(&p.heat_arena);
    return ok && ds_buffer_check(out, err);
}

void ui_delete_uploads(ui_pictures *pictures, const ui_terminal *terminal, ds_buffer *out)
{
    while (pictures->uploaded) {
        pictures->uploaded--;
        ds_kitty_delete(out, FIRST_KITTY_ID + (unsigned)pictures->uploaded, terminal->in_tmux);
    }
}
