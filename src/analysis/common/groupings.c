/* Rows in groups: by scene, by label, or in runs of movie frames. */
#include "analysis/common/groupings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/order.h"
#include "base/random.h"

typedef struct {
    int32_t label;
    uint32_t row;
    const char *name;
} frame;

static int by_label_and_name(const void *left, const void *right)
{
    const frame *a = left;
    const frame *b = right;
    if (a->label != b->label)
        return DS_COMPARE(a->label, b->label);

    int order = ds_compare_naturally(a->name, b->name);
    return order ? order : DS_COMPARE(a->row, b->row);
}

/* Relabels each group as runs of --frames pictures, --step apart, and leaves the rest unlabelled. */
static bool cut_runs(ds_run *run, const ds_images_record *images, int32_t *labels)
{
    frame *frames = ds_new(run->arena, frame, images->count, run->err);
    if (!frames)
        return false;

    size_t count = 0;
    for (size_t row = 0; row < images->count; row++) {
        if (labels[row] != DS_UNLABELLED)
            frames[count++] = (frame){labels[row], (uint32_t)row, images->filenames[row]};
        labels[row] = DS_UNLABELLED;
    }
    qsort(frames, count, sizeof *frames, by_label_and_name);

    size_t length = (size_t)ds_request_number(run->request, "frames");
    size_t step = (size_t)ds_request_number(run->request, "step");
    int32_t runs = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && frames[end].label == frames[first].label)
            end++;
        for (size_t at = first; at + (length - 1) * step < end; at += length * step) {
            for (size_t k = 0; k < length; k++)
                labels[frames[at + k * step].row] = runs;
            runs++;
        }
    }
    return true;
}

bool ds_run_gather_groups(ds_run *run, const int32_t *labels, size_t count, ds_grouping *grouping)
{
    uint32_t *numbers = ds_new(run->arena, uint32_t, count, run->err); /* from 1 */
    grouping->rows = ds_new(run->arena, uint32_t, count, run->err);
    grouping->group_of = ds_new(run->arena, uint32_t, count, run->err);
    if (!numbers || !grouping->rows || !grouping->group_of)
        return false;

    grouping->count = 0;
    grouping->groups = 0;
    for (size_t row = 0; row < count; row++) {
        if (labels[row] == DS_UNLABELLED)
            continue;
        if (!numbers[labels[row]])
            numbers[labels[row]] = (uint32_t)++grouping->groups;
        grouping->rows[grouping->count] = (uint32_t)row;
        grouping->group_of[grouping->count++] = numbers[labels[row]] - 1;
    }
    return true;
}

bool ds_run_sample_groups(ds_run *run, size_t most, ds_grouping *grouping)
{
    if (grouping->groups <= most)
        return true;

    uint32_t *place = ds_new(run->arena, uint32_t, grouping->groups, run->err);
    if (!place)
        return false;
    for (uint32_t group = 0; group < grouping->groups; group++)
        place[group] = group;

    ds_random random = ds_random_start(0, 0);
    ds_random_shuffle(&random, place, grouping->groups);

    size_t kept = 0;
    for (size_t i = 0; i < grouping->count; i++) {
        if (place[grouping->group_of[i]] >= most)
            continue;
        grouping->rows[kept] = grouping->rows[i];
        grouping->group_of[kept] = place[grouping->group_of[i]];
        kept++;
    }

    ds_run_note(run, "%s has %s groups; this is of a random sample of %s.", grouping->name,
                ds_count_text(grouping->groups).text, ds_count_text(most).text);
    grouping->count = kept;
    grouping->groups = most;
    return true;
}

static bool make_grouping(ds_run *run, const ds_images_record *images, int32_t *labels, ds_grouping *g)
{
    if (ds_request_text(run->request, "frames") && !cut_runs(run, images, labels))
        return false;
    return ds_run_gather_groups(run, labels, images->count, g);
}

ds_grouping *ds_run_scene_groupings(ds_run *run, size_t *count)
{
    const ds_study *study = run->study;
    ds_images_record *scenes = NULL;
    *count = 0;
    if (study->scene_set && !ds_record_get(study->store, &ds_images_type, DS_KEY(study->scene_set),
                                           run->arena, &scenes, run->err))
        return NULL;
    if (!scenes)
        return ds_one(run->arena, ds_grouping);

    const ds_labelling *parameters = &scenes->labellings[DS_SCENE_PARAMETER];
    const ds_labelling *groups = &scenes->labellings[DS_SCENE_GROUP];
    ds_grouping *groupings = ds_new(run->arena, ds_grouping, parameters->class_count, run->err);
    int32_t *labels = ds_new(run->arena, int32_t, scenes->count, run->err);
    if (!groupings || !labels)
        return NULL;

    for (size_t p = 0; p < parameters->class_count; p++) {
        for (size_t row = 0; row < scenes->count; row++)
            labels[row] = (size_t)parameters->of_row[row] == p ? groups->of_row[row] : DS_UNLABELLED;
        groupings[p] = (ds_grouping){.name = parameters->classes[p], .of_scenes = true};
        if (!make_grouping(run, scenes, labels, &groupings[p]))
            return NULL;
    }
    *count = parameters->class_count;
    return groupings;
}

/* One that no earlier grouping has. */
static const char *name_of_label(ds_run *run, const char *label, const ds_grouping *earlier, size_t count)
{
    char *name = ds_copy_text(run->arena, label);
    ds_text_to_name(name);
    for (size_t other = 0; other < count; other++)
        if (strcasecmp(earlier[other].name, name) == 0)
            return ds_run_text(run, "%s_label", name);
    return name;
}

ds_grouping *ds_run_all_groupings(ds_run *run, size_t *count)
{
    const ds_grouping *of_scenes = ds_run_scene_groupings(run, count);
    if (!of_scenes)
        return NULL;

    size_t columns = 0;
    const char **names = ds_request_list(run->request, "by", &columns, run->arena);
    ds_grouping *all = ds_few(run->arena, ds_grouping, *count + columns);
    memcpy(all, of_scenes, *count * sizeof *all);

    const ds_images_record *images = run->study->images;
    for (size_t c = 0; c < columns; c++) {
        const ds_labelling *labelling = ds_images_labelling(images, names[c]);
        if (!labelling)
            continue;

        int32_t *labels =
            ds_arena_copy(run->arena, labelling->of_row, images->count * sizeof *labels, run->err);
        if (!labels || !make_grouping(run, images, labels, &all[*count]))
            return NULL;
        all[*count].name = name_of_label(run, labelling->name, all, *count);
        ++*count;
    }
    return all;
}
