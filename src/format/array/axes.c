/* What each axis of a member is: as the user says, or as its lengths leave no doubt. */
#include <string.h>

#include "format/array/view.h"

typedef enum { KEPT, ROWS, REPEATS, POOLED } axis_role;

typedef struct {
    const ds_layout *layout;
    const ds_array_options *options;
    bool either_way;
    ds_view *view;
    size_t row_axis; /* DS_NONE if the member is one row */
    axis_role roles[DS_AXIS_LIMIT];
    size_t others[DS_AXIS_LIMIT]; /* the axes but that of the rows, in the order of the columns */
    size_t other_count;
} axis_plan;

static bool refuse(const ds_layout *layout, const char *problem, ds_error *err)
{
    ds_buffer shape = {0};
    ds_shape_text(&shape, layout);
    ds_error_set(err, DS_FAILURE, "is %s%s", ds_buffer_string(&shape), problem);
    ds_buffer_free(&shape);
    return false;
}

static bool check_limits(const ds_layout *layout, size_t rows, ds_error *err)
{
    uint64_t bytes = ds_layout_bytes(layout);
    if (!bytes)
        return refuse(layout, ", and so empty", err);
    if (rows > DS_ARRAY_ROW_LIMIT)
        return refuse(layout, ", past the limit of 10,000,000 rows", err);
    if (bytes / ds_dtype_size(layout->type) / rows > DS_ARRAY_COLUMN_LIMIT)
        return refuse(layout, ", past the limit of 16,777,216 values in a row", err);
    if (bytes > DS_INFLATED_LIMIT)
        return refuse(layout, ", past the limit of 256 GiB in an array", err);
    return true;
}

static size_t axis_of_length(const ds_layout *layout, size_t length)
{
    for (size_t axis = 0; axis < layout->axes; axis++)
        if (layout->shape[axis] == length)
            return axis;
    return DS_NONE;
}

/* An example for --axes: the longest axis but the images' is kept, and the first of the rest has repeats. */
static void suggest_axes(ds_buffer *out, const axis_plan *plan)
{
    const ds_layout *layout = plan->layout;
    size_t images = axis_of_length(layout, plan->options->rows);
    if (images == DS_NONE || plan->row_axis == DS_NONE)
        images = plan->row_axis;

    size_t longest = images == 0;
    for (size_t axis = 0; axis < layout->axes; axis++)
        if (axis != images && layout->shape[axis] >= layout->shape[longest])
            longest = axis;

    bool responses = plan->options->purpose == DS_FOR_RESPONSES;
    bool wants_repeats = responses;
    for (size_t axis = 0; axis < layout->axes; axis++) {
        const char *word = "mean";
        if (axis == images) {
            word = "images";
        } else if (axis == longest) {
            word = responses ? "sites" : "features";
        } else if (wants_repeats && layout->shape[axis] > 1) {
            word = "repeats";
            wants_repeats = false;
        }
        ds_buffer_format(out, "%s%s", axis ? "," : "", word);
    }
}

static bool ask_for_axes(const axis_plan *plan, const char *doubt, ds_error *err)
{
    ds_buffer problem = {0};
    ds_buffer_format(&problem, ": %s; ", doubt);
    if (ds_layout_axes_of(plan->layout, plan->options->rows) > 1)
        ds_buffer_text(&problem, "dissimilarity matrices need `import neural --rdm`, or else ");
    ds_buffer_text(&problem, "say what each axis is, as in --axes ");
    suggest_axes(&problem, plan);

    refuse(plan->layout, ds_buffer_string(&problem), err);
    ds_buffer_free(&problem);
    return false;
}

/* Transposing reverses all the axes, as NumPy's .T does. */
static void take_row_axis(axis_plan *plan, size_t row_axis, bool transposed)
{
    plan->row_axis = row_axis;
    plan->view->transposed = transposed;
    if (row_axis != DS_NONE) {
        plan->roles[row_axis] = ROWS;
        plan->view->rows = plan->layout->shape[row_axis];
    }

    for (size_t i = 0; i < plan->layout->axes; i++) {
        size_t axis = transposed ? plan->layout->axes - 1 - i : i;
        if (axis != row_axis)
            plan->others[plan->other_count++] = axis;
    }
}

static bool parse_role(const char *word, size_t length, ds_array_purpose purpose, axis_role *role)
{
    static const struct {
        const char *word;
        axis_role role;
    } known[] = {{"images", ROWS}, {"trials", ROWS},   {"repeats", REPEATS},
                 {"sites", KEPT},  {"features", KEPT}, {"mean", POOLED}};

    for (size_t i = 0; i < DS_COUNT(known); i++) {
        if (strlen(known[i].word) != length || strncmp(word, known[i].word, length) != 0)
            continue;
        *role = known[i].role;
        if (*role == REPEATS && purpose != DS_FOR_RESPONSES)
            *role = POOLED;
        return true;
    }
    return false;
}

