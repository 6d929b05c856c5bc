#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "format/array/state.h"
#include "table/query.h"

static ds_array *new_array(const char *name, const ds_array_options *options)
{
    ds_arena arena = {0};
    struct ds_array_state *state = ds_one(&arena, struct ds_array_state);
    *state = (struct ds_array_state){.arena = arena, .options = *options};

    state->options.variable = NULL;
    if (options->variable && *options->variable)
        state->options.variable = ds_copy_text(&state->arena, options->variable);

    ds_array *array = ds_one(&state->arena, ds_array);
    *array = (ds_array){.name = ds_copy_text(&state->arena, name), .state = state};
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

static int compare_member_names(const void *left, const void *right)
{
    const ds_array_part *a = left;
    const ds_array_part *b = right;
    return ds_compare_naturally(a->member->name, b->member->name);
}

static bool list_member_per_row(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    const ds_container *container = state->container;
    state->part_per_row = true;
    state->parts = ds_new(&state->arena, ds_array_part, container->count, err);
    const char **stems = ds_new(&state->arena, const char *, container->count, err);
    if (!state->parts || !stems)
        return false;

    for (size_t i = 0; i < container->count; i++)
        if (container->members[i].layout.type)
            state->parts[state->part_count++] = (ds_array_part){.member = &container->members[i], .rows = 1};
    /* So that a row list can name the members that numpy.savez calls arr_0, arr_1 and so on. */
    if (!container->sequential)
        qsort(state->parts, state->part_count, sizeof *state->parts, compare_member_names);

    for (size_t i = 0; i < state->part_count; i++) {
        state->parts[i].first = i;
        stems[i] = state->parts[i].member->name;
    }
    ds_names names = {.items = stems, .count = state->part_count, .origin = array->name};
    return ds_array_part_names(&names, &state->arena, &array->row_lists, err);
}

static const ds_names *names_of_columns(const struct ds_array_state *state)
{
    const ds_table_margins *margins = state->container->margins;
    if (!margins)
        return NULL;
    if (state->view.transposed)
        return margins->left.count ? &margins->left.items[0].names : NULL;
    return margins->headings.count ? &margins->headings : NULL;
}

static bool list_one_member(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    const ds_array_member *member = ds_container_choose(state->container, err);
    if (!member)
        return false;

    array->name = ds_member_path(state->container, member, &state->arena);
    state->parts = ds_one(&state->arena, ds_array_part);
    state->parts->member = member;
    state->part_count = 1;
    if (!ds_array_enter(array, state->parts, err))
        return false;

    state->parts->rows = state->view.rows;
    array->column_names = names_of_columns(state);
    return ds_array_find_row_lists(array, &array->row_lists, err);
}

static bool list_file(ds_array *array, ds_source *source, ds_error *err)
{
    struct ds_array_state *state = array->state;
    state->container = ds_container_open(source, &state->options, err);
    if (!state->container)
        return false;

    if (ds_container_has_member_per_row(state->container))
        return list_member_per_row(array, err);
    return list_one_member(array, err);
}

static const char *word_for_parts(const struct ds_array_state *state)
{
    if (!state->part_per_row)
        return "shards";
    return state->tree ? "files" : "members";
}

static void describe(ds_array *array)
{
    struct ds_array_state *state = array->state;
    ds_buffer text = {0};
    ds_buffer_format(&text, "%s, ", state->container->format);
    if (state->part_count > 1)
        ds_buffer_format(&text, "%s %s, the first ", ds_count_text(state->part_count).text,
                         word_for_parts(state));
    ds_view_describe(&text, &state->view);
    array->description = ds_copy_text(&state->arena, ds_buffer_string(&text));
    ds_buffer_free(&text);

    const ds_table_margins *margins = state->container->margins;
    if (margins && margins->column_use)
        array->column_use = ds_copy_text(&state->arena, margins->column_use);
}

static bool is_sequential(const struct ds_array_state *state, const ds_source *first_part)
{
    if (state->part_per_row)
        return !state->tree && state->container->sequential;
    return state->tree || state->view.outer > 1 || ds_source_is_stream(first_part);
}

/* The first part gives the array its width and type. */
static bool measure(ds_array *array, ds_error *err)
{
    struct ds_array_state *state = array->state;
    if (!ds_array_enter(array, state->parts, err))
        return false;
    const ds_source *source = ds_container_bytes(state->container, state->member, err);
    if (!source)
        return false;

    const ds_array_part *last = &state->parts[state->part_count - 1];
    array->rows = last->first + last->rows;
    array->columns = state->view.columns;
    array->repeats = state->view.repeats;
    array->type = state->view.type;
    array->transposed = state->view.transposed;
    state->sequential = is_sequential(state, source);
    describe(array);
    return true;
}

static ds_array *finish_opening(ds_array *array, bool listed, ds_error *err)
{
    if (listed && measure(array, err))
        return array;
    ds_array_close(array);
    return NULL;
}

ds_array *ds_array_of_source(ds_source *source, const ds_array_options *options, ds_error *err)
{
    ds_array *array = new_array(ds_source_name(source), options);
    bool listed = list_file(array, source, err);
    return finish_opening(array, listed, err);
}

static ds_array *open_path(const char *path, const ds_array_options *options, ds_error *err)
{
    if (ds_is_directory(path)) {
        ds_array *array = new_array(path, options);
        bool listed = ds_array_list_folder(array, path, err);
        return finish_opening(array, listed, err);
    }

    ds_source *source = ds_source_open(path, err);
    if (!source)
        return NULL;
    return ds_array_of_source(source, options, err);
}

ds_array_path ds_array_split(const char *text, ds_arena *arena)
{
    char *file = ds_copy_text(arena, text);

    /* Both parts may have colons of their own: the longest path that exists wins. */
    while (access(file, F_OK)) {
        char *colon = strrchr(file, ':');
        if (!colon)
            return (ds_array_path){.file = text};
        *colon = '\0';
    }

    const char *rest = text + strlen(file);
    return (ds_array_path){.file = file, .variable = *rest ? rest + 1 : NULL};
}

ds_array *ds_array_open(const char *path, const ds_array_options *options, ds_error *err)
{
    if (options->variable)
        return open_path(path, options, err);

    ds_arena arena = {0};
    ds_array_path parts = ds_array_split(path, &arena);
    ds_array_options with_variable = *options;
    with_variable.variable = parts.variable;

    ds_array *array = open_path(parts.file, &with_variable, err);
    ds_arena_free(&arena);
    return array;
}
