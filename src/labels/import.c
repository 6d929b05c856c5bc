/* Ties the rows of a table of ratings to the columns that they rate. */
#include "labels/private.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/order.h"

typedef struct {
    ds_store *store;
    const ds_sheet *sheet;
    ds_fit_finder *find;
    void *context;
    bool dry_run;
    ds_arena *arena;
    ds_rating_rows table;
    const char *unknown; /* the first model without a fit */
    size_t unknown_count, unplaced, outdated, replaced, repeats;
} importer;

/* The rows of one model at one rank, or the catch trials. */
typedef struct {
    importer *im;
    ds_rating_row *rows;
    size_t count;
    const ds_fit_record *fit;
    const ds_model_record *model; /* NULL if it is not in the store yet */
    const float *w;
    ds_arena arena;
} group;

static int compare_groups(const ds_rating_row *a, const ds_rating_row *b)
{
    int order = strcmp(a->rating.model ? a->rating.model : "", b->rating.model ? b->rating.model : "");
    return order ? order : DS_COMPARE(a->rating.record.rank, b->rating.record.rank);
}

static int compare_labels(const ds_rating_row *a, const ds_rating_row *b)
{
    int order = compare_groups(a, b);
    order = order ? order : DS_COMPARE(a->rating.record.column, b->rating.record.column);
    return order ? order : DS_COMPARE(a->rating.record.slot, b->rating.record.slot);
}

static int compare_rows(const void *a, const void *b)
{
    int order = compare_labels(a, b);
    return order ? order : DS_COMPARE(((const ds_rating_row *)a)->row, ((const ds_rating_row *)b)->row);
}

static bool place(const group *g, ds_rating_row *row, ds_error *err)
{
    ds_label_record *label = &row->rating.record;
    label->slot = ds_label_slot(label->rater, label->trial);
    if (g->fit)
        label->rank = g->fit->rank;
    if (row->has_hash) {
        size_t dim = ds_label_dim(label, g->fit);
        label->dim = dim != DS_NONE ? dim : label->dim != DS_NONE ? label->dim : 0;
        return true;
    }
    if (!g->fit)
        return ds_fail(err, "%s is not fitted at that rank; run `dimscope compute` first", row->rating.model);
    /* A spreadsheet drops the leading zeros of a fit's name that is all digits. */
    ds_short_text fit = ds_fit_text(g->fit);
    if (*row->fit && strcasecmp(row->fit + strspn(row->fit, "0"), fit.text + strspn(fit.text, "0")) != 0)
        return ds_fail(
            err,
            "this rates the fit %.40s of %s, which is gone or is at another --rank; the present one is "
            "%s, and its dimensions have other numbers",
            row->fit, row->rating.model, fit.text);
    if (label->dim >= g->fit->width)
        return ds_fail(err, "%s has no dimension %zu; at rank %zu they run from 0 to %zu", row->rating.model,
                       (size_t)label->dim, (size_t)g->fit->rank, g->fit->width - 1);
    label->column = g->fit->dims[label->dim].hash;
    return true;
}

static bool says_the_same(const ds_label_record *a, const ds_label_record *b)
{
    return a->class == b->class && a->difficulty == b->difficulty && !strcmp(a->note, b->note);
}

/* In a table of raters that does not mark its trials, a rater's second row for a dimension is the repeat. */
static bool settle_doubles(group *g, ds_error *err)
{
    importer *im = g->im;
    qsort(g->rows, g->count, sizeof *g->rows, compare_rows);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < g->count; first = end) {
        ds_rating_row own = g->rows[first];
        while (end < g->count && compare_labels(&own, &g->rows[end]) == 0)
            end++;
        g->rows[kept++] = own;
        for (size_t i = first + 1; i < end; i++) {
            ds_label_record *label = &g->rows[i].rating.record;
            if (end == first + 2 && im->table.has_raters && !im->table.has_trials && !label->rater_count) {
                label->trial = DS_TRIAL_REPEAT;
                label->slot = ds_label_slot(label->rater, DS_TRIAL_REPEAT);
                g->rows[kept++] = g->rows[i];
                im->repeats++;
            } else if (!says_the_same(label, &own.rating.record)) {
                return ds_fail(err, "line %zu has another label for this dimension; keep one%s",
                               im->sheet->lines[own.row],
                               im->table.has_raters ? " for each rater" : ", or add a column `rater`") ||
                       ds_sheet_fail_in(im->sheet, g->rows[i].row, err);
            }
        }
    }
    g->count = kept;
    return true;
}

