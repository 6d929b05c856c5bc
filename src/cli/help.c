/* --help, from the commands' declarations. The man page and shell completion read this layout. */
#include "cli/frame.h"

#include <string.h>

enum { LINE_WIDTH = 79, NAME_WIDTH = 20, HELP_COLUMN = 28, LEAST_GAP = 2 };

/* Continues a line that already holds `column` characters, and indents further lines as far. */
static void print_wrapped(FILE *out, const char *text, size_t size, int column)
{
    const char *end = text + size;
    int used = column;

    while (text < end) {
        int length = (int)strcspn(text, " \n");
        if (used > column && used + 1 + length > LINE_WIDTH) {
            fprintf(out, "\n%*s", column, "");
            used = column;
        }

        if (length && used > column)
            used += fprintf(out, " ");
        used += fprintf(out, "%.*s", length, text);

        text += length;
        if (*text)
            text++;
    }
    fputc('\n', out);
}

/* Up to an empty line, an indented one, or the end. */
static size_t paragraph_size(const char *text)
{
    size_t size = strcspn(text, "\n");

    while (text[size] && !strchr("\n ", text[size + 1]))
        size += 1 + strcspn(text + size + 1, "\n");
    return size;
}

void ds_print_details(FILE *out, const char *text)
{
    while (*text) {
        size_t size = strcspn(text, "\n");
        bool stands_as_it_is = !size || *text == ' ';

        if (stands_as_it_is) {
            fprintf(out, "%.*s\n", (int)size, text);
        } else {
            size = paragraph_size(text);
            print_wrapped(out, text, size, 0);
        }

        text += size;
        if (*text)
            text++;
    }
}

void ds_print_option(FILE *out, const ds_option *option)
{
    int used = 0;
    if (option->letter)
        used += fprintf(out, "  -%c, --%s", option->letter, option->name);
    else
        used += fprintf(out, "      --%s", option->name);
    if (option->value)
        used += fprintf(out, " %s", option->value);

    if (used + LEAST_GAP > HELP_COLUMN) {
        fputc('\n', out);
        used = 0;
    }
    fprintf(out, "%*s", HELP_COLUMN - used, "");
    print_wrapped(out, option->help, strlen(option->help), HELP_COLUMN);
}

static void print_usage(const ds_listed_command *listed, FILE *out)
{
    const char *operands = listed->command->operands;

    fprintf(out, "Usage: dimscope %s", listed->name);
    if (operands && *operands)
        fprintf(out, " %s", operands);
    fputs(" [OPTION...]\n", out);

    if (listed->summary)
        fprintf(out, "\n%c%s.\n", listed->summary[0] - 'a' + 'A', listed->summary + 1);
}

bool ds_print_help(ds_call *call, const ds_listed_command *listed, FILE *out, ds_error *err)
{
    const ds_command *command = listed->command;
    const ds_option *options = ds_all_options(command, &call->arena, err);
    if (!options)
        return false;

    print_usage(listed, out);
    if (command->details) {
        fputc('\n', out);
        ds_print_details(out, command->details);
    }

    fputs("\nOptions:\n", out);
    for (const ds_option *option = options; option->name; option++)
        if (option->help)
            ds_print_option(out, option);

    if (command->more_help)
        command->more_help(call, out);
    return true;
}

void ds_print_overview(const char *group, FILE *out)
{
    if (group)
        fprintf(out, "Usage: dimscope %s WHAT [OPTION...]\n", group);
    else
        fputs("Usage: dimscope [-s STORE] [MODEL[:K]]\n"
              "       dimscope [-s STORE] COMMAND [OPTION...]\n\n"
              "Find and explore the dimensions that vision models have in common.\n"
              "To see a real study at once, run `dimscope demo`.\n",
              out);

    fputs("\nCommands:\n", out);
    for (size_t i = 0; i < ds_command_count; i++) {
        const ds_listed_command *listed = &ds_commands[i];
        bool is_in_group = !group || ds_text_starts(listed->name, group);
        if (listed->summary && is_in_group)
            fprintf(out, "  %-*s%s\n", NAME_WIDTH, listed->name, listed->summary);
    }

    fputs("\nThe store is -s STORE, else $DIMSCOPE_STORE, else ./study.dims.\n"
          "`dimscope COMMAND --help` explains a command; `--version` names the release.\n",
          out);
}
