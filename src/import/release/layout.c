#include "import/release/layout.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"
#include "study/study.h"

enum { EMBEDDINGS, DATASET, MODEL, RANK, SIGMA, SEED, FILE_NAME, PART_COUNT };

/* The authors' ratings, and their table of models, lie with this dataset only. */
static const char rated_dataset[] = "things22k", unrated_dataset[] = "objectnet";

bool ds_same_alpha(double a, double b)
{
    return fabs(a - b) <= 1e-7 * a || (isnan(a) && isnan(b));
}

static bool parse_numbered(const char *part, const char *prefix, uint64_t most, uint64_t *number)
{
    return ds_text_starts(part, prefix) && ds_parse_count(part + strlen(prefix), number) && *number <= most;
}

/* Cuts off the last parts. The first of them stays joined to the folders above it. */
static bool split_path(char *path, char *parts[PART_COUNT])
{
    for (size_t i = PART_COUNT - 1; i > EMBEDDINGS; i--) {
        parts[i] = ds_text_cut(path, "/");
        if (!parts[i])
            return false;
    }

    char *slash = strrchr(path, '/');
    parts[EMBEDDINGS] = slash ? slash + 1 : path;
    return true;
}

/* Cuts `path` into the texts that the result points to. */
static bool parse_embedding(char *path, ds_release_embedding *found)
{
    char *parts[PART_COUNT];
    if (!split_path(path, parts))
        return false;
    if (strcmp(parts[EMBEDDINGS], "embeddings") != 0 || !ds_text_starts(parts[SIGMA], "sigma_"))
        return false;

    uint64_t rank = 0, seed = 0;
    if (!parse_numbered(parts[RANK], "rank_", DS_MAX_RANK, &rank) || rank == 0)
        return false;
    if (!parse_numbered(parts[SEED], "seed_", UINT32_MAX, &seed))
        return false;
    double alpha = 0;
    if (!ds_parse_number(parts[SIGMA] + strlen("sigma_"), &alpha) || alpha <= 0)
        alpha = NAN;

    *parts[EMBEDDINGS] = '\0';
    *found =
        (ds_release_embedding){found->file, path, parts[DATASET], parts[MODEL], rank, alpha, (uint32_t)seed};
    return true;
}

static int compare_places(const ds_release_embedding *a, const ds_release_embedding *b)
{
    int order = strcmp(a->dataset, b->dataset);
    if (order == 0)
        order = strcmp(a->model, b->model);
    if (order == 0)
        order = DS_COMPARE(a->rank, b->rank);
    if (order == 0)
        order = DS_COMPARE(fmax(a->alpha, 0), fmax(b->alpha, 0)); /* an unknown one counts as 0 */
    if (order == 0)
        order = DS_COMPARE(a->seed, b->seed);
    return order;
}

static int in_order(const void *left, const void *right)
{
    const ds_release_embedding *a = left, *b = right;
    int order = compare_places(a, b);
    return order ? order : DS_COMPARE(a->file, b->file);
}

static bool list_embeddings(ds_release_layout *layout, ds_arena *arena, ds_error *err)
{
    for (size_t file = 0; file < ds_tree_count(layout->tree); file++) {
        const char *path = ds_tree_path(layout->tree, file);
        if (!ds_text_ends(path, "/w.npz") && !ds_text_ends(path, "/w.npy"))
            continue;

        ds_release_embedding found = {.file = file};
        char *copy = ds_arena_text(arena, path, err);
        if (!copy)
            return false;
        if (!parse_embedding(copy, &found))
            continue;

        layout->embeddings =
            ds_arena_grow(arena, layout->embeddings, layout->embedding_count, sizeof found, err);
        if (!layout->embeddings)
            return false;
        layout->embeddings[layout->embedding_count++] = found;
    }

    if (layout->embedding_count == 0)
        return ds_fail(err, "it is no release: no file is named like "
                            "data/embeddings/DATASET/MODEL/rank_50/sigma_0.4/seed_0/w.npz");
    qsort(layout->embeddings, layout->embedding_count, sizeof *layout->embeddings, in_order);
    return true;
}

/* Of several copies of the dataset, the one nearest the top. */
static bool choose_dataset(ds_release_layout *layout, const char *wanted, ds_error *err)
{
    ds_buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < layout->embedding_count; i++) {
        const ds_release_embedding *e = &layout->embeddings[i];
        if (i == 0 || strcmp(e[-1].dataset, e->dataset) != 0) {
            ds_buffer_format(&names, "%s%s", count ? ", " : "", e->dataset);
            count++;
        }

        bool is_wanted = !wanted || strcmp(wanted, e->dataset) == 0;
        bool is_nearer = !layout->root || strlen(e->root) < strlen(layout->root);
        if (is_wanted && is_nearer) {
            layout->root = e->root;
            layout->dataset = e->dataset;
        }
    }

    bool ok = layout->root && (wanted || count == 1);
    if (!ok)
        ds_error_set(err, DS_FAILURE, "choose one of its datasets with --dataset: %s",
                     ds_buffer_string(&names));
    ds_buffer_free(&names);
    return ok;
}

