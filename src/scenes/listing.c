#include "scenes/listing.h"

#include <ctype.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "import/images/import.h"
#include "import/images/labelling.h"
#include "import/images/listing.h"

enum { PARAMETER_LIMIT = 64 };

/* `scenes` gives all sets of one size the same file names, but these columns tell them apart. */
static const char *const CONTENT_COLUMNS[] = {"object", "background"};

typedef struct {
    const ds_sheet *sheet;
    size_t name, parameter, group;     /* columns */
    const char **parameters, **groups; /* for each row */
    ds_images_record *scenes;
    ds_arena *arena;
} listing;

/* `path` tells apart files of one name, but may also be just their folder. */
static size_t choose_names(const ds_sheet *sheet, size_t filename)
{
    size_t path = ds_sheet_find(sheet, "path");
    if (path == DS_NONE)
        return filename;

    for (size_t row = 0; row < sheet->row_count; row++)
        if (!ds_text_ends(ds_sheet_typed(sheet, row, path), ds_sheet_typed(sheet, row, filename)))
            return filename;
    return path;
}

static bool find_columns(listing *l, ds_error *err)
{
    if (!ds_sheet_require_pictures(l->sheet, DS_IMAGES_KEY "|path", &l->name, err))
        return false;
    l->name = choose_names(l->sheet, l->name);

    if (!ds_sheet_require(l->sheet, "parameter", &l->parameter, err))
        return false;
    return ds_sheet_require(l->sheet, "group", &l->group, err);
}

static const char *read_group(const char *cell, ds_arena *arena, ds_error *err)
{
    if (!*ds_cell_as_group(cell)) {
        ds_error_set(err, DS_FAILURE, "its group is '%s', which means that it has none", cell);
        return NULL;
    }

    /* pandas writes whole numbers as 3.0 in a column that has had a gap. */
    size_t digits = strspn(cell, "0123456789");
    if (digits && strcmp(cell + digits, ".0") == 0)
        return ds_arena_copy(arena, cell, digits, err);
    return cell;
}

/* A parameter becomes part of the names of columns and charts. */
static const char *read_parameter(const char *cell, ds_arena *arena, ds_error *err)
{
    char *parameter = ds_arena_text(arena, cell, err);
    if (!parameter)
        return NULL;
    ds_text_to_name(parameter);
    for (char *at = parameter; *at; at++)
        *at = (char)tolower((unsigned char)*at);

    if (!parameter[strspn(parameter, "_")]) {
        ds_error_set(err, DS_FAILURE,
                     "the parameter '%s' is to name columns, so it needs letters from a to z", cell);
        return NULL;
    }
    return parameter;
}

static bool read_row(listing *l, size_t row, ds_error *err)
{
    const size_t needed[] = {l->name, l->parameter, l->group};
    for (size_t i = 0; i < DS_COUNT(needed); i++)
        if (!*ds_sheet_typed(l->sheet, row, needed[i]))
            return ds_fail(err, "it has no %s", l->sheet->header[needed[i]]);

    l->groups[row] = read_group(ds_sheet_typed(l->sheet, row, l->group), l->arena, err);
    if (!l->groups[row])
        return false;
    l->parameters[row] = read_parameter(ds_sheet_typed(l->sheet, row, l->parameter), l->arena, err);
    if (!l->parameters[row])
        return false;
    l->scenes->filenames[row] = ds_path_with_slashes(ds_sheet_typed(l->sheet, row, l->name), l->arena, err);
    return l->scenes->filenames[row] != NULL;
}

static bool read_rows(listing *l, ds_error *err)
{
    size_t count = l->sheet->row_count;
    if (!ds_images_new(count, l->sheet->name, l->arena, l->scenes, err))
        return false;
    l->scenes->name = "scenes";

    l->parameters = ds_new(l->arena, const char *, count, err);
    l->groups = ds_new(l->arena, const char *, count, err);
    if (!l->parameters || !l->groups)
        return false;
    for (size_t row = 0; row < count; row++)
        if (!read_row(l, row, err))
            return ds_sheet_fail_in(l->sheet, row, err);
    return ds_images_check_distinct(l->scenes, l->sheet->name, l->arena, err);
}

