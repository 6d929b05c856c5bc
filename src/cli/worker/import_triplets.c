#include "cli/call.h"
#include "import/triplets/import.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_triplet_import import = {call->operand_count,
                                call->operands,
                                ds_call_text(call, "concepts"),
                                ds_call_choice(call, "base", 0),
                                ds_call_has(call, "dry-run"),
                                ds_call_text(call, "columns")};
    const ds_study *study = ds_call_study(call, import.dry_run ? DS_READ : DS_WRITE, err);
    if (!study || !ds_study_need_images(study, err) ||
        !ds_import_triplets(study->store, study->images, &import, call->progress, err))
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
        "Each line is a trial: three indices, the odd one last. The files together replace the trials "
        "that the store has. `dimscope analyze triplets` scores the models on them.\n\n"
        "With --columns A,B,C,CHOICE the three are as they were shown, and CHOICE is the place of the odd "
        "one: 1, 2 or 3. The headings image1, image2, image3 and choice need no option.\n\n"
        "An index is a line of the --concepts list, which names categories or images. A category stands "
        "for its picture *_01b.*, or else its first. Without a list, the indices count the store's "
        "categories, or its images if it has none.\n\n"
        "  dimscope import triplets train.txt test.txt --concepts concepts.txt",
    .options = (const ds_option[]){{"concepts", "LIST", "a text file that names each index, one a line", 0},
                                   {"base", "0|1", "the first index (default: 0)", 0},
                                   {"columns", "A,B,ODD",
                                    "among further columns, these: by heading, or numbered from 1", 0},
                                   DS_OPTION_DRY_RUN,
                                   {0}},
    .run = run,
};
