#include "cli/call.h"
#include "labels/edit.h"

static bool accept_offers(ds_call *call, ds_address where, ds_error *err)
{
    size_t count = 0;
    if (!ds_labels_accept(call->study, where, ds_call_text(call, "rater"), &count, err))
        return false;
    if (!count)
        return ds_fail(err, "no label is on offer for %s; see `dimscope list labels %s`", call->operands[0],
                       where.model->name);
    ds_note(call->progress, "accepted %zu label%s", count, ds_plural(count));
    return true;
}

static bool discard_offers(ds_call *call, ds_address where, ds_error *err)
{
    ds_offer *offers = NULL;
    size_t count = 0;
    if (!ds_labels_left_over(call->study, where, ds_call_text(call, "rater"), &call->arena, &offers, &count,
                             err))
        return false;
    if (!count)
        return ds_fail(err, "%s has no labels from an earlier fit", call->operands[0]);
    char question[128];
    snprintf(question, sizeof question, "This drops %zu label%s of earlier fits for good.", count,
             ds_plural(count));
    if (!ds_call_confirm(call, question, err) || !ds_labels_discard(call->store, offers, count, err))
        return false;
    ds_note(call->progress, "dropped %zu label%s", count, ds_plural(count));
    return true;
}

static bool settle_offers(ds_call *call, ds_error *err)
{
    static const char *const others[] = {"note", "difficulty", "repeat", "catch"};
    bool accept = ds_call_has(call, "accept"),
         mixed = call->operand_count > 1 || (accept && ds_call_has(call, "discard"));
    for (size_t i = 0; i < DS_COUNT(others); i++)
        mixed |= ds_call_has(call, others[i]);
    if (mixed)
        return ds_fail_usage(err,
                             "--accept and --discard each take only a model or a dimension, and --rater");
    ds_address where;
    return ds_call_study(call, DS_WRITE, err) &&
           ds_address_parse(call->study, call->operands[0], &where, err) &&
           (accept ? accept_offers : discard_offers)(call, where, err);
}

static bool read_edit(const ds_call *call, ds_label_edit *edit, ds_error *err)
{
    bool catch = ds_call_has(call, "catch"), repeat = ds_call_has(call, "repeat");
    size_t difficulty = 0, grid = 0;
    if (catch && (repeat || call->operand_count > 1))
        return ds_fail_usage(err, "--catch takes a class alone, as in `dimscope label neither --catch 7`");
    if (!ds_call_count(call, "difficulty", 1, DS_HARDEST, &difficulty, err) ||
        !ds_call_count(call, "catch", 0, UINT32_MAX, &grid, err))
        return false;
    *edit = (ds_label_edit){.trial = catch    ? DS_TRIAL_CATCH
                                     : repeat ? DS_TRIAL_REPEAT
                                              : DS_TRIAL_FIRST,
                            .grid = (uint32_t)grid,
                            .rater =
                                ds_call_has(call, "rater") ? ds_call_text(call, "rater") : ds_default_rater(),
                            .sets_class = catch || call->operand_count > 1,
                            .note = ds_call_text(call, "note"),
                            .difficulty = (uint32_t)difficulty};
    if (edit->sets_class &&
        !ds_label_class_parse(call->operands[call->operand_count - 1], &edit->class, err)) {
        err->kind = DS_USAGE;
        return false;
    }
    return edit->sets_class || edit->note || difficulty ||
           ds_fail_usage(err,
                         "give a class (semantic, visual, both or neither) or --note TEXT; `dimscope list "
                         "labels` shows what there is");
}

static bool run(ds_call *call, ds_error *err)
{
    if (ds_call_has(call, "accept") || ds_call_has(call, "discard"))
        return settle_offers(call, err);
    ds_label_edit edit;
    return read_edit(call, &edit, err) && ds_call_study(call, DS_WRITE, err) &&
           (edit.trial == DS_TRIAL_CATCH ||
            ds_address_parse_dim(call->study, call->operands[0], &edit.dim, err)) &&
           ds_label_set(call->study, &edit, err);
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
            DS_OPTION_RANK,
            DS_OPTION_YES,
            {0}},
    .run = run,
};
