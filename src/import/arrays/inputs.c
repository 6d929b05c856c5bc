#include "import/arrays/inputs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "import/metadata.h"

enum { MODEL_LIMIT = 10000, NAME_LIMIT = 200 };

typedef struct {
    const ds_array_import *import;
    const ds_pairer *pairer;
    ds_arena *arena;
    const char *variable; /* of the operand at hand */
    ds_input *inputs;
    size_t count;
} search;

bool ds_check_name(const char *name, ds_error *err)
{
    return (ds_text_is_name(name) && name[strspn(name, ".")] && *name != '-' && strlen(name) <= NAME_LIMIT) ||
           ds_fail_usage(err,
                         "'%.300s' cannot be a name: use up to %d letters, digits and . _ + -, and no - in "
                         "front (see --name)",
                         name, NAME_LIMIT);
}

char *ds_name_of_path(const char *path, ds_arena *arena, ds_error *err)
{
    char absolute[PATH_MAX];
    char *name = ds_arena_text(arena, path, err);
    for (size_t length = strlen(path); name && length > 1 && name[length - 1] == '/';)
        name[--length] = '\0';
    if (name && !ds_path_name(name)[strspn(ds_path_name(name), ".")] && realpath(name, absolute))
        name = ds_arena_text(arena, absolute, err);
    if (!name)
        return NULL;
    name += ds_path_name(name) - name;
    if (!ds_is_directory(path) && ds_array_file_likelihood(name) != DS_NOT_ARRAY)
        *strrchr(name, '.') = '\0';
    ds_text_to_name(name);
    return name;
}

const char *ds_input_source(const char *path, const char *variable, ds_arena *arena, ds_error *err)
{
    char absolute[PATH_MAX];
    return ds_arena_format(arena, err, "%s%s%s", realpath(path, absolute) ? absolute : path,
                           variable ? ":" : "", variable ? variable : "");
}

static const char *folder_of(const char *path, ds_arena *arena, ds_error *err)
{
    return *path && ds_path_name(path) != path
               ? ds_arena_copy(arena, path, (size_t)(ds_path_name(path) - path), err)
               : "./";
}

/* thingsvision's list is beside its features, or above its folders for the model and the module. */
bool ds_find_row_list(const char *array, ds_arena *arena, const char **list, ds_error *err)
{
    static const char *const places[] = {"", "../", "../../"};
    bool whole_folder = ds_is_directory(array);
    const char *folder = whole_folder ? array : folder_of(array, arena, err);
    size_t tries = whole_folder || ds_text_starts(ds_path_name(array), "features.") ? DS_COUNT(places) : 1;
    *list = NULL;
    for (size_t i = 0; folder && !*list && i < tries; i++) {
        char *path = ds_arena_format(arena, err, "%s%s%s" DS_THINGSVISION_LIST, folder,
                                     *ds_path_name(folder) ? "/" : "", places[i]);
        if (!path)
            return false;
        *list = access(path, F_OK) ? NULL : path;
    }
    return folder;
}

static bool add(search *s, const char *path, const char *name, bool optional, ds_error *err)
{
    if (s->count == MODEL_LIMIT)
        return ds_fail(err,
                       "%s is past the limit of %s models in an import; if each file is one image's, its "
                       "name must fit that image",
                       path, ds_count_text(MODEL_LIMIT).text);
    ds_input input = {ds_arena_text(s->arena, path, err), s->variable, name, NULL, optional};
    if (!name || !input.path || !ds_find_row_list(path, s->arena, &input.beside, err) ||
        !(s->inputs = ds_arena_grow(s->arena, s->inputs, s->count, sizeof input, err)))
        return false;
    s->inputs[s->count++] = input;
    return true;
}

static bool is_file_per_image(const search *s, const ds_tree *tree, ds_arena *scratch, bool *yes,
                              ds_error *err)
{
    size_t count = 0, lists = 0, covered = 0, *files = ds_array_files(tree, true, scratch, &count, err);
    ds_row_names *names = NULL;
    const ds_names *best = NULL;
    if (!files ||
        (count > 1 && !(ds_array_files_names(tree, files, count, scratch, &names, &lists, err) &&
                        ds_best_names(s->pairer, names, lists, DS_NAMES_GIVEN, &best, &covered, err))))
        return false;
    /* Folders of several models name each image several times. */
    ds_join join;
    *yes = best && ds_names_join(s->pairer->index, best, scratch, &join, err);
    return true;
}

static bool is_row_list(const search *s, const char *path)
{
    return s->import->rows && ds_is_same_file(s->import->rows, path);
}

static bool search_folder(search *s, const char *path, const char *trail, ds_error *err);

