#include "cli/call.h"
#include "tui/explorer.h"

static bool explore(ds_call *call, ds_error *err)
{
    ds_explorer_options options = {
        .program = ds_part_path(DS_FRONT_PROGRAM),
        .store_path = call->store_path,
        .address = call->operand_count ? call->operands[0] : NULL,
        .welcomes = ds_call_has(call, "welcome"),
        .charset = ds_call_text(call, "charset"),
        .images = ds_call_text(call, "images"),
        .colors = ds_call_text(call, "colors"),
        .mouse = ds_call_has(call, "mouse") ? "on" : NULL,
    };
    if (ds_store_exists(call->store_path) && !ds_call_store(call, DS_READ, err))
        return false;
    /* Jobs that cannot be resumed show as interrupted, which is no reason not to browse. */
    if (call->store)
        ds_call_resume_jobs(call, err);
    /* The explorer opens the store itself, and a process may have it open only once. */
    ds_store_close(call->store);
    call->store = NULL;
    return ds_call_count(call, "rank", 1, DS_MAX_RANK, &options.rank, err) && ds_explore(&options, err);
}

const ds_command ds_command_explore = {
    .operands = "[MODEL[:K]]",
    .most = 1,
    .details = "Opens at the model or dimension, if one is given. ? lists the keys, and so does "
               "dimscope-keys(7). These options override $XDG_CONFIG_HOME/dimscope/settings.",
    .options =
        (const ds_option[]){{"charset", "auto|braille|blocks|ascii", "what charts are drawn with", 0},
                            {"images", "auto|kitty|iterm|sixel|blocks|none", "how pictures are shown", 0},
                            {"colors", "auto|24bit|256|8|none", "how many colours the terminal has", 0},
                            {"mouse", NULL, "take clicks and the wheel", 0},
                            {"welcome", NULL, "explain the first screen, as the demo does", 0},
                            DS_OPTION_RANK,
                            {0}},
    .run = explore,
};