static bool is_of_dataset(const ds_release_layout *layout, const ds_release_embedding *e)
{
    return strcmp(e->dataset, layout->dataset) == 0 && strcmp(e->root, layout->root) == 0;
}

static bool choose_rank(ds_release_layout *layout, size_t wanted, ds_error *err)
{
    bool has[DS_MAX_RANK + 1] = {0};
    for (size_t i = 0; i < layout->embedding_count; i++)
        if (is_of_dataset(layout, &layout->embeddings[i]))
            has[layout->embeddings[i].rank] = true;

    ds_buffer ranks = {0};
    size_t count = 0, last = 0;
    for (size_t rank = 1; rank <= DS_MAX_RANK; rank++) {
        if (!has[rank])
            continue;
        ds_buffer_format(&ranks, "%s%zu", count ? ", " : "", rank);
        last = rank;
        count++;
    }

    size_t usual = count == 1 ? last : DS_DEFAULT_RANK;
    layout->rank = wanted ? wanted : usual;
    layout->rated_rank = usual;
    bool ok = layout->rank <= DS_MAX_RANK && has[layout->rank];
    if (!ok)
        ds_error_set(err, DS_FAILURE, "choose one of its ranks with --rank: %s", ds_buffer_string(&ranks));
    ds_buffer_free(&ranks);
    return ok;
}

/* A seed that is there both as .npy and as .npz counts once. */
static void keep_chosen(ds_release_layout *layout)
{
    size_t kept = 0;
    for (size_t i = 0; i < layout->embedding_count; i++) {
        const ds_release_embedding *e = &layout->embeddings[i];
        bool repeats = kept && compare_places(&layout->embeddings[kept - 1], e) == 0;
        if (is_of_dataset(layout, e) && e->rank == layout->rank && !repeats)
            layout->embeddings[kept++] = *e;
    }
    layout->embedding_count = kept;
}

static size_t find_file(const ds_release_layout *layout, const char *folder, const char *dataset,
                        const char *stem, const char *ending)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s/%s/%s%s", layout->root, folder, dataset, stem, ending);
    return ds_tree_find(layout->tree, path);
}

size_t ds_release_features(const ds_release_layout *layout, const char *model)
{
    return find_file(layout, "features", layout->dataset, model, ".npy");
}

static size_t first_found(size_t file, size_t other)
{
    return file != DS_NONE ? file : other;
}

static size_t find_selection(const ds_release_layout *layout, size_t rank)
{
    ds_short_text ending;
    snprintf(ending.text, sizeof ending.text, "_selection_rank_%zu.csv", rank);
    return first_found(find_file(layout, "meta", layout->dataset, "bandwidth", ending.text),
                       find_file(layout, "meta", layout->dataset, "sigma", ending.text));
}

static bool find_tables(ds_release_layout *layout, ds_error *err)
{
    const char *dataset = layout->dataset;
    layout->selection = find_selection(layout, layout->rank);
    if (find_selection(layout, DS_DEFAULT_RANK) != DS_NONE)
        layout->rated_rank = DS_DEFAULT_RANK;

    size_t rated_metadata = find_file(layout, "meta", rated_dataset, "model_metadata", ".csv");
    layout->metadata =
        first_found(find_file(layout, "meta", dataset, "model_metadata", ".csv"), rated_metadata);
    layout->images = first_found(find_file(layout, "meta", dataset, "image_info_22k", ".csv"),
                                 find_file(layout, "meta", dataset, "image_info", ".csv"));
    if (layout->images == DS_NONE)
        return ds_fail(err,
                       "it lacks %smeta/%s/image_info.csv (or image_info_22k.csv), which names the images",
                       layout->root, dataset);

    bool lies_beside_the_rated = strcmp(dataset, rated_dataset) != 0 && rated_metadata != DS_NONE;
    if (strcmp(dataset, unrated_dataset) == 0 || lies_beside_the_rated)
        layout->rated_rank = 0;
    return true;
}

static void find_ratings(ds_release_layout *layout, ds_arena *arena)
{
    const char *folder = ds_format(arena, "%sratings/", layout->root);
    for (size_t file = 0; file < ds_tree_count(layout->tree); file++) {
        const char *path = ds_tree_path(layout->tree, file);
        bool is_in_folder = ds_text_starts(path, folder) && !strchr(path + strlen(folder), '/');
        if (is_in_folder && ds_text_ends(path, ".csv"))
            ds_append(arena, layout->ratings, layout->ratings_count, file);
    }
}

static bool find_all(ds_release_layout *layout, const char *dataset, size_t rank, ds_arena *arena,
                     ds_error *err)
{
    if (!list_embeddings(layout, arena, err))
        return false;
    if (!choose_dataset(layout, dataset, err) || !choose_rank(layout, rank, err))
        return false;
    keep_chosen(layout);

    find_ratings(layout, arena);
    return find_tables(layout, err);
}

bool ds_release_layout_find(ds_release_layout *layout, ds_tree *tree, const char *dataset, size_t rank,
                            ds_arena *arena, ds_error *err)
{
    *layout = (ds_release_layout){.tree = tree};
    if (!find_all(layout, dataset, rank, arena, err))
        return ds_fail_in(err, "%s", ds_tree_name(tree));
    return true;
}
