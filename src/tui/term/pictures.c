#include "tui/term/pictures.h"

#include "base/hash.h"
#include "tui/term/paint.h"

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
    for (size_t i = 0; i < pictures->count; i++) {
        ds_cell_area area = pictures->tiles[i].area;
        if (area.y + area.height <= y)
            pictures->tiles[kept++] = pictures->tiles[i];
    }
    pictures->count = kept;
}

static void cover(const ui_pictures *pictures, ds_cells *screen)
{
    const ds_glyph covered = {' ', DS_NO_INK, DS_NO_INK, UI_GLYPH_COVERED};
    for (size_t i = 0; i < pictures->count; i++) {
        ds_cell_area area = pictures->tiles[i].area;
        for (int y = area.y; y < area.y + area.height; y++) {
            for (int x = area.x; x < area.x + area.width; x++)
                ds_cells_put(screen, x, y, covered);
        }
    }
}

/* Changes whenever the pictures must be sent again; 0 if there are none. */
static uint64_t hash_wanted(const ui_pictures *pictures, const ui_terminal *terminal, const ds_study *study)
{
    if (!pictures->count)
        return 0;

    uint64_t hash = ds_hash_bytes(study->images->thumbnails.hash + terminal->wipes, pictures->tiles,
                                  pictures->count * sizeof *pictures->tiles);

    /* Cells may have arrived, or the fit have changed, under the same tiles. */
    if (pictures->with_heat)
        hash = ds_hash_number(hash, study->generation);
    return hash;
}

/* These float over the text, and only a repaint removes them. */
static bool are_floating(const ui_pictures *pictures)
{
    return pictures->shown &&
           (pictures->shown_as == UI_IMAGES_SIXEL || pictures->shown_as == UI_IMAGES_ITERM);
}

bool ui_pictures_show(ui_pictures *pictures, const ui_terminal *terminal, const ds_study *study,
                      ds_cells *screen, int cursor, bool settled, ds_error *err)
{
    uint64_t wanted = hash_wanted(pictures, terminal, study);
    bool changed = wanted != pictures->shown;
    bool wipe = changed && are_floating(pictures);

    ds_buffer out = {0};
    if (changed) {
        ui_delete_uploads(pictures, terminal, &out);
        pictures->shown = 0;
    }

    bool ok = true;
    if (changed && wanted && settled) {
        ok = ui_paint_pictures(pictures, terminal, study, &out, err);
        pictures->shown = wanted;
        pictures->shown_as = terminal->images;
    }
    pictures->waiting = wanted != pictures->shown;
    if (pictures->shown)
        cover(pictures, screen);

    /* Part of a sequence would swallow what follows it. */
    if (out.failed)
        ds_buffer_free(&out);
    ui_terminal_show(screen, cursor, wipe, &out);
    ds_buffer_free(&out);
    return ok;
}

void ui_pictures_withdraw(ui_pictures *pictures, const ui_terminal *terminal)
{
    ds_buffer out = {0};
    ui_delete_uploads(pictures, terminal, &out);
    pictures->shown = 0;

    ui_terminal_send(out.data, out.size);
    ds_buffer_free(&out);
}
