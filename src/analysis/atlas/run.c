/* The vocabulary that models share: each cluster of dimensions as one concept. */
#include "analysis/atlas/atlas.h"
#include "analysis/common/across.h"
#include "analysis/common/holders.h"

static size_t count_held_by(const ds_concepts *concepts, double networks)
{
    size_t count = 0;
    while (count < concepts->count &&
           ds_get_number(concepts->clusters, count, "holding_networks") >= networks)
        count++;
    return count;
}

static void list_concepts(const ds_run *run, const ds_atlas *atlas, ds_table *table)
{
    const ds_table *clusters = atlas->concepts.clusters;

    for (size_t c = 0; c < atlas->count; c++) {
        ds_address representative = atlas->concepts.representatives[c];
        double share = ds_get_number(clusters, c, "holding_networks") / (double)run->network_count;

        ds_table_add_row(table);
        ds_table_put_number(table, (double)c);
        ds_put_name(table, run->study, representative);
        DS_PUT_NUMBERS(table, ds_get_number(clusters, c, "holding_models"), share,
                       ds_get_number(clusters, c, "size"), ds_get_number(clusters, c, "universality"));
        ds_table_put_text(table, representative.model->name);
        DS_PUT_NUMBERS(table, (double)representative.dim, ds_dim_recurrence(representative));
        ds_table_put_text(table, atlas->top_categories[c]);
    }
}

static void list_members(const ds_atlas *atlas, ds_table *table)
{
    const ds_table *all = atlas->concepts.members;

    for (size_t row = 0; row < all->row_count; row++) {
        double concept = ds_get_number(all, row, "cluster");
        if (concept >= (double)atlas->count)
            return;

        ds_table_add_row(table);
        ds_table_put_number(table, concept);
        ds_table_put_text(table, ds_get_text(all, row, "model"));
        DS_PUT_NUMBERS(table, ds_get_number(all, row, "dim"), ds_get_number(all, row, "correlation"),
                       ds_get_number(all, row, "universality"), ds_get_number(all, row, "recurrence"));
    }
}

static void sum_up(ds_run *run, const ds_atlas *atlas)
{
    /* One network is half of two, but shares nothing. */
    double half = DS_MAX((double)run->network_count / 2, 2);
    size_t common = DS_MIN(count_held_by(&atlas->concepts, half), atlas->count);

    const char *all = ds_run_count(run, "concepts", atlas->count, "how many there are");
    const char *held = ds_run_count(run, "common", common, "concepts that half of the networks have");
    const char *networks = ds_run_count(run, "networks", run->network_count, "that the atlas is of");
    ds_run_note(run, "Of %s concepts, %s are shared by at least half of the %s %s, whole or in pieces.", all,
                held, networks, ds_run_unit(run));

    const char *name = ds_name_of(run->study, atlas->concepts.representatives[0]).text;
    if (*name && count_held_by(&atlas->concepts, 2))
        ds_run_note(run, "The most widely shared is \"%s\".", name);
}

bool ds_analyze_atlas(ds_run *run)
{
    ds_atlas atlas = {0};
    ds_progress progress = ds_progress_part(run->resources.progress, 0, 0.9);
    if (!ds_run_concepts(run, &progress, &atlas.concepts))
        return false;

    double least = ds_request_number(run->request, "least");
    atlas.count = count_held_by(&atlas.concepts, least);
    if (!atlas.count)
        return ds_fail(run->err, "no concept is shared by %.0f %s; lower --least", least, ds_run_unit(run));

    ds_table *concepts = ds_run_table(
        run, "concepts", "Concepts, the most widely shared first",
        DS_COLUMNS(DS_CONCEPT_COLUMN, CONCEPT_NAME_COLUMN,
                   DS_INTEGER("models", "how many have it, whole or in pieces"),
                   DS_NUMBER("share", "of the networks that have it"), DS_INTEGER("size", "its dimensions"),
                   DS_NUMBER("universality", "their mean"), DS_TEXT("model", "of its representative"),
                   DS_INTEGER("dim", "its representative"), RECURRENCE_COLUMN,
                   DS_TEXT("top_categories", "of its consensus")));
    ds_table *members = ds_run_table(run, "members", "The dimensions of each concept",
                                     DS_COLUMNS(DS_CONCEPT_COLUMN, DS_MODEL_COLUMN, DS_DIM_COLUMN,
                                                DS_NUMBER("correlation", "with the consensus"),
                                                DS_UNIVERSALITY_COLUMN, RECURRENCE_COLUMN));
    ds_table *top =
        ds_run_table(run, "top", "The top images of each consensus",
                     DS_COLUMNS(DS_CONCEPT_COLUMN, DS_INTEGER("position", "among the top images"),
                                DS_INTEGER("row", "the image's number, from 0"),
                                DS_TEXT("filename", "the image"), DS_TEXT("category", "its category"),
                                DS_NUMBER("loading", "on the consensus"), CONCEPT_NAME_COLUMN));
    if (!concepts || !members || !top)
        return false;

    if (!ds_atlas_describe(run, &atlas, top) || !ds_atlas_map(run, &atlas))
        return false;
    list_concepts(run, &atlas, concepts);
    list_members(&atlas, members);
    sum_up(run, &atlas);

    ds_run_chart(run, "shares", concepts,
                 (ds_chart){.kind = DS_CHART_LINES,
                            .title = "How widely concepts are shared",
                            .x = {"concept", "Concept"},
                            .y = {"share", ds_run_text(run, "Share of %s", ds_run_unit(run)), 0, 1}});
    return true;
}
