#include "base/small.h"
#include "cli/call.h"
#include "labels/edit.h"

static bool accept_offers(ds_call *call, const ds_leftover_labels *leftovers, ds_error *err)
{
    size_t count = 0;
    if (!ds_leftover_labels_accept(call->store, leftovers, &count, err))
        return false;
    if (!count)
        return ds_fail(err, "no label is on offer for %s; see `dimscope list labels %s`", call->operands[0],
                       leftovers->model->name);

    ds_note(call->progress, "accepted %zu label%s", count, ds_plural(count));
    return true;
}

static bool discard_offers(ds_call *call, const ds_leftover_labels *leftovers, ds_error *err)
{
    size_t count = leftovers->count;
    if (!count)
        return ds_fail(err, "%s has no labels from an earlier fit", call->operands[0]);

    const char *question =
        ds_format(&call->arena, "This drops %zu label%s of earlier fits for good.", count, ds_plural(count));
    if (!ds_call_confirm(call, question, err))
        return false;
    if (!ds_leftover_labels_discard(call->store, leftovers, err))
        return false;

    ds_note(call->progress, "dropped %zu label%s", count, ds_plural(count));
    return true;
}

static bool asks_for_an_edit(const ds_call *call)
{
    static const char *const options[] = {"note", "difficulty", "repeat", "catch"};
    for (size_t i = 0; i < DS_COUNT(options); i++) {
        if (ds_call_has(call, options[i]))
            return true;
    }
    return call->operand_count > 1;
}

static bool settle_offers(ds_call *call, ds_error *err)
{
    bool accepts = ds_call_has(call, "accept");
    if (asks_for_an_edit(call) || (accepts && ds_call_has(call, "discard")))
        return ds_fail_usage(err,
                             "--accept and --discard each take only a model or a dimension, and --rater");

    ds_address where;
    if (!ds_call_study(call, DS_WRITE, err))
        return false;
    if (!ds_address_parse(call->study, call->operands[0], &where, err))
        return false;

    ds_leftover_labels leftovers;
    if (!ds_leftover_labels_find(call->study, where, ds_call_text(call, "rater"), &call->arena, &leftovers,
                                 err))
        return false;

    if (accepts)
        return accept_offers(call, &leftovers, err);
    return discard_offers(call, &leftovers, err);
}

static bool read_trial(const ds_call *call, ds_label_edit *edit, ds_error *err)
{
    if (ds_call_has(call, "repeat"))
        edit->trial = DS_TRIAL_REPEAT;
    if (!ds_call_has(call, "catch"))
        return true;

    if (edit->trial == DS_TRIAL_REPEAT || call->operand_count > 1)
        return ds_fail_usage(err, "--catch takes a class alone, as in `dimscope label neither --catch 7`");

    size_t grid = 0;
    if (!ds_call_count(call, "catch", 0, UINT32_MAX, &grid, err))
        return false;

    edit->trial = DS_TRIAL_CATCH;
    edit->grid = (uint32_t)grid;
    return true;
}

static bool read_edit(const ds_call *call, ds_label_edit *edit, ds_error *err)
{
    *edit = (ds_label_edit){.rater = ds_call_text(call, "rater"), .note = ds_call_text(call, "note")};
    if (!read_trial(call, edit, err))
        return false;

    size_t difficulty = 0;
    if (!ds_call_count(call, "difficulty", 1, DS_HARDEST, &difficulty, err))
        return false;
    edit->difficulty = (uint32_t)difficulty;

    const char *last = call->operands[call->operand_count - 1];
    edit->sets_class = edit->trial == DS_TRIAL_CATCH || call->operand_count > 1;
    if (edit->sets_class && !ds_label_class_parse(last, &edit->class, err)) {
        err->kind = DS_USAGE;
        return false;
    }

    if (!edit->sets_class && !edit->note && !edit->difficulty)
        return ds_fail_usage(err, "give a class (semantic, visual, both or neither) or --note TEXT; "
                                  "`dimscope list labels` shows what there is");
    return true;
}

static bool read_column(ds_call *call, ds_shown_column *column, ds_error *err)
{
    const char *handed_over = ds_call_text(call, "shown");
    if (handed_over)
        return ds_shown_column_take_over(handed_over, &call->arena, column, err);

    ds_address dim;
    if (!ds_call_study(call, DS_WRITE, err))
        return false;
    if (!ds_address_parse_dim(call->study, call->operands[0], &dim, err))
        return false;
    return ds_shown_column_read(call->study, dim, &call->arena, column, err);
}

static bool run(ds_call *call, ds_error *err)
{
    if (ds_call_has(call, "accept") || ds_call_has(call, "discard"))
        return settle_offers(call, err);

    ds_label_edit edit;
    if (!read_edit(call, &edit, err))
        return false;
    if (edit.trial != DS_TRIAL_CATCH && !read_column(call, &edit.column, err))
        return false;

    if (!ds_call_store(call, DS_WRITE, err))
        return false;
    return ds_label_set(call->store, &edit, err);
}

const ds_command ds_command_label = {
    .operands = "MODEL:K [semantic|visual|both|neither|none]",
    .least = 1,
    .most = 2,
    .details =
        "Each rater has one class and one note for a dimension. `none` takes the class away, and an empty "
        "--note the note. The rater is $DIMSCOPE_RATER, else your login name.\n\n"
        "A label belongs to the very column that you saw. After a refit it is kept, and offered on the "
        "dimension that is most like that column: see `dimscope list labels`, then --accept.\n\n"
        "  dimscope label resnet18:3 semantic --note 'birds on water'\n"
        "  dimscope label resnet18 --accept",
    .options =
        (const ds_option[]){
            {"note", "TEXT", "free text about the dimension", 0},
            {"rater", "NAME", "label as this rater, or accept or discard only theirs", 0},
            {"difficulty", "N", "how hard it was to choose, from 1 (very easy) to 7", 0},
            {"accept", NULL, "take the labels on offer, for a dimension or a whole MODEL", 0},
            {"discard", NULL, "drop the labels of earlier fits, likewise", 0},
            {"repeat", NULL, "this is a second showing, which tests the rater and is no vote", 0},
            {"catch", "GRID", "the class, given alone, is for this grid of random images", 0},
            {"shown", "FILE", NULL, 0}, /* the explorer's: see labels/shown.h */
            DS_OPTION_RANK,
            DS_OPTION_YES,
            {0}},
    .run = run,
};
