/* .npy, as numpy.lib.format describes it, and .npz, which is a zip of them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/array/container.h"

enum { VERSION_AT = 6, LENGTH_AT = 8, HEADER_LIMIT = 1 << 16, UTF32_SIZE = 4 };

typedef struct {
    ds_array_member member;
    size_t text_width;     /* characters */
    size_t character_size; /* bytes */
} npy_header;

/* What follows 'key': in the header's Python dictionary. */
static const char *value_of(const char *header, const char *key)
{
    for (const char *at = strstr(header + 1, key); at; at = strstr(at + 1, key)) {
        const char *after = at + strlen(key);
        bool is_quoted = strchr("'\"", at[-1]) && *after == at[-1];
        if (!is_quoted)
            continue;

        after += 1 + strspn(after + 1, " ");
        if (*after == ':')
            return after + 1 + strspn(after + 1, " ");
    }
    return "";
}

static bool parse_shape(const char *text, ds_array_member *member)
{
    if (*text != '(')
        return false;

    text += 1 + strspn(text + 1, " ");
    while (isdigit((unsigned char)*text)) {
        char *end = NULL;
        size_t length = strtoull(text, &end, 10);
        if (member->layout.axes < DS_AXIS_LIMIT)
            member->layout.shape[member->layout.axes++] = length;
        else
            member->refusal = DS_TOO_MANY_AXES;
        text = end + strspn(end, "L, ");
    }
    return *text == ')';
}

static void describe_texts(char kind, size_t width, npy_header *header)
{
    const ds_layout *layout = &header->member.layout;
    header->text_width = width;
    header->character_size = kind == 'U' ? UTF32_SIZE : 1;

    bool is_list = layout->axes == 1 || (layout->axes == 2 && layout->shape[1] == 1);
    if (is_list && width && width <= DS_NAME_LIMIT)
        header->member.text_count = layout->shape[0];
    else
        header->member.hidden_texts = layout->shape[0];
}

static void parse_type(const char *text, npy_header *header)
{
    ds_array_member *member = &header->member;
    if (*text == '[') {
        member->hidden_texts = member->layout.shape[0];
        member->refusal = "is a structured array; save the numbers alone, with "
                          "numpy.save('x.npy', numpy.lib.recfunctions.structured_to_unstructured(x))";
        return;
    }

    text++;
    member->layout.big_endian = *text == '>';
    text += strspn(text, "<>|=");
    char kind = *text;
    size_t size = kind ? strtoull(text + 1, NULL, 10) : 0;

    if (kind == 'O') {
        member->hidden_texts = member->layout.shape[0];
        member->refusal = "holds pickled Python objects, such as a dictionary or a ragged list; load it in "
                          "Python with allow_pickle=True, and save one matrix with numpy.save('x.npy', "
                          "numpy.asarray(x, 'float32')), or names with numpy.asarray(x, 'U')";
    } else if (kind == 'V') {
        member->refusal =
            "has the type void, which is how NumPy saves bfloat16 and others that it lacks; save "
            "it with numpy.save('x.npy', x.astype('float32')), or as .safetensors";
    } else if (kind == 'U' || kind == 'S') {
        describe_texts(kind, size, header);
    } else {
        member->layout.type = ds_dtype_of(kind == 'b' ? 'u' : kind, size);
        if (!member->layout.type)
            member->refusal = "holds complex numbers, dates or long doubles; save real ones with "
                              "numpy.save('x.npy', x.astype('float64'))";
    }
}

static bool parse_header(const char *text, npy_header *header)
{
    if (*text != '{')
        return false;

    const char *order = value_of(text, "fortran_order");
    header->member.layout.column_major = ds_text_starts(order, "True");
    if (!header->member.layout.column_major && !ds_text_starts(order, "False"))
        return false;

    const char *type = value_of(text, "descr");
    if (!*type || !strchr("'\"[", *type) || !parse_shape(value_of(text, "shape"), &header->member))
        return false;
    if (!header->member.refusal)
        parse_type(type, header);
    return true;
}

