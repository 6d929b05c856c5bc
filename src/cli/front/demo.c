#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "cli/call.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PICTURES "images.zip"
/* An empty file of this name marks a study as made from today's data. */
#define EDITION "emoji"

typedef struct {
    ds_arena *arena;
    const char *data;                                    /* installed */
    const char *folder, *store, *edition, *built, *grid; /* in the user's cache */
} demo_paths;

static bool find_paths(demo_paths *paths, ds_arena *arena, ds_error *err)
{
    char cache[PATH_MAX];
    if (!ds_user_directory(cache, "XDG_CACHE_HOME", ".cache", err))
        return false;

    const char *folder = ds_format(arena, "%s/demo", cache);
    *paths = (demo_paths){
        .arena = arena,
        .data = ds_format(arena, "%s/demo", ds_part_path(DS_DATA_DIRECTORY)),
        .folder = folder,
        .store = ds_format(arena, "%s/study.dims", folder),
        .edition = ds_format(arena, "%s/" EDITION, folder),
        .built = ds_format(arena, "%s/built", folder),
        .grid = ds_format(arena, "%s/grid.png", folder),
    };
    return true;
}

static const char *installed(const demo_paths *paths, const char *name)
{
    return ds_format(paths->arena, "%s/%s", paths->data, name);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* It may hold the user's notes and models, so it is kept. */
static bool set_aside(const demo_paths *paths, const ds_progress *progress, ds_error *err)
{
    const char *aside = ds_format(paths->arena, "%s/earlier.dims", paths->folder);
    for (size_t number = 2; exists(aside); number++)
        aside = ds_format(paths->arena, "%s/earlier-%zu.dims", paths->folder, number);

    if (rename(paths->store, aside) != 0)
        return ds_fail_errno(err, "cannot move %s to %s", paths->store, aside);
    ds_note(progress, "the demo has new pictures; its earlier study is now %s", aside);
    return true;
}

/* Each step keeps what an interrupted run had finished. */
static bool run_steps(const demo_paths *paths, ds_error *err)
{
    const char *const *steps[] = {
        WORDS("import", "images", installed(paths, "images.csv"), "--root", installed(paths, PICTURES)),
        WORDS("import", "features", installed(paths, "features")),
        WORDS("import", "features", installed(paths, "text"), "--outside"),
        WORDS("import", "metadata", installed(paths, "models.csv")),
        WORDS("import", "metadata", installed(paths, "features/metadata.csv")),
        WORDS("import", "metadata", installed(paths, "text/metadata.csv")),
        WORDS("describe", "--from", installed(paths, "described")),
        WORDS("compute", "--rank", "20"),
    };
    for (size_t i = 0; i < DS_COUNT(steps); i++) {
        if (!ds_run_command(paths->store, steps[i], err))
            return false;
    }
    return true;
}

static bool build(const demo_paths *paths, const ds_progress *progress, ds_error *err)
{
    const char *pictures = installed(paths, PICTURES);
    if (access(pictures, R_OK) != 0)
        return ds_fail_errno(err, "this installation lacks the demo's data: %s", pictures);

    unlink(paths->built);
    bool is_of_other_edition = exists(paths->store) && !exists(paths->edition);
    if (is_of_other_edition && !set_aside(paths, progress, err))
        return false;
    if (!ds_file_write(paths->edition, "", 0, err))
        return false;

    ds_note(progress, "building the demo in %s; this happens once", paths->folder);
    if (!run_steps(paths, err))
        return false;
    return ds_file_write(paths->built, "", 0, err);
}

static bool build_once(const demo_paths *paths, const ds_progress *progress, ds_error *err)
{
    if (!ds_make_directories(paths->folder, err))
        return false;

    int lock = open(paths->folder, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return ds_fail_errno(err, "cannot open %s", paths->folder);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        ds_note(progress, "waiting for another `dimscope demo` to finish building");
        flock(lock, LOCK_EX);
    }

    bool is_built = exists(paths->edition) && exists(paths->built) && ds_store_exists(paths->store);
    bool ok = is_built || build(paths, progress, err);
    close(lock);
    return ok;
}

static bool summarise(const demo_paths *paths, const ds_progress *progress, ds_error *err)
{
    const char *const *list =
        WORDS("list", "models", "--sort", "-universality", "--columns",
              "model,universality,alpha,stability,explained_variance,model_class,objective");
    if (!ds_run_command(paths->store, list, err))
        return false;

    const char *const *grid = WORDS("export", "grid", "--sort", "-universality", "--limit", "1", "--root",
                                    installed(paths, PICTURES), "-o", paths->grid);
    if (!ds_run_command(paths->store, grid, err))
        return false;
    ds_note(progress, "that file shows the top pictures of the most universal dimension");

    ds_buffer store = {0};
    ds_text_shell_word(&store, paths->store);
    ds_note(progress, "to use any command on the demo: export DIMSCOPE_STORE=%s", ds_buffer_string(&store));
    ds_buffer_free(&store);
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    if (ds_call_has(call, "store"))
        ds_note(call->progress, "the demo has a store of its own; %s is left alone", call->store_path);

    demo_paths paths;
    if (!find_paths(&paths, &call->arena, err))
        return false;
    if (!build_once(&paths, call->progress, err))
        return false;

    bool has_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    if (!has_terminal || ds_call_has(call, "no-explore"))
        return summarise(&paths, call->progress, err);

    const char *program = ds_part_path(DS_FRONT_PROGRAM);
    execl(program, program, "-s", paths.store, "explore", "--welcome", (char *)NULL);
    return ds_fail_errno(err, "cannot run %s", program);
}

const ds_command ds_command_demo = {
    .operands = "",
    .details = "Imports 574 emoji, each drawn by four artists, with the features of 11 models, words and one "
               "network's heat maps. It computes them at rank 20, and opens the explorer. The study is kept "
               "in $XDG_CACHE_HOME/dimscope/demo (else under "
               "~/.cache), so the next run opens at once. Remove that folder to start afresh.\n\n"
               "Without a terminal it prints the models and exports the most universal dimension as a grid.",
    .options = (const ds_option[]){{"no-explore", NULL, "do as without a terminal", 0}, {0}},
    .run = run,
};
