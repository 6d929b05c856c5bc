#include "import/metadata.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"

enum { COLUMN_LIMIT = 1000 };

typedef struct {
    const ds_sheet *sheet;
    size_t classes; /* its column model_class, or DS_NONE */
    bool dry_run;
    ds_metadata_outcome *outcome;
    ds_arena arena;
    ds_model_record *models;
    size_t model_count;
} job;

/* The model of exactly that name, else the only one that differs in letter case. */
static size_t find_spelling(const job *j, const char *text)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s", text);
    ds_text_to_name(name);
    size_t found = DS_NONE, alike = 0;
    for (size_t i = 0; i < j->model_count; i++) {
        if (strcasecmp(j->models[i].name, name) != 0)
            continue;
        if (!strcmp(j->models[i].name, name))
            return i;
        found = i;
        alike++;
    }
    return alike == 1 ? found : DS_NONE;
}

/* A network from a hub is named after the last part of "timm/resnet18". */
static size_t find_model(const job *j, const char *text)
{
    size_t found = find_spelling(j, text);
    return found == DS_NONE && strchr(text, '/') ? find_spelling(j, ds_path_name(text)) : found;
}

static bool names_a_model(const job *j, size_t column)
{
    for (size_t row = 0; column != DS_NONE && row < j->sheet->row_count; row++)
        if (find_model(j, ds_sheet_typed(j->sheet, row, column)) != DS_NONE)
            return true;
    return false;
}

static bool choose_key(const job *j, ds_error *err)
{
    const ds_sheet *sheet = j->sheet;
    /* pandas and R put row numbers first, under an empty heading. */
    size_t first = sheet->column_count > 1 && !*sheet->header[0];
    size_t candidates[] = {ds_sheet_find(sheet, "feature_uid"), ds_sheet_find(sheet, "model"), 0, first};
    for (size_t i = 0; i < DS_COUNT(candidates); i++) {
        j->outcome->key = candidates[i];
        if (names_a_model(j, candidates[i]))
            return true;
    }
    size_t key = ds_sheet_find(sheet, DS_METADATA_KEY);
    if (key == DS_NONE)
        key = first;
    return ds_fail(err,
                   "%s names none of the store's models: its column '%.80s' has '%.80s', and the store has "
                   "names such as %s; put those first, or in a column `model`",
                   sheet->name, sheet->header[key], ds_sheet_typed(sheet, 0, key), j->models[0].name);
}

static bool is_metadata(const job *j, size_t column)
{
    return column != j->outcome->key && *j->sheet->header[column];
}

/* Analyses look for `model_class` and `compare_*`, which a spreadsheet heads "Model Class" and "Compare X".
 */
static const char *column_name(job *j, size_t column, ds_error *err)
{
    const char *heading = j->sheet->header[column];
    size_t length = strlen("compare");
    if (!strncasecmp(heading, "compare", length) && strspn(heading + length, " .-"))
        return ds_arena_format(&j->arena, err, "compare_%s", heading + length + 1);
    return column == j->classes ? "model_class" : heading;
}

/* Layers whose networks differed in letter case would vouch for each other. */
static const char *spell_network(const job *j, const char *network)
{
    for (size_t i = 0; i < j->model_count; i++) {
        const char *known = ds_model_metadata(&j->models[i], "network");
        if (known && !strcasecmp(known, network))
            return known;
    }
    return network;
}

static bool describe(job *j, size_t row, ds_model_record *model, ds_store *store, ds_error *err)
{
    for (size_t column = 0; column < j->sheet->column_count; column++) {
        if (!is_metadata(j, column))
            continue;
        const char *name = column_name(j, column, err);
        const char *value = ds_cell_as_group(ds_sheet_text(j->sheet, row, column));
        if (name && !strcasecmp(name, "network"))
            value = spell_network(j, value);
        if (!name || !ds_model_set_metadata(model, name, value, &j->arena, err))
            return false;
    }
    j->outcome->described++;
    return j->dry_run || ds_record_put(store, &ds_model_type, model, err);
}

