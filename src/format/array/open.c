#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "format/array/state.h"
#include "table/query.h"

static ds_array *new_array(const char *name, const ds_array_options *options, ds_error *err)
{
    ds_arena arena = {0};
    ds_array *array = ds_new(&arena, ds_array, 1, err);
    struct ds_array_state *state = ds_new(&arena, struct ds_array_state, 1, err);
    char *copy = ds_arena_text(&arena, name, err);
    char *variable = ds_arena_text(&arena, options->variable ? options->variable : "", err);
    if (!array || !state || !copy || !variable) {
        ds_arena_free(&arena);
        return NULL;
    }
    *state = (struct ds_array_state){.arena = arena, .options = *options};
    state->options.variable = *variable ? variable : NULL;
    *array = (ds_array){.name = copy, .state = state};
    return array;
}

void ds_array_close(ds_array *array)
{
    if (!array)
        return;
    ds_source_close(array->state->copy);
    ds_container_close(array->state->container);
    ds_tree_close(array->state->tree);
    ds_arena_free(&array->state->arena);
}

static int compare_members(const void *a, const void *b)
{
    return ds_compare_naturally(((const ds_part_of_array *)a)->member->name,
                                ((const ds_part_of_array *)b)->member->name);
}

static bool list_stack(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    const ds_container *container = state->container;
    state->one_row = true;
    state->parts = ds_new(&state->arena, ds_part_of_array, container->count, err);
    const char **stems = ds_new(&state->arena, const char *, container->count, err);
    if (!state->parts || !stems)
        return false;
    for (size_t i = 0; i < container->count; i++)
        if (container->members[i].layout.type)
            state->parts[state->part_count++] =
                (ds_part_of_array){.member = &container->members[i], .rows = 1};
    /* So that a row list can name the members that numpy.savez calls arr_0, arr_1 and so on. */
    if (!container->sequential)
        qsort(state->parts, state->part_count, sizeof *state->parts, compare_members);
    for (size_t i = 0; i < state->part_count; i++) {
        state->parts[i].first = i;
        stems[i] = state->parts[i].member->name;
    }
    ds_row_names *names = NULL;
    bool ok = ds_array_stem_names(&(ds_names){stems, state->part_count, array->name}, &state->arena, &names,
                                  &array->row_names_count, err);
    array->row_names = names;
    return ok;
}

/* For a member that may hold the rows' names, but cannot be read. */
static bool caution_of(ds_array *array, const ds_array_member *member, ds_error *err)
{
    const size_t *shape = member->layout.shape, rows = array->state->view.rows;
    const char *advice =
        member->pickled && shape[0] == rows
            ? "is pickled; if those are the images' names, save them as numpy.array(names, 'U')"
        : member->has_records && DS_MAX(shape[0], shape[1]) == rows
            ? "cannot be read; if it has the images' names, give them with --rows LIST"
            : NULL;
    return !advice ||
           (array->caution = ds_arena_format(&array->state->arena, err, "its '%s' %s", member->name, advice));
}

/* A vector of all pairs of images has their names once each. */
static size_t count_named(const struct ds_array_state *state)
{
    size_t rows = state->view.rows, columns = state->view.columns, expected = state->options.rows;
    return DS_MIN(rows, columns) == 1 && expected > 1 && rows * columns == expected * (expected - 1) / 2
               ? expected
               : rows;
}

static bool find_nearby_names(ds_array *array, ds_error *err)
{
    ds_arena *arena = &array->state->arena;
    ds_container *container = array->state->container;
    ds_row_names *names = NULL;
    for (size_t i = 0; i < container->count && container->reader->texts; i++) {
        const ds_array_member *member = &container->members[i];
        if (!caution_of(array, member, err))
            return false;
        if (member->text_count != count_named(array->state))
            continue;
        const char **texts = ds_new(arena, const char *, member->text_count, err);
        char *origin = ds_arena_format(arena, err, "%s:%s", container->name, member->name);
        names = ds_arena_grow(arena, names, array->row_names_count, sizeof *names, err);
        if (!texts || !origin || !names || !container->reader->texts(container, member, texts, arena, err))
            return false;
        names[array->row_names_count++] =
            (ds_row_names){{texts, member->text_count, origin}, DS_NAMES_NEARBY};
        array->row_names = names;
    }
    if (array->state->view.transposed ? container->names_count : container->column_names.names.count)
        array->column_names =
            array->state->view.transposed ? &container->names->names : &container->column_names.names;
    if (container->names && !array->state->view.transposed) {
        array->row_names = container->names;
        array->row_names_count = container->names_count;
    } else if (container->column_names.names.count == array->state->view.rows) {
        array->row_names = &container->column_names;
        array->row_names_count = 1;
    }
    return true;
}

