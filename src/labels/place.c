/* Which column a row of ratings is about. A refit renumbers the dimensions, so a number alone says that only
 * while its model has had one fit. */
#include "labels/private.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool names_fit(const char *text, const ds_fit_record *fit)
{
    /* A spreadsheet drops the leading zeros of a name that is all digits. */
    ds_short_text own = ds_fit_text(fit);
    return strcasecmp(text + strspn(text, "0"), own.text + strspn(own.text, "0")) == 0;
}

/* The model's fit among words " MODEL@FIT", or "". Tables that were pasted together may name several, and no
 * row can then be taken for the present one. */
static ds_short_text exported_fit(const char *words, const char *model, const ds_fit_record *present)
{
    ds_short_text found = {""};
    size_t length = strlen(model);

    for (const char *blank = strchr(words, ' '); blank; blank = strchr(blank + 1, ' ')) {
        const char *word = blank + 1;
        if (strncmp(word, model, length) != 0 || word[length] != '@')
            continue;

        const char *fit = word + length + 1;
        snprintf(found.text, sizeof found.text, "%.*s", (int)strcspn(fit, " "), fit);
        if (!names_fit(found.text, present))
            break;
    }
    return found;
}

static bool check_fit(const ds_rating_row *row, const ds_rating_rows *table, const ds_fit_record *fit,
                      bool fit_is_given, ds_error *err)
{
    const char *model = row->rating.model;
    ds_short_text present = ds_fit_text(fit);
    ds_short_text exported = {""};
    if (!*row->fit)
        exported = exported_fit(table->exported_fits, model, fit);
    const char *named = *row->fit ? row->fit : exported.text;

    if (*named && !names_fit(named, fit))
        return ds_fail(err,
                       "this rates the fit %.40s of %s, which is gone or is at another --rank; the present "
                       "one is %s, and its dimensions have other numbers",
                       named, model, present.text);

    bool was_refitted = fit->previous.hash != 0;
    if (!*named && was_refitted && !fit_is_given)
        return ds_fail(err,
                       "this row names no fit, and a refit of %s has renumbered its dimensions; if it rates "
                       "the present fit, add a column `fit` with %s",
                       model, present.text);
    return true;
}

static void place_by_hash(ds_label_record *label, const ds_fit_record *fit)
{
    size_t dim = ds_label_dim(label, fit);
    if (dim != DS_NONE)
        label->dim = dim;
    else if (label->dim == DS_NONE)
        label->dim = 0;
}

bool ds_rating_row_place(ds_rating_row *row, const ds_rating_rows *table, const ds_fit_record *fit,
                         bool fit_is_given, ds_error *err)
{
    ds_label_record *label = &row->rating.record;
    label->slot = ds_label_slot(label->rater, label->trial);
    if (fit)
        label->rank = fit->rank;

    if (row->has_hash) {
        place_by_hash(label, fit);
        return true;
    }

    if (!fit)
        return ds_fail(err, "%s is not fitted at that rank; run `dimscope compute` first", row->rating.model);
    if (!check_fit(row, table, fit, fit_is_given, err))
        return false;
    if (label->dim >= fit->width)
        return ds_fail(err, "%s has no dimension %zu; at rank %zu they run from 0 to %zu", row->rating.model,
                       (size_t)label->dim, (size_t)fit->rank, fit->width - 1);

    label->column = fit->dims[label->dim].hash;
    return true;
}
