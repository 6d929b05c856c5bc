/* The numbers or the texts of an HDF5 member. */
#include "format/array/hdf5_file.h"

#ifdef HAVE_HDF5
#include <string.h>

#include "base/small.h"
#include "format/array/convert.h"

enum { BAND_BYTES = 8 << 20, BAND_LIMIT = 256 << 20, LZF_FILTER = 32000, TEXTS_LIMIT = 1 << 30 };

/* LZF is h5py's own filter, which the HDF5 library has only as a plugin. */
static bool needs_h5py(const ds_hdf5_set *set)
{
    if (H5Iget_type(set->id) != H5I_DATASET)
        return false;

    hid_t creation = H5Dget_create_plist(set->id);
    bool has_lzf = H5Pget_filter_by_id2(creation, LZF_FILTER, NULL, NULL, NULL, 0, NULL, NULL) >= 0;
    H5Pclose(creation);
    return has_lzf && H5Zfilter_avail(LZF_FILTER) <= 0;
}

static bool read_band(ds_hdf5_file *file, uint64_t first, ds_error *err)
{
    const ds_hdf5_set *set = &file->open;
    ds_hdf5_band *band = &file->band;
    hsize_t start[H5S_MAX_RANK] = {first};
    hsize_t count[H5S_MAX_RANK];
    memcpy(count, set->shape, sizeof count);
    count[0] = set->axes ? DS_MIN(band->slices, set->shape[0] - first) : 1;

    hid_t memory = H5Screate_simple(set->axes, count, NULL);
    herr_t status = 0;
    if (set->axes)
        status = H5Sselect_hyperslab(set->space, H5S_SELECT_SET, start, NULL, count, NULL);
    if (status >= 0)
        status = H5Dread(set->id, set->type, memory, set->space, H5P_DEFAULT, band->bytes);
    if (status < 0)
        ds_hdf5_fail(file, err);
    H5Sclose(memory);

    band->start = first * band->slice_bytes;
    band->end = band->start;
    if (status < 0)
        return false;
    band->end += count[0] * band->slice_bytes;
    return true;
}

static bool produce(void *context, uint64_t offset, void *out, size_t size, ds_error *err)
{
    ds_hdf5_file *file = context;
    const ds_hdf5_band *band = &file->band;
    for (uint64_t at = offset; at < offset + size;) {
        uint64_t slice = at / band->slice_bytes;
        bool is_held = at >= band->start && at < band->end;
        if (!is_held && !read_band(file, slice - slice % band->slices, err))
            return false;

        size_t piece = DS_MIN(offset + size, band->end) - at;
        memcpy((char *)out + (at - offset), band->bytes + (at - band->start), piece);
        at += piece;
    }
    return true;
}

static bool plan_band(ds_hdf5_file *file, const ds_array_member *member, ds_error *err)
{
    const ds_hdf5_set *set = &file->open;
    hsize_t chunk[H5S_MAX_RANK] = {1};
    hid_t creation = H5Dget_create_plist(set->id);
    H5D_layout_t storage = H5Pget_layout(creation);
    if (storage == H5D_CHUNKED)
        H5Pget_chunk(creation, H5S_MAX_RANK, chunk);
    H5Pclose(creation);

    if (storage != H5D_VIRTUAL && !H5Dget_storage_size(set->id))
        return ds_fail(err, "%s:%s was created but never written; did its program finish?",
                       file->container->name, member->name);

    uint64_t all_slices = set->axes ? set->shape[0] : 1;
    uint64_t slice_bytes = ds_layout_bytes(&member->layout) / all_slices;
    uint64_t chunk_slices = DS_MAX(chunk[0], 1);
    uint64_t wanted = DS_MAX(BAND_BYTES / slice_bytes / chunk_slices, 1) * chunk_slices;
    uint64_t allowed = DS_MAX(BAND_LIMIT / slice_bytes, 1);

    file->band =
        (ds_hdf5_band){.slice_bytes = slice_bytes, .slices = DS_MIN(DS_MIN(wanted, allowed), all_slices)};
    file->band.bytes = ds_arena_alloc(&file->open_arena, file->band.slices, slice_bytes, err);
    return file->band.bytes != NULL;
}

