#include "tui/term/pictures.h"

#include <limits.h>
#include <wchar.h>

#include "base/hash.h"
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

typedef struct {
    ui_pictures *pictures;
    const ui_terminal *terminal;
    const ds_study *study;
    int cell_width, cell_height;
    ds_arena arena;
    ds_buffer out;

    ui_tile heated;      /* the last tile of a dimension */
    const ds_heat *heat; /* that dimension's, or NULL */
    ds_arena heat_arena;
} painter;

void ui_pictures_want(ui_pictures *pictures, ui_tile tile)
{
    if (!pictures->with_heat)
        tile = (ui_tile){tile.row, tile.area};
    if (pictures->count < UI_MAX_TILES && tile.area.width > 0 && tile.area.height > 0)
        pictures->tiles[pictures->count++] = tile;
}

void ui_pictures_keep_above(ui_pictures *pictures, int y)
{
    size_t kept = 0;
    for (size_t i = 0; i < pictures->count; i++)
        if (pictures->tiles[i].area.y + pictures->tiles[i].area.height <= y)
            pictures->tiles[kept++] = pictures->tiles[i];
    pictures->count = kept;
}

static bool read_original(painter *p, size_t row, size_t side, ds_picture *picture)
{
    ds_error ignored; /* the thumbnail will do */
    ds_originals *originals = ds_originals_of(p->study->store, p->study->images, NULL, &ignored);
    size_t size = 0;
    void *bytes = originals ? ds_originals_load(originals, row, &p->arena, &size, &ignored) : NULL;
    ds_originals_close(originals);
    return bytes && ds_picture_decode(bytes, size, side, &p->arena, picture, &ignored);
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

/* A picture that is shown large, and in pixels, comes from its original if that can be reached. */
static bool read_tile(painter *p, const ui_tile *tile, ds_picture *picture, ds_error *err)
{
    size_t side = (size_t)tile->area.height * p->cell_height;
    bool large = p->terminal->images != UI_IMAGES_BLOCKS && side > 2 * DS_THUMBNAIL_SIDE &&
                 tile == p->pictures->tiles && (p->pictures->count == 1 || tile[1].area.y != tile->area.y);
    bool has_original = large && read_original(p, tile->row, side, picture);
    if (!has_original && !ds_thumbnail_picture(p->study, tile->row, picture, &p->arena, err))
        return false;

    if (!find_heat(p, tile, err))
        return false;
    return !p->heat || !picture->width || ds_heat_paint(p->heat, tile->row, picture, err);
}

static void move_to(painter *p, int x, int y)
{
    ds_buffer_format(&p->out, "\033[%d;%dH", y + 1, x + 1);
}

static void put_code(painter *p, uint32_t code)
{
    char bytes[MB_LEN_MAX];
    size_t size = wcrtomb(bytes, (wchar_t)code, &(mbstate_t){0});
    ds_buffer_add(&p->out, size == (size_t)-1 ? " " : bytes, size == (size_t)-1 ? 1 : size);
}

/* `layer` is 3 for the foreground and 4 for the background. */
static void put_ink(painter *p, int layer, ds_ink ink)
{
    if (ink < 8)
        ds_buffer_format(&p->out, "\033[%d%dm", layer, ink < 0 ? 9 : ink);
    else if (p->terminal->picture_colors == DS_COLORS_DIRECT)
        ds_buffer_format(&p->out, "\033[%d8;2;%d;%d;%dm", layer, ink >> 16, ink >> 8 & 255, ink & 255);
    else
        ds_buffer_format(&p->out, "\033[%d8;5;%dm", layer, ink);
}

/* A tile without a picture is painted blank, as the last one may still be there. */
static bool paint_blocks(painter *p, ds_cell_area area, const ds_picture *picture, ds_error *err)
{
    ds_cell_style style = {p->terminal->style.charset, p->terminal->picture_colors};
    ds_cells *cells = ds_cells_new(area.width, area.height, style, &p->arena, err);
    if (!cells || (picture->width &&
                   !ds_cells_picture(cells, (ds_cell_area){0, 0, area.width, area.height}, picture, err)))
        return false;
    ds_glyph pen = {.fore = DS_NO_INK, .back = DS_NO_INK};
    for (int i = 0; i < area.width * area.height; i++) {
        ds_glyph glyph = cells->glyphs[i];
        if (i % area.width == 0)
            move_to(p, area.x, area.y + i / area.width);
        if (glyph.fore != pen.fore)
            put_ink(p, 3, glyph.fore);
        if (glyph.back != pen.back)
            put_ink(p, 4, glyph.back);
        put_code(p, glyph.code);
        pen = glyph;
    }
    ds_buffer_text(&p->out, "\033[m");
    return true;
}

static bool paint_old_kitty(painter *p, ds_cell_area area, const ds_picture *picture, ds_error *err)
{
    ds_picture fitted;
    if (!ds_picture_fit(picture, (size_t)area.width * p->cell_width, (size_t)area.height * p->cell_height,
                        &p->arena, &fitted, err))
        return false;
    move_to(p, area.x + (area.width * p->cell_width - (int)fitted.width) / p->cell_width / 2,
            area.y + (area.height * p->cell_height - (int)fitted.height) / p->cell_height / 2);
    return ds_kitty_upload(&p->out, &fitted, FIRST_KITTY_ID + (unsigned)p->pictures->uploaded++, 0, 0, false,
                           err);
}

static bool paint_kitty(painter *p, ds_cell_area area, const ds_picture *picture, ds_error *err)
{
    unsigned id = FIRST_KITTY_ID + (unsigned)p->pictures->uploaded++;
    int columns = DS_MIN(area.width, DS_KITTY_MAX_CELLS), rows = DS_MIN(area.height, DS_KITTY_MAX_CELLS);
    if (!ds_kitty_upload(&p->out, picture, id, columns, rows, p->terminal->in_tmux, err))
        return false;
    ds_buffer_format(&p->out, "\033[38;5;%um", id);
    for (int i = 0; i < columns * rows; i++) {
        uint32_t codes[3];
        if (i % columns == 0)
            move_to(p, area.x, area.y + i / columns);
        ds_kitty_placeholder(i % columns, i / columns, codes);
        for (size_t c = 0; c < DS_COUNT(codes); c++)
            put_code(p, codes[c]);
    }
    ds_buffer_text(&p->out, "\033[m");
    return true;
}

static bool paint_tile(painter *p, const ui_tile *tile, ds_error *err)
{
    ds_picture picture;
    ds_cell_area area = tile->area;
    if (!read_tile(p, tile, &picture, err))
        return false;
    if (!picture.width || p->terminal->images == UI_IMAGES_BLOCKS)
        return paint_blocks(p, area, &picture, err);
    if (p->terminal->images == UI_IMAGES_KITTY && p->terminal->is_old_kitty)
        return paint_old_kitty(p, area, &picture, err);
    /* No more pixels travel than can be shown. */
    size_t width = (size_t)area.width * p->cell_width, height = (size_t)area.height * p->cell_height;
    if ((picture.width > width || picture.height > height) &&
        !ds_picture_fit(&picture, width, height, &p->arena, &picture, err))
        return false;
    if (p->terminal->images == UI_IMAGES_KITTY)
        return paint_kitty(p, area, &picture, err);
    move_to(p, area.x, area.y);
    return ds_iterm_picture(&p->out, &picture, area.width, area.height, p->terminal->in_tmux, err);
}

/* xterm keeps only 16 sixel pictures, so neighbours on a line travel as one. Sets how many did. */
static bool paint_sixel_strip(painter *p, const ui_tile *tiles, size_t most, size_t *count, ds_error *err)
{
    ds_cell_area first = tiles->area, last = first;
    for (*count = 1; *count < most; last = tiles[(*count)++].area) {
        ds_cell_area next = tiles[*count].area;
        if (next.y != first.y || next.height != first.height || next.x != last.x + last.width + 1 ||
            (next.x + next.width - first.x) * p->cell_width > WIDEST_SIXEL)
            break;
    }
    size_t height = DS_MAX((size_t)first.height * p->cell_height / SIXEL_BAND * SIXEL_BAND, 1);
    ds_picture strip, picture;
    if (!ds_picture_new((size_t)(last.x + last.width - first.x) * p->cell_width, height, &p->arena, &strip,
                        err))
        return false;
    for (size_t i = 0; i < *count; i++) {
        size_t width = (size_t)tiles[i].area.width * p->cell_width;
        if (!read_tile(p, &tiles[i], &picture, err) ||
            (picture.width && !ds_picture_fit(&picture, width, height, &p->arena, &picture, err)))
            return false;
        if (picture.width)
            ds_picture_paste(&strip, &picture,
                             (long)(tiles[i].area.x - first.x) * p->cell_width +
                                 (long)(width - picture.width) / 2,
                             (long)(height - picture.height) / 2);
    }
    move_to(p, first.x, first.y);
    return ds_sixel_picture(&p->out, &strip, err);
}

static bool paint(painter *p, ds_error *err)
{
    const ui_pictures *pictures = p->pictures;
    bool ok = true;
    ds_buffer_text(&p->out, "\0337\033[m");
    for (size_t i = 0, count = 1; ok && i < pictures->count; i += count) {
        ok = p->terminal->images == UI_IMAGES_SIXEL
                 ? paint_sixel_strip(p, pictures->tiles + i, pictures->count - i, &count, err)
                 : paint_tile(p, pictures->tiles + i, err);
        ds_arena_free(&p->arena);
    }
    ds_arena_free(&p->heat_arena);
    ds_buffer_text(&p->out, "\0338");
    return ok && ds_buffer_check(&p->out, err);
}

static void delete_uploads(ui_pictures *pictures, const ui_terminal *terminal, ds_buffer *out)
{
    for (; pictures->uploaded; pictures->uploaded--)
        ds_kitty_delete(out, FIRST_KITTY_ID + (unsigned)pictures->uploaded - 1, terminal->in_tmux);
    pictures->shown = 0;
}

static void cover(const ui_pictures *pictures, ds_cells *screen)
{
    for (const ui_tile *tile = pictures->tiles; tile < pictures->tiles + pictures->count; tile++)
        for (int i = 0; i < tile->area.width * tile->area.height; i++)
            ds_cells_put(screen, tile->area.x + i % tile->area.width, tile->area.y + i / tile->area.width,
                         (ds_glyph){' ', DS_NO_INK, DS_NO_INK, UI_GLYPH_COVERED});
}

bool ui_pictures_show(ui_pictures *pictures, const ui_terminal *terminal, const ds_study *study,
                      ds_cells *screen, int cursor, bool settled, ds_error *err)
{
    painter p = {pictures, terminal, study, terminal->cell_width ? terminal->cell_width : USUAL_CELL_WIDTH,
                 .cell_height = terminal->cell_height ? terminal->cell_height : USUAL_CELL_HEIGHT};
    uint64_t wanted = 0;
    if (pictures->count)
        wanted = ds_hash_bytes(study->images->thumbnails.hash + terminal->wipes, pictures->tiles,
                               pictures->count * sizeof *pictures->tiles);
    /* Cells may have arrived, or the fit have changed, under the same tiles. */
    if (wanted && pictures->with_heat)
        wanted = ds_hash_number(wanted, study->generation);
    bool ok = true, changed = wanted != pictures->shown;
    /* These two float over the text, and only a repaint removes them. */
    bool wipe = changed && pictures->shown &&
                (pictures->shown_as == UI_IMAGES_SIXEL || pictures->shown_as == UI_IMAGES_ITERM);
    if (changed)
        delete_uploads(pictures, terminal, &p.out);
    if (changed && wanted && settled) {
        ok = paint(&p, err);
        pictures->shown = wanted;
        pictures->shown_as = terminal->images;
    }
    pictures->waiting = wanted != pictures->shown;
    if (pictures->shown)
        cover(pictures, screen);
    if (p.out.failed)
        ds_buffer_free(&p.out);
    ui_terminal_show(screen, cursor, wipe, &p.out);
    ds_buffer_free(&p.out);
    return ok;
}

void ui_pictures_withdraw(ui_pictures *pictures, const ui_terminal *terminal)
{
    ds_buffer out = {0};
    delete_uploads(pictures, terminal, &out);
    ui_terminal_send(out.data, out.size);
    ds_buffer_free(&out);
}
