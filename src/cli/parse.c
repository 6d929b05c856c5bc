/* From argv to a command, its options and its operands. */
#include "cli/frame.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_ONLY = 256 };

static const ds_option COMMON_OPTIONS[] = {
    {"store", "STORE", "the study (default: $DIMSCOPE_STORE, else ./study.dims)", 's'},
    {"help", NULL, "print this", 'h'},
    {"rank", "R", NULL, 0}, /* without help it is not shown; a command that uses it declares it */
};

/* The first argument from `at` on that is not one of the options that may precede a command. */
static int skip_common(int argc, char **argv, int at)
{
    while (at < argc) {
        const char *word = argv[at];
        if (!strcmp(word, "-s") || !strcmp(word, "--store") || !strcmp(word, "--rank"))
            at += 2;
        else if (ds_text_starts(word, "-s") || ds_text_starts(word, "--store=") ||
                 ds_text_starts(word, "--rank="))
            at++;
        else
            return at;
    }
    return argc;
}

ds_found_command ds_find_command(int argc, char **argv)
{
    int first = skip_common(argc, argv, 1), second = skip_common(argc, argv, first + 1);
    ds_found_command found = {&ds_commands[0], 0, 0};
    for (size_t i = 0; first < argc && i < ds_command_count; i++) {
        const char *name = ds_commands[i].name;
        size_t length = strcspn(name, " ");
        if (strlen(argv[first]) != length || strncmp(name, argv[first], length) != 0)
            continue;
        if (!name[length])
            found = (ds_found_command){&ds_commands[i], first, 0};
        else if (second < argc && !strcmp(name + length + 1, argv[second]))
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

static void add_new_options(ds_option *all, const ds_option *more, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ds_option *place = all;
        while (place->name && strcmp(place->name, more[i].name) != 0)
            place++;
        if (!place->name)
            *place = more[i];
    }
}

const ds_option *ds_all_options(const ds_command *command, ds_arena *arena, ds_error *err)
{
    const ds_option *more = command->more_options ? command->more_options(arena, err) : NULL;
    if (command->more_options && !more)
        return NULL;
    size_t own_count = count_options(command->options), more_count = count_options(more);
    ds_option *all = ds_new(arena, ds_option, own_count + more_count + DS_COUNT(COMMON_OPTIONS) + 1, err);
    if (!all)
        return NULL;
    add_new_options(all, command->options, own_count);
    add_new_options(all, more, more_count);
    add_new_options(all, COMMON_OPTIONS, DS_COUNT(COMMON_OPTIONS));
    return all;
}

static bool add_given(ds_call *call, const ds_option *option, const char *value, ds_error *err)
{
    if (option->value && !ds_option_check(option, value, err))
        return false;
    call->given[call->given_count++] = (ds_given){option, value};
    return true;
}

static bool read_options(ds_call *call, int argc, char **argv, const ds_option *options, ds_error *err)
{
    size_t count = count_options(options), letter_count = 2;
    struct option *longs = ds_new(&call->arena, struct option, count + 1, err);
    char *letters = ds_new(&call->arena, char, 2 * count + 3, err);
    if (!longs || !letters)
        return false;
    /* Operands come back in order, and a missing value as ':'. */
    letters[0] = '-';
    letters[1] = ':';
    for (size_t i = 0; i < count; i++) {
        int code = options[i].letter ? options[i].letter : FIRST_LONG_ONLY + (int)i;
        longs[i] = (struct option){options[i].name, options[i].value != NULL, NULL, code};
        if (options[i].letter)
            letters[letter_count++] = options[i].letter;
        if (options[i].letter && options[i].value)
            letters[letter_count++] = ':';
    }
    for (int code, at = 1; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1; at = optind) {
        if (code == ':')
            return ds_fail_usage(err, "%s needs a value", argv[at]);
        if (code == '?')
            return ds_fail_usage(err, "%s has no option %s", call->name, argv[at]);
        if (code == 1)
            call->operands[call->operand_count++] = optarg;
        for (size_t i = 0; i < count; i++)
            if (longs[i].val == code && !add_given(call, &options[i], options[i].value ? optarg : "", err))
                return false;
    }
    while (optind < argc)
        call->operands[call->operand_count++] = argv[optind++];
    return true;
}

bool ds_parse(ds_call *call, int argc, char **argv, ds_found_command found, ds_error *err)
{
    size_t characters = 0;
    char **rest = ds_new(&call->arena, char *, argc + 1, err);
    if (!rest)
        return false;
    int rest_count = 0;
    for (int i = 0; i < argc; i++) {
        characters += strlen(argv[i]) + 1; /* a word of letters may hold several options */
        if (!i || (i != found.first && i != found.second))
            rest[rest_count++] = argv[i];
    }
    const ds_option *options = ds_all_options(call->command, &call->arena, err);
    call->operands = ds_new(&call->arena, const char *, argc + 1, err);
    call->given = ds_new(&call->arena, ds_given, characters, err);
    if (!options || !call->operands || !call->given || !read_options(call, rest_count, rest, options, err))
        return false;
    const char *given = ds_call_text(call, "store"), *variable = getenv("DIMSCOPE_STORE");
    call->store_path = given ? given : variable && *variable ? variable : "study.dims";
    return *call->store_path || ds_fail_usage(err, "--store needs a path");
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
