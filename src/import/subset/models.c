/* Models in a subset, with their metadata and labels. */
#include "import/subset/private.h"

#include "store/label.h"
#include "store/published.h"

/* They name their embedding, and count only where the subset has all of it. */
static bool take_published(const ds_subset_model *work, ds_error *err)
{
    ds_subset *subset = work->subset;
    ds_published_record *all = NULL;
    size_t count = 0;
    if (!ds_record_list(subset->from, &ds_published_type, work->model->record->key, 1, &subset->arena, &all,
                        &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        all[i].model = work->id;
        if (!ds_subset_stage(subset, &ds_published_type, &all[i], err))
            return false;
    }
    return true;
}

/* Each keeps the subset's part of its loadings, by which it is offered on the new dimensions. */
static bool take_labels(ds_subset *subset, uint64_t old_id, uint64_t id, ds_error *err)
{
    ds_label_record *labels = NULL;
    size_t count = 0;
    if (!ds_record_list(subset->from, &ds_label_type, DS_KEY(old_id), 1, &subset->arena, &labels, &count,
                        err))
        return false;

    /* The raters of one column are neighbours, and share its blob. */
    uint64_t last_id = 0;
    ds_blob last_cut = {0};
    for (ds_label_record *label = labels; label < labels + count; label++) {
        if (label->loadings.id != last_id) {
            size_t height = label->loadings.size / sizeof(float);
            last_id = label->loadings.id;
            last_cut = label->loadings;
            if (!ds_subset_cut_blob(subset, &last_cut, 1, height, subset->rows,
                                    ds_subset_count_within(subset, height), err))
                return false;
        }

        label->model = id;
        label->loadings = last_cut;
        if (!ds_subset_stage(subset, &ds_label_type, label, err))
            return false;
    }
    return true;
}

static bool take_model(ds_subset *subset, ds_model_record *record, ds_error *err)
{
    ds_subset_model work = {.subset = subset, .model = ds_study_find_id(subset->study, record->id)};
    if (!work.model)
        return true;
    if (!ds_store_new_id(subset->to, &work.id, err))
        return false;

    if (!ds_subset_take_features(&work, record, err) || !ds_subset_take_fits(&work, err))
        return false;
    if (!take_published(&work, err) || !take_labels(subset, record->id, work.id, err))
        return false;

    record->id = work.id;
    return ds_subset_stage(subset, &ds_model_type, record, err);
}

bool ds_subset_take_models(ds_subset *subset, ds_error *err)
{
    /* In the order of their ids, since the older of two twins gives them their network. */
    ds_model_record *records = NULL;
    size_t count = 0;
    if (!ds_record_list(subset->from, &ds_model_type, DS_KEY(0), 0, &subset->arena, &records, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (!ds_progress_report(subset->progress, (double)i / (double)count, err, "copying models"))
            return false;
        if (!take_model(subset, &records[i], err))
            return false;
    }

    /* The answers to catch grids, which are of no model. */
    return take_labels(subset, 0, 0, err);
}
