#include "cli/worker/import_rows.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_image_import import = {.are_texts = true, .column = ds_call_text(call, "column")};
    return ds_call_import_rows(call, import, err);
}

const ds_command ds_command_import_items = {
    .operands = "LIST|TABLE",
    .least = 1,
    .most = 1,
    .details =
        "Creates a store whose items are words or sentences, for `dimscope extract` to run text models on. "
        "They are shown wherever pictures would be.\n\n"
        "In a list, each line is an item, whatever it says. A table (.csv, .tsv, .json, .xlsx, Parquet) has "
        "them in the column `item`, `word`, `sentence` or `text` and may have `category` and further "
        "labels. On a store that has its items, a table attaches labels to them.\n\n"
        "  dimscope import items words.txt\n"
        "  dimscope import items stimuli.csv --column prime",
    .options = (const ds_option[]){{"column", "HEADING", "the table's column that holds the items", 0},
                                   {"append", NULL, "add those that the store lacks", 0},
                                   {"replace", NULL, "let empty cells erase labels", 0},
                                   DS_OPTION_DRY_RUN,
                                   DS_OPTION_THREADS,
                                   {0}},
    .run = run,
};