/* `trail` is NULL, or the folders from the operand down, as a name. */
static bool add_item(search *s, const ds_tree *tree, const char *item, const char *trail, ds_error *err)
{
    char path[PATH_MAX];
    if (!ds_path_join(path, ds_tree_name(tree), item, err))
        return false;
    const char *name = ds_name_of_path(path, s->arena, err);
    bool folder = ds_is_directory(path);
    if (name && !folder && !strcmp(name, "features"))
        name = trail ? trail : ds_name_of_path(ds_tree_name(tree), s->arena, err);
    else if (name && trail)
        name = ds_arena_format(s->arena, err, "%s.%s", trail, name);
    if (folder)
        return name && search_folder(s, path, name, err);
    return is_row_list(s, path) || !strcmp(item, DS_EXTRACT_TABLE) ||
           add(s, path, name, ds_array_file_likelihood(item) == DS_MAYBE_TEXT_ARRAY, err);
}

static bool search_tree(search *s, const ds_tree *tree, const char *trail, ds_arena *scratch, ds_error *err)
{
    size_t count = 0, *files = ds_array_files(tree, false, scratch, &count, err);
    bool whole = files && ds_array_files_are_shards(tree, files, count);
    if (!files || (!whole && !is_file_per_image(s, tree, scratch, &whole, err)))
        return false;
    if (whole)
        return add(s, ds_tree_name(tree), trail ? trail : ds_name_of_path(ds_tree_name(tree), s->arena, err),
                   false, err);
    bool descend = !count || ds_array_file_likelihood(ds_tree_path(tree, files[0])) != DS_BINARY_ARRAY;
    const char *previous = "";
    for (size_t i = 0; i < ds_tree_count(tree); i++) {
        const char *path = ds_tree_path(tree, i);
        size_t length = strcspn(path, "/");
        if (ds_array_file_likelihood(path) == DS_NOT_ARRAY || (path[length] && !descend) ||
            !strncmp(path, previous, length + 1))
            continue;
        previous = path;
        const char *item = ds_arena_copy(scratch, path, length, err);
        if (!item || !add_item(s, tree, item, trail, err))
            return false;
    }
    return true;
}

static bool search_folder(search *s, const char *path, const char *trail, ds_error *err)
{
    ds_arena scratch = {0};
    ds_tree *tree = ds_tree_open(path, err);
    bool ok = tree && search_tree(s, tree, trail, &scratch, err);
    ds_tree_close(tree);
    ds_arena_free(&scratch);
    return ok;
}

static const ds_input *namesake(const search *s, size_t i)
{
    for (size_t other = 0; other < s->count; other++)
        if (other != i && !strcmp(s->inputs[other].name, s->inputs[i].name))
            return &s->inputs[other];
    return NULL;
}

/* Files of one name are told apart by their variables, or else by their folders. */
static const char *longer_name(const search *s, const ds_input *input, const ds_input *other, ds_error *err)
{
    if (input->variable && !strcmp(input->path, other->path)) {
        char *name = ds_arena_format(s->arena, err, "%s.%s", input->name, input->variable);
        if (name)
            ds_text_to_name(name);
        return name;
    }
    const char *folder = folder_of(input->path, s->arena, err);
    const char *name = folder ? ds_name_of_path(folder, s->arena, err) : NULL;
    return !name || !strcmp(input->name, "features")
               ? name
               : ds_arena_format(s->arena, err, "%s.%s", name, input->name);
}

static bool settle_names(search *s, ds_error *err)
{
    const char **names = ds_new(s->arena, const char *, s->count, err);
    for (size_t i = 0; names && i < s->count; i++) {
        const ds_input *other = namesake(s, i);
        if (!(names[i] =
                  other && !other->optional ? longer_name(s, &s->inputs[i], other, err) : s->inputs[i].name))
            return false;
    }
    for (size_t i = 0; names && i < s->count; i++)
        s->inputs[i].name = s->import->name         ? s->import->name
                            : s->inputs[i].optional ? s->inputs[i].name
                                                    : names[i];
    return names;
}

ds_input *ds_find_inputs(const ds_array_import *import, const ds_pairer *pairer, ds_arena *arena,
                         size_t *count, ds_error *err)
{
    search s = {.import = import, .pairer = pairer, .arena = arena};
    bool ok = !import->name || ds_check_name(import->name, err);
    for (size_t i = 0; ok && i < import->path_count; i++) {
        const char *path = NULL;
        size_t before = s.count;
        ok = ds_array_split_path(import->paths[i], arena, &path, &s.variable, err) &&
             (ds_is_directory(path) ? search_folder(&s, path, NULL, err)
                                    : add(&s, path, ds_name_of_path(path, arena, err), false, err)) &&
             (s.count > before ||
              ds_fail(err, "%s holds no array files (.npy, .npz, .mat, .h5, .safetensors, .csv and the like)",
                      path));
        if (ok && s.count == before + 1)
            s.inputs[before].optional = false;
    }
    *count = s.count;
    return ok && settle_names(&s, err) ? s.inputs : NULL;
}
