/* From argv to a command, its options and its operands. */
#include "cli/frame.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/small.h"

/* Codes from getopt_long, besides the options' letters. */
enum { OPERAND = 1, FIRST_LONG_ONLY = 256 };

static const ds_option COMMON_OPTIONS[] = {
    {"store", "STORE", "the study (default: $DIMSCOPE_STORE, else ./study.dims)", 's'},
    {"help", NULL, "print this", 'h'},
    {"rank", "R", NULL, 0}, /* without help it is not shown; a command that uses it declares it */
};

/* How many arguments an option that may precede the command takes up; 0 if the word is not one. */
static int common_option_length(const char *word)
{
    if (!strcmp(word, "-s") || !strcmp(word, "--store") || !strcmp(word, "--rank"))
        return 2;
    if (ds_text_starts(word, "-s") || ds_text_starts(word, "--store=") || ds_text_starts(word, "--rank="))
        return 1;
    return 0;
}

static int skip_common_options(int argc, char **argv, int at)
{
    while (at < argc && common_option_length(argv[at]))
        at += common_option_length(argv[at]);
    return DS_MIN(at, argc);
}

/* What follows `word` in a command's name: "" or its second word. NULL if it does not start with it. */
static const char *rest_of_name(const char *name, const char *word)
{
    size_t length = strcspn(name, " ");
    if (strlen(word) != length || strncmp(name, word, length) != 0)
        return NULL;

    return name + length + strspn(name + length, " ");
}

ds_found_command ds_find_command(int argc, char **argv)
{
    int first = skip_common_options(argc, argv, 1);
    int second = skip_common_options(argc, argv, first + 1);
    ds_found_command found = {&ds_commands[0], 0, 0};
    if (first == argc)
        return found;

    /* A command of two words wins over one of one word, and that over a mere group such as `import`. */
    for (size_t i = 0; i < ds_command_count; i++) {
        const char *rest = rest_of_name(ds_commands[i].name, argv[first]);
        if (!rest)
            continue;

        if (!*rest)
            found = (ds_found_command){&ds_commands[i], first, 0};
        else if (second < argc && !strcmp(rest, argv[second]))
            return (ds_found_command){&ds_commands[i], first, second};
        else if (!found.first)
            found = (ds_found_command){NULL, first, 0};
    }
    return found;
}

static size_t count_options(const ds_option *options)
{
    size_t count = 0;

    while (options && options[count].name)
        count++;
    return count;
}

/* The first declaration of a name wins. */
static void add_new_options(ds_option *all, const ds_option *more, size_t count)
{
    if (!more)
        return;

    for (size_t i = 0; i < count; i++)
        if (!ds_option_find(all, more[i].name))
            all[count_options(all)] = more[i];
}

const ds_option *ds_all_options(const ds_command *command, ds_arena *arena, ds_error *err)
{
    const ds_option *more = NULL;
    if (command->more_options) {
        more = command->more_options(arena, err);
        if (!more)
            return NULL;
    }

    size_t own_count = count_options(command->options);
    size_t more_count = count_options(more);
    ds_option *all = ds_few(arena, ds_option, own_count + more_count + DS_COUNT(COMMON_OPTIONS) + 1);

    add_new_options(all, command->options, own_count);
    add_new_options(all, more, more_count);
    add_new_options(all, COMMON_OPTIONS, DS_COUNT(COMMON_OPTIONS));
    return all;
}

/* The options as getopt_long takes them. */
typedef struct {
    const ds_option *options;
    struct option *longs;
    char *letters;
} option_syntax;

static option_syntax make_syntax(const ds_option *options, ds_arena *arena)
{
    /* Operands come back in order, and a missing value as ':'. */
    static const char manner[] = "-:";
    size_t count = count_options(options);
    option_syntax syntax = {
        .options = options,
        .longs = ds_few(arena, struct option, count + 1),
        .letters = ds_few(arena, char, sizeof manner + 2 * count),
    };

    char *end = stpcpy(syntax.letters, manner);
    for (size_t i = 0; i < count; i++) {
        const ds_option *option = &options[i];
        syntax.longs[i] =
            (struct option){option->name, option->value != NULL, NULL, FIRST_LONG_ONLY + (int)i};
        if (!option->letter)
            continue;

        syntax.longs[i].val = (unsigned char)option->letter;
        *end++ = option->letter;
        if (option->value)
            *end++ = ':';
    }
    return syntax;
}

static bool add_given(ds_call *call, const option_syntax *syntax, int code, ds_error *err)
{
    size_t at = 0;
    while (syntax->longs[at].val != code)
        at++;

    ds_given given = {&syntax->options[at], ""};
    if (given.option->value) {
        if (!ds_option_check(given.option, optarg, err))
            return false;
        given.value = optarg;
    }

    ds_append(&call->arena, call->given, call->given_count, given);
    return true;
}

static bool read_arguments(ds_call *call, int argc, char **argv, const ds_option *options, ds_error *err)
{
    option_syntax syntax = make_syntax(options, &call->arena);
    call->operands = ds_few(&call->arena, const char *, argc + 1);

    /* Makes getopt_long forget any earlier command line. */
    optind = 0;
    for (int at = 1;; at = optind) {
        int code = getopt_long(argc, argv, syntax.letters, syntax.longs, NULL);
        if (code == -1)
            break;
        if (code == ':')
            return ds_fail_usage(err, "%s needs a value", argv[at]);
        if (code == '?')
            return ds_fail_usage(err, "%s has no option %s", call->name, argv[at]);

        if (code == OPERAND)
            call->operands[call->operand_count++] = optarg;
        else if (!add_given(call, &syntax, code, err))
            return false;
    }

    for (int at = optind; at < argc; at++)
        call->operands[call->operand_count++] = argv[at];
    return true;
}

static const char *choose_store(const ds_call *call)
{
    const char *variable = getenv("DIMSCOPE_STORE");

    if (ds_call_has(call, "store"))
        return ds_call_text(call, "store");
    if (variable && *variable)
        return variable;
    return "study.dims";
}

bool ds_parse(ds_call *call, int argc, char **argv, ds_found_command found, ds_error *err)
{
    char **rest = ds_few(&call->arena, char *, argc + 1);
    int rest_count = 0;
    rest[rest_count++] = argv[0];
    for (int i = 1; i < argc; i++)
        if (i != found.first && i != found.second)
            rest[rest_count++] = argv[i];

    const ds_option *options = ds_all_options(call->command, &call->arena, err);
    if (!options)
        return false;
    if (!read_arguments(call, rest_count, rest, options, err))
        return false;

    call->store_path = choose_store(call);
    if (!*call->store_path)
        return ds_fail_usage(err, "--store needs a path");
    return true;
}

bool ds_check_operands(const ds_call *call, ds_error *err)
{
    const ds_command *command = call->command;

    if (call->operand_count < command->least)
        return ds_fail_usage(err, "%s needs %s", call->name, command->operands);
    if (call->operand_count > command->most)
        return ds_fail_usage(err, "%s does not expect '%s'", call->name, call->operands[command->most]);
    return true;
}