static bool describe_all(job *j, ds_store *store, ds_error *err)
{
    const ds_sheet *sheet = j->sheet;
    ds_metadata_outcome *outcome = j->outcome;
    bool *seen = ds_new(&j->arena, bool, j->model_count, err);
    for (size_t row = 0; seen && row < sheet->row_count; row++) {
        const char *name = ds_sheet_typed(sheet, row, outcome->key);
        size_t model = find_model(j, name);
        if (model == DS_NONE) {
            if (!outcome->unknown_count++)
                snprintf(outcome->unknown, sizeof outcome->unknown, "%s", name);
            continue;
        }
        if (seen[model])
            return ds_fail(err, "%s has a row already; keep one for each model", j->models[model].name) ||
                   ds_sheet_fail_in(sheet, row, err);
        seen[model] = true;
        if (!describe(j, row, &j->models[model], store, err))
            return false;
    }
    for (size_t i = 0; seen && i < j->model_count; i++)
        if (!seen[i] && !outcome->omitted_count++)
            snprintf(outcome->omitted, sizeof outcome->omitted, "%s", j->models[i].name);
    return seen;
}

static bool apply(ds_store *store, void *context, ds_error *err)
{
    job *j = context;
    *j->outcome = (ds_metadata_outcome){0};
    if (!ds_record_list(store, &ds_model_type, DS_KEY(0), 0, &j->arena, &j->models, &j->model_count, err))
        return false;
    if (!j->model_count)
        return ds_fail(err, "%s has no models to describe yet; add them with `dimscope import features`",
                       ds_store_path(store));
    if (!choose_key(j, err))
        return false;
    for (size_t column = 0; column < j->sheet->column_count; column++)
        j->outcome->column_count += is_metadata(j, column);
    return describe_all(j, store, err);
}

bool ds_metadata_apply(ds_store *store, const ds_sheet *sheet, bool dry_run, ds_metadata_outcome *outcome,
                       ds_error *err)
{
    if (!sheet->row_count)
        return ds_fail(err, "%s has a header but no rows", sheet->name);
    if (sheet->column_count > COLUMN_LIMIT)
        return ds_fail(err, "%s has more than the limit of %s columns of metadata", sheet->name,
                       ds_count_text(COLUMN_LIMIT).text);
    job j = {.sheet = sheet,
             .classes = ds_sheet_find(sheet, "model_class"),
             .dry_run = dry_run,
             .outcome = outcome};
    bool ok = (dry_run ? ds_store_read : ds_store_write)(store, apply, &j, err);
    ds_arena_free(&j.arena);
    return ok;
}

/* As "81.1%" or "86M". */
static bool has_unit(const char *cell)
{
    const char *unit = cell + strspn(cell, "0123456789., ");
    return unit > cell && *unit && strchr("%kKMBG", *unit) && !unit[1];
}

/* One such cell makes a column text, which can then be neither plotted nor correlated. */
static void warn_of_stray_word(const ds_sheet *sheet, size_t column, const ds_progress *progress)
{
    size_t numbers = 0, words = 0, units = 0, stray = 0;
    for (size_t row = sheet->row_count; row-- > 0;) {
        const char *cell = ds_sheet_text(sheet, row, column);
        if (ds_cell_is_missing(cell))
            continue;
        if (ds_cell_number(cell, &(double){0})) {
            numbers++;
        } else {
            words++;
            units += has_unit(cell);
            stray = row;
        }
    }
    if (words && numbers + units > words - units)
        ds_warn(progress, "the column '%s' is taken as text, since '%s' is not a number%s",
                sheet->header[column], ds_sheet_text(sheet, stray, column),
                units ? "; to plot or correlate it, write it without units" : "");
}

void ds_metadata_report(const ds_sheet *sheet, const ds_metadata_outcome *outcome,
                        const ds_progress *progress)
{
    ds_note(progress, "%s: %zu column%s of metadata for %zu model%s, joined by name through '%s'",
            sheet->name, outcome->column_count, ds_plural(outcome->column_count), outcome->described,
            ds_plural(outcome->described), sheet->header[outcome->key]);
    for (size_t column = 0; column < sheet->column_count; column++)
        if (column != outcome->key)
            warn_of_stray_word(sheet, column, progress);
    if (outcome->unknown_count)
        ds_warn(progress, "left out %s row%s for models that the store lacks, such as '%s'",
                ds_count_text(outcome->unknown_count).text, ds_plural(outcome->unknown_count),
                outcome->unknown);
    if (outcome->omitted_count)
        ds_note(progress, "it has no row for %zu of the store's models, such as %s", outcome->omitted_count,
                outcome->omitted);
}
