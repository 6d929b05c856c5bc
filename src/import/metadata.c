#include "import/metadata.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"

enum { COLUMN_LIMIT = 1000 };

typedef struct {
    const ds_sheet *sheet;
    ds_metadata_mode mode;
    ds_metadata_outcome *outcome;
    ds_arena arena;
    ds_model_record *models;
    size_t model_count;
    const char **column_names; /* as they are stored; NULL for a column that is no metadata */
} describer;

/* The model of exactly that name, else the only one that differs in letter case. */
static size_t find_spelling(const describer *d, const char *text)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s", text);
    ds_text_to_name(name);

    size_t found = DS_NONE, alike = 0;
    for (size_t i = 0; i < d->model_count; i++) {
        if (strcasecmp(d->models[i].name, name) != 0)
            continue;
        if (strcmp(d->models[i].name, name) == 0)
            return i;
        found = i;
        alike++;
    }
    return alike == 1 ? found : DS_NONE;
}

/* A network from a hub is named after the last part of "timm/resnet18". */
static size_t find_model(const describer *d, const char *text)
{
    size_t found = find_spelling(d, text);
    if (found == DS_NONE && strchr(text, '/'))
        return find_spelling(d, ds_path_name(text));
    return found;
}

/* How many different models the column names. */
static size_t count_named(const describer *d, size_t column)
{
    if (column == DS_NONE)
        return 0;

    ds_arena scratch = {0};
    bool *seen = ds_few(&scratch, bool, d->model_count);
    size_t count = 0;
    for (size_t row = 0; row < d->sheet->row_count; row++) {
        size_t model = find_model(d, ds_sheet_typed(d->sheet, row, column));
        if (model != DS_NONE && !seen[model]) {
            seen[model] = true;
            count++;
        }
    }
    ds_arena_free(&scratch);
    return count;
}

/* A column that is headed as the models' names, or else the first of those that name most of them. */
static size_t find_key(const describer *d)
{
    static const char *const headings[] = {"feature_uid", "model"};
    for (size_t i = 0; i < DS_COUNT(headings); i++) {
        size_t column = ds_sheet_find(d->sheet, headings[i]);
        if (count_named(d, column))
            return column;
    }

    size_t key = DS_NONE, most = 0;
    for (size_t column = 0; column < d->sheet->column_count; column++) {
        size_t named = count_named(d, column);
        if (named > most) {
            most = named;
            key = column;
        }
    }
    return key;
}

/* pandas and R put row numbers first, under an empty heading. */
static size_t first_column(const ds_sheet *sheet)
{
    return sheet->column_count > 1 && !*sheet->header[0] ? 1 : 0;
}

/* A column such as `teacher` names models too, so without a heading two that disagree are in doubt. */
static bool check_unheaded_key(const describer *d, size_t key, ds_error *err)
{
    const ds_sheet *sheet = d->sheet;
    if (find_model(d, sheet->header[key]) != DS_NONE)
        return ds_fail(err,
                       "%s starts with the model %s, so it has no header; add one that names the columns",
                       sheet->name, sheet->header[key]);

    size_t first = first_column(sheet);
    for (size_t row = 0; key > first && row < sheet->row_count; row++) {
        size_t model = find_model(d, ds_sheet_typed(sheet, row, first));
        if (model != DS_NONE && model != find_model(d, ds_sheet_typed(sheet, row, key)))
            return ds_fail(err, "%s: both '%.80s' and '%.80s' name models; head the right one `model`",
                           sheet->name, sheet->header[first], sheet->header[key]);
    }
    return true;
}

static bool choose_key(const describer *d, ds_error *err)
{
    const ds_sheet *sheet = d->sheet;
    size_t key = find_key(d);
    d->outcome->key = key;

    if (key == DS_NONE) {
        size_t shown = ds_sheet_find(sheet, DS_METADATA_KEY);
        if (shown == DS_NONE)
            shown = first_column(sheet);
        return ds_fail(err,
                       "%s names none of the store's models: its column '%.80s' has '%.80s', and the store "
                       "has names such as %s; put those in a column `model`",
                       sheet->name, sheet->header[shown], ds_sheet_typed(sheet, 0, shown), d->models[0].name);
    }

    if (ds_sheet_match(sheet->header[key], DS_METADATA_KEY) != DS_NONE)
        return true;
    return check_unheaded_key(d, key, err);
}

/* Analyses look for `model_class` and `compare_*`, which a spreadsheet heads "Model Class" and "Compare X".
 */
static const char *stored_name(const char *heading, ds_arena *arena)
{
    size_t length = strlen("compare");
    if (strncasecmp(heading, "compare", length) == 0 && strspn(heading + length, " .-"))
        return ds_format(arena, "compare_%s", heading + length + 1);
    if (ds_sheet_match(heading, "model_class") != DS_NONE)
        return "model_class";
    return heading;
}

static void name_columns(describer *d)
{
    const ds_sheet *sheet = d->sheet;
    d->column_names = ds_few(&d->arena, const char *, sheet->column_count);
    for (size_t column = 0; column < sheet->column_count; column++) {
        if (column == d->outcome->key || !*sheet->header[column])
            continue;
        d->column_names[column] = stored_name(sheet->header[column], &d->arena);
        d->outcome->column_count++;
    }
}

/* Layers whose networks differed in letter case would vouch for each other. */
static const char *spell_network(const describer *d, const char *network)
{
    for (size_t i = 0; i < d->model_count; i++) {
        const char *known = ds_model_metadata(&d->models[i], "network");
        if (known && ds_same_word(known, network))
            return known;
    }
    return network;
}