/* What the table has no column for stays as it was typed, and so does a label that is newer than its row. */
static bool merge(group *g, ds_rating_row *row, ds_error *err)
{
    importer *im = g->im;
    ds_label_record *label = &row->rating.record, *old = NULL;
    label->model = g->model ? g->model->id : 0;
    if ((g->model || !row->rating.model) &&
        !ds_record_get(im->store, &ds_label_type, label->key, im->arena, &old, err))
        return false;
    im->unplaced += row->rating.model && ds_label_dim(label, g->fit) == DS_NONE && !old;
    if (!old)
        return true;
    label->loadings = old->loadings;
    label->class = im->table.has_classes ? label->class : old->class;
    label->note = im->table.has_notes ? label->note : old->note;
    label->difficulty = im->table.has_difficulties ? label->difficulty : old->difficulty;
    if (says_the_same(label, old))
        label->time = old->time;
    else if (row->has_time && label->time < old->time) {
        *label = *old;
        im->outdated++;
    } else
        im->replaced++;
    return true;
}

static bool keep_columns(ds_store *store, void *context, ds_error *err)
{
    group *g = context;
    for (size_t i = 0; i < g->count; i++) {
        ds_label_record *label = &g->rows[i].rating.record;
        size_t dim = ds_label_dim(label, g->fit);
        if (i && g->rows[i - 1].rating.record.column == label->column && dim != DS_NONE)
            label->loadings = g->rows[i - 1].rating.record.loadings;
        else if (dim != DS_NONE && !ds_label_keep_column(store, g->fit, g->w, dim, &label->loadings, err))
            return false;
    }
    return true;
}

/* Leaves in g->count the rows that are to be published. */
static bool stage_group(group *g, ds_error *err)
{
    importer *im = g->im;
    const char *name = g->rows[0].rating.model;
    ds_model_record *model = NULL;
    if (name && (!im->find(im->context, name, g->rows[0].rating.record.rank, &g->fit, err) ||
                 !ds_model_find(im->store, name, &g->arena, &model, err)))
        return false;
    g->model = model;
    if (name && !g->fit && !(model && g->rows[0].has_hash && g->rows[0].rating.record.rank)) {
        im->unknown = im->unknown ? im->unknown : name;
        im->unknown_count += g->count;
        g->count = 0;
        return true;
    }
    for (size_t i = 0; i < g->count; i++)
        if (!place(g, &g->rows[i], err))
            return ds_sheet_fail_in(im->sheet, g->rows[i].row, err);
    if (!settle_doubles(g, err))
        return false;
    for (size_t i = 0; i < g->count; i++)
        if (!merge(g, &g->rows[i], err))
            return false;
    return !g->fit || im->dry_run ||
           ((g->w = ds_fit_read(im->store, g->fit, 0, &g->arena, err)) &&
            ds_store_write(im->store, keep_columns, g, err));
}

static void report(const importer *im, const ds_progress *progress)
{
    if (im->unknown)
        ds_warn(progress,
                "%s: left out %s row%s for models that are not in the store or not fitted, such as %s",
                im->sheet->name, ds_count_text(im->unknown_count).text, ds_plural(im->unknown_count),
                im->unknown);
    if (im->unplaced)
        ds_warn(progress,
                "this store does not have the fit of %s label%s, kept as unplaced; if `dimscope compute` is "
                "still "
                "to make that fit, import the table again afterwards",
                ds_count_text(im->unplaced).text, ds_plural(im->unplaced));
    if (im->repeats)
        ds_note(progress, "took %s second rating%s by the same rater for repeats",
                ds_count_text(im->repeats).text, ds_plural(im->repeats));
    if (im->outdated)
        ds_note(progress, "kept %s label%s changed in the store since the table was written",
                ds_count_text(im->outdated).text, ds_plural(im->outdated));
    if (im->replaced)
        ds_note(progress, "the table replaces %s label%s by the same rater", ds_count_text(im->replaced).text,
                ds_plural(im->replaced));
}

