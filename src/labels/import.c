/* Takes in a table of ratings. It is merged with the labels as they were when the import began, and a label
 * that changes before the import ends is left as its rater made it. */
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
    bool fits_are_given, dry_run;
    ds_arena *arena;

    ds_label_list before;
    ds_rating_rows table;
    const char *unknown; /* the first model without a fit */
    size_t unknown_count, unplaced, outdated, replaced, repeats;
} importer;

/* The rows of one model at one rank, or the catch trials. */
typedef struct {
    importer *import;
    ds_rating_row *rows;
    size_t count;
    const ds_fit_record *fit;
    ds_model_record *model; /* NULL if it is not in the store yet */
    const float *w;
    ds_arena arena;
} row_group;

static const char *model_of(const ds_rating_row *row)
{
    return row->rating.model ? row->rating.model : "";
}

static int compare_groups(const ds_rating_row *a, const ds_rating_row *b)
{
    int order = strcmp(model_of(a), model_of(b));
    if (order)
        return order;
    return DS_COMPARE(a->rating.record.rank, b->rating.record.rank);
}

static int compare_labels(const ds_rating_row *a, const ds_rating_row *b)
{
    int order = compare_groups(a, b);
    if (order)
        return order;
    if (a->rating.record.column != b->rating.record.column)
        return DS_COMPARE(a->rating.record.column, b->rating.record.column);
    return DS_COMPARE(a->rating.record.slot, b->rating.record.slot);
}

static int compare_rows(const void *left, const void *right)
{
    const ds_rating_row *a = left;
    const ds_rating_row *b = right;
    int order = compare_labels(a, b);
    if (order)
        return order;
    return DS_COMPARE(a->row, b->row);
}

/* Several rows of one rater for one dimension must agree. */
static bool check_doubles(const importer *import, const ds_rating_row *rows, size_t count, ds_error *err)
{
    for (size_t i = 1; i < count; i++) {
        if (ds_labels_say_the_same(&rows[i].rating.record, &rows->rating.record))
            continue;

        const char *remedy = import->table.has_raters ? " for each rater" : ", or add a column `rater`";
        ds_error_set(err, DS_FAILURE, "line %zu has another label for this dimension; keep one%s",
                     import->sheet->lines[rows->row], remedy);
        return ds_sheet_fail_in(import->sheet, rows[i].row, err);
    }
    return true;
}

/* In a table of raters that does not mark its trials, a rater's second row for a dimension is the repeat. */
static bool ends_with_repeat(const ds_rating_rows *table, const ds_rating_row *rows, size_t count)
{
    return count == 2 && table->has_raters && !table->has_trials && !rows[1].rating.record.rater_count;
}

static bool settle_doubles(row_group *group, ds_error *err)
{
    importer *import = group->import;
    ds_rating_row *rows = group->rows;
    qsort(rows, group->count, sizeof *rows, compare_rows);

    size_t kept = 0;
    for (size_t first = 0, end = 0; first < group->count; first = end) {
        while (end < group->count && compare_labels(&rows[first], &rows[end]) == 0)
            end++;

        bool has_repeat = ends_with_repeat(&import->table, rows + first, end - first);
        if (!has_repeat && !check_doubles(import, rows + first, end - first, err))
            return false;
        rows[kept++] = rows[first];

        if (has_repeat) {
            ds_label_record *repeat = &rows[first + 1].rating.record;
            repeat->trial = DS_TRIAL_REPEAT;
            repeat->slot = ds_label_slot(repeat->rater, DS_TRIAL_REPEAT);
            rows[kept++] = rows[first + 1];
            import->repeats++;
        }
    }
    group->count = kept;
    return true;
}

/* An empty cell, like a column that is not there, says nothing. */
static void fill_gaps(ds_rating_row *row, const ds_label_record *old)
{
    ds_label_record *label = &row->rating.record;
    label->loadings = old->loadings;

    if (!row->has_class)
        label->class = old->class;
    if (!*label->note)
        label->note = old->note;
    if (!label->difficulty && label->class != DS_NO_CLASS)
        label->difficulty = old->difficulty;
}

