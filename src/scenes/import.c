#include "scenes/import.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "format/sheet.h"
#include "import/images/import.h"
#include "import/images/labelling.h"
#include "import/images/listing.h"
#include "import/metadata.h"

enum { PARAMETER_LIMIT = 64 };

/* `scenes` gives all sets of one size the same file names, but these columns tell them apart. */
static const char *const CONTENT_COLUMNS[] = {"object", "background"};

typedef struct {
    ds_arena arena;
    ds_images_record scenes;
    uint64_t old_set; /* 0 if the store has no scenes */
    size_t described_count;
    const ds_sheet **described; /* the tables that `extract` left beside the features */
    const char *otherwise;      /* a model whose other features were extracted in another way */
    size_t dropped;
} importing;

static bool read_row(const ds_sheet *sheet, size_t row, const size_t *columns, const char **texts,
                     ds_arena *arena, ds_error *err)
{
    for (size_t i = 0; i < 3; i++)
        if (!*(texts[i] = ds_sheet_typed(sheet, row, columns[i])))
            return ds_fail(err, "it has no %s", sheet->header[columns[i]]);
    if (!*ds_cell_as_group(texts[2]))
        return ds_fail(err, "its group is '%s', which means that it has none", texts[2]);
    /* pandas writes whole numbers as 3.0 in a column that has had a gap. */
    size_t digits = strspn(texts[2], "0123456789");
    if (digits && !strcmp(texts[2] + digits, ".0") &&
        !(texts[2] = ds_arena_copy(arena, texts[2], digits, err)))
        return false;
    /* A parameter becomes part of the names of columns and charts. */
    char *parameter = ds_arena_text(arena, texts[1], err);
    if (!parameter || !(texts[0] = ds_path_with_slashes(texts[0], arena, err)))
        return false;
    ds_text_to_name(parameter);
    if (!parameter[strspn(parameter, "_")])
        return ds_fail(err, "the parameter '%s' is to name columns, so it needs letters from a to z",
                       texts[1]);
    for (char *at = parameter; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    texts[1] = parameter;
    return true;
}

/* `path` tells apart files of one name, but may also be just their folder. */
static size_t choose_names(const ds_sheet *sheet, size_t filename)
{
    size_t path = ds_sheet_find(sheet, "path");
    for (size_t row = 0; path != DS_NONE && row < sheet->row_count; row++)
        if (!ds_text_ends(ds_sheet_typed(sheet, row, path), ds_sheet_typed(sheet, row, filename)))
            return filename;
    return path == DS_NONE ? filename : path;
}

static bool read_contents(const ds_sheet *sheet, ds_images_record *scenes, ds_arena *arena, ds_error *err)
{
    for (size_t i = 0; i < DS_COUNT(CONTENT_COLUMNS); i++) {
        size_t column = ds_sheet_find(sheet, CONTENT_COLUMNS[i]);
        if (column != DS_NONE &&
            !ds_labelling_make(CONTENT_COLUMNS[i], sheet->typed[column], scenes->count, arena,
                               &scenes->labellings[scenes->labelling_count++], err))
            return false;
    }
    return true;
}

static bool read_scenes(const char *path, ds_images_record *scenes, const ds_progress *progress,
                        ds_arena *arena, ds_error *err)
{
    const ds_sheet *sheet =
        ds_sheet_in_order(ds_sheet_read(path, "parameter", arena, err), "row", progress, arena, err);
    size_t columns[3];
    if (!sheet || !ds_sheet_require(sheet, DS_IMAGES_KEY "|path", &columns[0], err) ||
        !ds_sheet_require(sheet, "parameter", &columns[1], err) ||
        !ds_sheet_require(sheet, "group", &columns[2], err) ||
        !ds_images_new(sheet->row_count, sheet->name, arena, scenes, err))
        return false;
    size_t count = sheet->row_count;
    const char **texts = ds_new(arena, const char *, 2 * count, err), *cells[3];
    if (!texts || !(scenes->labellings =
                        ds_new(arena, ds_labelling, DS_SCENE_LABELLINGS + DS_COUNT(CONTENT_COLUMNS), err)))
        return false;
    columns[0] = choose_names(sheet, columns[0]);
    for (size_t row = 0; row < count; row++) {
        if (!read_row(sheet, row, columns, cells, arena, err))
            return ds_sheet_fail_in(sheet, row, err);
        scenes->filenames[row] = cells[0];
        texts[row] = cells[1];
        texts[count + row] = cells[2];
    }
    scenes->name = "scenes";
    scenes->labelling_count = DS_SCENE_LABELLINGS;
    ds_labelling *parameters = &scenes->labellings[DS_SCENE_PARAMETER];
    return ds_images_check_distinct(scenes, sheet->name, arena, err) &&
           ds_labelling_make("parameter", texts, count, arena, parameters, err) &&
           ds_labelling_make("group", texts + count, count, arena, &scenes->labellings[DS_SCENE_GROUP],
                             err) &&
           ds_labelling_warn_of_case(&scenes->labellings[DS_SCENE_GROUP], sheet->name, progress, arena,
                                     err) &&
           read_contents(sheet, scenes, arena, err) &&
           (parameters->class_count <= PARAMETER_LIMIT ||
            ds_fail(err, "%s has more than %d parameters; that column names what varies, such as pose",
                    sheet->name, PARAMETER_LIMIT));
}

static bool check_groups(const ds_images_record *scenes, const char *table, ds_arena *arena, ds_error *err)
{
    const ds_labelling *parameters = &scenes->labellings[DS_SCENE_PARAMETER],
                       *groups = &scenes->labellings[DS_SCENE_GROUP];
    size_t *seen_in = ds_new(arena, size_t, groups->class_count, err);
    for (size_t p = 0; seen_in && p < parameters->class_count; p++) {
        size_t rows = 0, count = 0;
        for (size_t row = 0; row < scenes->count; row++) {
            if ((size_t)parameters->of_row[row] != p)
                continue;
            rows++;
            count += seen_in[groups->of_row[row]] != p + 1;
            seen_in[groups->of_row[row]] = p + 1;
        }
        if (count < 2 || count == rows)
            return ds_fail(
                err,
                "%s: the parameter %s has %zu picture%s in %zu group%s; it needs two or more groups, "
                "and several pictures of one",
                table, parameters->classes[p], rows, ds_plural(rows), count, ds_plural(count));
    }
    return seen_in != NULL;
}

static bool are_same(const ds_images_record *a, const ds_images_record *b)
{
    bool same = a->count == b->count;
    for (size_t row = 0; same && row < a->count; row++)
        same = !strcmp(a->filenames[row], b->filenames[row]);
    for (const ds_labelling *own = a->labellings; own < a->labellings + a->labelling_count; own++) {
        const ds_labelling *other = ds_images_labelling(b, own->name);
        for (size_t row = 0; same && other && row < a->count; row++) {
            const char *first = ds_labelling_class(own, row), *second = ds_labelling_class(other, row);
            same = !first || !second || !strcmp(first, second);
        }
    }
    return same;
}

static bool choose_set(importing *im, ds_store *store, const char *table, const ds_array_import *features,
                       ds_error *err)
{
    ds_images_record *old = NULL;
    if (!ds_scene_set(store, &im->old_set, err) ||
        (im->old_set && !ds_record_get(store, &ds_images_type, DS_KEY(im->old_set), &im->arena, &old, err)))
        return false;
    if (old && are_same(old, &im->scenes)) {
        im->scenes.set = im->old_set;
        return true;
    }
    if (old && !features->replace)
        return ds_fail(err,
                       "the store has other scenes than %s, or has them in another order; --replace drops "
                       "those, and every model's features for them",
                       table);
    im->scenes.set = UINT64_MAX; /* which no features have */
    return features->dry_run || ds_store_new_id(store, &im->scenes.set, err);
}

static bool find_descriptions(importing *im, const ds_array_import *features, ds_error *err)
{
    im->described = ds_new(&im->arena, const ds_sheet *, features->path_count, err);
    for (size_t i = 0; im->described && i < features->path_count; i++) {
        char path[PATH_MAX];
        if (!ds_path_join(path, features->paths[i], DS_EXTRACT_TABLE, err) ||
            (!access(path, F_OK) &&
             !(im->described[im->described_count++] = ds_sheet_read(path, DS_METADATA_KEY, &im->arena, err))))
            return false;
    }
    return im->described != NULL;
}

/* What a model says of its features for the main set stands. */
static bool describe(importing *im, ds_store *store, const ds_sheet *sheet, size_t row, ds_error *err)
{
    size_t key = ds_sheet_find(sheet, DS_METADATA_KEY);
    ds_model_record *model = NULL;
    ds_features_record *others = NULL;
    if (!ds_model_find(store, ds_sheet_typed(sheet, row, key), &im->arena, &model, err) ||
        (model &&
         !ds_record_get(store, &ds_features_type, DS_KEY(model->id, DS_MAIN_SET), &im->arena, &others, err)))
        return false;
    for (size_t column = 0; model && column < sheet->column_count; column++) {
        const char *name = sheet->header[column], *value = ds_sheet_text(sheet, row, column),
                   *present = others ? ds_model_metadata(model, name) : NULL;
        if (present && *value && !strcmp(name, DS_RECIPE_COLUMN) && strcmp(present, value) != 0)
            im->otherwise = model->name;
        if (column != key && *name && *value && !present &&
            !ds_model_set_metadata(model, name, value, &im->arena, err))
            return false;
    }
    return !model || ds_record_put(store, &ds_model_type, model, err);
}

static bool drop_old_set(importing *im, ds_store *store, ds_error *err)
{
    ds_key *keys = NULL;
    size_t count = 0;
    bool ok = ds_record_keys(store, &ds_features_type, &im->arena, &keys, &count, err);
    im->dropped = 0;
    for (size_t i = 0; ok && i < count; i++) {
        if (keys[i].part[1] != im->old_set)
            continue;
        im->dropped++;
        ok = ds_record_delete(store, &ds_features_type, keys[i], DS_KEY_PARTS, err);
    }
    return ok && ds_record_delete(store, &ds_images_type, DS_KEY(im->old_set), DS_KEY_PARTS, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    importing *im = context;
    uint64_t now = 0;
    if (!ds_scene_set(store, &now, err))
        return false;
    if (now != im->old_set)
        return ds_fail(err, "other scenes were imported meanwhile; run this again");
    for (size_t i = 0; i < im->described_count; i++)
        for (size_t row = 0; row < im->described[i]->row_count; row++)
            if (!describe(im, store, im->described[i], row, err))
                return false;
    return now == im->scenes.set || ((!now || drop_old_set(im, store, err)) &&
                                     ds_record_put(store, &ds_images_type, &im->scenes, err));
}

bool ds_import_scenes(ds_store *store, const char *table, const ds_array_import *features,
                      const ds_progress *progress, ds_error *err)
{
    importing im = {0};
    ds_array_import import = *features;
    import.images = &im.scenes;
    import.also = publish;
    import.context = &im;
    bool ok = read_scenes(table, &im.scenes, progress, &im.arena, err) &&
              check_groups(&im.scenes, table, &im.arena, err) &&
              choose_set(&im, store, table, features, err) && find_descriptions(&im, features, err) &&
              ds_import_features(store, &import, progress, err);
    if (ok) {
        size_t parameters = im.scenes.labellings[DS_SCENE_PARAMETER].class_count;
        ds_note(progress, "%s: %s pictures in %s groups, and %zu parameter%s", table,
                ds_count_text(im.scenes.count).text,
                ds_count_text(im.scenes.labellings[DS_SCENE_GROUP].class_count).text, parameters,
                ds_plural(parameters));
    }
    if (ok && im.dropped)
        ds_note(progress, "dropped the earlier scenes, and the features of %zu model%s for them", im.dropped,
                ds_plural(im.dropped));
    if (ok && im.otherwise)
        ds_warn(progress,
                "%s was extracted in another way for the store's images than for these scenes; see "
                "`dimscope info %s`",
                im.otherwise, im.otherwise);
    ds_arena_free(&im.arena);
    return ok;
}
