/* HDF5, and MATLAB v7.3, which is HDF5 with the axes reversed. */
#include "format/array/container.h"

#ifdef HAVE_HDF5
#include <hdf5.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { BAND_BYTES = 8 << 20, BAND_LIMIT = 256 << 20 };

typedef struct {
    hid_t id, type, space;
    int axes;
    hsize_t shape[H5S_MAX_RANK];
} dataset;

typedef struct {
    ds_container *container;
    hid_t file;
    bool matlab;
    ds_error *err;     /* while listing */
    const char *owner; /* of the attributes that are being listed */
    bool failed;
    dataset open;
    ds_arena band_arena;
    char *band; /* slices along the open dataset's first axis: whole chunks, so that each is unpacked once */
    uint64_t slice_bytes, band_slices, band_start, band_end;
} hdf5_file;

static herr_t keep_cause(unsigned depth, const H5E_error2_t *error, void *cause)
{
    if (!depth || strstr(error->desc, "required filter"))
        snprintf(cause, 200, "%s", error->desc);
    return 0;
}

static bool fail_hdf5(const hdf5_file *file, ds_error *err)
{
    char cause[200] = "";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, cause);
    return ds_fail(err, "cannot read %s (%s); %s", file->container->name, cause,
                   strstr(cause, "required filter") ? "save it with gzip compression, or with none"
                                                    : "if it is cut off or damaged, copy or save it again");
}

static void close_dataset(dataset *set)
{
    if (set->id > 0) {
        H5Sclose(set->space);
        H5Tclose(set->type);
        H5Idec_ref(set->id);
    }
    set->id = 0;
}

/* Takes the object, which may be a failure's -1 or neither a dataset nor an attribute. */
static bool adopt_dataset(hid_t object, dataset *set)
{
    *set = (dataset){.id = object};
    if (object < 0)
        return false;
    bool attribute = H5Iget_type(object) == H5I_ATTR;
    set->type = attribute ? H5Aget_type(object) : H5Dget_type(object);
    set->space = attribute ? H5Aget_space(object) : H5Dget_space(object);
    set->axes = H5Sget_simple_extent_dims(set->space, set->shape, NULL);
    if (set->type >= 0 && set->axes >= 0)
        return true;
    close_dataset(set);
    return false;
}

static ds_dtype number_type(hid_t type, bool *big_endian)
{
    const struct {
        hid_t little, big;
        ds_dtype type;
    } known[] = {
        {H5T_IEEE_F32LE, H5T_IEEE_F32BE, DS_FLOAT32}, {H5T_IEEE_F64LE, H5T_IEEE_F64BE, DS_FLOAT64},
        {H5T_STD_I8LE, H5T_STD_I8BE, DS_INT8},        {H5T_STD_I16LE, H5T_STD_I16BE, DS_INT16},
        {H5T_STD_I32LE, H5T_STD_I32BE, DS_INT32},     {H5T_STD_I64LE, H5T_STD_I64BE, DS_INT64},
        {H5T_STD_U8LE, H5T_STD_U8BE, DS_UINT8},       {H5T_STD_U16LE, H5T_STD_U16BE, DS_UINT16},
        {H5T_STD_U32LE, H5T_STD_U32BE, DS_UINT32},    {H5T_STD_U64LE, H5T_STD_U64BE, DS_UINT64},
    };
    *big_endian = H5Tget_order(type) == H5T_ORDER_BE;
    for (size_t i = 0; i < DS_COUNT(known); i++)
        if (H5Tequal(type, *big_endian ? known[i].big : known[i].little) > 0)
            return known[i].type;
    if (H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == 2)
        return H5Tget_ebias(type) == 15 ? DS_FLOAT16 : H5Tget_ebias(type) == 127 ? DS_BFLOAT16 : DS_NO_DTYPE;
    /* h5py's booleans. */
    return H5Tget_class(type) == H5T_ENUM && H5Tget_size(type) == 1 ? DS_UINT8 : DS_NO_DTYPE;
}

