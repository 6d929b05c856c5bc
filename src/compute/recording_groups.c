#include "compute/recording_groups.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/small.h"
#include "base/text.h"
#include "store/images.h"

typedef struct {
    ds_recording_group *items;
    size_t count;
} group_list;

static const char *name_of_region(const ds_recording_record *recording, ds_arena *arena)
{
    char *name =
        ds_format(arena, "%s%s%s", recording->family, *recording->region ? "." : "", recording->region);
    ds_text_to_name(name);
    return name;
}

static void add_to_mean(group_list *groups, const ds_recording_record *recording, ds_arena *arena)
{
    const char *name = ds_format(arena, "%s (mean)", name_of_region(recording, arena));
    size_t at = 0;
    while (at < groups->count && strcmp(groups->items[at].name, name) != 0)
        at++;
    if (at == groups->count)
        ds_append(arena, groups->items, groups->count, (ds_recording_group){.name = name, .is_mean = true});

    ds_recording_group *group = &groups->items[at];
    ds_append(arena, group->recordings, group->count, *recording);
}

static void add_alone(group_list *groups, ds_recording_record *recording, ds_arena *arena)
{
    ds_recording_group group = {.name = recording->name, .count = 1, .recordings = recording};
    ds_append(arena, groups->items, groups->count, group);
}

ds_recording_group *ds_recording_groups_find(ds_store *store, const char *name, bool as_means,
                                             ds_arena *arena, size_t *count, ds_error *err)
{
    ds_recording_record *all = NULL;
    size_t all_count = 0;
    if (!ds_recordings_list(store, DS_MAIN_SET, arena, &all, &all_count, err))
        return NULL;

    group_list groups = {0};
    ds_recording_record *named = ds_recording_require(store, DS_MAIN_SET, name, arena, err);
    if (named && !as_means) {
        add_alone(&groups, named, arena);
        all_count = 0;
    }

    for (size_t i = 0; i < all_count; i++) {
        if (strcmp(all[i].family, name) != 0)
            continue;

        if (as_means)
            add_to_mean(&groups, &all[i], arena);
        else
            add_alone(&groups, &all[i], arena);
    }

    if (named && !groups.count)
        ds_error_set(err, DS_FAILURE,
                     "%s is one recording; for the mean of its subjects, give --recording %s", name,
                     named->family);
    *count = groups.count;
    return groups.items;
}

const char *ds_recording_group_model_name(const ds_recording_group *group, ds_arena *arena)
{
    if (group->is_mean)
        return name_of_region(group->recordings, arena);
    return ds_copy_text(arena, group->name);
}

uint64_t ds_recording_group_hash(const ds_recording_group *group)
{
    if (!group->is_mean)
        return group->recordings->made.inputs;

    uint64_t hash = 0;
    for (size_t i = 0; i < group->count; i++)
        hash = ds_hash_number(hash, group->recordings[i].made.inputs);
    return hash;
}

typedef struct {
    ds_store *store;
    const ds_recording_group *group;
    size_t images;
    double *stored; /* a row of one recording */
    size_t *counts; /* per image */
} averaging;

static bool add_row(const averaging *work, const ds_recording_record *recording, size_t image, double *sums,
                    ds_error *err)
{
    size_t row = 0;
    while (row < recording->rows && recording->images[row] != image)
        row++;
    if (row == recording->rows)
        return true;

    size_t size = recording->rows * sizeof *work->stored;
    if (!ds_blob_read(work->store, &recording->values, row * size, size, work->stored, err))
        return false;

    for (size_t column = 0; column < recording->rows; column++) {
        sums[recording->images[column]] += work->stored[column];
        work->counts[recording->images[column]]++;
    }
    return true;
}

static bool read_means(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    const averaging *work = context;

    for (size_t i = 0; i < count; i++) {
        double *means = out + i * work->images;
        memset(means, 0, work->images * sizeof *means);
        memset(work->counts, 0, work->images * sizeof *work->counts);

        for (size_t r = 0; r < work->group->count; r++)
            if (!add_row(work, &work->group->recordings[r], first + i, means, err))
                return false;

        for (size_t column = 0; column < work->images; column++)
            means[column] = work->counts[column] ? means[column] / (double)work->counts[column] : NAN;
    }
    return true;
}

bool ds_recording_group_source(ds_feature_source *source, ds_store *store, const ds_recording_group *group,
                               size_t images, ds_arena *arena, ds_error *err)
{
    averaging *work = ds_one(arena, averaging);
    *work = (averaging){.store = store, .group = group, .images = images};
    work->stored = ds_new(arena, double, images, err);
    work->counts = ds_new(arena, size_t, images, err);

    *source = (ds_feature_source){images, images, read_means, work};
    return work->stored && work->counts;
}
