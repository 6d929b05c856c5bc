/* The vocabulary that models share: each cluster of dimensions as one concept. */
#include <math.h>
#include <string.h>

#include "analysis/clusters/concepts.h"
#include "analysis/common/across.h"
#include "analysis/common/metadata.h"
#include "format/npy.h"
#include "method/describe.h"

/* As many concepts as a chart can name. */
enum { CHARTED = 40 };

#define CONCEPT_COLUMN DS_INTEGER("concept", "its number, which is that of its cluster")
#define NAME_COLUMN DS_TEXT("name", "the top categories of its consensus")

typedef struct {
    ds_concepts concepts;
    size_t count;     /* the first concepts, which enough networks have */
    float *consensus; /* images × count */
    const char **names;
    ds_groups groups;
    size_t *order; /* of models, by group */
} atlas;

static bool add_model(const ds_run *run, const atlas *a, size_t m, ds_arena *arena)
{
    const ds_fit_record *fit = run->models[m]->fit;
    const size_t *concept_of = a->concepts.of_dim + run->first_dim[m];
    const float *w = ds_fit_read(run->study->store, fit, 0, arena, run->err);
    float *shares = w ? ds_new(arena, float, fit->width, run->err) : NULL;
    if (!shares)
        return false;
    for (size_t k = 0; k < fit->width; k++)
        if (concept_of[k] < a->count)
            shares[k] = (float)(1 / ds_get_number(a->concepts.clusters, concept_of[k], "size"));
    for (size_t i = 0; i < fit->rows; i++)
        for (size_t k = 0; k < fit->width; k++)
            if (concept_of[k] < a->count)
                a->consensus[i * a->count + concept_of[k]] += shares[k] * w[i * fit->width + k];
    return true;
}

static bool average_members(ds_run *run, atlas *a, ds_arena *arena)
{
    const ds_images_record *images = run->study->images;
    double bytes = (double)((images->count + 3 * images->categories.class_count) * a->count * sizeof(float));
    bool ok = ds_run_check_memory(run, bytes, "raise --least") &&
              (a->consensus = ds_new(arena, float, images->count * a->count, run->err));
    for (size_t m = 0; ok && m < run->model_count; m++) {
        ds_arena scratch = {0};
        ok = ds_progress_report(run->resources.progress, 0.9 + 0.1 * (double)m / (double)run->model_count,
                                run->err, "averaging concepts") &&
             add_model(run, a, m, &scratch);
        ds_arena_free(&scratch);
    }
    const char *path = ds_request_text(run->request, "embedding");
    return ok && (!path || ds_npy_write(path, DS_FLOAT32, a->consensus, images->count, a->count, run->err));
}

static const char *join_names(ds_run *run, const char **names, const uint32_t *chosen, size_t count)
{
    const char *joined = "";
    for (size_t i = 0; i < count; i++)
        joined = ds_run_text(run, "%s%s%s", joined, i ? ", " : "", names[chosen[i]]);
    return joined;
}

/* Names each concept, and lists its top images. */
static bool describe(ds_run *run, atlas *a, ds_table *top, ds_arena *arena)
{
    const ds_images_record *images = run->study->images;
    ds_classes classes = {images->categories.class_count, images->categories.of_row};
    float *means = ds_new(arena, float, classes.count * a->count, run->err);
    float *column = ds_new(arena, float, images->count, run->err);
    if (!means || !column || !(a->names = ds_new(run->arena, const char *, a->count, run->err)) ||
        (classes.count &&
         !ds_describe_classes(a->consensus, images->count, a->count, classes, means, NULL, run->err)))
        return false;
    for (size_t c = 0; c < a->count; c++) {
        uint32_t rows[DS_STORED_TOP], best[DS_NAMING_COUNT];
        size_t found;
        for (size_t i = 0; i < images->count; i++)
            column[i] = a->consensus[i * a->count + c];
        if (!ds_top_rows_capped(column, images->count, 1, classes, DS_STORED_TOP, rows, &found, run->err))
            return false;
        a->names[c] =
            classes.count
                ? join_names(run, images->categories.classes, best,
                             ds_top_positions(means + c, classes.count, a->count, DS_NAMING_COUNT, best))
                : join_names(run, images->filenames, rows, DS_MIN(found, (size_t)DS_NAMING_COUNT));
        for (size_t i = 0; i < found; i++) {
            ds_table_add_row(top);
            DS_PUT_NUMBERS(top, (double)c, (double)i + 1, rows[i]);
            ds_table_put_text(top, images->filenames[rows[i]]);
            ds_table_put_text(top, ds_labelling_class(&images->categories, rows[i]));
            ds_table_put_number(top, column[rows[i]]);
            ds_table_put_text(top, a->names[c]);
        }
    }
    return true;
}

static void start_row(ds_table *table, const atlas *a, size_t c)
{
    ds_table_add_row(table);
    ds_table_put_number(table, (double)c);
    ds_table_put_text(table, a->names[c]);
}

