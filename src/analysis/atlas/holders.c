/* Which models, and which groups of models, have each concept. */
#include <math.h>
#include <string.h>

#include "analysis/atlas/atlas.h"
#include "analysis/common/holders.h"
#include "analysis/common/metadata.h"

/* As many concepts as a chart can name. */
enum { CHARTED = 40 };

#define LABEL_COLUMN DS_TEXT("name", "its number and name")

static const char *label_of(ds_run *run, const ds_atlas *atlas, size_t concept)
{
    const char *title = ds_dim_title(run->study, atlas->concepts.representatives[concept], run->arena);
    return ds_run_text(run, "%zu %s", concept, title);
}

/* The run's models, group by group, and last those in none. */
static size_t *order_by_group(ds_run *run, const ds_groups *groups)
{
    size_t *order = ds_few(run->arena, size_t, run->model_count);
    size_t placed = 0;

    for (size_t g = 0; g <= groups->count; g++)
        for (size_t m = 0; m < run->model_count; m++)
            if (DS_MIN(groups->of_model[m], groups->count) == g)
                order[placed++] = m;
    return order;
}

static bool add_map(ds_run *run, const ds_atlas *atlas, const size_t *order)
{
    ds_table *map = ds_run_table(run, "map", "Which models have each concept",
                                 DS_COLUMNS(DS_CONCEPT_COLUMN, CONCEPT_NAME_COLUMN));
    if (!map)
        return false;

    for (size_t i = 0; i < run->model_count; i++) {
        const char *name = ds_column_of_model(run->study, run->models[order[i]]->name, run->arena);
        ds_table_add_column(map, &(ds_column)DS_INTEGER(name, "1 if this model has it"));
    }

    for (size_t c = 0; c < atlas->count; c++) {
        ds_table_add_row(map);
        ds_table_put_number(map, (double)c);
        ds_put_name(map, run->study, atlas->concepts.representatives[c]);
        for (size_t i = 0; i < run->model_count; i++)
            ds_table_put_number(map, ds_is_held(ds_concept_presence(&atlas->concepts, c, order[i])));
    }
    return true;
}

/* The model's first member among these rows is its most typical. */
static void put_member(ds_table *tiles, const ds_table *members, size_t first, size_t end, const char *model)
{
    size_t names = ds_table_find(members, "model");

    for (size_t row = first; row < end; row++) {
        if (strcmp(ds_table_text(members, row, names), model) == 0) {
            DS_PUT_NUMBERS(tiles, ds_get_number(members, row, "dim"),
                           ds_get_number(members, row, "correlation"));
            return;
        }
    }
    DS_PUT_NUMBERS(tiles, NAN, 0);
}

static const char *heading_of(ds_run *run, const ds_groups *groups, size_t m)
{
    if (groups->of_model[m] == DS_NONE)
        return run->models[m]->name;
    return ds_run_text(run, "%s: %s", groups->names[groups->of_model[m]], run->models[m]->name);
}

static bool add_tiles(ds_run *run, const ds_atlas *atlas, const ds_groups *groups, const size_t *order)
{
    ds_table *tiles =
        ds_run_table(run, "presence", "The same for the most widely shared concepts, a row for each model",
                     DS_COLUMNS(DS_CONCEPT_COLUMN, LABEL_COLUMN, DS_MODEL_COLUMN,
                                DS_INTEGER("dim", "the model's most typical dimension in it"),
                                DS_NUMBER("correlation", "of that dimension with the consensus"),
                                DS_TEXT("heading", "the model's name, after its value of --by"),
                                DS_NUMBER("presence", "of the concept's representative in the model")));
    if (!tiles)
        return false;

    size_t first = 0;
    for (size_t c = 0; c < DS_MIN(atlas->count, (size_t)CHARTED); c++) {
        size_t end = first + (size_t)ds_get_number(atlas->concepts.clusters, c, "size");
        const char *label = label_of(run, atlas, c);

        for (const size_t *m = order; m < order + run->model_count; m++) {
            ds_table_add_row(tiles);
            ds_table_put_number(tiles, (double)c);
            ds_table_put_text(tiles, label);
            ds_table_put_text(tiles, run->models[*m]->name);
            put_member(tiles, atlas->concepts.members, first, end, run->models[*m]->name);
            ds_table_put_text(tiles, heading_of(run, groups, *m));
            ds_table_put_number(tiles, ds_concept_presence(&atlas->concepts, c, *m));
        }
        first = end;
    }

    ds_run_chart(run, "map", tiles,
                 (ds_chart){.kind = DS_CHART_HEAT_MAP,
                            .title = "Which models have the most widely shared concepts",
                            .note = "presence: 0 by chance, and held from 0.5",
                            .x = {"heading", "Model"},
                            .y = {"name", "Concept"},
                            .color = "presence"});
    return true;
}

static bool add_groups(ds_run *run, const ds_atlas *atlas, const ds_groups *groups)
{
    ds_table *shares =
        ds_run_table(run, "groups", "How many of each group have each concept",
                     DS_COLUMNS(DS_CONCEPT_COLUMN, LABEL_COLUMN, DS_TEXT("group", "a value of --by"),
                                DS_INTEGER("n", "the group's models, or networks"),
                                DS_NUMBER("share", "of them that have it")));
    if (!shares)
        return false;

    bool *in_group = ds_few(run->arena, bool, run->model_count);
    for (size_t c = 0; c < atlas->count; c++) {
        const char *label = label_of(run, atlas, c);

        for (size_t g = 0; g < groups->count; g++) {
            for (size_t m = 0; m < run->model_count; m++)
                in_group[m] = groups->of_model[m] == g;

            ds_table_add_row(shares);
            ds_table_put_number(shares, (double)c);
            ds_table_put_text(shares, label);
            ds_table_put_text(shares, groups->names[g]);
            ds_table_put_number(shares, (double)ds_count_networks(run, in_group, NULL));
            ds_table_put_number(shares, ds_concept_share(run, &atlas->concepts, c, in_group));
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

bool ds_atlas_map(ds_run *run, const ds_atlas *atlas)
{
    ds_groups groups;
    if (!ds_run_groups(run, ds_request_text(run->request, "by"), &groups))
        return false;

    const size_t *order = order_by_group(run, &groups);
    if (!add_map(run, atlas, order) || !add_tiles(run, atlas, &groups, order))
        return false;
    if (!groups.count)
        return true;
    return add_groups(run, atlas, &groups);
}