static bool stage(importer *im, const char *rater, const ds_progress *progress, ds_ratings *ratings,
                  ds_error *err)
{
    *ratings = (ds_ratings){0};
    if (!ds_rating_rows_read(im->sheet, rater, im->arena, &im->table, err) ||
        !(ratings->items = ds_new(im->arena, ds_rating, im->table.count, err)))
        return false;
    ds_rating_row *rows = im->table.rows;
    qsort(rows, im->table.count, sizeof *rows, compare_rows);
    for (size_t first = 0, end = 0; first < im->table.count; first = end) {
        while (end < im->table.count && compare_groups(&rows[first], &rows[end]) == 0)
            end++;
        group g = {.im = im, .rows = rows + first, .count = end - first};
        bool ok = stage_group(&g, err);
        ds_arena_free(&g.arena);
        if (!ok)
            return false;
        for (size_t i = 0; i < g.count; i++)
            ratings->items[ratings->count++] = g.rows[i].rating;
    }
    report(im, progress);
    return true;
}

bool ds_ratings_stage(ds_store *store, const ds_sheet *sheet, const char *rater, ds_fit_finder *find,
                      void *context, const ds_progress *progress, ds_arena *arena, ds_ratings *ratings,
                      ds_error *err)
{
    importer im = {.store = store, .sheet = sheet, .find = find, .context = context, .arena = arena};
    return stage(&im, rater, progress, ratings, err);
}

static bool put_all(ds_store *store, void *context, ds_error *err)
{
    const ds_ratings *ratings = context;
    ds_arena arena = {0};
    ds_model_record *model = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < ratings->count; i++) {
        const char *name = ratings->items[i].model;
        ds_label_record label = ratings->items[i].record;
        if (name && (!model || strcmp(model->name, name) != 0))
            ok = ds_model_find(store, name, &arena, &model, err) &&
                 (model || ds_fail(err, "%s was removed or renamed meanwhile", name));
        label.model = name && model ? model->id : 0;
        ok = ok && ds_record_put(store, &ds_label_type, &label, err);
    }
    ds_arena_free(&arena);
    return ok;
}

bool ds_ratings_publish(ds_store *store, const ds_ratings *ratings, ds_error *err)
{
    ds_ratings all = *ratings;
    return ds_store_write(store, put_all, &all, err);
}

typedef struct {
    const ds_study *study;
    ds_arena *arena;
} stored_fits;

static bool find_stored(void *context, const char *name, size_t rank, const ds_fit_record **fit,
                        ds_error *err)
{
    const stored_fits *fits = context;
    const ds_model *model = ds_study_find(fits->study, name);
    *fit = NULL;
    return !model || ds_record_get(fits->study->store, &ds_fit_type,
                                   DS_KEY(model->record->id, rank ? rank : fits->study->rank), fits->arena,
                                   (void *)fit, err);
}

bool ds_import_ratings(const ds_study *study, const char *path, const char *rater, bool dry_run,
                       const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    importer im = {
        .store = study->store,
        .sheet = ds_sheet_read(path, DS_RATINGS_KEY "|" DS_RATINGS_NOTE "|" DS_RATINGS_RATER, &arena, err),
        .find = find_stored,
        .context = &(stored_fits){study, &arena},
        .dry_run = dry_run,
        .arena = &arena};
    ds_ratings ratings;
    bool ok = im.sheet && stage(&im, rater, progress, &ratings, err) &&
              (ratings.count || !im.unknown ||
               ds_fail(err, "%s rates no model that is fitted at rank %zu; see `dimscope list models`", path,
                       study->rank)) &&
              (dry_run || ds_ratings_publish(study->store, &ratings, err));
    if (ok)
        ds_note(progress, "%s: %s label%s", path, ds_count_text(ratings.count).text,
                ds_plural(ratings.count));
    ds_arena_free(&arena);
    return ok;
}
