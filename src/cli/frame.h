/* What the two programs share, and their commands need not see. */
#ifndef DIMSCOPE_CLI_FRAME_H
#define DIMSCOPE_CLI_FRAME_H

#include "cli/call.h"

enum { DS_EXIT_USAGE = 2 };

typedef struct {
    const char *name, *summary;
    const ds_command *command; /* NULL if it runs in the other program */
} ds_listed_command;

/* Each program has its own. The first is the default. */
extern const ds_listed_command ds_commands[];
extern const size_t ds_command_count;

/* parse.c */
/* Where the command's words are in argv. */
typedef struct {
    const ds_listed_command *listed;
    int first, second; /* 0 for a word that is not there */
} ds_found_command;

ds_found_command ds_find_command(int argc, char **argv);
/* The command's options and then those that every command takes, in `arena`. */
const ds_option *ds_all_options(const ds_command *command, ds_arena *arena, ds_error *err);
/* Fills in the call's options, operands and store. */
bool ds_parse(ds_call *call, int argc, char **argv, ds_found_command found, ds_error *err);
bool ds_check_operands(const ds_call *call, ds_error *err);

/* help.c */
/* Of all commands or, given "import", of those that start with it. */
void ds_print_overview(const char *group, FILE *out);
bool ds_print_help(ds_call *call, const ds_listed_command *listed, FILE *out, ds_error *err);

/* parts.c */
enum { DS_STREAMS = 3 };
/* As ds_run_command. `streams` are its standard input, output and error, or NULL for ours. */
bool ds_run_command_on(const int *streams, const char *store_path, const char *const *words, ds_error *err);

/* reporter.c */
/* Progress and messages on stderr. */
typedef struct ds_reporter {
    ds_progress progress;
    bool terminal, bar_shown;
    double started, last_shown, last_fraction;
    double estimate; /* of the whole work's seconds, or 0 */
} ds_reporter;

void ds_reporter_start(ds_reporter *reporter);
/* Times the work from now. */
void ds_reporter_expect(ds_reporter *reporter, double seconds);
void ds_reporter_clear(ds_reporter *reporter);
/* From now on the first SIGINT, SIGTERM or SIGHUP cancels the work, and a second ends the process. */
void ds_catch_signals(void);
/* The one that was caught, or 0. */
int ds_caught_signal(void);

/* run.c */
typedef bool ds_call_check(ds_call *call, ds_error *err);
/* Returns the exit status. `check` may be NULL, or runs before the command. */
int ds_call_main(int argc, char **argv, ds_found_command found, ds_call_check *check);
/* To stderr, safe for a terminal. */
void ds_print_error(const ds_error *err);

#endif
