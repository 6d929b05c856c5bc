#include "format/array/container.h"

#include <iconv.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { LISTED_MEMBERS = 12 };

static const struct {
    ds_file_type type;
    const char *format;
    const ds_reader *reader; /* NULL if this build lacks the library */
} formats[] = {
#define READER(type, format, reader) {DS_FILE_##type, format, &(reader)},
#define NO_READER(type, library) {DS_FILE_##type, library, NULL},
#include "format/file_types.def"
};

static bool find_reader(ds_container *container, ds_error *err)
{
    ds_file_type type = ds_source_type(container->source);
    if (type == DS_FILE_TORCH)
        type = DS_FILE_PICKLE;
    for (size_t i = 0; i < DS_COUNT(formats); i++) {
        if (formats[i].type != type)
            continue;
        container->format = formats[i].format;
        container->reader = formats[i].reader;
        return container->reader || ds_fail(err,
                                            "%s is %s, and this dimscope was built without %s; save it as "
                                            ".npy, or build again with that library",
                                            container->name, ds_file_type_name(type), container->format);
    }
    return ds_fail(err, "%s cannot be read as an array: it is %s%s", container->name, ds_file_type_name(type),
                   ds_file_type_advice(type));
}

ds_container *ds_container_open(ds_source *source, ds_error *err)
{
    ds_arena arena = {0};
    char *name = ds_arena_text(&arena, ds_source_name(source), err);
    ds_container *container = name ? ds_new(&arena, ds_container, 1, err) : NULL;
    if (!container) {
        ds_arena_free(&arena);
        ds_source_close(source);
        return NULL;
    }
    *container = (ds_container){.arena = arena, .name = name, .source = source};
    if (find_reader(container, err) && container->reader->list(container, err))
        return container;
    ds_container_close(container);
    return NULL;
}

void ds_container_close(ds_container *container)
{
    if (!container)
        return;
    ds_container_release(container);
    if (container->reader && container->reader->close)
        container->reader->close(container);
    ds_source_close(container->source);
    ds_arena_free(&container->arena);
}

ds_array_member *ds_container_add(ds_container *container, const char *name, ds_error *err)
{
    if (container->count == DS_MEMBER_LIMIT) {
        ds_error_set(err, DS_FAILURE, "%s is past the limit of %s arrays in a file", container->name,
                     ds_count_text(DS_MEMBER_LIMIT).text);
        return NULL;
    }
    char *copy = ds_arena_text(&container->arena, name, err);
    ds_array_member *members =
        copy ? ds_arena_grow(&container->arena, container->members, container->count, sizeof *members, err)
             : NULL;
    if (!members)
        return NULL;
    container->members = members;
    members[container->count] = (ds_array_member){.name = copy};
    return &members[container->count++];
}

void ds_container_release(ds_container *container)
{
    ds_source_close(container->opened);
    container->opened = NULL;
}

ds_source *ds_container_bytes(ds_container *container, const ds_array_member *member, ds_error *err)
{
    if (container->reader->open && (!container->opened || container->opened_member != member)) {
        ds_container_release(container);
        container->opened = container->reader->open(container, member, err);
        container->opened_member = member;
    }
    ds_source *source = container->reader->open ? container->opened : container->source;
    uint64_t end = member->offset + ds_layout_bytes(&member->layout);
    if (!source || end <= ds_source_size(source))
        return source;
    ds_error_set(err, DS_FAILURE,
                 "%s is cut off: it has %s of the %s bytes that its header promises; copy or save it again",
                 ds_source_name(source), ds_count_text(ds_source_size(source)).text, ds_count_text(end).text);
    return NULL;
}

void ds_shape_text(ds_buffer *out, const ds_layout *layout)
{
    for (size_t axis = 0; axis < layout->axes; axis++)
        ds_buffer_format(out, "%s%s", axis ? "×" : "", ds_count_text(layout->shape[axis]).text);
    if (!layout->axes)
        ds_buffer_text(out, "one number");
}

uint64_t ds_layout_bytes(const ds_layout *layout)
{
    uint64_t bytes = ds_dtype_size(layout->type);
    for (size_t axis = 0; axis < layout->axes; axis++)
        if (__builtin_mul_overflow(bytes, layout->shape[axis], &bytes))
            return UINT64_MAX;
    return bytes;
}

