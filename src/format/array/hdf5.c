/* The members of an HDF5 file: its datasets, and then its attributes that are lists of texts. */
#include "format/array/hdf5_file.h"

#ifdef HAVE_HDF5
#include <stdio.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"

enum { CAUSE_SIZE = 200, FLOAT16_BIAS = 15, BFLOAT16_BIAS = 127, CLASS_NAME_SIZE = 16 };
#define MISSING_FILTER "required filter"

typedef struct {
    ds_hdf5_file *file;
    const char *owner; /* of the attributes that are being listed */
    ds_error *err;
    bool failed; /* and err says why */
} listing;

static herr_t keep_cause(unsigned depth, const H5E_error2_t *error, void *cause)
{
    if (!depth || strstr(error->desc, MISSING_FILTER))
        snprintf(cause, CAUSE_SIZE, "%s", error->desc);
    return 0;
}

bool ds_hdf5_fail(const ds_hdf5_file *file, ds_error *err)
{
    char cause[CAUSE_SIZE] = "";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, cause);

    const char *advice = "if it is cut off or damaged, copy or save it again";
    if (strstr(cause, MISSING_FILTER))
        advice = "save it with gzip compression, or with none";
    return ds_fail(err, "cannot read %s (%s); %s", file->container->name, cause, advice);
}

void ds_hdf5_close(ds_hdf5_set *set)
{
    if (set->id > 0) {
        H5Sclose(set->space);
        H5Tclose(set->type);
        H5Idec_ref(set->id);
    }
    set->id = 0;
}

bool ds_hdf5_adopt(hid_t object, ds_hdf5_set *set)
{
    *set = (ds_hdf5_set){.id = object};
    if (object < 0)
        return false;

    if (H5Iget_type(object) == H5I_ATTR) {
        set->type = H5Aget_type(object);
        set->space = H5Aget_space(object);
    } else {
        set->type = H5Dget_type(object);
        set->space = H5Dget_space(object);
    }
    set->axes = H5Sget_simple_extent_dims(set->space, set->shape, NULL);
    if (set->type >= 0 && set->axes >= 0)
        return true;

    ds_hdf5_close(set);
    return false;
}

static ds_dtype number_type(hid_t type, bool big_endian)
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
    for (size_t i = 0; i < DS_COUNT(known); i++)
        if (H5Tequal(type, big_endian ? known[i].big : known[i].little) > 0)
            return known[i].type;

    bool is_half = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == 2;
    if (is_half && H5Tget_ebias(type) == FLOAT16_BIAS)
        return DS_FLOAT16;
    if (is_half && H5Tget_ebias(type) == BFLOAT16_BIAS)
        return DS_BFLOAT16;

    bool is_h5py_boolean = H5Tget_class(type) == H5T_ENUM && H5Tget_size(type) == 1;
    return is_h5py_boolean ? DS_UINT8 : DS_NO_DTYPE;
}

ds_layout ds_hdf5_layout(const ds_hdf5_file *file, const ds_hdf5_set *set)
{
    ds_layout layout = {.column_major = file->matlab, .big_endian = H5Tget_order(set->type) == H5T_ORDER_BE};
    if (set->axes > DS_AXIS_LIMIT)
        return layout;

    layout.type = number_type(set->type, layout.big_endian);
    layout.axes = (size_t)set->axes;
    for (int axis = 0; axis < set->axes; axis++)
        layout.shape[axis] = set->shape[file->matlab ? set->axes - 1 - axis : axis];
    return layout;
}

static bool has_matlab_class(const ds_hdf5_set *set, const char *wanted)
{
    char class[CLASS_NAME_SIZE] = "";
    hid_t attribute = H5Aopen(set->id, "MATLAB_class", H5P_DEFAULT);
    hid_t type = H5Aget_type(attribute);
    bool is_short_text = H5Tget_class(type) == H5T_STRING && !H5Tis_variable_str(type) &&
                         H5Aget_storage_size(attribute) < sizeof class;
    if (is_short_text)
        H5Aread(attribute, type, class);

    H5Tclose(type);
    H5Aclose(attribute);
    return !strcmp(class, wanted);
}

