#include "dimscope/format/file_type.h"

#include <stdbool.h>
#include <string.h>

#include "dimscope/base/memory.h"

#define AT(offset, bytes) offset, bytes, sizeof(bytes) - 1
#define SAVE_FROM_R "load it in R and save it with write.csv(x, 'x.csv')"

/* The first that fits decides. */
static const struct {
    ds_file_type type;
    size_t offset;
    const char *bytes;
    size_t size;
    bool binary_only; /* a text could start the same way */
} signatures[] = {
    {DS_FILE_NPY, AT(0, "\x93NUMPY"), false},
    {DS_FILE_JPEG, AT(0, "\xFF\xD8\xFF"), false},
    {DS_FILE_PNG, AT(0, "\x89PNG\r\n\x1A\n"), false},
    {DS_FILE_ZIP, AT(0, "PK\3\4"), false},
    {DS_FILE_ZIP, AT(0, "PK\5\6"), false},
    {DS_FILE_LFS_POINTER, AT(0, "version https://git-lfs"), false},
    {DS_FILE_MATLAB73, AT(0, "MATLAB 7.3 MAT-file"), false},
    {DS_FILE_MATLAB5, AT(0, "MATLAB 5.0 MAT-file"), false},
    {DS_FILE_HDF5, AT(0, "\x89HDF\r\n\x1A\n"), false},
    {DS_FILE_HDF5, AT(512, "\x89HDF\r\n\x1A\n"), false},
    {DS_FILE_SPREADSHEET, AT(0, "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), false},
    /* The upper half of the header's length, then its JSON. The lower half can look like anything below. */
    {DS_FILE_SAFETENSORS, AT(4, "\0\0\0\0{"), false},
    {DS_FILE_GZIP, AT(0, "\x1F\x8B\x08"), false},
    {DS_FILE_UTF16, AT(0, "\xFF\xFE"), false},
    {DS_FILE_UTF16, AT(0, "\xFE\xFF"), false},
    {DS_FILE_PICKLE, AT(0, "\x80\2"), false},
    {DS_FILE_PICKLE, AT(0, "\x80\3"), false},
    {DS_FILE_PICKLE, AT(0, "\x80\4"), false},
    {DS_FILE_PICKLE, AT(0, "\x80\5"), false},
    {DS_FILE_R, AT(0, "X\n\0\0\0"), false},
    {DS_FILE_R, AT(4, "\nX\n\0\0\0"), false},
    {DS_FILE_OTHER_PICTURE, AT(0, "GIF8"), true},
    {DS_FILE_OTHER_PICTURE, AT(0, "II*\0"), true},
    {DS_FILE_OTHER_PICTURE, AT(0, "MM\0*"), true},
    {DS_FILE_OTHER_PICTURE, AT(0, "BM"), true},
    {DS_FILE_OTHER_PICTURE, AT(8, "WEBP"), true},
    {DS_FILE_OTHER_PICTURE, AT(4, "ftyphei"), true},
    {DS_FILE_OTHER_PICTURE, AT(4, "ftypmif1"), true},
    {DS_FILE_OTHER_PICTURE, AT(4, "ftypavif"), true},
};

static const struct {
    const char *name, *advice;
} descriptions[] = {
    [DS_FILE_UNKNOWN] = {"binary data of an unknown kind", ""},
    [DS_FILE_EMPTY] = {"empty", ""},
    [DS_FILE_TEXT] = {"text", ""},
    [DS_FILE_UTF16] = {"UTF-16 text", "; save it as UTF-8"},
    [DS_FILE_LFS_POINTER] = {"a Git LFS pointer", "; fetch the file itself with `git lfs pull`"},
    [DS_FILE_JPEG] = {"a JPEG picture", ""},
    [DS_FILE_PNG] = {"a PNG picture", ""},
    [DS_FILE_OTHER_PICTURE] = {"a picture that is neither JPEG nor PNG", "; convert it to one of those"},
    [DS_FILE_NPY] = {"a NumPy array", ""},
    [DS_FILE_ZIP] = {"a zip archive", ""},
    [DS_FILE_SPREADSHEET] = {"a spreadsheet", "; save it as CSV"},
    [DS_FILE_GZIP] = {"compressed with gzip",
                      "; unpack it first or, if it is R's .rds or .RData, " SAVE_FROM_R},
    [DS_FILE_HDF5] = {"an HDF5 file", ""},
    [DS_FILE_MATLAB5] = {"a MATLAB v5 file", ""},
    [DS_FILE_MATLAB73] = {"a MATLAB v7.3 file", ""},
    [DS_FILE_SAFETENSORS] = {"a safetensors file", ""},
    [DS_FILE_PICKLE] = {"a Python pickle, which only Python can read",
                        "; load it there and save the numbers with "
                        "numpy.save('x.npy', torch.as_tensor(x).detach().float().cpu().numpy())"},
    [DS_FILE_R] = {"a file that only R can read", "; " SAVE_FROM_R},
};

/* Formats built on zip are known by their first member's name. */
static ds_file_type zip_type(const unsigned char *head, size_t size)
{
    enum { LENGTH_AT = 26, NAME_AT = 30 };
    static const struct {
        const char *part;
        ds_file_type type;
    } members[] = {
        {"/data.pkl", DS_FILE_PICKLE},        {"[Content_Types].xml", DS_FILE_SPREADSHEET},
        {"_rels/.rels", DS_FILE_SPREADSHEET}, {"docProps/", DS_FILE_SPREADSHEET},
        {"xl/work", DS_FILE_SPREADSHEET},     {"xl/_rels/", DS_FILE_SPREADSHEET},
        {"mimetype", DS_FILE_SPREADSHEET},
    };
    if (size < NAME_AT)
        return DS_FILE_ZIP;
    size_t length = DS_MIN(head[LENGTH_AT] + 256U * head[LENGTH_AT + 1], size - NAME_AT);
    for (size_t i = 0; i < DS_COUNT(members); i++) {
        const void *found = memmem(head + NAME_AT, length, members[i].part, strlen(members[i].part));
        if (found && (found == head + NAME_AT || members[i].type == DS_FILE_PICKLE))
            return members[i].type;
    }
    return DS_FILE_ZIP;
}

ds_file_type ds_file_type_of(const void *head, size_t size)
{
    if (!size)
        return DS_FILE_EMPTY;
    size = DS_MIN(size, DS_FILE_HEAD);
    bool binary = memchr(head, 0, size);
    for (size_t i = 0; i < DS_COUNT(signatures); i++) {
        if (signatures[i].offset + signatures[i].size <= size && (binary || !signatures[i].binary_only) &&
            !memcmp((const char *)head + signatures[i].offset, signatures[i].bytes, signatures[i].size))
            return signatures[i].type == DS_FILE_ZIP ? zip_type(head, size) : signatures[i].type;
    }
    return binary ? DS_FILE_UNKNOWN : DS_FILE_TEXT;
}

const char *ds_file_type_name(ds_file_type type)
{
    return descriptions[type].name;
}

const char *ds_file_type_advice(ds_file_type type)
{
    return descriptions[type].advice;
}