static bool list_file(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (!state->options.variable && ds_container_is_stack(state->container, state->options.rows))
        return list_stack(array, err);
    const ds_array_member *member =
        ds_container_choose(state->container, state->options.variable, state->options.rows, err);
    if (!member || !(state->parts = ds_new(&state->arena, ds_part_of_array, 1, err)))
        return false;
    state->parts[state->part_count++].member = member;
    if (*member->name &&
        !(array->name = ds_arena_format(&state->arena, err, "%s:%s", array->name, member->name)))
        return false;
    if (!ds_array_enter(array, state->parts, err))
        return false;
    state->parts->rows = state->view.rows;
    return find_nearby_names(array, err);
}

static bool settle(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    const ds_view *view = &state->view;
    ds_source *source = ds_array_enter(array, state->parts, err)
                            ? ds_container_bytes(state->container, state->member, err)
                            : NULL;
    if (!source)
        return false;
    array->rows = state->parts[state->part_count - 1].first + state->parts[state->part_count - 1].rows;
    array->columns = view->columns;
    array->type = view->type;
    state->sequential = state->one_row ? !state->tree && state->container->sequential
                                       : state->tree || view->outer > 1 || ds_source_is_stream(source);
    ds_buffer text = {0};
    ds_buffer_format(&text, "%s, ", state->container->format);
    if (state->part_count > 1)
        ds_buffer_format(&text, "%s %s, the first ", ds_count_text(state->part_count).text,
                         !state->one_row ? "shards"
                         : state->tree   ? "files"
                                         : "members");
    ds_view_describe(&text, view);
    array->description = ds_arena_text(&state->arena, ds_buffer_string(&text), err);
    ds_buffer_free(&text);
    return array->description;
}

static ds_array *finish_opening(ds_array *array, bool ok, ds_error *err)
{
    if (ok && settle(array, err))
        return array;
    ds_array_close(array);
    return NULL;
}

ds_array *ds_array_of_source(ds_source *source, const ds_array_options *options, ds_error *err)
{
    ds_array *array = new_array(ds_source_name(source), options, err);
    if (!array) {
        ds_source_close(source);
        return NULL;
    }
    array->state->container = ds_container_open(source, err);
    return finish_opening(array, array->state->container && list_file(array, err), err);
}

bool ds_array_split_path(const char *text, ds_arena *arena, const char **path, const char **variable,
                         ds_error *err)
{
    char *copy = ds_arena_text(arena, text, err);
    *path = text;
    *variable = NULL;
    if (!copy || !access(text, F_OK))
        return copy;
    /* Both parts may have colons of their own: the longest path that exists wins. */
    for (char *colon; (colon = strrchr(copy, ':'));) {
        *colon = '\0';
        if (!access(copy, F_OK)) {
            *path = copy;
            *variable = text + (colon - copy) + 1;
            break;
        }
    }
    return true;
}

ds_array *ds_array_open(const char *path, const ds_array_options *options, ds_error *err)
{
    ds_arena arena = {0};
    ds_array *array = NULL;
    ds_array_options own = *options;
    if (own.variable || ds_array_split_path(path, &arena, &path, &own.variable, err)) {
        if (ds_is_directory(path)) {
            array = new_array(path, &own, err);
            array = finish_opening(array, array && ds_array_list_folder(array, path, err), err);
        } else {
            ds_source *source = ds_source_open(path, err);
            array = source ? ds_array_of_source(source, &own, err) : NULL;
        }
    }
    ds_arena_free(&arena);
    return array;
}
