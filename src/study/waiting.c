#include "study/waiting.h"

#include "base/small.h"
#include "store/earlier.h"
#include "study/extraction.h"

static const char *remedy_for(const ds_features_record *earlier, const ds_model_record *model)
{
    if (*earlier->recording)
        return "import a recording of them all, and `dimscope compute --recording` fits it";
    if (earlier->kind != DS_SOURCE_FEATURES)
        return "`dimscope import similarity --replace` takes a matrix of them all";
    if (ds_features_were_extracted(earlier, model))
        return "`dimscope extract` adds them";
    return "`dimscope import features` adds them";
}

bool ds_model_describe_wait(const ds_study *study, const ds_model *model, ds_arena *arena, const char **text,
                            ds_error *err)
{
    *text = NULL;
    ds_features_record *earlier = NULL;
    if (!model->input && !ds_earlier_features_get(study->store, model->record->id, arena, &earlier, err))
        return false;
    if (!earlier)
        return true;

    size_t lacking = study->images->count - earlier->rows;
    *text = ds_format(arena, "lacks the %s appended %s%s; %s", ds_count_text(lacking).text,
                      ds_images_noun(study->images), ds_plural(lacking), remedy_for(earlier, model->record));
    return true;
}

static bool check_waiting(const ds_study *study, const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    const char *first = NULL;
    size_t waiting = 0, usable = 0;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        const char *text = NULL;
        if (!ds_model_describe_wait(study, model, arena, &text, err))
            return false;

        usable += model->input || model->fit;
        waiting += text != NULL;
        if (text && !first)
            first = ds_format(arena, "%s %s", model->name, text);
    }

    if (waiting && !usable)
        return ds_fail(err, "no model covers all the %ss: %s", ds_images_noun(study->images), first);
    if (waiting)
        ds_warn(progress, "leaving out %zu model%s: %s", waiting, ds_plural(waiting), first);
    return true;
}

bool ds_study_check_waiting(const ds_study *study, const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = check_waiting(study, progress, &arena, err);
    ds_arena_free(&arena);
    return ok;
}