static void list_concepts(const ds_run *run, const atlas *a, ds_table *concepts, ds_table *members)
{
    const ds_table *clusters = a->concepts.clusters, *all = a->concepts.members;
    for (size_t c = 0; c < a->count; c++) {
        start_row(concepts, a, c);
        DS_PUT_NUMBERS(concepts, ds_get_number(clusters, c, "models"),
                       ds_get_number(clusters, c, "networks") / (double)run->network_count,
                       ds_get_number(clusters, c, "size"), ds_get_number(clusters, c, "universality"));
        ds_table_put_text(concepts, ds_table_text(clusters, c, ds_table_find(clusters, "model")));
        ds_table_put_number(concepts, ds_get_number(clusters, c, "dim"));
    }
    for (size_t row = 0; row < all->row_count && ds_get_number(all, row, "cluster") < (double)a->count;
         row++) {
        ds_table_add_row(members);
        ds_table_put_number(members, ds_get_number(all, row, "cluster"));
        ds_table_put_text(members, ds_table_text(all, row, ds_table_find(all, "model")));
        DS_PUT_NUMBERS(members, ds_get_number(all, row, "dim"), ds_get_number(all, row, "correlation"),
                       ds_get_number(all, row, "universality"));
    }
}

static const char *chart_label(ds_run *run, const atlas *a, size_t c)
{
    return ds_run_text(run, "%zu %s", c, a->names[c]);
}

static bool add_map(ds_run *run, const atlas *a)
{
    ds_table *map =
        ds_run_table(run, "map", "Which models have each concept", DS_COLUMNS(CONCEPT_COLUMN, NAME_COLUMN));
    if (!map)
        return false;
    for (size_t i = 0; i < run->model_count; i++) {
        const char *name = run->models[a->order[i]]->name;
        bool taken = strcmp(name, "concept") == 0 || strcmp(name, "name") == 0;
        ds_table_add_column(map, &(ds_column)DS_INTEGER(taken ? ds_run_text(run, "model_%s", name) : name,
                                                        "1 if this model has it"));
    }
    for (size_t c = 0; c < a->count; c++) {
        start_row(map, a, c);
        for (size_t i = 0; i < run->model_count; i++)
            ds_table_put_number(map, a->concepts.has[c * run->model_count + a->order[i]]);
    }
    return true;
}

/* The row of the model's first member of a concept, which is its most typical; or DS_NONE. */
static size_t find_member(const atlas *a, size_t c, const char *model)
{
    const ds_table *members = a->concepts.members;
    size_t first = 0, names = ds_table_find(members, "model");
    for (size_t earlier = 0; earlier < c; earlier++)
        first += (size_t)ds_get_number(a->concepts.clusters, earlier, "size");
    for (size_t row = first, end = first + (size_t)ds_get_number(a->concepts.clusters, c, "size"); row < end;
         row++)
        if (strcmp(ds_table_text(members, row, names), model) == 0)
            return row;
    return DS_NONE;
}

static bool add_presence(ds_run *run, const atlas *a)
{
    ds_table *tiles =
        ds_run_table(run, "presence", "The same for the most widely shared concepts, a row for each model",
                     DS_COLUMNS(CONCEPT_COLUMN, DS_TEXT("name", "its number and name"), DS_MODEL_COLUMN,
                                DS_INTEGER("dim", "the model's most typical dimension in it"),
                                DS_NUMBER("correlation", "of that dimension with the consensus"),
                                DS_TEXT("heading", "the model's name, after its value of --by")));
    if (!tiles)
        return false;
    size_t charted = DS_MIN(a->count, (size_t)CHARTED), count = run->model_count;
    for (size_t i = 0; i < charted * count; i++) {
        size_t m = a->order[i % count], c = i / count, group = a->groups.of_model[m];
        const char *name = run->models[m]->name;
        ds_table_add_row(tiles);
        ds_table_put_number(tiles, (double)c);
        ds_table_put_text(tiles, chart_label(run, a, c));
        ds_table_put_text(tiles, name);
        size_t member = find_member(a, c, name);
        ds_table_put_number(tiles,
                            member == DS_NONE ? NAN : ds_get_number(a->concepts.members, member, "dim"));
        ds_table_put_number(
            tiles, member == DS_NONE ? 0 : ds_get_number(a->concepts.members, member, "correlation"));
        ds_table_put_text(tiles,
                          group == DS_NONE ? name : ds_run_text(run, "%s: %s", a->groups.names[group], name));
    }
    ds_run_chart(run, "map", tiles,
                 (ds_chart){.kind = DS_CHART_HEAT_MAP,
                            .title = "Which models have the most widely shared concepts",
                            .note = "0: the model lacks it",
                            .x = {"heading", "Model"},
                            .y = {"name", "Concept"},
                            .color = "correlation"});
    return true;
}

