/* What a file holds besides an array, and could name its rows or columns: texts, and whole numbers. */
#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "format/array/state.h"

enum {
    PREFIX_LIMIT = 8,
    /* A file with more lists of one length has them for data. */
    NUMBER_LIST_LIMIT = 64,
    /* A shared group outweighs any number of shared words. */
    GROUP_WEIGHT = 1000,
};

#define WORD_SEPARATORS "_-. @"
#define LARGEST_EXACT_WHOLE 0x1p53

static const char *last_part(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static bool has_word(const char *name, const char *word, size_t length)
{
    for (const char *own = name; *own; own += strspn(own, WORD_SEPARATORS)) {
        size_t own_length = strcspn(own, WORD_SEPARATORS);
        if (own_length == length && !strncmp(own, word, length))
            return true;
        own += own_length;
    }
    return false;
}

/* b/names is nearer to b/features than to a/features, and stimuli_two to rdm_two than to rdm_one. */
static size_t nearness(const char *list, const char *array)
{
    size_t score = 0;
    for (size_t i = 0; list[i] && list[i] == array[i]; i++)
        if (list[i] == '/')
            score += GROUP_WEIGHT;

    /* An attribute, GROUP@NAME, is in its group. */
    size_t owner_length = strcspn(list, "@");
    if (list[owner_length] && !strncmp(list, array, owner_length) && strchr("/", array[owner_length]))
        score += GROUP_WEIGHT;

    for (const char *word = last_part(list); *word; word += strspn(word, WORD_SEPARATORS)) {
        size_t length = strcspn(word, WORD_SEPARATORS);
        score += has_word(last_part(array), word, length);
        word += length;
    }
    return score;
}

/* Whether it is an array that a list of that length could be for. */
static bool could_own(const ds_array_member *member, size_t length)
{
    const ds_layout *layout = &member->layout;
    if (!layout->type)
        return false;
    if (ds_layout_long_axes(layout) > 1 && ds_layout_axes_of(layout, length))
        return true;
    return length > 3 && ds_layout_axes_of(layout, length * (length - 1) / 2);
}

static const char *other_owner(struct ds_array_state *state, const ds_array_member *list, size_t length)
{
    const ds_container *container = state->container;
    size_t own = nearness(list->name, state->member->name);
    for (size_t i = 0; i < container->count; i++) {
        const ds_array_member *other = &container->members[i];
        if (could_own(other, length) && nearness(list->name, other->name) > own)
            return ds_copy_text(&state->arena, other->name);
    }
    return NULL;
}

static bool read_texts(ds_container *container, const ds_array_member *member, ds_arena *arena,
                       ds_names *names, ds_error *err)
{
    const char **texts = ds_new(arena, const char *, member->text_count, err);
    if (!texts || !container->reader->texts(container, member, texts, arena, err))
        return false;

    names->items = texts;
    names->count = member->text_count;
    return true;
}

static double *load_vector(ds_container *container, const ds_array_member *member, ds_arena *arena,
                           ds_error *err)
{
    const ds_layout *layout = &member->layout;
    ds_source *source = ds_container_bytes(container, member, err);
    if (!source)
        return NULL;

    size_t count = ds_layout_vector_length(layout);
    void *elements = ds_arena_alloc(arena, count, ds_dtype_size(layout->type), err);
    double *values = ds_new(arena, double, count, err);
    if (!elements || !values ||
        !ds_source_read(source, member->offset, elements, ds_layout_bytes(layout), err))
        return NULL;

    if (layout->big_endian)
        ds_dtype_swap(layout->type, elements, count);
    ds_dtype_to_double(layout->type, elements, count, values);
    return values;
}

/* The count of the names stays 0 unless all the values are whole. */
static bool spell_numbers(const double *values, size_t count, ds_arena *arena, ds_names *names, ds_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] != floor(values[i]) || fabs(values[i]) > LARGEST_EXACT_WHOLE)
            return true;

    const char **texts = ds_new(arena, const char *, count, err);
    if (!texts)
        return false;
    for (size_t i = 0; i < count; i++) {
        texts[i] = ds_arena_format(arena, err, "%.0f", values[i]);
        if (!texts[i])
            return false;
    }

    names->items = texts;
    names->count = count;
    return true;
}