static bool is_matlab_text(const dataset *set)
{
    char class[8] = "";
    hid_t attribute = H5Aopen(set->id, "MATLAB_class", H5P_DEFAULT), type = H5Aget_type(attribute);
    if (H5Tget_class(type) == H5T_STRING && H5Aget_storage_size(attribute) < sizeof class)
        H5Aread(attribute, type, class);
    H5Tclose(type);
    H5Aclose(attribute);
    return !strcmp(class, "char") && set->axes == 2 && set->shape[0] <= DS_NAME_LIMIT;
}

static void describe(const hdf5_file *file, const dataset *set, ds_array_member *member)
{
    ds_layout *layout = &member->layout;
    H5T_class_t class = H5Tget_class(set->type);
    if (set->axes > DS_AXIS_LIMIT) {
        member->refusal = "is past the limit of 8 axes; reshape it";
    } else if (file->matlab && is_matlab_text(set)) {
        member->text_count = set->shape[1];
    } else if (class == H5T_STRING ? H5Tget_size(set->type) <= DS_NAME_LIMIT
                                   : H5Tequal(set->type, H5T_STD_REF_OBJ) > 0) {
        member->text_count = (size_t)H5Sget_simple_extent_npoints(set->space);
    } else {
        member->has_records = class == H5T_COMPOUND && H5Tdetect_class(set->type, H5T_STRING) > 0;
        layout->axes = (size_t)set->axes;
        layout->column_major = file->matlab;
        for (int axis = 0; axis < set->axes; axis++)
            layout->shape[axis] = set->shape[file->matlab ? set->axes - 1 - axis : axis];
        if (!(layout->type = number_type(set->type, &layout->big_endian)))
            member->refusal =
                "holds records, complex numbers or another special type; save a plain matrix of floats";
    }
}

/* A list of texts becomes the member OWNER@NAME, with the length of OWNER as its place. */
static herr_t visit_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *context)
{
    (void)info;
    hdf5_file *file = context;
    dataset set;
    if (!adopt_dataset(H5Aopen(owner, name, H5P_DEFAULT), &set))
        return 0;
    if (set.axes == 1 && H5Tget_class(set.type) == H5T_STRING) {
        const char *path = ds_arena_format(&file->container->arena, file->err, "%s@%s", file->owner, name);
        ds_array_member *member = path ? ds_container_add(file->container, path, file->err) : NULL;
        if (member) {
            describe(file, &set, member);
            member->place = strlen(file->owner);
        }
        file->failed = !member;
    }
    close_dataset(&set);
    return file->failed ? -1 : 0;
}

static bool list_attributes(hdf5_file *file, const char *owner)
{
    file->owner = owner;
    H5Aiterate_by_name(file->file, owner, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute, file,
                       H5P_DEFAULT);
    return !file->failed;
}

static herr_t visit_owner(hid_t root, const char *name, const H5L_info_t *link, void *file)
{
    (void)root;
    return link->type != H5L_TYPE_HARD || list_attributes(file, name) ? 0 : -1;
}

static herr_t visit(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    hdf5_file *file = context;
    dataset set;
    /* MATLAB keeps the contents of cells and objects under #refs# and #subsystem#. */
    if (link->type != H5L_TYPE_HARD || (file->matlab && *name == '#') ||
        !adopt_dataset(H5Dopen2(root, name, H5P_DEFAULT), &set))
        return 0;
    ds_array_member *member = ds_container_add(file->container, name, file->err);
    if (member)
        describe(file, &set, member);
    close_dataset(&set);
    file->failed = !member;
    return member ? 0 : -1;
}