static void merge(const row_group *group, ds_rating_row *row)
{
    importer *import = group->import;
    ds_label_record *label = &row->rating.record;
    label->model = group->model ? group->model->id : 0;

    const ds_label_record *old = NULL;
    if (group->model || !row->rating.model) {
        ds_label_list of_column = ds_labels_of_column(&import->before, label->model, label->column);
        old = ds_labels_by(&of_column, label->rater, label->trial);
    }

    row->rating.seen = old;
    if (!old) {
        import->unplaced += row->rating.model && ds_label_dim(label, group->fit) == DS_NONE;
        return;
    }

    label->slot = old->slot; /* which may be of another spelling of the rater's name */
    fill_gaps(row, old);
    if (ds_labels_say_the_same(label, old)) {
        label->time = old->time;
    } else if (row->has_time && label->time < old->time) {
        *label = *old;
        import->outdated++;
    } else {
        import->replaced++;
    }
}

static bool keep_columns(ds_store *store, void *context, ds_error *err)
{
    row_group *group = context;
    const ds_label_record *previous = NULL;

    for (size_t i = 0; i < group->count; i++) {
        ds_label_record *label = &group->rows[i].rating.record;
        size_t dim = ds_label_dim(label, group->fit);
        if (dim == DS_NONE)
            continue;

        if (previous && previous->column == label->column)
            label->loadings = previous->loadings;
        else if (!ds_label_keep_column(store, group->fit, group->w, dim, &label->loadings, err))
            return false;
        previous = label;
    }
    return true;
}

/* Without a fit, only rows that give their column's hash and rank can be kept. */
static bool is_of_unknown_model(const row_group *group)
{
    const ds_rating_row *first = group->rows;
    if (!first->rating.model || group->fit)
        return false;
    return !group->model || !first->has_hash || !first->rating.record.rank;
}

static bool find_model(row_group *group, ds_error *err)
{
    const importer *import = group->import;
    const ds_rating *first = &group->rows->rating;
    if (!first->model)
        return true;

    if (!import->find(import->context, first->model, first->record.rank, &group->fit, err))
        return false;
    return ds_model_find(import->store, first->model, &group->arena, &group->model, err);
}

/* Leaves in group->count the rows that are to be published. */
static bool stage_group(row_group *group, ds_error *err)
{
    importer *import = group->import;
    if (!find_model(group, err))
        return false;

    if (is_of_unknown_model(group)) {
        if (!import->unknown)
            import->unknown = group->rows->rating.model;
        import->unknown_count += group->count;
        group->count = 0;
        return true;
    }

    for (size_t i = 0; i < group->count; i++) {
        ds_rating_row *row = &group->rows[i];
        if (!ds_rating_row_place(row, &import->table, group->fit, import->fits_are_given, err))
            return ds_sheet_fail_in(import->sheet, row->row, err);
    }
    if (!settle_doubles(group, err))
        return false;
    for (size_t i = 0; i < group->count; i++)
        merge(group, &group->rows[i]);

    if (!group->fit || import->dry_run)
        return true;
    group->w = ds_fit_read(import->store, group->fit, 0, &group->arena, err);
    return group->w && ds_store_write(import->store, keep_columns, group, err);
}

static void report(const importer *import, const ds_progress *progress)
{
    if (import->unknown)
        ds_warn(progress,
                "%s: left out %s row%s for models that are not in the store or not fitted, such as %s",
                import->sheet->name, ds_count_text(import->unknown_count).text,
                ds_plural(import->unknown_count), import->unknown);
    if (import->unplaced)
        ds_warn(progress,
                "this store does not have the fit of %s label%s, kept as unplaced; if `dimscope compute` is "
                "still to make that fit, import the table again afterwards",
                ds_count_text(import->unplaced).text, ds_plural(import->unplaced));

    if (import->repeats)
        ds_note(progress, "took %s second rating%s by the same rater for repeats",
                ds_count_text(import->repeats).text, ds_plural(import->repeats));
    if (import->outdated)
        ds_note(progress, "kept %s label%s changed in the store since the table was written",
                ds_count_text(import->outdated).text, ds_plural(import->outdated));
    if (import->replaced)
        ds_note(progress, "the table replaces %s label%s by the same rater",
                ds_count_text(import->replaced).text, ds_plural(import->replaced));
}