static bool read_header(ds_source *source, npy_header *header, ds_error *err)
{
    const char *name = ds_source_name(source);
    uint8_t version = 0;
    if (!ds_source_read(source, VERSION_AT, &version, 1, err))
        return false;
    if (version < 1 || version > 3)
        return ds_fail(err, "%s has version %d of NumPy's format, and only 1 to 3 are known", name, version);

    uint32_t length = 0;
    size_t length_size = version == 1 ? 2 : 4;
    if (!ds_source_read(source, LENGTH_AT, &length, length_size, err))
        return false;
    if (length >= HEADER_LIMIT)
        return ds_fail(err, "%s has a header past the limit of %s", name, ds_size_text(HEADER_LIMIT).text);

    char text[HEADER_LIMIT];
    if (!ds_source_read(source, LENGTH_AT + length_size, text, length, err))
        return false;
    text[length] = '\0';

    *header = (npy_header){.member.offset = LENGTH_AT + length_size + length};
    if (!parse_header(text, header))
        return ds_fail(err, "%s has a damaged NumPy header; copy or save it again", name);
    return true;
}

static bool add_member(ds_container *container, ds_source *source, const char *name, size_t place,
                       ds_error *err)
{
    npy_header header;
    if (!read_header(source, &header, err))
        return false;
    ds_array_member *member = ds_container_add(container, name, err);
    if (!member)
        return false;

    header.member.name = member->name;
    header.member.place = place;
    *member = header.member;
    return true;
}

static bool read_texts(ds_source *source, const char **texts, ds_arena *arena, ds_error *err)
{
    npy_header header;
    if (!read_header(source, &header, err))
        return false;

    char bytes[UTF32_SIZE * DS_NAME_LIMIT];
    size_t size = header.character_size * header.text_width;
    ds_characters characters = {.encoding = header.member.layout.big_endian ? "UTF-32BE" : "UTF-32LE",
                                .first = bytes,
                                .size = header.character_size,
                                .count = header.text_width,
                                .stride = header.character_size};
    for (size_t i = 0; i < header.member.text_count; i++) {
        if (!ds_source_read(source, header.member.offset + i * size, bytes, size, err))
            return false;
        texts[i] = ds_padded_text(characters, arena, err);
        if (!texts[i])
            return false;
    }
    return true;
}

static bool list_npy(ds_container *container, ds_error *err)
{
    return add_member(container, container->source, "", 0, err);
}

static bool read_npy_texts(ds_container *container, const ds_array_member *member, const char **texts,
                           ds_arena *arena, ds_error *err)
{
    (void)member;
    return read_texts(container->source, texts, arena, err);
}

const ds_reader ds_npy_reader = {.list = list_npy, .texts = read_npy_texts};

static bool add_zipped(ds_container *container, ds_tree *tree, size_t index, ds_error *err)
{
    const char *path = ds_tree_path(tree, index);
    char *name = ds_arena_copy(&container->arena, path, strlen(path) - strlen(".npy"), err);
    if (!name)
        return false;

    ds_source *source = ds_tree_source(tree, index, err);
    bool ok = source && add_member(container, source, name, index, err);
    ds_source_close(source);
    return ok;
}

static bool list_npz(ds_container *container, ds_error *err)
{
    ds_tree *tree = ds_tree_of_source(container->source, err);
    container->source = NULL;
    container->state = tree;
    if (!tree)
        return false;

    for (size_t i = 0; i < ds_tree_count(tree); i++)
        if (ds_text_ends(ds_tree_path(tree, i), ".npy") && !add_zipped(container, tree, i, err))
            return false;
    return true;
}

static ds_source *open_npz(ds_container *container, const ds_array_member *member, ds_error *err)
{
    return ds_tree_source(container->state, member->place, err);
}

static bool read_npz_texts(ds_container *container, const ds_array_member *member, const char **texts,
                           ds_arena *arena, ds_error *err)
{
    ds_source *source = open_npz(container, member, err);
    bool ok = source && read_texts(source, texts, arena, err);
    ds_source_close(source);
    return ok;
}

static void close_npz(ds_container *container)
{
    ds_tree_close(container->state);
}

const ds_reader ds_npz_reader = {list_npz, open_npz, read_npz_texts, close_npz};
