#include "cli/call.h"
#include "import/triplets/import.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_triplet_import import = {.path_count = call->operand_count,
                                .paths = call->operands,
                                .concepts = ds_call_text(call, "concepts"),
                                .base = ds_call_choice(call, "base", 0),
                                .columns = ds_call_text(call, "columns"),
                                .replace = ds_call_has(call, "replace"),
                                .dry_run = ds_call_has(call, "dry-run")};
    const ds_study *study = ds_call_study(call, import.dry_run ? DS_READ : DS_WRITE, err);
    if (!study || !ds_study_need_images(study, err))
        return false;

    if (!ds_import_triplets(study->store, study->images, &import, call->progress, err))
        return false;
    if (import.dry_run)
        ds_note(call->progress, DS_DRY_RUN_NOTE);
    return true;
}

const ds_command ds_command_import_triplets = {
    .operands = "FILE...",
    .least = 1,
    .most = DS_NONE,
    .details =
        "Each row of a table or an array is a trial: three indices or names, the odd one last. The files "
        "together are the store's one set of trials. `dimscope analyze triplets` scores the models on "
        "them.\n\n"
        "With --columns A,B,C,CHOICE the three are as they were shown, and CHOICE is the place of the odd "
        "one: 1, 2 or 3. The headings image1, image2, image3 and choice need no option.\n\n"
        "An index is a line of the --concepts list, which names categories or images. A category stands "
        "for its picture *_01b.*, or else its first. Without a list, the indices count the store's "
        "categories, or its images if it has none.\n\n"
        "  dimscope import triplets train.txt test.txt --concepts concepts.txt",
    .options = (const ds_option[]){{"concepts", "LIST", "a list that names each index", 0},
                                   {"base", "0|1", "the first index (default: 0)", 0},
                                   {"columns", "A,B,ODD",
                                    "among further columns, these: by heading, or numbered from 1", 0},
                                   {"replace", NULL, "drop the trials that the store has", 0},
                                   DS_OPTION_DRY_RUN,
                                   {0}},
    .run = run,
};
