/* .npy, as numpy.lib.format describes it, and .npz, which is a zip of them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/array/container.h"

enum { VERSION_AT = 6, LENGTH_AT = 8, HEADER_LIMIT = 1 << 16 };

typedef struct {
    ds_array_member member;
    size_t text_width;     /* characters */
    size_t character_size; /* bytes */
} npy_header;

/* What follows 'key': in the header's Python dictionary. */
static const char *value_of(const char *header, const char *key)
{
    for (const char *at = header + 1; (at = strstr(at, key)); at++) {
        const char *after = at + strlen(key);
        if ((at[-1] != '\'' && at[-1] != '"') || *after != at[-1])
            continue;
        after += 1 + strspn(after + 1, " ");
        if (*after == ':')
            return after + 1 + strspn(after + 1, " ");
    }
    return "";
}

static bool parse_shape(const char *text, ds_array_member *member)
{
    if (*text++ != '(')
        return false;
    for (text += strspn(text, " "); isdigit((unsigned char)*text); text += strspn(text, "L, ")) {
        char *end = NULL;
        size_t length = strtoull(text, &end, 10);
        text = end;
        if (member->layout.axes < DS_AXIS_LIMIT)
            member->layout.shape[member->layout.axes++] = length;
        else
            member->refusal = "is past the limit of 8 axes; reshape it";
    }
    return *text == ')';
}

static void parse_type(const char *text, npy_header *header)
{
    ds_array_member *member = &header->member;
    const ds_layout *layout = &member->layout;
    if (*text == '[') {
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
        member->pickled = true;
        member->refusal =
            "holds pickled Python objects, such as a dictionary or a ragged list; load it in Python "
            "with allow_pickle=True, and save one matrix with numpy.save('x.npy', numpy.asarray(x, "
            "'float32'))";
    } else if (kind == 'V') {
        member->refusal =
            "has the type void, which is how NumPy saves bfloat16 and others that it lacks; save it "
            "with numpy.save('x.npy', x.astype('float32')), or as .safetensors";
    } else if (kind == 'U' || kind == 'S') {
        header->text_width = size;
        header->character_size = kind == 'U' ? 4 : 1;
        bool list = layout->axes == 1 || (layout->axes == 2 && layout->shape[1] == 1);
        member->text_count = list && size && size <= DS_NAME_LIMIT ? layout->shape[0] : 0;
    } else if (!(member->layout.type = ds_dtype_of(kind == 'b' ? 'u' : kind, size))) {
        member->refusal = "holds complex numbers, dates or long doubles; save real ones with "
                          "numpy.save('x.npy', x.astype('float64'))";
    }
}

static bool read_header(ds_source *source, npy_header *header, ds_error *err)
{
    const char *name = ds_source_name(source);
    uint8_t version = 0;
    uint32_t length = 0;
    if (!ds_source_read(source, VERSION_AT, &version, 1, err))
        return false;
    if (version < 1 || version > 3)
        return ds_fail(err, "%s has version %d of NumPy's format, and only 1 to 3 are known", name, version);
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
    if (*text == '{') {
        const char *type = value_of(text, "descr"), *order = value_of(text, "fortran_order");
        header->member.layout.column_major = ds_text_starts(order, "True");
        if (*type && strchr("'\"[", *type) &&
            (header->member.layout.column_major || ds_text_starts(order, "False")) &&
            parse_shape(value_of(text, "shape"), &header->member)) {
            if (!header->member.refusal)
                parse_type(type, header);
            return true;
        }
    }
    return ds_fail(err, "%s has a damaged NumPy header; copy or save it again", name);
}

static bool add_member(ds_container *container, ds_source *source, const char *name, size_t place,
                       ds_error *err)
{
    npy_header header;
    ds_array_member *member =
        read_header(source, &header, err) ? ds_container_add(container, name, err) : NULL;
    if (!member)
        return false;
    header.member.name = member->name;
    header.member.place = place;
    *member = header.member;
    return true;
}

static bool list_npy(ds_container *container, ds_error *err)
{
    return add_member(container, container->source, "", 0, err);
}

const ds_reader ds_npy_reader = {.list = list_npy};

static bool list_npz(ds_container *container, ds_error *err)
{
    ds_tree *tree = container->state = ds_tree_of_source(container->source, err);
    container->source = NULL;
    bool ok = tree;
    for (size_t i = 0; ok && i < ds_tree_count(tree); i++) {
        const char *path = ds_tree_path(tree, i);
        if (!ds_text_ends(path, ".npy"))
            continue;
        char *name = ds_arena_copy(&container->arena, path, strlen(path) - strlen(".npy"), err);
        ds_source *source = name ? ds_tree_source(tree, i, err) : NULL;
        ok = source && add_member(container, source, name, i, err);
        ds_source_close(source);
    }
    return ok;
}

static ds_source *open_npz(ds_container *container, const ds_array_member *member, ds_error *err)
{
    return ds_tree_source(container->state, member->place, err);
}

static bool read_npz_texts(ds_container *container, const ds_array_member *member, const char **texts,
                           ds_arena *arena, ds_error *err)
{
    npy_header header;
    ds_source *source = open_npz(container, member, err);
    bool ok = source && read_header(source, &header, err);
    for (size_t i = 0; ok && i < member->text_count; i++) {
        char characters[4 * DS_NAME_LIMIT];
        size_t unit = header.character_size, size = unit * header.text_width;
        ok = ds_source_read(source, member->offset + i * size, characters, size, err) &&
             (texts[i] = ds_padded_text(member->layout.big_endian ? "UTF-32BE" : "UTF-32LE", characters, unit,
                                        header.text_width, unit, arena, err));
    }
    ds_source_close(source);
    return ok;
}

static void close_npz(ds_container *container)
{
    ds_tree_close(container->state);
}

const ds_reader ds_npz_reader = {list_npz, open_npz, read_npz_texts, close_npz};