static bool stack_cell(const ds_hdf5_file *file, const ds_array_member *member, const ds_hdf5_set *cell,
                       size_t index, char *all, ds_error *err)
{
    ds_layout each = ds_hdf5_layout(file, cell);
    ds_layout stack = ds_layout_stacked(&each, member->layout.shape[0]);
    if (!ds_layout_equals(&stack, &member->layout))
        return ds_fail(err,
                       "%s:%s holds arrays that differ in size or type; save one matrix, as cell2mat makes",
                       file->container->name, member->name);

    ds_arena scratch = {0};
    const char *elements = ds_hdf5_read_all(file, cell, cell->type, &scratch, err);
    if (elements)
        ds_layout_put_in_stack(&stack, index, elements, all);
    ds_arena_free(&scratch);
    return elements != NULL;
}

static ds_source *stack_cells(ds_hdf5_file *file, const ds_array_member *member, ds_error *err)
{
    uint64_t bytes = ds_layout_bytes(&member->layout);
    const hobj_ref_t *cells = ds_hdf5_read_all(file, &file->open, H5T_STD_REF_OBJ, &file->open_arena, err);
    char *all = ds_new(&file->open_arena, char, bytes, err);
    if (!cells || !all)
        return NULL;

    for (size_t i = 0; i < member->layout.shape[0]; i++) {
        ds_hdf5_set cell;
        if (!ds_hdf5_adopt(H5Rdereference2(file->open.id, H5P_DEFAULT, H5R_OBJECT, &cells[i]), &cell)) {
            ds_hdf5_fail(file, err);
            return NULL;
        }

        bool ok = stack_cell(file, member, &cell, i, all, err);
        ds_hdf5_close(&cell);
        if (!ok)
            return NULL;
    }
    return ds_source_of_bytes(file->container->name, all, bytes, err);
}

ds_source *ds_hdf5_open_member(ds_container *container, const ds_array_member *member, ds_error *err)
{
    ds_hdf5_file *file = container->state;
    ds_hdf5_close(&file->open);
    ds_arena_free(&file->open_arena);
    if (!ds_hdf5_adopt(H5Dopen2(file->id, member->name, H5P_DEFAULT), &file->open)) {
        ds_hdf5_fail(file, err);
        return NULL;
    }

    if (ds_hdf5_is_cells(&file->open))
        return stack_cells(file, member, err);
    if (needs_h5py(&file->open))
        return ds_convert_dataset(container->source, member->name, err);
    if (!plan_band(file, member, err))
        return NULL;
    return ds_source_of_producer(container->name, ds_layout_bytes(&member->layout), produce, file, err);
}

typedef struct {
    const ds_hdf5_file *file;
    const ds_array_member *member;
    ds_arena scratch;
    ds_arena *arena; /* for the texts */
} text_reader;

/* The set's last axis counts the texts. */
static bool read_matlab_texts(text_reader *reader, const ds_hdf5_set *set, const char **texts, ds_error *err)
{
    const uint16_t *units = ds_hdf5_read_all(reader->file, set, H5T_STD_U16LE, &reader->scratch, err);
    if (!units)
        return false;

    for (size_t i = 0; i < set->shape[1]; i++) {
        ds_characters characters = {.encoding = "UTF-16LE",
                                    .first = units + i,
                                    .size = sizeof *units,
                                    .count = set->shape[0],
                                    .stride = sizeof *units * set->shape[1]};
        texts[i] = ds_padded_text(characters, reader->arena, err);
        if (!texts[i])
            return false;
    }
    return true;
}

