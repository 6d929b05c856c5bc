#include "format/file_type.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "dimscope/base/memory.h"

/* The first that fits decides. */
static const struct {
    ds_file_type type;
    size_t offset;
    const char *bytes;
    size_t size;
    bool binary_only; /* a text could start the same way */
} signatures[] = {
#define SIGNATURE(type, offset, bytes, binary_only)                                                          \
    {DS_FILE_##type, offset, bytes, sizeof(bytes) - 1, binary_only},
#include "format/file_types.def"
};

static const struct {
    const char *name, *advice;
} descriptions[] = {
#define FILE_TYPE(type, name, advice) {name, advice},
#include "format/file_types.def"
};

/* Formats built on zip are known by their first member's name. */
static ds_file_type zip_type(const unsigned char *head, size_t size)
{
    enum { LENGTH_AT = 26, NAME_AT = 30 };
    static const char torch_member[] = "/data.pkl";
    static const char *const workbook_members[] = {
        "[Content_Types].xml", "_rels/.rels", "docProps/", "xl/work", "xl/_rels/", "mimetype"};
    if (size < NAME_AT)
        return DS_FILE_ZIP;

    const unsigned char *name = head + NAME_AT;
    size_t length = DS_MIN(head[LENGTH_AT] + 256U * head[LENGTH_AT + 1], size - NAME_AT);
    if (memmem(name, length, torch_member, strlen(torch_member)))
        return DS_FILE_TORCH;

    for (size_t i = 0; i < DS_COUNT(workbook_members); i++)
        if (memmem(name, length, workbook_members[i], strlen(workbook_members[i])) == name)
            return DS_FILE_SPREADSHEET;
    return DS_FILE_ZIP;
}

/* Such a file starts with the header of its first matrix, and then that matrix's name. */
static bool is_matlab4(const unsigned char *head, size_t size)
{
    enum { LAST_LITTLE_ENDIAN_TYPE = 52, LONGEST_NAME = 64 };
    struct {
        uint32_t type, rows, columns, is_complex, name_size;
    } header;
    if (size < sizeof header)
        return false;

    memcpy(&header, head, sizeof header);
    if (header.type > LAST_LITTLE_ENDIAN_TYPE || header.is_complex > 1)
        return false;
    if (header.name_size < 2 || header.name_size > DS_MIN(LONGEST_NAME, size - sizeof header))
        return false;

    const char *name = (const char *)head + sizeof header;
    return strnlen(name, header.name_size) == header.name_size - 1;
}

ds_file_type ds_file_type_of(const void *head, size_t size)
{
    if (!size)
        return DS_FILE_EMPTY;

    size = DS_MIN(size, DS_FILE_HEAD);
    bool binary = memchr(head, 0, size);
    for (size_t i = 0; i < DS_COUNT(signatures); i++) {
        if (signatures[i].offset + signatures[i].size > size || (signatures[i].binary_only && !binary))
            continue;
        if (memcmp((const char *)head + signatures[i].offset, signatures[i].bytes, signatures[i].size) != 0)
            continue;
        return signatures[i].type == DS_FILE_ZIP ? zip_type(head, size) : signatures[i].type;
    }

    if (!binary)
        return DS_FILE_TEXT;
    return is_matlab4(head, size) ? DS_FILE_MATLAB4 : DS_FILE_UNKNOWN;
}

const char *ds_file_type_name(ds_file_type type)
{
    return descriptions[type].name;
}

const char *ds_file_type_advice(ds_file_type type)
{
    return descriptions[type].advice;
}
