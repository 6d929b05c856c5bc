#include "format/array/container.h"

#include "base/small.h"
#include "base/text.h"
#include "format/array/convert.h"

static const struct {
    ds_file_type type;
    const char *format;
    const ds_reader *reader; /* NULL if this build lacks the library */
} formats[] = {
#define READER(type, format, reader) {DS_FILE_##type, format, &(reader)},
#define NO_READER(type, library) {DS_FILE_##type, library, NULL},
#include "format/file_types.def"
};

/* Puts a form that we can read in the place of one that only Python can. */
static bool convert_source(ds_container *container, ds_error *err)
{
    ds_file_type type = ds_source_type(container->source);
    ds_source *converted = NULL;
    if (type == DS_FILE_SPREADSHEET) {
        container->format = "spreadsheet";
        converted = ds_convert_to_table(container->source, err);
    } else if (type == DS_FILE_TORCH || type == DS_FILE_PARQUET) {
        container->format = type == DS_FILE_TORCH ? "PyTorch" : "Parquet";
        converted = ds_convert_to_arrays(container->source, err);
    } else {
        return true;
    }

    ds_source_close(container->source);
    container->source = converted;
    return converted != NULL;
}

static bool find_reader(ds_container *container, ds_error *err)
{
    ds_file_type type = ds_source_type(container->source);
    for (size_t i = 0; i < DS_COUNT(formats); i++) {
        if (formats[i].type != type)
            continue;
        if (!formats[i].reader)
            return ds_fail(err,
                           "%s is %s, and this dimscope was built without %s; save it as .npy, or build "
                           "again with that library",
                           container->name, ds_file_type_name(type), formats[i].format);

        container->reader = formats[i].reader;
        if (!container->format)
            container->format = formats[i].format;
        return true;
    }
    return ds_fail(err, "%s cannot be read as an array: it is %s%s", container->name, ds_file_type_name(type),
                   ds_file_type_advice(type));
}

static bool list_members(ds_container *container, ds_error *err)
{
    if (!convert_source(container, err) || !find_reader(container, err))
        return false;
    return container->reader->list(container, err);
}

ds_container *ds_container_open(ds_source *source, const ds_array_options *options, ds_error *err)
{
    ds_arena arena = {0};
    const char *name = ds_copy_text(&arena, ds_source_name(source));
    ds_container *container = ds_one(&arena, ds_container);
    *container = (ds_container){.arena = arena, .name = name, .options = options, .source = source};

    if (!list_members(container, err)) {
        ds_container_close(container);
        return NULL;
    }
    return container;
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

    ds_arena *arena = &container->arena;
    char *copy = ds_arena_text(arena, name, err);
    ds_array_member *members =
        ds_arena_grow(arena, container->members, container->count, sizeof *members, err);
    if (!copy || !members)
        return NULL;

    container->members = members;
    members[container->count] = (ds_array_member){.name = copy};
    return &members[container->count++];
}

const char *ds_member_path(const ds_container *container, const ds_array_member *member, ds_arena *arena)
{
    if (!*member->name)
        return ds_copy_text(arena, container->name);
    return ds_format(arena, "%s:%s", container->name, member->name);
}

void ds_container_release(ds_container *container)
{
    ds_source_close(container->opened);
    container->opened = NULL;
}

static ds_source *open_member(ds_container *container, const ds_array_member *member, ds_error *err)
{
    if (!container->reader->open)
        return container->source;

    if (!container->opened || container->opened_member != member) {
        ds_container_release(container);
        container->opened = container->reader->open(container, member, err);
        container->opened_member = member;
    }
    return container->opened;
}

ds_source *ds_container_bytes(ds_container *container, const ds_array_member *member, ds_error *err)
{
    ds_source *source = open_member(container, member, err);
    uint64_t end = member->offset + ds_layout_bytes(&member->layout);
    if (!source || end <= ds_source_size(source))
        return source;

    ds_error_set(err, DS_FAILURE,
                 "%s is cut off: it has %s of the %s bytes that its header promises; copy or save it again",
                 ds_source_name(source), ds_count_text(ds_source_size(source)).text, ds_count_text(end).text);
    return NULL;
}
