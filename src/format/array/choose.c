/* Which member of a file is meant. Each gets a score, and of the best there must be just one. */
#include <stdio.h>
#include <string.h>

#include "format/array/container.h"

enum { LISTED_MEMBERS = 12 };

typedef int scoring(const ds_container *container, const ds_array_member *member);

enum { NO_ARRAY, UNREADABLE_VECTOR, VECTOR, UNREADABLE_MATRIX, MATRIX, SQUARE_MATRIX, FITTING_MATRIX };
enum { NO_LIST, NUMBER_LIST, TEXT_LIST };
enum { OTHER_NAME, END_OF_NAME, WHOLE_NAME };

static bool has_two_equal_axes(const ds_layout *layout)
{
    for (size_t axis = 0; axis < layout->axes; axis++)
        if (layout->shape[axis] > 1 && ds_layout_axes_of(layout, layout->shape[axis]) > 1)
            return true;
    return false;
}

static bool has_expected_rows(const ds_container *container, const ds_layout *layout)
{
    const ds_array_options *options = container->options;
    size_t rows = options->rows;
    if (ds_layout_long_axes(layout) < 2)
        return false;
    if (options->axes)
        return ds_layout_axes_of(layout, rows) > 0;

    bool across = container->either_way || options->transpose;
    return layout->shape[0] == rows || (across && layout->shape[layout->axes - 1] == rows);
}

static bool has_expected_pairs(const ds_container *container, const ds_layout *layout)
{
    size_t size = container->options->rows;
    return ds_layout_axes_of(layout, size) > 1 || ds_layout_axes_of(layout, size * (size - 1) / 2) > 0;
}

static int score_as_array(const ds_container *container, const ds_array_member *member)
{
    const ds_layout *layout = &member->layout;
    bool is_matrix = ds_layout_long_axes(layout) > 1;
    if (!layout->type && !member->refusal)
        return NO_ARRAY;
    if (!layout->type)
        return is_matrix ? UNREADABLE_MATRIX : UNREADABLE_VECTOR;

    if (container->options->purpose == DS_FOR_SQUARES) {
        if (has_expected_pairs(container, layout))
            return FITTING_MATRIX;
        if (has_two_equal_axes(layout))
            return SQUARE_MATRIX;
    } else if (has_expected_rows(container, layout)) {
        return FITTING_MATRIX;
    }
    return is_matrix ? MATRIX : VECTOR;
}

static int score_as_list(const ds_container *container, const ds_array_member *member)
{
    (void)container;
    /* The numbers beside a pickled list are its index. */
    if (member->text_count > 1 || member->hidden_texts)
        return TEXT_LIST;
    return ds_layout_vector_length(&member->layout) ? NUMBER_LIST : NO_LIST;
}

/* MATLAB's '.' does for '/'. */
static int score_by_name(const ds_container *container, const ds_array_member *member)
{
    const char *wanted = container->options->variable;
    if (*wanted == '/')
        wanted++;
    if (strlen(wanted) > strlen(member->name))
        return OTHER_NAME;

    const char *end = member->name + strlen(member->name) - strlen(wanted);
    for (size_t i = 0; wanted[i]; i++)
        if (end[i] != wanted[i] && !(end[i] == '/' && wanted[i] == '.'))
            return OTHER_NAME;

    if (end == member->name)
        return WHOLE_NAME;
    return end[-1] == '/' ? END_OF_NAME : OTHER_NAME;
}

typedef struct {
    const ds_array_member *first; /* NULL if none scores above 0 */
    int score;
    bool tied;
} ranking;

static ranking rank_members(const ds_container *container, scoring *score)
{
    ranking best = {0};
    for (size_t i = 0; i < container->count; i++) {
        int own = score(container, &container->members[i]);
        if (own > best.score)
            best = (ranking){.first = &container->members[i], .score = own};
        else if (own && own == best.score)
            best.tied = true;
    }
    return best;
}

static void describe_member(ds_buffer *out, const ds_array_member *member)
{
    ds_buffer_format(out, "%.60s (", member->name);
    if (member->layout.type)
        ds_shape_text(out, &member->layout);
    else if (member->text_count)
        ds_buffer_format(out, "%zu texts", member->text_count);
    else
        ds_buffer_text(out, "unreadable");
    ds_buffer_text(out, ")");
}