static bool describe(describer *d, size_t row, ds_model_record *model, ds_store *store, ds_error *err)
{
    for (size_t column = 0; column < d->sheet->column_count; column++) {
        const char *name = d->column_names[column];
        if (!name)
            continue;

        const char *value = ds_cell_as_group(ds_sheet_text(d->sheet, row, column));
        if (!*value && ds_model_metadata(model, name) && !d->mode.erase) {
            d->outcome->kept++;
            continue;
        }
        if (ds_same_word(name, "network"))
            value = spell_network(d, value);
        if (!ds_model_set_metadata(model, name, value, &d->arena, err))
            return false;
    }

    d->outcome->described++;
    if (d->mode.dry_run)
        return true;
    return ds_record_put(store, &ds_model_type, model, err);
}

static bool fail_on_second_row(const describer *d, size_t first, size_t second, const char *model,
                               ds_error *err)
{
    ds_arena scratch = {0};
    const char *test = ds_sheet_test_between(d->sheet, first, second, &scratch);
    if (test)
        ds_error_set(err, DS_FAILURE,
                     "%s has a row already; keep one for each model, or choose rows as with --where %s",
                     model, test);
    else
        ds_error_set(err, DS_FAILURE, "%s has a row already; keep one for each model", model);
    ds_arena_free(&scratch);
    return ds_sheet_fail_in(d->sheet, second, err);
}

static void count_example(ds_metadata_examples *examples, const char *name)
{
    if (!examples->count)
        snprintf(examples->first, sizeof examples->first, "%s", name);
    examples->count++;
}

static bool describe_all(describer *d, ds_store *store, ds_error *err)
{
    size_t *row_of_model = ds_few(&d->arena, size_t, d->model_count);
    for (size_t i = 0; i < d->model_count; i++)
        row_of_model[i] = DS_NONE;

    for (size_t row = 0; row < d->sheet->row_count; row++) {
        const char *name = ds_sheet_typed(d->sheet, row, d->outcome->key);
        size_t model = find_model(d, name);
        if (model == DS_NONE) {
            count_example(&d->outcome->unknown, name);
            continue;
        }
        if (row_of_model[model] != DS_NONE)
            return fail_on_second_row(d, row_of_model[model], row, d->models[model].name, err);

        row_of_model[model] = row;
        if (!describe(d, row, &d->models[model], store, err))
            return false;
    }

    for (size_t i = 0; i < d->model_count; i++)
        if (row_of_model[i] == DS_NONE)
            count_example(&d->outcome->omitted, d->models[i].name);
    return true;
}

static bool apply(ds_store *store, void *context, ds_error *err)
{
    describer *d = context;
    *d->outcome = (ds_metadata_outcome){0};
    if (!ds_record_list(store, &ds_model_type, DS_KEY(0), 0, &d->arena, &d->models, &d->model_count, err))
        return false;
    if (!d->model_count)
        return ds_fail(err, "%s has no models to describe yet; add them with `dimscope import features`",
                       ds_store_path(store));

    if (!choose_key(d, err))
        return false;
    name_columns(d);
    return describe_all(d, store, err);
}

bool ds_metadata_apply(ds_store *store, const ds_sheet *sheet, ds_metadata_mode mode,
                       ds_metadata_outcome *outcome, ds_error *err)
{
    if (!sheet->row_count)
        return ds_fail(err, "%s has a header but no rows", sheet->name);
    if (sheet->column_count > COLUMN_LIMIT)
        return ds_fail(err, "%s has more than the limit of %s columns of metadata", sheet->name,
                       ds_count_text(COLUMN_LIMIT).text);

    describer d = {.sheet = sheet, .mode = mode, .outcome = outcome};
    bool ok = mode.dry_run ? ds_store_read(store, apply, &d, err) : ds_store_write(store, apply, &d, err);
    ds_arena_free(&d.arena);
    return ok;
}

void ds_metadata_report(const ds_sheet *sheet, const ds_metadata_outcome *outcome,
                        const ds_progress *progress)
{
    ds_note(progress, "%s: %zu column%s of metadata for %zu model%s, joined by name through '%s'",
            sheet->name, outcome->column_count, ds_plural(outcome->column_count), outcome->described,
            ds_plural(outcome->described), sheet->header[outcome->key]);
    for (size_t column = 0; column < sheet->column_count; column++) {
        if (column == outcome->key)
            continue;
        if (*sheet->header[column])
            ds_sheet_warn_of_stray_word(sheet, column, progress);
        else
            ds_note(progress, "left column %zu, which has no heading", column + 1);
    }

    if (outcome->kept)
        ds_note(progress, "kept %zu value%s where the table has none; --replace erases such values",
                outcome->kept, ds_plural(outcome->kept));
    if (outcome->unknown.count)
        ds_warn(progress, "left out %s row%s for models that the store lacks, such as '%s'",
                ds_count_text(outcome->unknown.count).text, ds_plural(outcome->unknown.count),
                outcome->unknown.first);
    if (outcome->omitted.count)
        ds_note(progress, "it has no row for %zu of the store's models, such as %s", outcome->omitted.count,
                outcome->omitted.first);
}

bool ds_import_metadata(ds_store *store, const char *path, const char *where, ds_metadata_mode mode,
                        const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    const ds_sheet *sheet = ds_sheet_read(path, DS_METADATA_KEY, &arena, err);
    if (sheet)
        sheet = ds_sheet_where(sheet, where, &arena, err);

    ds_metadata_outcome outcome;
    bool ok = sheet && ds_metadata_apply(store, sheet, mode, &outcome, err);
    if (ok)
        ds_metadata_report(sheet, &outcome, progress);
    ds_arena_free(&arena);
    return ok;
}