static bool read_numbers(ds_container *container, const ds_array_member *member, ds_arena *arena,
                         ds_names *names, ds_error *err)
{
    ds_arena scratch = {0};
    const double *values = load_vector(container, member, &scratch, err);
    bool ok = values && spell_numbers(values, ds_layout_vector_length(&member->layout), arena, names, err);
    ds_arena_free(&scratch);
    return ok;
}

static bool add_list(ds_arena *arena, ds_array_lists *lists, ds_array_list list, ds_error *err)
{
    ds_array_list *items = ds_arena_grow(arena, lists->items, lists->count, sizeof list, err);
    if (!items)
        return false;

    lists->items = items;
    items[lists->count++] = list;
    return true;
}

static bool add_member(struct ds_array_state *state, const ds_array_member *member, ds_list_kind kind,
                       size_t length, ds_array_lists *lists, ds_error *err)
{
    ds_arena *arena = &state->arena;
    ds_array_list list = {.kind = kind, .title = ds_copy_text(arena, last_part(member->name))};
    list.names.origin = ds_member_path(state->container, member, arena);

    if (kind == DS_LIST_OF_TEXTS && !read_texts(state->container, member, arena, &list.names, err))
        return false;
    if (kind == DS_LIST_OF_NUMBERS && !read_numbers(state->container, member, arena, &list.names, err))
        return false;
    if (kind == DS_LIST_OF_NUMBERS && !list.names.count)
        return true;

    list.owner = other_owner(state, member, length);
    return add_list(arena, lists, list, err);
}

bool ds_array_find_lists(ds_array *array, size_t length, ds_array_lists *lists, ds_error *err)
{
    struct ds_array_state *state = array->state;
    *lists = (ds_array_lists){0};
    if (state->part_per_row || length < 2)
        return true;

    size_t vectors = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < state->container->count; i++) {
        const ds_array_member *member = &state->container->members[i];
        if (member == state->member)
            continue;

        if (member->text_count == length) {
            ok = add_member(state, member, DS_LIST_OF_TEXTS, length, lists, err);
        } else if (member->hidden_texts == length || member->hidden_texts == DS_NONE) {
            ok = add_member(state, member, DS_LIST_UNREADABLE, length, lists, err);
        } else if (ds_layout_vector_length(&member->layout) == length && vectors < NUMBER_LIST_LIMIT) {
            vectors++;
            ok = add_member(state, member, DS_LIST_OF_NUMBERS, length, lists, err);
        }
    }
    return ok;
}

/* For a list that is in a container's arena. */
static bool add_copy(ds_arena *arena, ds_array_lists *lists, const ds_array_list *original, ds_error *err)
{
    const char **items = ds_new(arena, const char *, original->names.count, err);
    if (!items)
        return false;
    for (size_t i = 0; i < original->names.count; i++) {
        items[i] = ds_arena_text(arena, original->names.items[i], err);
        if (!items[i])
            return false;
    }

    ds_array_list list = *original;
    list.title = ds_copy_text(arena, original->title);
    list.names.origin = ds_copy_text(arena, original->names.origin);
    list.names.items = items;
    return add_list(arena, lists, list, err);
}

bool ds_array_find_row_lists(ds_array *array, ds_array_lists *lists, ds_error *err)
{
    struct ds_array_state *state = array->state;
    const ds_table_margins *margins = state->container->margins;
    if (!margins)
        return ds_array_find_lists(array, state->view.rows, lists, err);

    *lists = (ds_array_lists){0};
    if (state->view.transposed) {
        if (!margins->headings.count)
            return true;
        ds_array_list header = ds_array_list_of_names("the header", &margins->headings);
        return add_copy(&state->arena, lists, &header, err);
    }

    for (size_t i = 0; i < margins->left.count; i++)
        if (!add_copy(&state->arena, lists, &margins->left.items[i], err))
            return false;
    return true;
}