static bool add_labelling(listing *l, const char *name, const char *const *texts, ds_error *err)
{
    ds_labelling labelling;
    if (!ds_labelling_make(name, texts, l->scenes->count, l->arena, &labelling, err))
        return false;

    ds_append(l->arena, l->scenes->labellings, l->scenes->labelling_count, labelling);
    return true;
}

static bool add_labellings(listing *l, ds_error *err)
{
    /* In the order of DS_SCENE_PARAMETER and DS_SCENE_GROUP. */
    if (!add_labelling(l, "parameter", l->parameters, err) || !add_labelling(l, "group", l->groups, err))
        return false;

    for (size_t i = 0; i < DS_COUNT(CONTENT_COLUMNS); i++) {
        size_t column = ds_sheet_find(l->sheet, CONTENT_COLUMNS[i]);
        if (column != DS_NONE && !add_labelling(l, CONTENT_COLUMNS[i], l->sheet->typed[column], err))
            return false;
    }
    return true;
}

static bool check_parameter(const listing *l, size_t parameter, ds_error *err)
{
    const ds_labelling *parameters = &l->scenes->labellings[DS_SCENE_PARAMETER];
    const ds_labelling *groups = &l->scenes->labellings[DS_SCENE_GROUP];
    bool *seen = ds_new(l->arena, bool, groups->class_count, err);
    if (!seen)
        return false;

    size_t pictures = 0, group_count = 0;
    for (size_t row = 0; row < l->scenes->count; row++) {
        if ((size_t)parameters->of_row[row] != parameter)
            continue;
        pictures++;
        if (!seen[groups->of_row[row]])
            group_count++;
        seen[groups->of_row[row]] = true;
    }

    if (group_count < 2 || group_count == pictures)
        return ds_fail(
            err,
            "%s: the parameter %s has %zu picture%s in %zu group%s; it needs two or more groups, and "
            "several pictures of one",
            l->sheet->name, parameters->classes[parameter], pictures, ds_plural(pictures), group_count,
            ds_plural(group_count));
    return true;
}

static bool check_parameters(const listing *l, ds_error *err)
{
    size_t count = l->scenes->labellings[DS_SCENE_PARAMETER].class_count;
    if (count > PARAMETER_LIMIT)
        return ds_fail(err, "%s has more than %d parameters; that column names what varies, such as pose",
                       l->sheet->name, PARAMETER_LIMIT);

    for (size_t parameter = 0; parameter < count; parameter++)
        if (!check_parameter(l, parameter, err))
            return false;
    return true;
}

static void report_columns(const listing *l, const ds_progress *progress)
{
    ds_column_use uses[] = {{l->name, "the picture"},
                            {l->parameter, "the parameter"},
                            {l->group, "the group"},
                            {ds_sheet_find(l->sheet, "row"), "the order"},
                            {ds_sheet_find(l->sheet, CONTENT_COLUMNS[0]), "a label"},
                            {ds_sheet_find(l->sheet, CONTENT_COLUMNS[1]), "a label"}};
    ds_sheet_report(l->sheet, uses, DS_COUNT(uses), progress);
}

bool ds_scenes_read_listing(const char *path, const ds_progress *progress, ds_arena *arena,
                            ds_images_record *scenes, ds_error *err)
{
    const ds_sheet *sheet = ds_sheet_read(path, "parameter", arena, err);
    listing l = {
        .sheet = ds_sheet_in_order(sheet, "row", progress, arena, err), .scenes = scenes, .arena = arena};
    if (!l.sheet || !find_columns(&l, err))
        return false;

    if (!read_rows(&l, err) || !add_labellings(&l, err))
        return false;
    if (!ds_labelling_warn_of_case(&scenes->labellings[DS_SCENE_GROUP], l.sheet->name, progress, arena, err))
        return false;
    if (!check_parameters(&l, err))
        return false;

    report_columns(&l, progress);
    return true;
}