static bool follow_named_axes(axis_plan *plan, bool one_row, ds_error *err)
{
    size_t count = 0;
    size_t row_axis = DS_NONE;
    size_t row_axes = 0;
    for (const char *word = plan->options->axes; *word; word += strspn(word, ", ")) {
        size_t length = strcspn(word, ", ");
        axis_role role = KEPT;
        if (!parse_role(word, length, plan->options->purpose, &role))
            return ds_fail_usage(err,
                                 "cannot have the axis '%.*s': --axes takes images, repeats, sites, "
                                 "features and mean",
                                 (int)length, word);
        if (role == ROWS) {
            row_axis = count;
            row_axes++;
        }
        if (count < DS_AXIS_LIMIT)
            plan->roles[count] = role;
        count++;
        word += length;
    }

    if (count != plan->layout->axes)
        return refuse(plan->layout, "; --axes needs a word for each of those axes", err);
    if (one_row && row_axes)
        return refuse(plan->layout, ", all for one image; leave `images` out of --axes", err);
    if (!one_row && row_axes != 1)
        return refuse(plan->layout, "; --axes needs `images` for just one of those axes", err);

    take_row_axis(plan, row_axis, false);
    plan->view->transposed = count == 2 && row_axis == 1;
    for (size_t axis = 0; axis < count; axis++)
        if (plan->roles[axis] == POOLED)
            plan->view->pooling = DS_POOL_MEAN;
    return true;
}

/* The first axis or the last, leaving aside those of length 1. */
static void choose_end_axis(axis_plan *plan)
{
    const size_t *shape = plan->layout->shape;
    size_t expected = plan->options->rows;
    size_t first = 0;
    size_t last = plan->layout->axes - 1;
    while (first + 2 <= last && shape[first] == 1 && expected > 1)
        first++;
    while (last > first + 1 && shape[last] == 1)
        last--;

    bool fits_down = shape[first] == expected;
    bool fits_across = shape[last] == expected;
    bool transposed = plan->options->transpose;
    if (plan->either_way && fits_down != fits_across)
        transposed = fits_across;
    /* MATLAB has no vectors but matrices of one row, or of one column. */
    if (last == 1 && shape[0] == 1 && fits_across && !fits_down)
        transposed = true;

    take_row_axis(plan, transposed ? last : first, transposed);
}

/* Of three long axes, the one that differs from the other two counts the matrices. */
static size_t stack_axis(const ds_layout *layout)
{
    for (size_t axis = 0; axis < layout->axes; axis++)
        if (layout->shape[axis] > 1 && ds_layout_axes_of(layout, layout->shape[axis]) == 1)
            return axis;
    return 0;
}

static bool find_row_axis(axis_plan *plan, ds_error *err)
{
    const ds_layout *layout = plan->layout;
    const ds_array_options *options = plan->options;
    bool has_further_axes = ds_layout_long_axes(layout) > 2;
    if (has_further_axes && options->purpose == DS_FOR_SQUARES) {
        take_row_axis(plan, stack_axis(layout), false);
        return true;
    }

    size_t fitting = axis_of_length(layout, options->rows);
    size_t last = layout->axes - 1;
    bool is_in_the_middle = has_further_axes && options->rows > 1 && fitting != DS_NONE && fitting < last &&
                            layout->shape[0] > 1 && fitting > 0 && layout->shape[last] != options->rows;
    /* To transpose responses is to say that their sites come first. */
    if (is_in_the_middle && options->transpose && options->purpose == DS_FOR_RESPONSES) {
        take_row_axis(plan, fitting, true);
        return true;
    }

    choose_end_axis(plan);
    if (is_in_the_middle)
        return ask_for_axes(plan, "an axis in the middle is as long as the images are many", err);
    return true;
}

/* Fills in the long ones among the other axes, and returns how many they are. */
static size_t find_long_others(const axis_plan *plan, size_t axes[DS_AXIS_LIMIT])
{
    size_t count = 0;
    for (size_t i = 0; i < plan->other_count; i++)
        if (plan->layout->shape[plan->others[i]] > 1)
            axes[count++] = plan->others[i];
    return count;
}

/* Only images × repeats × sites is taken unnamed, and only with fewer repeats than sites. */
static bool find_repeats(axis_plan *plan, ds_error *err)
{
    const size_t *shape = plan->layout->shape;
    size_t axes[DS_AXIS_LIMIT] = {0};
    size_t count = find_long_others(plan, axes);
    bool is_plain = count == 2 && shape[axes[0]] < shape[axes[1]] && shape[axes[1]] != plan->view->rows;
    if (!is_plain || plan->options->pooling != DS_POOL_MEAN)
        return ask_for_axes(plan, "its further axes could be repeats, sites or times", err);

    plan->roles[axes[0]] = REPEATS;
    return true;
}

