#include "format/file_type.h"

#include <stdbool.h>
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
