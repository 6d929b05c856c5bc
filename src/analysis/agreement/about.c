#include <string.h>

#include "analysis/needs.h"
#include "labels/labels.h"

static bool has_second_rater(const ds_label_list *labels)
{
    for (size_t i = 0; i < labels->count; i++) {
        const ds_label_record *label = &labels->records[i];
        size_t votes = 0;
        for (size_t c = 0; c < DS_CLASS_COUNT; c++)
            votes += label->votes[c];

        bool by_another = !label->rater_count && strcmp(label->rater, labels->records[0].rater) != 0;
        if (votes > 1 || by_another)
            return true;
    }
    return false;
}

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)request;
    ds_label_list labels;
    if (!ds_labels_load(study, arena, &labels, err))
        return false;

    if (!has_second_rater(&labels))
        ds_lack(inputs, "the labels of two or more raters", "label --rater NAME");
    return true;
}

const ds_analysis ds_analysis_agreement = {
    .name = "agreement",
    .question = DS_QUESTION_MEANING,
    .paper = DS_MAHNER_2026,
    .group = "content",
    .method = 2,
    .summary = "how well raters agree",
    .details = "Agreement with the majority and split-half agreement, over the dimensions that two or more "
               "raters have labelled, and each rater's consistency on repeats and catch grids. Chance and p "
               "come from shuffling each rater's answers over the dimensions.",
    .options = DS_NO_OPTIONS,
    .needs = DS_INPUT_FIT | DS_INPUT_LABELS,
    .least_models = 1,
    .refine = refine,
};
