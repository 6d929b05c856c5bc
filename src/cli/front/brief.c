#include "cli/front/brief.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/small.h"
#include "table/column_list.h"
#include "table/write.h"

typedef struct {
    const ds_table *table;
    ds_selection rows;
    ds_column_choice shown;
    size_t width; /* of a line with those columns, and a gap after each */
} layout;

/* 0 if the output is not for a person to read as it comes. */
static size_t room_for(const ds_call *call)
{
    struct winsize size;
    if (ds_call_has(call, "format") || ds_call_has(call, "columns"))
        return 0;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return 0;
    return size.ws_col + DS_COLUMN_GAP;
}

static size_t width_of(const layout *l, size_t column)
{
    return ds_column_width(l->table, &l->rows, column) + DS_COLUMN_GAP;
}

static bool is_worth_adding(const layout *l, size_t column)
{
    for (size_t i = 0; i < l->shown.count; i++) {
        if (l->shown.columns[i] == column)
            return false;
    }

    for (size_t i = 0; i < l->rows.count; i++) {
        if (!ds_table_is_missing(l->table, l->rows.rows[i], column))
            return true;
    }
    return false;
}

static void add(layout *l, size_t column)
{
    l->shown.columns[l->shown.count++] = column;
    l->width += width_of(l, column);
}

static bool add_named(layout *l, const char *names, ds_arena *arena, ds_error *err)
{
    size_t count = 0;
    const char **list = ds_split_column_list(names, &count, arena);
    for (size_t i = 0; i < count; i++) {
        const char *name = list[i];
        if (*name == '-' || *name == '+')
            name++;

        size_t column;
        if (!ds_table_require(l->table, name, &column, err))
            return false;
        if (is_worth_adding(l, column))
            add(l, column);
    }
    return true;
}

/* Returns how many do not fit. */
static size_t add_others(layout *l, size_t count, size_t room)
{
    size_t left_out = 0;
    for (size_t column = 0; column < count; column++) {
        if (!is_worth_adding(l, column))
            continue;

        if (l->width + width_of(l, column) <= room)
            add(l, column);
        else
            left_out++;
    }
    return left_out;
}

static bool all_fit(const layout *l, size_t count, size_t room)
{
    size_t width = 0;
    for (size_t column = 0; column < count && width <= room; column++)
        width += width_of(l, column);
    return width <= room;
}

bool ds_call_print_brief(ds_call *call, const ds_table *table, size_t count, const char *chief, ds_error *err)
{
    size_t room = room_for(call);
    if (!table || !room)
        return ds_call_print_first(call, table, count, err);

    const char *sort = ds_call_text(call, "sort");
    layout l = {.table = table, .shown.columns = ds_few(&call->arena, size_t, table->column_count)};
    if (!ds_select(&l.rows, table, ds_call_text(call, "where"), sort, &call->arena, err))
        return false;

    count = DS_MIN(count, table->column_count);
    if (!l.rows.count || all_fit(&l, count, room))
        return ds_call_print_first(call, table, count, err);

    if (!add_named(&l, chief, &call->arena, err))
        return false;
    if (!add_named(&l, sort, &call->arena, err))
        return false;
    size_t left_out = add_others(&l, count, room);

    if (!ds_table_write(stdout, table, &l.rows, &l.shown, DS_TABLE_ALIGNED, err))
        return false;
    if (left_out)
        ds_note(call->progress, "%zu more column%s with --format table, or by name with --columns.", left_out,
                ds_plural(left_out));
    return true;
}
