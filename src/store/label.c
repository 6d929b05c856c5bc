#include "store/label.h"

#include "base/hash.h"
#include "base/unicode.h"

static void code_label(ds_codec *codec, void *record)
{
    ds_label_record *label = record;
    ds_code_text(codec, &label->rater);
    bool was_read = !codec->out && !codec->failed;
    if (was_read)
        label->rater = ds_compose(codec->arena, label->rater);

    ds_code_u32(codec, &label->trial);
    ds_code_u32(codec, &label->class);
    ds_code_u32(codec, &label->difficulty);
    ds_code_text(codec, &label->note);
    ds_code_u32(codec, &label->rater_count);
    for (size_t i = 0; i < DS_CLASS_COUNT; i++)
        ds_code_u32(codec, &label->votes[i]);
    ds_code_u64(codec, &label->time);
    ds_code_u64(codec, &label->rank);
    ds_code_u64(codec, &label->dim);
    ds_code_blob(codec, &label->loadings);
}

const ds_record_type ds_label_type = {
    .tag = 'L', .name = "label", .size = sizeof(ds_label_record), .code = code_label, .model_parts = 1};

uint64_t ds_label_slot(const char *rater, ds_trial_kind trial)
{
    return ds_hash_number(ds_hash_text(0, rater), trial);
}

const char *ds_label_class_name(ds_label_class class)
{
    static const char *const names[] = {"semantic", "visual", "both", "neither"};
    return (size_t) class < DS_COUNT(names) ? names[class] : "";
}

const char *ds_trial_kind_name(ds_trial_kind trial)
{
    static const char *const names[] = {"first", "repeat", "catch"};
    return (size_t)trial < DS_COUNT(names) ? names[trial] : "";
}
