#include "import/arrays/pairing.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "import/lists.h"

enum { SHOWN_PAIRS = 4 };

bool ds_pairer_start(ds_store *store, const ds_images_record *images, const char *list, ds_arena *arena,
                     const ds_progress *progress, ds_pairer *pairer, ds_error *err)
{
    if (!images && !ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), arena, (void *)&images, err))
        return false;
    if (!images || !images->count)
        return ds_fail(err, "%s has no images yet; start with `dimscope import images`",
                       ds_store_path(store));

    *pairer = (ds_pairer){.images = images, .progress = progress};
    pairer->paths = ds_images_names(images, arena, err);
    if (!pairer->paths)
        return false;
    pairer->index = ds_name_index_new(pairer->paths, images->count, arena, err);
    if (!pairer->index)
        return false;

    return !list || ds_list_read(images, list, progress, arena, &pairer->list, err);
}

bool ds_pairer_for_import(ds_store *store, const ds_array_import *import, ds_arena *arena,
                          const ds_progress *progress, ds_pairer *pairer, ds_error *err)
{
    if (import->order == DS_ORDER_LIST && !import->rows)
        return ds_fail_usage(err, "--order list needs --rows LIST");
    if (import->rows && import->order != DS_ORDER_UNSAID && import->order != DS_ORDER_LIST)
        return ds_fail_usage(err, "--rows gives the order itself, so it goes only with --order list");
    if (!ds_pairer_start(store, import->images, import->rows, arena, progress, pairer, err))
        return false;

    pairer->order = import->order;
    pairer->in_order = import->in_order;
    if (import->row_names)
        pairer->list = *import->row_names;
    return true;
}

static bool have_same_rows(const ds_images_record *a, const ds_images_record *b)
{
    if (!a || a->count != b->count)
        return false;

    for (size_t row = 0; row < a->count; row++)
        if (strcmp(a->filenames[row], b->filenames[row]) != 0)
            return false;
    return true;
}

bool ds_pairer_require_same_images(const ds_pairer *pairer, ds_store *store, ds_error *err)
{
    ds_arena scratch = {0};
    ds_images_record *now = NULL;
    bool ok = ds_record_get(store, &ds_images_type, DS_KEY(pairer->images->set), &scratch, &now, err);
    if (ok && !have_same_rows(now, pairer->images))
        ok = ds_fail(err, "the store's images changed during the import; run the command again");

    ds_arena_free(&scratch);
    return ok;
}

const char *ds_folder_of(const char *path, ds_arena *arena)
{
    int length = (int)(ds_path_name(path) - path);
    return length ? ds_format(arena, "%.*s", length, path) : "./";
}

/* thingsvision's list is beside its features, or above its folders for the model and the module. */
const char *ds_path_of_list_beside(const char *array, ds_arena *arena)
{
    static const char *const places[] = {"", "../", "../../"};
    bool is_folder = ds_is_directory(array);
    const char *folder = is_folder ? array : ds_folder_of(array, arena);
    const char *slash = ds_text_ends(folder, "/") ? "" : "/";

    bool may_be_above = is_folder || ds_text_starts(ds_path_name(array), "features.");
    for (size_t i = 0; i < (may_be_above ? DS_COUNT(places) : 1); i++) {
        const char *path = ds_format(arena, "%s%s%s" DS_THINGSVISION_LIST, folder, slash, places[i]);
        if (!access(path, F_OK))
            return path;
    }
    return NULL;
}

bool ds_read_list_beside(const ds_pairer *pairer, const char *array, ds_arena *arena, ds_names *beside,
                         ds_error *err)
{
    *beside = (ds_names){0};
    if (pairer->list.count || pairer->in_order || pairer->order != DS_ORDER_UNSAID)
        return true;

    const char *path = ds_path_of_list_beside(array, arena);
    return !path || ds_list_read(pairer->images, path, NULL, arena, beside, err);
}

size_t ds_expected_rows(const ds_pairer *pairer, const ds_names *beside)
{
    size_t listed = DS_MAX(pairer->list.count, beside->count);
    return listed ? listed : pairer->images->count;
}

bool ds_require_rows(const ds_array *array, size_t wanted, const char *owner, const char *things,
                     const char *advice, ds_error *err)
{
    if (array->rows == wanted)
        return true;

    if (array->columns == wanted && array->transposed)
        advice = "; as it is stored it has that many rows, so leave out --transpose";
    else if (array->columns == wanted)
        advice = "; it has that many columns, so if it is transposed, add --transpose";
    return ds_fail(err, "%s has %s row%s, but %s has %s %s%s", array->name, ds_count_text(array->rows).text,
                   ds_plural(array->rows), owner, ds_count_text(wanted).text, things, advice);
}

static bool pair_by_name(const ds_pairer *pairer, const ds_array *array, const ds_names *names,
                         ds_arena *arena, ds_pairing *pairing, ds_error *err)
{
    if (!ds_require_rows(array, names->count, names->origin, "names",
                         "; a list has one name a line, or is a table with the column `filename`", err))
        return false;

    ds_join join;
    if (!ds_names_join(pairer->index, names, arena, &join, err))
        return false;
    bool needs_all = !pairer->partial || !join.paired;
    if (needs_all && !ds_join_require_all(pairer->index, names, &join, err))
        return false;

    const char *origin = strcmp(names->origin, array->name) ? names->origin : "its own names";
    const char *how = ds_format(arena, "rows joined by name through %s", origin);
    if (join.paired < array->rows)
        how = ds_format(arena, "%s; %s of its %s rows name no image of the store, and are left out", how,
                        ds_count_text(array->rows - join.paired).text, ds_count_text(array->rows).text);

    *pairing = (ds_pairing){
        .row_of_image = join.row_of_image, .paired = join.paired, .kind = DS_PAIRED_BY_NAME, .how = how};
    return true;
}

