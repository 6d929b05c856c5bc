/* dimscope: runs the commands that only read, and becomes dimscope-worker for the others. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/frame.h"

#define FRONT(symbol, name, summary) {name, summary, &ds_command_##symbol},
#define WORKER(symbol, name, summary) {name, summary, NULL},
const ds_listed_command ds_commands[] = {
#include "cli/commands.def"
#include "cli/unlisted_commands.def"
};
const size_t ds_command_count = DS_COUNT(ds_commands);

static int become_worker(char **argv)
{
    /* OpenBLAS starts its threads before main, and we bring our own. Its OpenMP build reads the second. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    setenv("OMP_NUM_THREADS", "1", 1);

    argv[0] = (char *)ds_part_path(DS_WORKER_PROGRAM);
    execv(argv[0], argv);

    ds_error err;
    ds_error_set_errno(&err, "cannot run %s", argv[0]);
    ds_print_error(&err);
    return 1;
}

/* For the shells' completion functions, which cannot know where the installation is. */
static int become_completer(char **argv)
{
    argv[0] = (char *)ds_part_path(DS_COMPLETION_PROGRAM);
    argv[1] = (char *)ds_part_path(DS_FRONT_PROGRAM);
    execv(argv[0], argv);
    return 1;
}

static int list_group(int argc, char **argv, int group)
{
    const char *next = group + 1 < argc ? argv[group + 1] : NULL;
    bool asked = next && (!strcmp(next, "--help") || !strcmp(next, "-h"));
    if (asked) {
        ds_print_overview(argv[group], stdout);
        return EXIT_SUCCESS;
    }

    if (next) {
        ds_error err;
        ds_error_set(&err, DS_USAGE, "there is no command '%s %s'", argv[group], next);
        ds_print_error(&err);
    }
    ds_print_overview(argv[group], stderr);
    return DS_EXIT_USAGE;
}

/* A word that is no command is taken for a model, but may be a mistyped command. */
static bool check_first_word(ds_call *call, ds_error *err)
{
    if (!call->operand_count)
        return true;

    const char *word = call->operands[0];
    bool names_dimension = strpbrk(word, ":@") || strstr(word, "__d");
    if (names_dimension)
        return true;

    ds_model_record *model = NULL;
    if (ds_store_exists(call->store_path)) {
        if (!ds_call_store(call, DS_READ, err))
            return false;
        if (!ds_model_find(call->store, word, &call->arena, &model, err))
            return false;
    }

    if (!model)
        return ds_fail_usage(err, "'%s' is neither a command nor a model of %s", word, call->store_path);
    return true;
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--version")) {
        printf("dimscope %s (store format %d)\n", PACKAGE_VERSION, DS_STORE_FORMAT);
        return 0;
    }
    if (argc > 1 && !strcmp(argv[1], "--complete"))
        return become_completer(argv);

    ds_found_command found = ds_find_command(argc, argv);
    if (!found.listed)
        return list_group(argc, argv, found.first);
    if (!found.listed->command)
        return become_worker(argv);

    if (!found.first)
        return ds_call_main(argc, argv, found, check_first_word);
    return ds_call_main(argc, argv, found, NULL);
}
