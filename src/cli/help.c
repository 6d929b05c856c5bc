/* --help, from the commands' declarations. The man page and shell completion read this layout. */
#include "cli/frame.h"

#include <string.h>

enum { LINE_WIDTH = 79, NAME_WIDTH = 20, HELP_COLUMN = 28 };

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
        if (length)
            used += fprintf(out, "%s%.*s", used > column ? " " : "", length, text);
        text += length + (text[length] != '\0');
    }
    fputc('\n', out);
}

void ds_print_details(FILE *out, const char *text)
{
    while (*text) {
        size_t size = strcspn(text, "\n");
        if (!size || *text == ' ') {
            fprintf(out, "%.*s\n", (int)size, text);
        } else {
            while (text[size] && !strchr("\n ", text[size + 1]))
                size += 1 + strcspn(text + size + 1, "\n");
            print_wrapped(out, text, size, 0);
        }
        text += size + (text[size] != '\0');
    }
}

void ds_print_option(FILE *out, const ds_option *option)
{
    int used = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
    used +=
        fprintf(out, "--%s%s%s", option->name, option->value ? " " : "", option->value ? option->value : "");
    if (used + 2 > HELP_COLUMN) {
        fputc('\n', out);
        used = 0;
    }
    fprintf(out, "%*s", HELP_COLUMN - used, "");
    print_wrapped(out, option->help, strlen(option->help), HELP_COLUMN);
}

bool ds_print_help(ds_call *call, const ds_listed_command *listed, FILE *out, ds_error *err)
{
    const ds_command *command = listed->command;
    const ds_option *options = ds_all_options(command, &call->arena, err);
    if (!options)
        return false;
    bool operands = command->operands && *command->operands;
    fprintf(out, "Usage: dimscope %s%s%s [OPTION...]\n\n", listed->name, operands ? " " : "",
            operands ? command->operands : "");
    fprintf(out, "%c%s.\n", listed->summary[0] - 'a' + 'A', listed->summary + 1);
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
    for (size_t i = 0; i < ds_command_count; i++)
        if (!group || ds_text_starts(ds_commands[i].name, group))
            fprintf(out, "  %-*s%s\n", NAME_WIDTH, ds_commands[i].name, ds_commands[i].summary);
    fputs("\nThe store is -s STORE, else $DIMSCOPE_STORE, else ./study.dims.\n"
          "`dimscope COMMAND --help` explains a command; `--version` names the release.\n",
          out);
}
