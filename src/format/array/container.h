/* An array file as a list of members, whatever its format. A format is a ds_reader, listed in file_types.def.
 */
#ifndef DIMSCOPE_FORMAT_ARRAY_CONTAINER_H
#define DIMSCOPE_FORMAT_ARRAY_CONTAINER_H

#include "base/buffer.h"
#include "format/array.h"
#include "format/source_private.h"

enum { DS_AXIS_LIMIT = 8, DS_MEMBER_LIMIT = 1000000 };
#define DS_TOO_MANY_AXES "is past the limit of 8 axes; reshape it"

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
    size_t
        hidden_texts; /* how many entries it has that may be unreadable texts; DS_NONE if that is unknown */
    uint64_t offset;  /* of its elements, in the source that `open` gives */
    size_t place;     /* for the reader */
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

/* What a table has besides its one member. */
typedef struct {
    ds_array_lists left; /* the columns that hold no values */
    ds_names headings;   /* of those that do; their count is 0 without a header */
    const char *column_use;
} ds_table_margins;

struct ds_container {
    ds_arena arena;
    const char *name, *format;
    const ds_reader *reader;
    const ds_array_options *options;
    ds_source *source;

    ds_array_member *members;
    size_t count;
    bool sequential;           /* members are cheap to open only in their order */
    bool either_way;           /* users see its matrices both ways round */
    ds_table_margins *margins; /* NULL unless it is a table */

    void *state; /* the reader's */
    ds_source *opened;
    const ds_array_member *opened_member;
};

#define READER(type, format, reader) extern const ds_reader reader;
#include "format/file_types.def"

/* Takes the source, even on failure. The options must outlive the container. */
ds_container *ds_container_open(ds_source *source, const ds_array_options *options, ds_error *err);
/* Takes NULL. */
void ds_container_close(ds_container *container);
/* For readers. The pointer holds until the next member is added. */
ds_array_member *ds_container_add(ds_container *container, const char *name, ds_error *err);
/* "FILE:MEMBER", or the file's name alone. */
const char *ds_member_path(const ds_container *container, const ds_array_member *member, ds_arena *arena);

/* Valid until another member is asked for, or this one is released. */
ds_source *ds_container_bytes(ds_container *container, const ds_array_member *member, ds_error *err);
void ds_container_release(ds_container *container);

/* choose.c */

/* The array that the options name, or else the only one that can be meant. */
const ds_array_member *ds_container_choose(const ds_container *container, ds_error *err);
/* Likewise, a list of texts or a vector. */
const ds_array_member *ds_container_choose_list(const ds_container *container, ds_error *err);
/* Whether each of its numeric members is one image's row. */
bool ds_container_has_member_per_row(const ds_container *container);

/* layout.c */

/* "1,188×197×768". */
void ds_shape_text(ds_buffer *out, const ds_layout *layout);
/* UINT64_MAX on overflow. */
uint64_t ds_layout_bytes(const ds_layout *layout);
/* How many axes are longer than 1. */
size_t ds_layout_long_axes(const ds_layout *layout);
/* How many axes have that length. */
size_t ds_layout_axes_of(const ds_layout *layout, size_t length);
/* Its length if it has numbers along one axis only; else 0. */
size_t ds_layout_vector_length(const ds_layout *layout);
bool ds_layout_equals(const ds_layout *a, const ds_layout *b);

/* The layout of `count` of MATLAB's arrays along a new first axis; without a type if it has too many axes. */
ds_layout ds_layout_stacked(const ds_layout *each, size_t count);
/* Copies the elements of one of those arrays to their places among all. */
void ds_layout_put_in_stack(const ds_layout *stack, size_t index, const char *elements, char *all);

/* Characters of an iconv encoding, `size` bytes each and `stride` bytes apart. */
typedef struct {
    const char *encoding;
    const void *first;
    size_t size, count, stride;
} ds_characters;

/* As UTF-8, without the padding at its end. */
char *ds_padded_text(ds_characters characters, ds_arena *arena, ds_error *err);

#endif