bool ds_hdf5_is_matlab_text(const ds_hdf5_set *set)
{
    return has_matlab_class(set, "char") && set->axes == 2 && set->shape[0] <= DS_NAME_LIMIT;
}

bool ds_hdf5_is_cells(const ds_hdf5_set *set)
{
    return H5Tequal(set->type, H5T_STD_REF_OBJ) > 0;
}

bool ds_hdf5_is_character_matrix(const ds_hdf5_set *set)
{
    return H5Tget_class(set->type) == H5T_STRING && H5Tget_size(set->type) == 1 && set->axes == 2;
}

void *ds_hdf5_read_all(const ds_hdf5_file *file, const ds_hdf5_set *set, hid_t type, ds_arena *arena,
                       ds_error *err)
{
    void *all =
        ds_arena_alloc(arena, (size_t)H5Sget_simple_extent_npoints(set->space), H5Tget_size(type), err);
    if (!all)
        return NULL;

    herr_t status = 0;
    if (H5Iget_type(set->id) == H5I_ATTR)
        status = H5Aread(set->id, type, all);
    else
        status = H5Dread(set->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, all);
    if (status >= 0)
        return all;

    ds_hdf5_fail(file, err);
    return NULL;
}

/* The first cell tells whether all hold numbers or texts. */
static void describe_cells(const ds_hdf5_file *file, const ds_hdf5_set *set, ds_array_member *member)
{
    size_t count = (size_t)H5Sget_simple_extent_npoints(set->space);
    if (!count || count > DS_ARRAY_ROW_LIMIT)
        return;

    ds_arena scratch = {0};
    ds_error ignored;
    const hobj_ref_t *cells = ds_hdf5_read_all(file, set, H5T_STD_REF_OBJ, &scratch, &ignored);
    ds_hdf5_set first = {0};
    if (!cells || !ds_hdf5_adopt(H5Rdereference2(set->id, H5P_DEFAULT, H5R_OBJECT, cells), &first)) {
        member->hidden_texts = count;
    } else if (ds_hdf5_is_matlab_text(&first)) {
        member->text_count = count;
    } else {
        ds_layout each = ds_hdf5_layout(file, &first);
        member->layout = ds_layout_stacked(&each, count);
        member->hidden_texts = each.type ? 0 : count;
    }

    ds_hdf5_close(&first);
    ds_arena_free(&scratch);
}

static void describe_numbers(const ds_hdf5_file *file, const ds_hdf5_set *set, ds_array_member *member)
{
    member->layout = ds_hdf5_layout(file, set);
    /* NetCDF declares each of its dimensions as a vector that is never written. */
    if (ds_layout_vector_length(&member->layout) && !H5Dget_storage_size(set->id)) {
        member->layout.type = DS_NO_DTYPE;
        member->refusal = "was created but never written; did its program finish?";
    }
    if (member->layout.type || member->refusal)
        return;

    member->refusal = "holds records, complex numbers or another special type; save a plain matrix of floats";
    if (H5Tget_class(set->type) == H5T_COMPOUND && H5Tdetect_class(set->type, H5T_STRING) > 0)
        member->hidden_texts = member->layout.shape[0];
}

static void describe(const ds_hdf5_file *file, const ds_hdf5_set *set, ds_array_member *member)
{
    if (set->axes > DS_AXIS_LIMIT) {
        member->refusal = DS_TOO_MANY_AXES;
    } else if (file->matlab && ds_hdf5_is_matlab_text(set)) {
        member->text_count = set->shape[1];
    } else if (file->matlab && (has_matlab_class(set, "string") || has_matlab_class(set, "table"))) {
        member->hidden_texts = DS_NONE;
        member->refusal = "is a string array or a table; save cellstr(x), or table2array(x)";
    } else if (ds_hdf5_is_character_matrix(set)) {
        member->text_count = set->shape[0];
    } else if (H5Tget_class(set->type) == H5T_STRING && H5Tget_size(set->type) <= DS_NAME_LIMIT) {
        member->text_count = (size_t)H5Sget_simple_extent_npoints(set->space);
    } else if (file->matlab && ds_hdf5_is_cells(set)) {
        describe_cells(file, set, member);
    } else if (H5Aexists(set->id, "PSEUDOATOM") > 0) {
        member->hidden_texts = DS_NONE;
        member->refusal = "holds texts that pandas has pickled; save them with to_csv";
    } else {
        describe_numbers(file, set, member);
    }
}