static bool pair_by_position(ds_pairer *pairer, const ds_array *array, ds_arena *arena, ds_pairing *pairing,
                             ds_error *err)
{
    static const char *const described[] = {
        [DS_ORDER_UNSAID] = "no names, so rows are assumed to be in the store's order",
        [DS_ORDER_STORE] = "rows taken in the store's order",
        [DS_ORDER_NATURAL] = "rows taken in natural order",
        [DS_ORDER_BYTE] = "rows taken in byte order",
        [DS_ORDER_LIST] = "",
    };
    size_t count = pairer->images->count;
    if (!ds_require_rows(array, count, "the store", "images",
                         "; say which image each row is with --rows LIST", err))
        return false;

    const size_t *image_of_row = ds_images_in_order(pairer->images, pairer->order, arena, err);
    size_t *row_of_image = ds_new(arena, size_t, count, err);
    if (!image_of_row || !row_of_image)
        return false;
    for (size_t row = 0; row < count; row++)
        row_of_image[image_of_row[row]] = row;

    *pairing = (ds_pairing){.row_of_image = row_of_image,
                            .paired = count,
                            .kind = pairer->in_order ? DS_PAIRED_BY_NAME : DS_PAIRED_BY_POSITION,
                            .assumed = !pairer->in_order && pairer->order == DS_ORDER_UNSAID,
                            .how = described[pairer->order]};
    if (!pairing->assumed || pairer->warned_of_order)
        return true;

    pairer->warned_of_order = true;
    return ds_warn_of_natural_order(pairer, err);
}

bool ds_pair_by(ds_pairer *pairer, const ds_array *array, const ds_names *names, ds_arena *arena,
                ds_pairing *pairing, ds_error *err)
{
    if (names)
        return pair_by_name(pairer, array, names, arena, pairing, err);
    return pair_by_position(pairer, array, arena, pairing, err);
}

bool ds_pair_rows(ds_pairer *pairer, const ds_array *array, const ds_names *beside, ds_arena *arena,
                  ds_pairing *pairing, ds_error *err)
{
    const ds_names *names = NULL;
    if (!ds_find_row_names(pairer, array, beside, arena, &names, err))
        return false;
    return ds_pair_by(pairer, array, names, arena, pairing, err);
}

static bool pair_last_rows(const ds_pairer *pairer, const ds_array *array, ds_arena *arena,
                           ds_pairing *pairing, ds_error *err)
{
    size_t count = pairer->images->count, skipped = count - array->rows;
    *pairing = (ds_pairing){.row_of_image = ds_new(arena, size_t, count, err), .kind = DS_PAIRED_BY_NAME};
    if (!pairing->row_of_image)
        return false;

    for (size_t image = 0; image < count; image++)
        pairing->row_of_image[image] = image < skipped ? DS_NONE : image - skipped;
    return true;
}

/* Never by position: the file of the earlier images may have as many rows as there are new ones. */
static bool pair_some_by_name(const ds_pairer *pairer, const ds_array *array, const ds_names *beside,
                              ds_arena *arena, ds_pairing *pairing, ds_error *err)
{
    ds_pairer of_some = *pairer;
    of_some.partial = true;
    const ds_names *names = NULL;
    if (!ds_find_row_names(&of_some, array, beside, arena, &names, err))
        return false;

    if (!names)
        return ds_fail(err,
                       "%s has %s rows, and the store %s images; if they are the appended ones, name them "
                       "with --rows LIST",
                       array->name, ds_count_text(array->rows).text,
                       ds_count_text(pairer->images->count).text);
    return pair_by_name(&of_some, array, names, arena, pairing, err);
}

bool ds_pair_appended(const ds_pairer *pairer, const ds_array *array, const ds_names *beside, size_t first,
                      ds_arena *arena, ds_pairing *pairing, ds_error *err)
{
    bool ok = pairer->in_order ? pair_last_rows(pairer, array, arena, pairing, err)
                               : pair_some_by_name(pairer, array, beside, arena, pairing, err);
    if (!ok)
        return false;

    size_t count = pairer->images->count;
    for (size_t image = 0; image < count; image++) {
        if (image < first)
            pairing->row_of_image[image] = DS_NONE;
        else if (pairing->row_of_image[image] == DS_NONE)
            return ds_fail(err, "%s has no row for the appended image %s", array->name, pairer->paths[image]);
    }

    pairing->paired = count;
    pairing->how = ds_format(arena, "%s rows are added by name, and the earlier %s stay as they are",
                             ds_count_text(count - first).text, ds_count_text(first).text);
    return true;
}

void ds_pairing_show(const ds_pairer *pairer, const ds_pairing *pairing)
{
    size_t seen = 0;
    for (size_t image = 0; image < pairer->images->count; image++) {
        if (pairing->row_of_image[image] == DS_NONE)
            continue;
        seen++;
        if (seen < SHOWN_PAIRS || seen == pairing->paired)
            ds_note(pairer->progress, "  row %zu is %s", pairing->row_of_image[image], pairer->paths[image]);
    }
}