/* Lists the members that score at least `least`. */
static void fail_with_choices(const ds_container *container, const char *problem, scoring *score, int least,
                              ds_error *err)
{
    ds_buffer choices = {0};
    size_t count = 0;
    for (size_t i = 0; i < container->count; i++) {
        if (score(container, &container->members[i]) < least)
            continue;
        count++;
        if (count > LISTED_MEMBERS)
            continue;
        if (count > 1)
            ds_buffer_text(&choices, ", ");
        describe_member(&choices, &container->members[i]);
    }
    if (count > LISTED_MEMBERS)
        ds_buffer_format(&choices, " and %zu more", count - LISTED_MEMBERS);

    if (count)
        ds_error_set(err, DS_FAILURE, "%s %s; add :NAME to the path to choose among %s", container->name,
                     problem, ds_buffer_string(&choices));
    else
        ds_error_set(err, DS_FAILURE, "%s holds no %s", container->name,
                     score == score_as_list ? "list of names" : "numeric array");
    ds_buffer_free(&choices);
}

static const ds_array_member *choose_by_name(const ds_container *container, scoring *score, ds_error *err)
{
    const char *variable = container->options->variable;
    if (container->count == 1 && !*container->members[0].name) {
        ds_error_set(err, DS_FAILURE, "%s holds one array, which has no name; leave out ':%s'",
                     container->name, variable);
        return NULL;
    }

    ranking best = rank_members(container, score_by_name);
    if (best.first && !best.tied)
        return best.first;

    char problem[128];
    snprintf(problem, sizeof problem, "has %s array named '%.80s'", best.tied ? "more than one" : "no",
             variable);
    fail_with_choices(container, problem, score, 1, err);
    return NULL;
}

static const ds_array_member *choose(const ds_container *container, scoring *score, ds_error *err)
{
    if (container->options->variable)
        return choose_by_name(container, score, err);

    ranking best = rank_members(container, score);
    /* Of several that cannot be read, the reason for one says more than a list of all. */
    bool is_readable = best.first && (best.first->layout.type || best.first->text_count);
    if (best.first && (!best.tied || !is_readable))
        return best.first;

    fail_with_choices(container, "holds several arrays", score, DS_MAX(best.score, 1), err);
    return NULL;
}

static void refuse_member(const ds_container *container, const ds_array_member *member, const char *fault,
                          ds_error *err)
{
    ds_error_set(err, DS_FAILURE, "%s%s%s %s", container->name, *member->name ? ":" : "", member->name,
                 member->refusal ? member->refusal : fault);
}

const ds_array_member *ds_container_choose(const ds_container *container, ds_error *err)
{
    const ds_array_member *member = choose(container, score_as_array, err);
    if (!member || member->layout.type)
        return member;

    refuse_member(container, member, "holds no numbers", err);
    return NULL;
}

const ds_array_member *ds_container_choose_list(const ds_container *container, ds_error *err)
{
    const ds_array_member *member = choose(container, score_as_list, err);
    if (!member || member->text_count || ds_layout_vector_length(&member->layout))
        return member;

    refuse_member(container, member, "is no list of names", err);
    return NULL;
}

bool ds_container_has_member_per_row(const ds_container *container)
{
    const ds_layout *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < container->count; i++) {
        const ds_layout *layout = &container->members[i].layout;
        if (!layout->type)
            continue;
        if (!first)
            first = layout;
        if (layout->axes != first->axes || memcmp(layout->shape, first->shape, sizeof first->shape) != 0)
            return false;
        count++;
    }
    if (count < 2 || container->options->variable)
        return false;

    size_t rows = container->options->rows;
    bool has_one_for_each = rows && count >= rows;
    /* Named matrices may be regions or layers as well as subjects, so the user picks one. */
    if (container->options->purpose == DS_FOR_SQUARES && has_expected_pairs(container, first))
        return false;
    return has_one_for_each || ds_layout_long_axes(first) <= 1 || first->shape[0] == 1;
}