/* A list of texts becomes the member OWNER@NAME, with the length of OWNER as its place. */
static herr_t visit_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *context)
{
    (void)info;
    listing *list = context;
    ds_hdf5_set set;
    if (!ds_hdf5_adopt(H5Aopen(owner, name, H5P_DEFAULT), &set))
        return 0;

    if (set.axes == 1 && H5Tget_class(set.type) == H5T_STRING && H5Tget_size(set.type) <= DS_NAME_LIMIT) {
        ds_container *container = list->file->container;
        const char *path = ds_format(&container->arena, "%s@%s", list->owner, name);
        ds_array_member *member = ds_container_add(container, path, list->err);
        list->failed = !member;
        if (member) {
            member->text_count = set.shape[0];
            member->place = strlen(list->owner);
        }
    }

    ds_hdf5_close(&set);
    return list->failed ? -1 : 0;
}

static void list_attributes(listing *list, const char *owner)
{
    list->owner = owner;
    H5Aiterate_by_name(list->file->id, owner, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute, list,
                       H5P_DEFAULT);
}

static herr_t visit_owner(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    (void)root;
    listing *list = context;
    if (link->type == H5L_TYPE_HARD)
        list_attributes(list, name);
    return list->failed ? -1 : 0;
}

static herr_t visit_dataset(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    listing *list = context;
    /* MATLAB keeps the contents of cells and objects under #refs# and #subsystem#. */
    if (link->type != H5L_TYPE_HARD || (list->file->matlab && *name == '#'))
        return 0;
    ds_hdf5_set set;
    if (!ds_hdf5_adopt(H5Dopen2(root, name, H5P_DEFAULT), &set))
        return 0;

    ds_array_member *member = ds_container_add(list->file->container, name, list->err);
    list->failed = !member;
    if (member)
        describe(list->file, &set, member);

    ds_hdf5_close(&set);
    return list->failed ? -1 : 0;
}

static bool open_file(ds_hdf5_file *file, const char *path, ds_error *err)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);

    /* Locks fail on many network file systems. The stdio driver takes /dev/fd/N for what it is. */
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    if (ds_text_starts(path, "/dev/fd/"))
        H5Pset_fapl_stdio(access);

    /* Any further call would clear the cause. */
    file->id = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (file->id < 0)
        ds_hdf5_fail(file, err);
    H5Pclose(access);
    return file->id >= 0;
}

static bool list_members(ds_container *container, ds_error *err)
{
    ds_hdf5_file *file = ds_one(&container->arena, ds_hdf5_file);
    file->container = container;
    file->matlab = ds_source_type(container->source) == DS_FILE_MATLAB73;
    container->state = file;
    container->either_way = file->matlab;

    const char *path = ds_source_path(container->source, err);
    if (!path || !open_file(file, path, err))
        return false;

    listing list = {.file = file, .err = err};
    herr_t status = H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, visit_dataset, &list);
    if (list.failed)
        return false;
    if (status < 0)
        return ds_hdf5_fail(file, err);
    if (file->matlab)
        return true;

    H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, visit_owner, &list);
    if (!list.failed)
        list_attributes(&list, "/");
    return !list.failed;
}

static void close_file(ds_container *container)
{
    ds_hdf5_file *file = container->state;
    ds_hdf5_close(&file->open);
    ds_arena_free(&file->open_arena);
    if (file->id > 0)
        H5Fclose(file->id);
}

const ds_reader ds_hdf5_reader = {list_members, ds_hdf5_open_member, ds_hdf5_read_texts, close_file};
#endif
