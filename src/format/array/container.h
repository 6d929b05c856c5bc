/* An array file as a list of members, whatever its format. A format is a ds_reader, listed in file_types.def.
 */
#ifndef DIMSCOPE_FORMAT_ARRAY_CONTAINER_H
#define DIMSCOPE_FORMAT_ARRAY_CONTAINER_H

#include "base/buffer.h"
#include "format/array.h"
#include "format/source_private.h"

enum { DS_AXIS_LIMIT = 8, DS_MEMBER_LIMIT = 1000000 };

typedef struct {
    ds_dtype type;
    size_t axes;
    size_t shape[DS_AXIS_LIMIT]; /* as the program that wrote it shows it */
    bool column_major;           /* the first axis varies fastest */
    bool big_endian;
} ds_layout;

/* Numbers if it has a type; else texts if it has a count of them; else nothing that can be read. */
typedef struct {
    const char *name; /* "" in a format with just one */
    ds_layout layout;
    size_t text_count;
    const char *refusal; /* NULL, or why it cannot be read and the way out: "holds complex numbers; ..." */
    bool pickled, has_records; /* either may hold texts that cannot be read */
    uint64_t offset;           /* of its elements, in the source that `open` gives */
    size_t place;              /* for the reader */
} ds_array_member;

typedef struct ds_container ds_container;

typedef struct {
    bool (*list)(ds_container *container, ds_error *err);
    /* The member's bytes, which the caller closes before opening another. NULL: they are in `source`. */
    ds_source *(*open)(ds_container *container, const ds_array_member *member, ds_error *err);
    /* Fills in text_count texts, in the arena. */
    bool (*texts)(ds_container *container, const ds_array_member *member, const char **texts, ds_arena *arena,
                  ds_error *err);
    void (*close)(ds_container *container); /* may be NULL; also follows a failed `list` */
} ds_reader;

struct ds_container {
    ds_arena arena;
    const char *name, *format;
    const ds_reader *reader;
    ds_source *source;
    ds_array_member *members;
    size_t count;
    bool sequential;     /* members are cheap to open only in their order */
    bool either_way;     /* users see its matrices both ways round */
    ds_row_names *names; /* those that are no members: the text columns of a table */
    size_t names_count;
    ds_row_names column_names; /* a table's header, if it has one of texts */
    void *state;
    ds_source *opened;
    const ds_array_member *opened_member;
};

#define READER(type, format, reader) extern const ds_reader reader;
#include "format/file_types.def"

/* Takes the source, even on failure. */
ds_container *ds_container_open(ds_source *source, ds_error *err);
/* Takes NULL. */
void ds_container_close(ds_container *container);
/* For readers. The pointer holds until the next member is added. */
ds_array_member *ds_container_add(ds_container *container, const char *name, ds_error *err);

/* Valid until another member is asked for, or this one is released. */
ds_source *ds_container_bytes(ds_container *container, const ds_array_member *member, ds_error *err);
void ds_container_release(ds_container *container);

/* The member of that name or, with NULL, the only one that can be meant. `rows` is 0 or as many as expected.
 */
const ds_array_member *ds_container_choose(const ds_container *container, const char *variable, size_t rows,
                                           ds_error *err);
/* Whether each of its numeric members is one image's row. */
bool ds_container_is_stack(const ds_container *container, size_t rows);

/* "1,188×197×768". */
void ds_shape_text(ds_buffer *out, const ds_layout *layout);
/* UINT64_MAX on overflow. */
uint64_t ds_layout_bytes(const ds_layout *layout);
/* `count` characters of an iconv encoding, `stride` bytes apart, as UTF-8 without the padding at its end. */
char *ds_padded_text(const char *encoding, const void *characters, size_t size, size_t count, size_t stride,
                     ds_arena *arena, ds_error *err);

#endif
