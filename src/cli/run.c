/* The life of a call, from argv to the exit status. */
#include "cli/frame.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/small.h"
#include "study/outputs.h"

void ds_print_error(const ds_error *err)
{
    if (!*err->message)
        return;

    ds_buffer line = {0};
    ds_text_printable(&line, err->message);
    fprintf(stderr, "dimscope: %s\n", ds_buffer_string(&line));
    ds_buffer_free(&line);
}

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE};
static struct sigaction before_faults[DS_COUNT(FAULTS)];

static bool write_text(const char *text)
{
    return write(STDERR_FILENO, text, strlen(text)) >= 0;
}

/* Any other fault is a bug, and goes to whatever handled it before. */
static void explain_fault(int number)
{
    const char *store = ds_store_in_hand();
    if (store) {
        write_text("dimscope: ");
        write_text(store);
        write_text(DS_BROKEN_PAGES "\n");
        ds_store_give_up_claims();
        _exit(EXIT_FAILURE);
    }

    for (size_t i = 0; i < DS_COUNT(FAULTS); i++)
        sigaction(FAULTS[i], &before_faults[i], NULL);
    raise(number);
}

/* The store is safe against a kill at any moment, and so against this. */
static void give_up_for_memory(void)
{
    write_text("dimscope: out of memory\n");
    ds_store_give_up_claims();
    _exit(EXIT_FAILURE);
}

static void explain_faults(void)
{
    ds_on_reserve_spent(give_up_for_memory);
    for (size_t i = 0; i < DS_COUNT(FAULTS); i++)
        sigaction(FAULTS[i], &(struct sigaction){.sa_handler = explain_fault}, &before_faults[i]);
}

/* A claim that outlived its process would keep other hosts out of the store. */
static void give_up_claims_and_end(int number)
{
    ds_store_give_up_claims();
    raise(number);
}

static void leave_no_claim(void)
{
    static const int endings[] = {SIGPIPE, SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = give_up_claims_and_end, .sa_flags = SA_RESETHAND};

    for (size_t i = 0; i < DS_COUNT(endings); i++) {
        struct sigaction before;
        sigaction(endings[i], NULL, &before);
        if (before.sa_handler == SIG_DFL)
            sigaction(endings[i], &action, NULL);
    }
}

/* So that no output replaces them. The import stands even if this fails. */
static void remember_inputs(const ds_call *call)
{
    if (!ds_text_starts(call->name, "import ") || !call->store || ds_call_has(call, "dry-run"))
        return;

    ds_error err;
    bool ok = true;
    for (size_t i = 0; ok && i < call->operand_count; i++)
        ok = ds_remember_input(call->store, call->operands[i], &err);
    for (size_t i = 0; ok && i < call->given_count; i++)
        ok = ds_remember_input(call->store, call->given[i].value, &err);

    if (!ok)
        ds_warn(call->progress, "cannot note the imported files: %s", err.message);
}

static bool print_help(ds_call *call, ds_found_command found, ds_error *err)
{
    if (found.first)
        return ds_print_help(call, found.listed, stdout, err);

    ds_print_overview(NULL, stdout);
    return true;
}

static bool perform(ds_call *call, int argc, char **argv, ds_found_command found, ds_call_check *check,
                    ds_error *err)
{
    if (!ds_parse(call, argc, argv, found, err))
        return false;
    if (ds_call_has(call, "help"))
        return print_help(call, found, err);

    if (!ds_check_operands(call, err))
        return false;
    if (check && !check(call, err))
        return false;
    if (!call->command->run(call, err))
        return false;

    remember_inputs(call);
    return true;
}

static void print_failure(const ds_error *err, ds_found_command found)
{
    ds_print_error(err);
    if (err->kind != DS_USAGE || !*err->message)
        return;

    if (found.first)
        fprintf(stderr, "Try `dimscope %s --help`.\n", found.listed->name);
    else
        fputs("Try `dimscope --help`.\n", stderr);
}

static void release(ds_call *call)
{
    ds_pool_free(call->pool);
    ds_study_free(call->study);
    ds_store_close(call->store);
    ds_arena_free(&call->arena);
}

int ds_call_main(int argc, char **argv, ds_found_command found, ds_call_check *check)
{
    /* Not LC_NUMERIC: numbers have a decimal point in every locale. */
    setlocale(LC_CTYPE, "");
    /* A write past `ulimit -f` then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
    explain_faults();
    leave_no_claim();

    ds_reporter reporter;
    ds_reporter_start(&reporter);
    ds_error err = {0};
    ds_call call = {
        .name = found.listed->name,
        .command = found.listed->command,
        .progress = &reporter.progress,
        .reporter = &reporter,
    };

    bool ok = perform(&call, argc, argv, found, check, &err);
    bool is_written = !fflush(stdout) && !ferror(stdout);
    if (ok && !is_written)
        ok = ds_fail_errno(&err, "cannot write the output");

    ds_reporter_clear(&reporter);
    if (!ok)
        print_failure(&err, found);
    release(&call);
    if (ok)
        return EXIT_SUCCESS;

    /* A shell stops its loop only for a child that died of the interrupt. */
    if (ds_caught_signal() == SIGINT)
        raise(SIGINT);
    return err.kind == DS_USAGE ? DS_EXIT_USAGE : EXIT_FAILURE;
}