/* The model of exactly that name, else the only one that differs in letter case. */
static const char *stored_spelling(const ds_model_record *models, size_t count, const char *name)
{
    const char *found = name;
    size_t alike = 0;
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(models[i].name, name) != 0)
            continue;
        found = models[i].name;
        alike++;
    }
    return alike == 1 ? found : name;
}

static bool respell_models(importer *import, ds_error *err)
{
    ds_model_record *models = NULL;
    size_t count = 0;
    if (!ds_record_list(import->store, &ds_model_type, DS_KEY(0), 0, import->arena, &models, &count, err))
        return false;

    for (size_t i = 0; i < import->table.count; i++) {
        ds_rating *rating = &import->table.rows[i].rating;
        if (rating->model)
            rating->model = stored_spelling(models, count, rating->model);
    }
    return true;
}

static bool stage(importer *import, const char *rater, const ds_progress *progress, ds_ratings *ratings,
                  ds_error *err)
{
    *ratings = (ds_ratings){0};
    if (!ds_rating_rows_read(import->sheet, rater, progress, import->arena, &import->table, err))
        return false;
    if (!import->fits_are_given && !respell_models(import, err))
        return false;

    ds_rating_row *rows = import->table.rows;
    size_t count = import->table.count;
    ratings->items = ds_new(import->arena, ds_rating, count, err);
    if (!ratings->items)
        return false;

    qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_groups(&rows[first], &rows[end]) == 0)
            end++;

        row_group group = {.import = import, .rows = rows + first, .count = end - first};
        bool ok = stage_group(&group, err);
        ds_arena_free(&group.arena);
        if (!ok)
            return false;

        for (size_t i = 0; i < group.count; i++)
            ratings->items[ratings->count++] = group.rows[i].rating;
    }

    report(import, progress);
    return true;
}

static bool note_labels(importer *import, ds_error *err)
{
    return ds_record_list(import->store, &ds_label_type, DS_KEY(0), 0, import->arena, &import->before.records,
                          &import->before.count, err);
}

bool ds_ratings_stage(ds_store *store, const ds_sheet *sheet, const char *rater, ds_fit_finder *find,
                      void *context, const ds_progress *progress, ds_arena *arena, ds_ratings *ratings,
                      ds_error *err)
{
    importer import = {.store = store,
                       .sheet = sheet,
                       .find = find,
                       .context = context,
                       .fits_are_given = true,
                       .arena = arena};
    if (!note_labels(&import, err))
        return false;
    return stage(&import, rater, progress, ratings, err);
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
    if (!model)
        return true;

    ds_key key = DS_KEY(model->record->id, rank ? rank : fits->study->rank);
    return ds_record_get(fits->study->store, &ds_fit_type, key, fits->arena, (void *)fit, err);
}

static bool import_file(importer *import, const ds_study *study, const char *path, const char *rater,
                        const ds_progress *progress, ds_error *err)
{
    if (!note_labels(import, err))
        return false;
    import->sheet =
        ds_sheet_read(path, DS_RATINGS_KEY "|" DS_RATINGS_NOTE "|" DS_RATINGS_RATER, import->arena, err);
    if (!import->sheet)
        return false;

    ds_ratings ratings;
    if (!stage(import, rater, progress, &ratings, err))
        return false;
    if (!ratings.count && import->unknown)
        return ds_fail(err, "%s rates no model that is fitted at rank %zu; see `dimscope list models`", path,
                       study->rank);

    size_t overtaken = 0;
    if (!import->dry_run && !ds_ratings_publish_counting(study->store, &ratings, &overtaken, err))
        return false;

    if (overtaken)
        ds_warn(progress, "kept %s label%s changed in the store during this import",
                ds_count_text(overtaken).text, ds_plural(overtaken));
    size_t count = ratings.count - overtaken;
    ds_note(progress, "%s: %s label%s", path, ds_count_text(count).text, ds_plural(count));
    return true;
}

bool ds_import_ratings(const ds_study *study, const char *path, const char *rater, bool dry_run,
                       const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    stored_fits fits = {study, &arena};
    importer import = {
        .store = study->store, .find = find_stored, .context = &fits, .dry_run = dry_run, .arena = &arena};

    bool ok = import_file(&import, study, path, rater, progress, err);
    ds_arena_free(&arena);
    return ok;
}