/* T×D are tokens. More axes are maps, with their channels first unless they are H×H×C. */
static void pool_positions(axis_plan *plan)
{
    const size_t *shape = plan->layout->shape;
    const size_t *axes = plan->others;
    size_t count = plan->other_count;
    while (shape[*axes] == 1) {
        axes++;
        count--;
    }

    plan->view->tokens = count == 2;
    bool has_channels_last =
        count == 3 && shape[axes[0]] == shape[axes[1]] && shape[axes[1]] != shape[axes[2]];
    size_t channels = plan->view->tokens || has_channels_last ? count - 1 : 0;
    for (size_t i = 0; i < count; i++)
        if (i != channels)
            plan->roles[axes[i]] = POOLED;
}

static bool judge_further_axes(axis_plan *plan, ds_error *err)
{
    const ds_array_options *options = plan->options;
    size_t axes[DS_AXIS_LIMIT];
    if (find_long_others(plan, axes) < 2 || options->purpose == DS_FOR_SQUARES)
        return true;

    bool would_average = options->pooling == DS_POOL_UNSET || options->pooling == DS_POOL_MEAN;
    if (options->purpose == DS_FOR_RESPONSES && would_average)
        return find_repeats(plan, err);
    if (options->pooling == DS_POOL_UNSET)
        return refuse(plan->layout,
                      ": each image has tokens or maps, not one row; choose --pool mean, first (the class "
                      "token) or flatten",
                      err);

    plan->view->pooling = options->pooling;
    if (options->pooling != DS_POOL_FLATTEN)
        pool_positions(plan);
    return true;
}

/* Sets the view's `inner` and `outer` too. */
static void measure_strides(const axis_plan *plan, ds_array_axis axes[DS_AXIS_LIMIT])
{
    const ds_layout *layout = plan->layout;
    ds_view *view = plan->view;
    size_t elements = 1;
    for (size_t i = 0; i < layout->axes; i++) {
        size_t axis = layout->column_major ? i : layout->axes - 1 - i;
        axes[axis] = (ds_array_axis){layout->shape[axis], elements};
        if (view->inner)
            view->outer *= layout->shape[axis];
        if (axis == plan->row_axis)
            view->inner = elements;
        elements *= layout->shape[axis];
    }

    if (!view->inner)
        view->inner = elements;
}

static void keep_axes(const axis_plan *plan, const ds_array_axis *axes, axis_role role)
{
    ds_view *view = plan->view;
    for (size_t i = 0; i < plan->other_count; i++) {
        size_t axis = plan->others[i];
        if (plan->roles[axis] != role)
            continue;
        view->kept[view->kept_count++] = axes[axis];
        view->columns *= axes[axis].length;
    }
}

static void lay_out_columns(const axis_plan *plan)
{
    ds_view *view = plan->view;
    ds_array_axis axes[DS_AXIS_LIMIT] = {0};
    measure_strides(plan, axes);

    keep_axes(plan, axes, REPEATS);
    view->repeats = view->columns;
    keep_axes(plan, axes, KEPT);

    for (size_t i = 0; i < plan->other_count; i++)
        if (plan->roles[plan->others[i]] == POOLED)
            view->pooled[view->pooled_count++] = axes[plan->others[i]];

    bool fits_float32 = view->type == DS_FLOAT32 || ds_dtype_size(view->type) <= 2;
    if (view->pooling == DS_POOL_MEAN)
        view->type = fits_float32 ? DS_FLOAT32 : DS_FLOAT64;
}

bool ds_view_plan(const ds_container *container, const ds_array_member *member, bool one_row, ds_view *view,
                  ds_error *err)
{
    const ds_layout *layout = &member->layout;
    *view = (ds_view){.layout = *layout, .type = layout->type, .rows = 1, .columns = 1, .outer = 1};
    axis_plan plan = {
        .layout = layout, .options = container->options, .either_way = container->either_way, .view = view};

    bool ok = true;
    if (plan.options->axes)
        ok = follow_named_axes(&plan, one_row, err);
    else if (one_row || !layout->axes)
        take_row_axis(&plan, DS_NONE, false);
    else
        ok = find_row_axis(&plan, err);

    if (!ok || !check_limits(layout, view->rows, err))
        return false;
    if (!plan.options->axes && !judge_further_axes(&plan, err))
        return false;

    lay_out_columns(&plan);
    return true;
}

void ds_view_describe(ds_buffer *out, const ds_view *view)
{
    ds_buffer_format(out, "%s, ", ds_dtype_name(view->layout.type));
    ds_shape_text(out, &view->layout);
    if (view->transposed)
        ds_buffer_text(out, ", transposed");
    if (view->pooling == DS_POOL_FLATTEN)
        ds_buffer_text(out, ", flattened");
    if (view->repeats > 1)
        ds_buffer_format(out, ", %zu repeats of %zu sites", view->repeats, view->columns / view->repeats);
    if (!view->pooled_count)
        return;

    ds_buffer_text(out, view->pooling == DS_POOL_MEAN ? ", mean over " : ", first of ");
    for (size_t i = 0; i < view->pooled_count; i++)
        ds_buffer_format(out, "%s%zu", i ? "×" : "", view->pooled[i].length);
    ds_buffer_text(out, view->tokens ? " tokens" : " positions");
}