char *ds_padded_text(const char *encoding, const void *characters, size_t size, size_t count, size_t stride,
                     ds_arena *arena, ds_error *err)
{
    char packed[4 * DS_NAME_LIMIT], text[4 * DS_NAME_LIMIT + 1];
    count = DS_MIN(count, DS_NAME_LIMIT);
    for (size_t i = 0; i < count; i++)
        memcpy(packed + i * size, (const char *)characters + i * stride, size);
    char *in = packed, *out = text;
    size_t in_left = count * size, out_left = sizeof text - 1;
    if (size == 1) {
        out = mempcpy(text, packed, count);
    } else {
        iconv_t converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)converter == -1) {
            ds_error_set_errno(err, "cannot convert from %s", encoding);
            return NULL;
        }
        /* A name with an invalid character ends there, and so fits no image. */
        iconv(converter, &in, &in_left, &out, &out_left);
        iconv_close(converter);
    }
    size_t length = strnlen(text, (size_t)(out - text));
    while (length && text[length - 1] == ' ')
        length--;
    return ds_arena_copy(arena, text, length, err);
}

static size_t long_axes(const ds_layout *layout)
{
    size_t count = 0;
    for (size_t axis = 0; axis < layout->axes; axis++)
        count += layout->shape[axis] > 1;
    return count;
}

bool ds_container_is_stack(const ds_container *container, size_t rows)
{
    const ds_layout *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < container->count; i++) {
        const ds_layout *layout = &container->members[i].layout;
        if (!layout->type)
            continue;
        first = first ? first : layout;
        if (layout->axes != first->axes || memcmp(layout->shape, first->shape, sizeof first->shape) != 0)
            return false;
        count++;
    }
    return count > 1 && ((rows && count >= rows) || long_axes(first) <= 1 || first->shape[0] == 1);
}

/* How likely a member is the one that is meant: of the best, there must be just one. */
static int merit(const ds_container *container, const ds_array_member *member, size_t rows)
{
    const ds_layout *layout = &member->layout;
    if (!layout->type)
        return member->refusal ? 1 + (long_axes(layout) > 1) * 2 : 0;
    if (long_axes(layout) < 2)
        return 2;
    bool across = container->either_way && layout->shape[layout->axes - 1] == rows;
    return layout->shape[0] == rows || across ? 5 : 4;
}

static void fail_listing(const ds_container *container, const char *problem, int least, size_t rows,
                         ds_error *err)
{
    ds_buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < container->count; i++) {
        const ds_array_member *member = &container->members[i];
        if (merit(container, member, rows) < least || count++ >= LISTED_MEMBERS)
            continue;
        ds_buffer_format(&list, "%s%.60s (", count > 1 ? ", " : "", member->name);
        if (member->layout.type)
            ds_shape_text(&list, &member->layout);
        ds_buffer_text(&list, member->layout.type ? ")" : "unreadable)");
    }
    if (count > LISTED_MEMBERS)
        ds_buffer_format(&list, " and %zu more", count - LISTED_MEMBERS);
    if (count)
        ds_error_set(err, DS_FAILURE, "%s %s; add :NAME to the path to choose among %s", container->name,
                     problem, ds_buffer_string(&list));
    else
        ds_error_set(err, DS_FAILURE, "%s holds no numeric array", container->name);
    ds_buffer_free(&list);
}

/* 2 for its whole name, and 1 for the last parts of it. MATLAB's '.' does for '/'. */
static int name_fit(const char *name, const char *variable)
{
    variable += *variable == '/';
    size_t length = strlen(name), wanted = strlen(variable);
    if (wanted > length)
        return 0;
    const char *tail = name + length - wanted;
    for (size_t i = 0; i < wanted; i++)
        if (tail[i] != variable[i] && !(tail[i] == '/' && variable[i] == '.'))
            return 0;
    return tail == name ? 2 : tail[-1] == '/';
}

const ds_array_member *ds_container_choose(const ds_container *container, const char *variable, size_t rows,
                                           ds_error *err)
{
    const ds_array_member *chosen = NULL;
    int best = 0;
    bool tie = false;
    for (size_t i = 0; i < container->count; i++) {
        const ds_array_member *member = &container->members[i];
        int own = variable ? name_fit(member->name, variable) : merit(container, member, rows);
        tie = own == best || (tie && own < best);
        chosen = own > best ? member : chosen;
        best = DS_MAX(best, own);
    }
    char problem[128] = "holds several arrays";
    if (variable)
        snprintf(problem, sizeof problem, "has %s array named '%.80s'", chosen ? "more than one" : "no",
                 variable);
    if (variable && container->count == 1 && !*container->members[0].name)
        ds_error_set(err, DS_FAILURE, "%s holds one array, which has no name; leave out ':%s'",
                     container->name, variable);
    else if (chosen && !chosen->layout.type && (!tie || !variable))
        ds_error_set(err, DS_FAILURE, "%s%s%s %s", container->name, *chosen->name ? ":" : "", chosen->name,
                     chosen->refusal ? chosen->refusal : "holds no numbers");
    else if (!chosen || tie)
        fail_listing(container, problem, variable || !chosen ? 1 : best, rows, err);
    else
        return chosen;
    return NULL;
}