static bool list(ds_container *container, ds_error *err)
{
    const char *path = ds_source_path(container->source, err);
    hdf5_file *file = container->state = path ? ds_new(&container->arena, hdf5_file, 1, err) : NULL;
    if (!file)
        return false;
    container->either_way = ds_source_type(container->source) == DS_FILE_MATLAB73;
    *file = (hdf5_file){.container = container, .matlab = container->either_way, .err = err};
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    /* Locks fail on many network file systems. The stdio driver takes /dev/fd/N for what it is. */
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    if (ds_text_starts(path, "/dev/fd/"))
        H5Pset_fapl_stdio(access);
    file->file = H5Fopen(path, H5F_ACC_RDONLY, access);
    bool ok = (file->file >= 0 && H5Lvisit(file->file, H5_INDEX_NAME, H5_ITER_INC, visit, file) >= 0) ||
              (!file->failed && fail_hdf5(file, err));
    H5Pclose(access);
    /* Last, since of several lists that fit the images the first is taken. */
    if (ok && !file->matlab)
        H5Lvisit(file->file, H5_INDEX_NAME, H5_ITER_INC, visit_owner, file);
    ok = ok && !file->failed && (file->matlab || list_attributes(file, "/"));
    return ok;
}

static bool read_band(hdf5_file *file, uint64_t first, ds_error *err)
{
    const dataset *set = &file->open;
    hsize_t start[H5S_MAX_RANK] = {first}, count[H5S_MAX_RANK];
    memcpy(count, set->shape, sizeof count);
    count[0] = set->axes ? DS_MIN(file->band_slices, set->shape[0] - first) : 1;
    hid_t memory = H5Screate_simple(set->axes, count, NULL);
    bool ok =
        ((!set->axes || H5Sselect_hyperslab(set->space, H5S_SELECT_SET, start, NULL, count, NULL) >= 0) &&
         H5Dread(set->id, set->type, memory, set->space, H5P_DEFAULT, file->band) >= 0) ||
        fail_hdf5(file, err);
    H5Sclose(memory);
    file->band_start = first * file->slice_bytes;
    file->band_end = file->band_start + (ok ? count[0] * file->slice_bytes : 0);
    return ok;
}

static bool produce(void *context, uint64_t offset, void *out, size_t size, ds_error *err)
{
    hdf5_file *file = context;
    for (uint64_t at = offset; at < offset + size;) {
        uint64_t slice = at / file->slice_bytes;
        if ((at < file->band_start || at >= file->band_end) &&
            !read_band(file, slice - slice % file->band_slices, err))
            return false;
        size_t piece = DS_MIN(offset + size, file->band_end) - at;
        memcpy((char *)out + (at - offset), file->band + (at - file->band_start), piece);
        at += piece;
    }
    return true;
}

static bool plan_bands(hdf5_file *file, const ds_array_member *member, uint64_t bytes, ds_error *err)
{
    hsize_t chunk[H5S_MAX_RANK] = {1};
    hid_t creation = H5Dget_create_plist(file->open.id);
    H5D_layout_t storage = H5Pget_layout(creation);
    if (storage == H5D_CHUNKED)
        H5Pget_chunk(creation, H5S_MAX_RANK, chunk);
    H5Pclose(creation);
    if (storage != H5D_VIRTUAL && !H5Dget_storage_size(file->open.id))
        return ds_fail(err, "%s:%s was created but never written; did its program finish?",
                       file->container->name, member->name);
    uint64_t slices = file->open.axes ? file->open.shape[0] : 1, unit = DS_MAX(chunk[0], 1);
    file->slice_bytes = bytes / slices;
    uint64_t wanted = DS_MAX(BAND_BYTES / file->slice_bytes / unit, 1) * unit;
    file->band_slices = DS_MIN(DS_MIN(wanted, slices), DS_MAX(BAND_LIMIT / file->slice_bytes, 1));
    file->band_start = file->band_end = 0;
    ds_arena_free(&file->band_arena);
    file->band = ds_arena_alloc(&file->band_arena, file->band_slices, file->slice_bytes, err);
    return file->band;
}

static ds_source *open_member(ds_container *container, const ds_array_member *member, ds_error *err)
{
    hdf5_file *file = container->state;
    uint64_t bytes = ds_layout_bytes(&member->layout);
    close_dataset(&file->open);
    bool ok =
        adopt_dataset(H5Dopen2(file->file, member->name, H5P_DEFAULT), &file->open) || fail_hdf5(file, err);
    return ok && plan_bands(file, member, bytes, err)
               ? ds_source_of_producer(container->name, bytes, produce, file, err)
               : NULL;
}

