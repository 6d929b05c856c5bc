/* From what a user typed to a model or a dimension, with errors that say what there is. */
#include "study/study.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "study/waiting.h"

enum { MOST_SUGGESTIONS = 8 };

static void list_names(const ds_study *study, const char *part, ds_buffer *out)
{
    size_t count = 0;

    for (size_t i = 0; i < study->model_count; i++) {
        const char *name = study->models[i].name;
        if (!strcasestr(name, part))
            continue;

        if (count < MOST_SUGGESTIONS)
            ds_buffer_format(out, "%s%s", count ? ", " : "", name);
        count++;
    }

    if (count > MOST_SUGGESTIONS)
        ds_buffer_format(out, " and %zu more (`dimscope list models`)", count - MOST_SUGGESTIONS);
}

const ds_model *ds_study_model(const ds_study *study, const char *name, ds_error *err)
{
    const ds_model *model = ds_study_find(study, name);
    if (model)
        return model;

    ds_buffer names = {0};
    list_names(study, name, &names);
    if (!names.size)
        list_names(study, "", &names);

    const char *advice = names.size ? "it has " : "add one with `dimscope import features`";
    ds_error_set(err, DS_FAILURE, "%s has no model named '%.200s'; %s%s", ds_store_path(study->store), name,
                 advice, ds_buffer_string(&names));
    ds_buffer_free(&names);
    return NULL;
}

bool ds_study_need_images(const ds_study *study, ds_error *err)
{
    if (study->images->count > 0)
        return true;
    return ds_fail(err, "%s has no images yet; run `dimscope import images DIR`",
                   ds_store_path(study->store));
}

static bool check_not_waiting(const ds_study *study, const ds_model *model, ds_error *err)
{
    ds_arena arena = {0};
    const char *wait = NULL;
    bool ok = ds_model_describe_wait(study, model, &arena, &wait, err);
    if (ok && wait)
        ok = ds_fail(err, "%s %s", model->name, wait);

    ds_arena_free(&arena);
    return ok;
}

bool ds_study_need_fit(const ds_study *study, const ds_model *model, ds_error *err)
{
    if (model->fit)
        return true;

    if (!check_not_waiting(study, model, err))
        return false;
    if (!model->input)
        return ds_fail(err,
                       "%s has no embedding at rank %zu, and no features to fit one from; choose another "
                       "--rank, or add them with `dimscope import features`",
                       model->name, study->rank);
    return ds_fail(err, "%s is not fitted at rank %zu; run `dimscope compute --rank %zu`", model->name,
                   study->rank, study->rank);
}

ds_short_text ds_fit_text(const ds_fit_record *fit)
{
    ds_short_text label;
    snprintf(label.text, sizeof label.text, "%08" PRIx64, fit->w.hash >> 32);
    return label;
}

static bool check_fit(const ds_model *model, const char *fit, const char *text, ds_error *err)
{
    ds_short_text present = ds_fit_text(model->fit);
    if (strcmp(fit, present.text) == 0)
        return true;

    return ds_fail(
        err, "%s: that fit is gone, or is at another --rank; %s is now @%s (see `dimscope list changes %s`)",
        text, model->name, present.text, model->name);
}

static bool parse_dim(const char *number, const char *text, ds_address *address, ds_error *err)
{
    const ds_model *model = address->model;
    uint64_t dim = 0;

    if (!ds_parse_count(number, &dim))
        return ds_fail_usage(err, "'%s' is no dimension; write MODEL:K, as in %s:0", text, model->name);
    if (dim >= model->fit->width)
        return ds_fail(err, "%s has no dimension %s; they run from 0 to %zu", model->name, number,
                       model->fit->width - 1);

    address->dim = dim;
    return true;
}

bool ds_address_parse(const ds_study *study, const char *text, ds_address *address, ds_error *err)
{
    char name[1024];
    snprintf(name, sizeof name, "%s", text);
    const char *fit = ds_text_cut(name, "@");
    const char *number = ds_text_cut(name, ":");
    if (!number && !ds_study_find(study, name))
        number = ds_text_cut(name, "__d");

    const ds_model *model = ds_study_model(study, name, err);
    *address = (ds_address){model, DS_NONE};
    if (!model)
        return false;
    if (!fit && !number)
        return true;

    if (!ds_study_need_fit(study, model, err))
        return false;
    if (fit && !check_fit(model, fit, text, err))
        return false;
    if (!number)
        return true;
    return parse_dim(number, text, address, err);
}

bool ds_address_parse_dim(const ds_study *study, const char *text, ds_address *address, ds_error *err)
{
    if (!ds_address_parse(study, text, address, err))
        return false;

    if (address->dim == DS_NONE)
        return ds_fail_usage(err, "'%s' is a whole model; name a dimension, as in %s:0", text,
                             address->model->name);
    return true;
}