static bool read_cell_texts(text_reader *reader, const ds_hdf5_set *set, const char **texts, ds_error *err)
{
    const hobj_ref_t *cells = ds_hdf5_read_all(reader->file, set, H5T_STD_REF_OBJ, &reader->scratch, err);
    bool ok = cells != NULL;
    for (size_t i = 0; ok && i < reader->member->text_count; i++) {
        texts[i] = "";
        ds_hdf5_set cell;
        if (!ds_hdf5_adopt(H5Rdereference2(set->id, H5P_DEFAULT, H5R_OBJECT, &cells[i]), &cell))
            continue;

        if (ds_hdf5_is_matlab_text(&cell) && cell.shape[1] == 1)
            ok = read_matlab_texts(reader, &cell, &texts[i], err);
        ds_hdf5_close(&cell);
    }
    return ok;
}

static const char *copy_bytes(const text_reader *reader, const char *bytes, size_t size, ds_error *err)
{
    return ds_padded_text((ds_characters){"UTF-8", bytes, 1, size, 1}, reader->arena, err);
}

static bool read_strings(text_reader *reader, const ds_hdf5_set *set, const char **texts, ds_error *err)
{
    void *all = ds_hdf5_read_all(reader->file, set, set->type, &reader->scratch, err);
    if (!all)
        return false;

    bool varying = H5Tis_variable_str(set->type) > 0;
    size_t width = ds_hdf5_is_character_matrix(set) ? set->shape[1] : H5Tget_size(set->type);
    bool ok = true;
    for (size_t i = 0; ok && i < reader->member->text_count; i++) {
        if (varying) {
            const char *text = ((char **)all)[i];
            texts[i] = text ? copy_bytes(reader, text, strlen(text), err) : "";
        } else {
            texts[i] = copy_bytes(reader, (const char *)all + i * width, width, err);
        }
        ok = texts[i] != NULL;
    }

    if (varying)
        H5Dvlen_reclaim(set->type, set->space, H5P_DEFAULT, all);
    return ok;
}

static bool read_strings_in_python(const text_reader *reader, const char **texts, ds_error *err)
{
    ds_source *unpacked = ds_convert_dataset(reader->file->container->source, reader->member->name, err);
    if (!unpacked)
        return false;
    size_t size = 0;
    const char *all = ds_source_load(unpacked, TEXTS_LIMIT, reader->arena, &size, err);
    ds_source_close(unpacked);
    if (!all)
        return false;

    size_t at = 0;
    for (size_t i = 0; i < reader->member->text_count; i++) {
        texts[i] = all + at;
        at = DS_MIN(at + strlen(all + at) + 1, size);
    }
    return true;
}

static hid_t open_texts(text_reader *reader)
{
    const ds_array_member *member = reader->member;
    if (!member->place)
        return H5Dopen2(reader->file->id, member->name, H5P_DEFAULT);

    char *owner = ds_copy_text(&reader->scratch, member->name);
    owner[member->place] = '\0';
    return H5Aopen_by_name(reader->file->id, owner, owner + member->place + 1, H5P_DEFAULT, H5P_DEFAULT);
}

bool ds_hdf5_read_texts(ds_container *container, const ds_array_member *member, const char **texts,
                        ds_arena *arena, ds_error *err)
{
    text_reader reader = {.file = container->state, .member = member, .arena = arena};
    ds_hdf5_set set;
    bool ok = false;
    if (!ds_hdf5_adopt(open_texts(&reader), &set))
        ds_hdf5_fail(reader.file, err);
    else if (reader.file->matlab && ds_hdf5_is_matlab_text(&set))
        ok = read_matlab_texts(&reader, &set, texts, err);
    else if (ds_hdf5_is_cells(&set))
        ok = read_cell_texts(&reader, &set, texts, err);
    else if (needs_h5py(&set))
        ok = read_strings_in_python(&reader, texts, err);
    else
        ok = read_strings(&reader, &set, texts, err);

    ds_hdf5_close(&set);
    ds_arena_free(&reader.scratch);
    return ok;
}
#endif