static void *read_all(hdf5_file *file, const dataset *set, hid_t type, ds_arena *arena, ds_error *err)
{
    void *all =
        ds_arena_alloc(arena, (size_t)H5Sget_simple_extent_npoints(set->space), H5Tget_size(type), err);
    if (!all)
        return NULL;
    herr_t status = H5Iget_type(set->id) == H5I_ATTR
                        ? H5Aread(set->id, type, all)
                        : H5Dread(set->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, all);
    return status >= 0 || fail_hdf5(file, err) ? all : NULL;
}

typedef struct {
    hdf5_file *file;
    ds_arena scratch, *arena;
} text_reader;

static bool read_matlab_text(text_reader *reader, const dataset *set, const char **texts, ds_error *err)
{
    const uint16_t *characters = read_all(reader->file, set, H5T_STD_U16LE, &reader->scratch, err);
    for (size_t i = 0; characters && i < set->shape[1]; i++)
        if (!(texts[i] = ds_padded_text("UTF-16LE", characters + i, 2, set->shape[0], 2 * set->shape[1],
                                        reader->arena, err)))
            return false;
    return characters;
}

static bool read_cells(text_reader *reader, const dataset *set, size_t count, const char **texts,
                       ds_error *err)
{
    const hobj_ref_t *cells = read_all(reader->file, set, H5T_STD_REF_OBJ, &reader->scratch, err);
    bool ok = cells;
    for (size_t i = 0; ok && i < count; i++) {
        dataset cell;
        texts[i] = "";
        if (adopt_dataset(H5Rdereference2(set->id, H5P_DEFAULT, H5R_OBJECT, &cells[i]), &cell) &&
            is_matlab_text(&cell) && cell.shape[1] == 1)
            ok = read_matlab_text(reader, &cell, &texts[i], err);
        close_dataset(&cell);
    }
    return ok;
}

static bool read_strings(text_reader *reader, const dataset *set, size_t count, const char **texts,
                         ds_error *err)
{
    char *all = read_all(reader->file, set, set->type, &reader->scratch, err);
    bool ok = all, varying = H5Tis_variable_str(set->type) > 0;
    size_t width = H5Tget_size(set->type);
    for (size_t i = 0; ok && i < count; i++) {
        const char *text = varying ? ((char **)all)[i] : all + i * width;
        ok = (texts[i] = ds_padded_text("UTF-8", text, 1,
                                        !text     ? 0
                                        : varying ? strlen(text)
                                                  : width,
                                        1, reader->arena, err));
    }
    if (all && varying)
        H5Dvlen_reclaim(set->type, set->space, H5P_DEFAULT, all);
    return ok;
}

static bool read_texts(ds_container *container, const ds_array_member *member, const char **texts,
                       ds_arena *arena, ds_error *err)
{
    text_reader reader = {.file = container->state, .arena = arena};
    dataset set;
    hid_t file = reader.file->file;
    const char *owner = ds_arena_copy(arena, member->name, member->place, err);
    if (!owner)
        return false;
    if (!adopt_dataset(member->place ? H5Aopen_by_name(file, owner, member->name + member->place + 1,
                                                       H5P_DEFAULT, H5P_DEFAULT)
                                     : H5Dopen2(file, member->name, H5P_DEFAULT),
                       &set))
        return fail_hdf5(reader.file, err);
    H5T_class_t class = H5Tget_class(set.type);
    bool ok = reader.file->matlab && is_matlab_text(&set) ? read_matlab_text(&reader, &set, texts, err)
              : class == H5T_STRING ? read_strings(&reader, &set, member->text_count, texts, err)
                                    : read_cells(&reader, &set, member->text_count, texts, err);
    close_dataset(&set);
    ds_arena_free(&reader.scratch);
    return ok;
}

static void close_file(ds_container *container)
{
    hdf5_file *file = container->state;
    if (!file)
        return;
    close_dataset(&file->open);
    ds_arena_free(&file->band_arena);
    if (file->file > 0)
        H5Fclose(file->file);
}

const ds_reader ds_hdf5_reader = {list, open_member, read_texts, close_file};
#endif
