#include "export/report_pictures.h"

#include <string.h>

#include "base/small.h"
#include "render/base64.h"
#include "study/grid.h"
#include "study/tables.h"

/* In characters of base64. The room holds some 22,000 photographs at one of the last two sides. */
enum { ROOM = 20 << 20, MOST_TILES = 36, QUALITY = 60, SAMPLE_SIZE = 100 };
static const size_t SIDES[] = {80, 64, 48, 40};

static bool read_grids(const ds_study *study, ds_page_pictures *pictures, ds_arena *arena, ds_error *err)
{
    pictures->grid_count = ds_study_count_dims(study);
    pictures->grids = ds_new(arena, ds_top_list, pictures->grid_count, err);
    if (!pictures->grids)
        return false;

    ds_top_list *top = pictures->grids;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        for (size_t dim = 0; model->fit && dim < model->fit->width; dim++, top++) {
            ds_grid grid;
            if (!ds_study_grid(study, (ds_address){model, dim}, DS_FITTING_CAP, MOST_TILES, &grid, err))
                return false;
            *top = grid.top;
        }
    }
    return true;
}

typedef struct {
    size_t row, tile;
} wanted_image;

/* The images of the grids, each once: first those of every grid's first tile, then of the second. */
typedef struct {
    size_t count;
    wanted_image *images;
} wanted_list;

static bool list_wanted(const ds_page_pictures *pictures, size_t image_count, wanted_list *wanted,
                        ds_arena *arena, ds_error *err)
{
    bool *is_listed = ds_new(arena, bool, image_count, err);
    if (!is_listed)
        return false;
    wanted->images = ds_new(arena, wanted_image, image_count, err);
    if (!wanted->images)
        return false;

    for (size_t tile = 0; tile < MOST_TILES; tile++) {
        for (size_t i = 0; i < pictures->grid_count; i++) {
            const ds_top_list *grid = &pictures->grids[i];
            if (tile >= grid->count || is_listed[grid->rows[tile]])
                continue;

            is_listed[grid->rows[tile]] = true;
            wanted->images[wanted->count++] = (wanted_image){grid->rows[tile], tile};
        }
    }
    return true;
}

static bool add_base64_tile(ds_buffer *text, ds_page *page, size_t row, size_t side, ds_error *err)
{
    ds_arena scratch = {0};
    ds_buffer jpeg = {0};
    ds_picture tile;
    bool ok = ds_tile(&page->tiles, row, side, false, &tile, &scratch, err);
    if (ok)
        ok = ds_picture_encode_jpeg(&tile, QUALITY, &jpeg, err);
    if (ok)
        ds_add_base64(text, jpeg.data, jpeg.size);

    ds_buffer_free(&jpeg);
    ds_arena_free(&scratch);
    return ok && ds_buffer_check(text, err);
}

static bool keep(ds_page_pictures *pictures, const char *text, ds_page_jpeg *jpeg, ds_arena *arena,
                 ds_error *err)
{
    if (!pictures->first)
        pictures->first = ds_copy_text(arena, text);

    /* Its last character stays, or the first picture would pass for none. */
    size_t shared = 0;
    while (text[shared + 1] && text[shared] == pictures->first[shared])
        shared++;

    size_t size = strlen(text + shared) + 1;
    char *rest = ds_new(arena, char, size, err);
    if (!rest)
        return false;

    memcpy(rest, text + shared, size);
    *jpeg = (ds_page_jpeg){shared, rest};
    return true;
}

static bool encode(ds_page *page, ds_page_pictures *pictures, size_t row, ds_page_jpeg *jpeg, ds_arena *arena,
                   ds_error *err)
{
    *jpeg = (ds_page_jpeg){.rest = ""};
    if (!page->tiles.study || !ds_images_has_thumbnail(page->study->images, row))
        return true;

    ds_buffer text = {0};
    bool ok = add_base64_tile(&text, page, row, pictures->side, err);
    if (ok)
        ok = keep(pictures, ds_buffer_string(&text), jpeg, arena, err);

    ds_buffer_free(&text);
    return ok;
}

/* The largest at which a sample says that all will fit, or else the smallest. */
static bool choose_side(ds_page *page, wanted_list wanted, size_t *side, ds_arena *arena, ds_error *err)
{
    size_t step = wanted.count / SAMPLE_SIZE + 1;

    for (size_t choice = 0; choice < DS_COUNT(SIDES); choice++) {
        ds_page_pictures trial = {.side = SIDES[choice]};
        size_t estimate = 0;
        for (size_t i = 0; i < wanted.count; i += step) {
            ds_page_jpeg jpeg;
            if (!encode(page, &trial, wanted.images[i].row, &jpeg, arena, err))
                return false;
            estimate += step * strlen(jpeg.rest);
        }

        *side = trial.side;
        if (estimate <= ROOM)
            break;
    }
    return true;
}

bool ds_page_choose_pictures(ds_page *page, ds_page_pictures *pictures, const ds_progress *progress,
                             ds_arena *arena, ds_error *err)
{
    size_t image_count = page->study->images->count;
    *pictures = (ds_page_pictures){.tiles = MOST_TILES};
    pictures->jpegs = ds_new(arena, ds_page_jpeg, image_count, err);
    if (!pictures->jpegs || !read_grids(page->study, pictures, arena, err))
        return false;

    wanted_list wanted = {0};
    if (!list_wanted(pictures, image_count, &wanted, arena, err))
        return false;
    if (!choose_side(page, wanted, &pictures->side, arena, err))
        return false;
    pictures->is_reduced = pictures->side < SIDES[0];

    size_t used = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        if (used > ROOM) {
            pictures->tiles = wanted.images[i].tile;
            break;
        }
        if (!ds_progress_report(progress, (double)i / (double)wanted.count, err, "pictures"))
            return false;

        ds_page_jpeg *jpeg = &pictures->jpegs[wanted.images[i].row];
        if (!encode(page, pictures, wanted.images[i].row, jpeg, arena, err))
            return false;
        used += strlen(jpeg->rest);
    }
    return true;
}