bool ds_array_find_column_lists(ds_array *array, ds_array_lists *lists, ds_error *err)
{
    const struct ds_array_state *state = array->state;
    *lists = (ds_array_lists){0};
    if (state->part_count > 1)
        return true;

    const ds_table_margins *margins = state->container->margins;
    if (margins && array->transposed)
        *lists = margins->left;

    /* A list that is as long as the rows too is taken to be theirs. */
    size_t sites = array->columns / array->repeats;
    if (margins || sites == array->rows)
        return true;
    return ds_array_find_lists(array, sites, lists, err);
}

ds_array_list ds_array_list_of_names(const char *title, const ds_names *names)
{
    ds_array_list list = {.kind = DS_LIST_OF_NUMBERS, .title = title, .names = *names};
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i][strspn(names->items[i], "0123456789")])
            list.kind = DS_LIST_OF_TEXTS;
    return list;
}

bool ds_array_list_counts(const ds_array_list *list)
{
    uint64_t base = 0;
    for (size_t i = 0; i < list->names.count; i++) {
        const char *item = list->names.items[i];
        if (*item == 'V' || *item == 'X')
            item++;

        uint64_t number = 0;
        if (!ds_parse_count(item, &number))
            return false;
        if (i == 0)
            base = number;
        if (base > 1 || number != base + i)
            return false;
    }
    return list->names.count > 0;
}

bool ds_array_part_names(const ds_names *stems, ds_arena *arena, ds_array_lists *lists, ds_error *err)
{
    const char *first = stems->items[0];
    size_t shared = strlen(first);
    for (size_t i = 1; i < stems->count; i++)
        while (strncmp(stems->items[i], first, shared) != 0)
            shared--;

    *lists = (ds_array_lists){0};
    for (size_t prefix = 0; prefix <= shared && lists->count < PREFIX_LIMIT; prefix++) {
        /* "arr_" leaves a position, which could fit images that are named by numbers. */
        bool leaves_position = prefix == strlen("arr_") && ds_text_starts(first, "arr_");
        if (leaves_position || (prefix && first[prefix - 1] != '_'))
            continue;

        const char **items = ds_new(arena, const char *, stems->count, err);
        if (!items)
            return false;
        for (size_t i = 0; i < stems->count; i++)
            items[i] = stems->items[i] + prefix;

        ds_array_list list = {.kind = DS_LIST_OF_PARTS, .title = "", .names = *stems};
        list.names.items = items;
        if (!add_list(arena, lists, list, err))
            return false;
    }
    return true;
}

static bool read_chosen_list(ds_container *container, ds_arena *arena, ds_names *names, ds_error *err)
{
    const ds_array_member *member = ds_container_choose_list(container, err);
    if (!member)
        return false;

    *names = (ds_names){.origin = ds_member_path(container, member, arena)};
    if (DS_MAX(member->text_count, ds_layout_vector_length(&member->layout)) > DS_NAME_COUNT_LIMIT)
        return ds_fail(err, "%s is past the limit of %s names", names->origin,
                       ds_count_text(DS_NAME_COUNT_LIMIT).text);
    if (member->text_count)
        return read_texts(container, member, arena, names, err);

    if (!read_numbers(container, member, arena, names, err))
        return false;
    if (!names->count)
        return ds_fail(err, "%s is no list of names: it holds neither texts nor whole numbers",
                       names->origin);
    return true;
}

bool ds_array_names_read(const char *path, ds_arena *arena, ds_names *names, ds_error *err)
{
    ds_array_path parts = ds_array_split(path, arena);
    ds_source *source = ds_source_open(parts.file, err);
    if (!source)
        return false;

    ds_array_options options = {.variable = parts.variable};
    ds_container *container = ds_container_open(source, &options, err);
    bool ok = container && read_chosen_list(container, arena, names, err);
    ds_container_close(container);
    return ok;
}
