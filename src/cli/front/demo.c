#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/call.h"

#define RUN(store, err, ...) ds_run_command(store, (const char *const[]){__VA_ARGS__, NULL}, err)

typedef struct {
    char folder[PATH_MAX], store[PATH_MAX], built[PATH_MAX], grid[PATH_MAX];
    char pictures[PATH_MAX], images[PATH_MAX], features[PATH_MAX], extracted[PATH_MAX], models[PATH_MAX];
} paths;

static bool find_paths(paths *p, ds_error *err)
{
    char cache[PATH_MAX], data[PATH_MAX];
    return ds_user_directory(cache, "XDG_CACHE_HOME", ".cache", err) &&
           ds_path_join(p->folder, cache, "demo", err) &&
           ds_path_join(p->store, p->folder, "study.dims", err) &&
           ds_path_join(p->built, p->folder, "built", err) &&
           ds_path_join(p->grid, p->folder, "grid.png", err) &&
           ds_path_join(data, ds_part_path(DS_DATA_DIRECTORY), "demo", err) &&
           ds_path_join(p->pictures, data, "images.zip", err) &&
           ds_path_join(p->images, data, "images.csv", err) &&
           ds_path_join(p->features, data, "features", err) &&
           ds_path_join(p->extracted, data, "extracted.csv", err) &&
           ds_path_join(p->models, data, "models.csv", err);
}

/* Each step keeps what an interrupted run had finished. */
static bool build(const paths *p, const ds_progress *progress, ds_error *err)
{
    if (access(p->pictures, R_OK))
        return ds_fail_errno(err, "this installation lacks the demo's data: %s", p->pictures);
    unlink(p->built);
    ds_note(progress, "building the demo in %s; this happens once", p->folder);
    return RUN(p->store, err, "import", "images", p->images, "--root", p->pictures) &&
           RUN(p->store, err, "import", "features", p->features) &&
           RUN(p->store, err, "import", "metadata", p->models) &&
           RUN(p->store, err, "import", "metadata", p->extracted) &&
           RUN(p->store, err, "compute", "--rank", "20") && ds_file_write(p->built, "", 0, err);
}

static bool build_once(const paths *p, const ds_progress *progress, ds_error *err)
{
    if (!ds_make_directories(p->folder, err))
        return false;
    int lock = open(p->folder, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return ds_fail_errno(err, "cannot open %s", p->folder);
    if (flock(lock, LOCK_EX | LOCK_NB)) {
        ds_note(progress, "waiting for another `dimscope demo` to finish building");
        flock(lock, LOCK_EX);
    }
    bool ok = (!access(p->built, F_OK) && ds_store_exists(p->store)) || build(p, progress, err);
    close(lock);
    return ok;
}

static bool summarise(const paths *p, const ds_progress *progress, ds_error *err)
{
    if (!RUN(p->store, err, "list", "models", "--sort", "-universality", "--columns",
             "model,universality,alpha,stability,explained_variance,model_class,objective") ||
        !RUN(p->store, err, "export", "grid", "--sort", "-universality", "--limit", "1", "--root",
             p->pictures, "-o", p->grid))
        return false;
    ds_note(progress, "that file shows the top pictures of the most universal dimension");
    ds_buffer store = {0};
    ds_text_shell_word(&store, p->store);
    ds_note(progress, "to use any command on the demo: export DIMSCOPE_STORE=%s", ds_buffer_string(&store));
    ds_buffer_free(&store);
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    paths p;
    if (ds_call_has(call, "store"))
        ds_note(call->progress, "the demo has a store of its own; %s is left alone", call->store_path);
    if (!find_paths(&p, err) || !build_once(&p, call->progress, err))
        return false;
    if (ds_call_has(call, "no-explore") || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return summarise(&p, call->progress, err);
    const char *program = ds_part_path(DS_FRONT_PROGRAM);
    execl(program, program, "-s", p.store, (char *)NULL);
    return ds_fail_errno(err, "cannot run %s", program);
}

const ds_command ds_command_demo = {
    .operands = "",
    .details =
        "Imports 1,200 pictures of 100 objects and the features of 12 models, computes them at rank 20, "
        "and opens the explorer. The study is kept in $XDG_CACHE_HOME/dimscope/demo (else under "
        "~/.cache), so the next run opens at once. Remove that folder to start afresh.\n\n"
        "Without a terminal it prints the models and exports the most universal dimension as a grid.",
    .options = (const ds_option[]){{"no-explore", NULL, "do as without a terminal", 0}, {0}},
    .run = run,
};