static bool add_groups(ds_run *run, const atlas *a)
{
    ds_table *shares = ds_run_table(run, "groups", "How many of each group have each concept",
                                    DS_COLUMNS(CONCEPT_COLUMN, DS_TEXT("name", "its number and name"),
                                               DS_TEXT("group", "a value of --by"),
                                               DS_INTEGER("n", "the group's models, or networks"),
                                               DS_NUMBER("share", "of them that have it")));
    bool *in_group = ds_new(run->arena, bool, 2 * run->model_count, run->err);
    if (!shares || !in_group)
        return false;
    bool *seen = in_group + run->model_count;
    for (size_t c = 0; c < a->count; c++) {
        const char *label = chart_label(run, a, c);
        for (size_t g = 0; g < a->groups.count; g++) {
            for (size_t m = 0; m < run->model_count; m++)
                in_group[m] = a->groups.of_model[m] == g;
            double all = (double)ds_count_networks(run, in_group, NULL, seen);
            ds_table_add_row(shares);
            ds_table_put_number(shares, (double)c);
            ds_table_put_text(shares, label);
            ds_table_put_text(shares, a->groups.names[g]);
            DS_PUT_NUMBERS(
                shares, all,
                (double)ds_count_networks(run, a->concepts.has + c * run->model_count, in_group, seen) / all);
        }
    }
    ds_run_chart(run, "groups", shares,
                 (ds_chart){.kind = DS_CHART_HEAT_MAP,
                            .title = "The share of each group that has a concept",
                            .where = ds_run_text(run, "concept < %d", CHARTED),
                            .x = {"group", ds_request_text(run->request, "by")},
                            .y = {"name", "Concept"},
                            .color = "share"});
    return true;
}

static bool start_atlas(ds_run *run, atlas *a)
{
    ds_progress progress = ds_progress_part(run->resources.progress, 0, 0.9);
    if (!ds_run_concepts(run, &progress, &a->concepts) ||
        !ds_run_groups(run, ds_request_text(run->request, "by"), &a->groups) ||
        !(a->order = ds_new(run->arena, size_t, run->model_count, run->err)))
        return false;
    for (size_t g = 0, placed = 0; g <= a->groups.count; g++)
        for (size_t m = 0; m < run->model_count; m++)
            if (DS_MIN(a->groups.of_model[m], a->groups.count) == g)
                a->order[placed++] = m;
    double least = ds_request_number(run->request, "least");
    while (a->count < a->concepts.count && ds_get_number(a->concepts.clusters, a->count, "networks") >= least)
        a->count++;
    return a->count ||
           ds_fail(run->err, "no concept is shared by %.0f %s; lower --least", least, ds_run_unit(run));
}

bool ds_analyze_atlas(ds_run *run)
{
    ds_table *concepts = ds_run_table(
        run, "concepts", "Concepts, the most widely shared first",
        DS_COLUMNS(CONCEPT_COLUMN, NAME_COLUMN, DS_INTEGER("models", "how many have it"),
                   DS_NUMBER("share", "of the networks that have it"), DS_INTEGER("size", "its dimensions"),
                   DS_NUMBER("universality", "their mean"), DS_TEXT("model", "of its representative"),
                   DS_INTEGER("dim", "its representative")));
    ds_table *members =
        ds_run_table(run, "members", "The dimensions of each concept",
                     DS_COLUMNS(CONCEPT_COLUMN, DS_MODEL_COLUMN, DS_DIM_COLUMN,
                                DS_NUMBER("correlation", "with the consensus"), DS_UNIVERSALITY_COLUMN));
    ds_table *top =
        ds_run_table(run, "top", "The top images of each consensus",
                     DS_COLUMNS(CONCEPT_COLUMN, DS_INTEGER("position", "among the top images"),
                                DS_INTEGER("row", "the image's number, from 0"),
                                DS_TEXT("filename", "the image"), DS_TEXT("category", "its category"),
                                DS_NUMBER("loading", "on the consensus"), NAME_COLUMN));
    atlas a = {0};
    ds_arena scratch = {0};
    bool ok = concepts && members && top && start_atlas(run, &a) && average_members(run, &a, &scratch) &&
              describe(run, &a, top, &scratch);
    ds_arena_free(&scratch);
    if (!ok)
        return false;
    list_concepts(run, &a, concepts, members);
    size_t common = 0;
    while (common < a.count &&
           2 * ds_get_number(a.concepts.clusters, common, "networks") >= (double)run->network_count)
        common++;
    ds_run_note(run,
                "Of %s concepts, %zu are in at least half of the %zu %s. The most widely shared is \"%s\".",
                ds_count_text(a.count).text, common, run->network_count, ds_run_unit(run), a.names[0]);
    if (!add_map(run, &a) || !add_presence(run, &a) || (a.groups.count && !add_groups(run, &a)))
        return false;
    ds_run_chart(run, "shares", concepts,
                 (ds_chart){.kind = DS_CHART_LINES,
                            .title = "How widely concepts are shared",
                            .x = {"concept", "Concept"},
                            .y = {"share", ds_run_text(run, "Share of %s", ds_run_unit(run)), 0, 1}});
    return true;
}
