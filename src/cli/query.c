#include "cli/query.h"

#include <string.h>
#include <sys/stat.h>

#include "base/small.h"
#include "format/names.h"
#include "study/names.h"

const ds_option ds_find_options[] = {
    {"least", "R", "list the dimensions that correlate at least this much (default 0.2)", 0},
    DS_OPTION_RANK,
    DS_OPTIONS_TABLE,
    {0},
};

static bool names_picture(const char *word)
{
    if (ds_name_is_picture(word))
        return true;

    /* A file that happens to be called "bird" does not hide the word. */
    struct stat file;
    return strpbrk(word, "./") && stat(word, &file) == 0 && S_ISREG(file.st_mode);
}

static bool read_operands(ds_call *call, ds_query *query, ds_error *err)
{
    char *text = ds_copy_text(&call->arena, call->operands[0]);
    for (size_t i = 1; i < call->operand_count; i++)
        text = ds_format(&call->arena, "%s %s", text, call->operands[i]);

    for (size_t i = 0; i < call->operand_count; i++)
        query->is_picture |= names_picture(call->operands[i]);
    if (query->is_picture && call->operand_count > 1)
        return ds_fail_usage(err, "find takes words, or one picture");

    query->text = query->is_picture ? text : ds_cell_trim(text);
    if (!*query->text)
        return ds_fail_usage(err, "find needs words, or a picture");
    return true;
}

bool ds_call_query(ds_call *call, ds_query *query, ds_error *err)
{
    *query = (ds_query){.least = DS_USUALLY_FOUND_FROM};
    if (!ds_call_number(call, "least", 0, 1, &query->least, err))
        return false;
    if (!read_operands(call, query, err))
        return false;

    return ds_call_study(call, DS_READ, err) != NULL;
}

static void warn_of_unnamed(const ds_call *call)
{
    const ds_study *study = call->study;
    size_t unnamed = 0;
    for (size_t i = 0; i < study->model_count; i++)
        unnamed += ds_model_awaits_names(study, &study->models[i]);

    if (unnamed)
        ds_warn(call->progress, "%zu model%s left out, for want of names; run `dimscope compute --rank %zu`",
                unnamed, unnamed == 1 ? " is" : "s are", study->rank);
}

bool ds_call_print_found(ds_call *call, ds_query query, const ds_table *found, ds_error *err)
{
    if (!ds_call_print(call, found, err))
        return false;

    warn_of_unnamed(call);
    if (found->row_count)
        return true;

    if (call->study->words)
        ds_note(call->progress, "no dimension goes with '%s' as much as r = %g; see --least", query.text,
                query.least);
    else
        ds_note(call->progress,
                "no note, label or look with '%s' fits a dimension; after `dimscope describe`, "
                "any word can be found",
                query.text);
    return true;
}
