#include "format/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "format/source_private.h"

enum { PIECE = 1 << 16, DEFLATE_RATIO_LIMIT = 1032 };

/* The bytes are in `bytes`, else in `file`, else in a member of `archive` or made by `produce`. */
struct ds_source {
    ds_arena arena;
    const char *name;
    uint64_t size;
    const char *bytes;
    int file;
    const char *path; /* of `file` */
    zip_t *archive;
    uint64_t index;
    zip_file_t *member;
    ds_producer *produce;
    void *context;
    uint64_t position;       /* of either stream */
    char head[DS_FILE_HEAD]; /* so that learning the type never means going backwards */
    size_t head_size;
};

static ds_source *new_source(const char *name)
{
    ds_arena arena = {0};
    ds_source *source = ds_one(&arena, ds_source);
    source->name = ds_copy_text(&arena, name);
    source->file = -1;
    source->arena = arena;
    return source;
}

void ds_source_close(ds_source *source)
{
    if (!source)
        return;

    if (source->member)
        zip_fclose(source->member);
    if (source->file >= 0)
        close(source->file);
    ds_arena_free(&source->arena);
}

static bool fail_short(const ds_source *source, ds_error *err)
{
    return ds_fail(err, "%s is cut off: it ends after %s bytes; copy or save it again", source->name,
                   ds_count_text(source->size).text);
}

static bool fail_member(const ds_source *source, const char *cause, ds_error *err)
{
    return ds_fail(err, "cannot unpack %s: %s", source->name, cause);
}

static bool rewind_member(ds_source *source, ds_error *err)
{
    if (source->member)
        zip_fclose(source->member);
    source->position = 0;
    source->member = zip_fopen_index(source->archive, source->index, 0);
    if (!source->member)
        return fail_member(source, zip_strerror(source->archive), err);
    return true;
}

static bool inflate_next(ds_source *source, void *out, size_t size, ds_error *err)
{
    zip_int64_t got = zip_fread(source->member, out, size);
    source->position += size;

    /* libzip compares the checksum only when it is asked for more than there is. */
    char extra = 0;
    zip_int64_t more = 0;
    if (got >= 0 && source->position == source->size)
        more = zip_fread(source->member, &extra, 1);

    if (got < 0 || more < 0)
        return fail_member(source, zip_file_strerror(source->member), err);
    if ((size_t)got != size || more)
        return fail_member(source, "its size is not what the archive says", err);
    return true;
}

/* The file has no name, so that nothing is left behind by a kill. */
static bool start_temporary(ds_source *source, ds_error *err)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    if (!ds_path_join(path, folder && *folder ? folder : "/tmp", "dimscope-XXXXXX", err))
        return false;

    source->file = mkostemp(path, O_CLOEXEC);
    if (source->file < 0)
        return ds_fail_errno(err, "cannot make a copy of %s as %s (set TMPDIR)", source->name, path);
    unlink(path);

    source->path = ds_format(&source->arena, "/dev/fd/%d", source->file);
    return true;
}

static bool append_temporary(ds_source *source, const char *bytes, size_t size, ds_error *err)
{
    while (size) {
        ssize_t written = write(source->file, bytes, size);
        if (written < 0)
            return ds_fail_errno(err, "cannot make a temporary copy of %s (set TMPDIR)", source->name);
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

static bool read_onwards(ds_source *source, uint64_t offset, char *out, size_t size, ds_error *err)
{
    if (source->produce) {
        source->position = offset + size;
        return source->produce(source->context, offset, out, size, err);
    }

    char skipped[PIECE];
    while (source->position < offset)
        if (!inflate_next(source, skipped, DS_MIN(offset - source->position, sizeof skipped), err))
            return false;
    return inflate_next(source, out, size, err);
}

static bool copy_content(ds_source *source, ds_error *err)
{
    if (source->bytes)
        return append_temporary(source, source->bytes, source->size, err);
    if (!source->produce && !rewind_member(source, err))
        return false;

    char piece[PIECE];
    for (uint64_t offset = 0; offset < source->size; offset += sizeof piece) {
        size_t size = DS_MIN(source->size - offset, sizeof piece);
        if (!read_onwards(source, offset, piece, size, err))
            return false;
        if (!append_temporary(source, piece, size, err))
            return false;
    }
    return true;
}

static bool ensure_file(ds_source *source, ds_error *err)
{
    if (source->file >= 0)
        return true;
    if (!start_temporary(source, err))
        return false;
    if (copy_content(source, err))
        return true;

    close(source->file);
    source->file = -1;
    source->position = UINT64_MAX; /* so that any later read starts over */
    return false;
}

static bool read_file(const ds_source *source, uint64_t offset, char *out, size_t size, ds_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(source->file, out + done, size - done, (off_t)(offset + done));
        if (got < 0)
            return ds_fail_errno(err, "cannot read %s", source->name);
        if (!got)
            return ds_fail(err, "%s became shorter while it was being read", source->name);
        done += (size_t)got;
    }
    return true;
}

bool ds_source_read(ds_source *source, uint64_t offset, void *out, size_t size, ds_error *err)
{
    if (offset > source->size || size > source->size - offset)
        return fail_short(source, err);

    if (size && offset < source->head_size) {
        size_t known = DS_MIN(size, source->head_size - offset);
        memcpy(out, source->head + offset, known);
        out = (char *)out + known;
        offset += known;
        size -= known;
    }
    if (!size)
        return true;

    if (source->bytes) {
        memcpy(out, source->bytes + offset, size);
        return true;
    }
    if (source->file < 0 && offset >= source->position)
        return read_onwards(source, offset, out, size, err);
    if (!ensure_file(source, err))
        return false;
    return read_file(source, offset, out, size, err);
}

static ds_source *finish_opening(ds_source *source, bool ok, ds_error *err)
{
    size_t size = DS_MIN(source->size, sizeof source->head);
    if (ok && ds_source_read(source, 0, source->head, size, err)) {
        source->head_size = size;
        return source;
    }
    ds_source_close(source);
    return NULL;
}

static bool drain(int input, ds_source *source, ds_error *err)
{
    char piece[PIECE];
    for (;;) {
        ssize_t got = read(input, piece, sizeof piece);
        if (got < 0)
            return ds_fail_errno(err, "cannot read %s", source->name);
        if (got == 0)
            return true;

        if (!append_temporary(source, piece, (size_t)got, err))
            return false;
        source->size += (uint64_t)got;
    }
}

static bool copy_pipe(ds_source *source, ds_error *err)
{
    int input = source->file;
    source->file = -1;

    bool ok = start_temporary(source, err);
    if (ok)
        ok = drain(input, source, err);
    close(input);
    return ok;
}

static bool open_file(ds_source *source, ds_error *err)
{
    struct stat status;
    source->path = source->name;
    source->file = open(source->path, O_RDONLY | O_CLOEXEC);
    if (source->file < 0 || fstat(source->file, &status))
        return ds_fail_errno(err, "cannot read %s", source->name);

    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
        return copy_pipe(source, err);
    if (!S_ISREG(status.st_mode))
        return ds_fail(err, "%s is a %s, not a file", source->name,
                       S_ISDIR(status.st_mode) ? "folder" : "device");

    source->size = (uint64_t)status.st_size;
    return true;
}

ds_source *ds_source_open(const char *path, ds_error *err)
{
    ds_source *source = new_source(path);
    return finish_opening(source, open_file(source, err), err);
}

ds_source *ds_source_of_bytes(const char *name, const void *bytes, size_t size, ds_error *err)
{
    ds_source *source = new_source(name);
    source->bytes = size ? bytes : "";
    source->size = size;
    return finish_opening(source, true, err);
}

ds_source *ds_source_of_producer(const char *name, uint64_t size, ds_producer *produce, void *context,
                                 ds_error *err)
{
    ds_source *source = new_source(name);
    source->size = size;
    source->produce = produce;
    source->context = context;
    (void)err;
    return source;
}

ds_source *ds_source_temporary(const char *name, ds_error *err)
{
    ds_source *source = new_source(name);
    return finish_opening(source, start_temporary(source, err), err);
}

bool ds_source_append(ds_source *source, const void *bytes, size_t size, ds_error *err)
{
    size_t for_head = DS_MIN(size, sizeof source->head - source->head_size);
    if (for_head)
        memcpy(source->head + source->head_size, bytes, for_head);
    source->head_size += for_head;

    source->size += size;
    return append_temporary(source, bytes, size, err);
}

static bool open_member(ds_source *source, ds_error *err)
{
    zip_stat_t status;
    if (zip_stat_index(source->archive, source->index, 0, &status))
        return fail_member(source, zip_strerror(source->archive), err);
    source->size = status.size;

    if (status.size > DS_INFLATED_LIMIT)
        return ds_fail(err, "%s would inflate to %s, past the limit of %s", source->name,
                       ds_size_text(status.size).text, ds_size_text(DS_INFLATED_LIMIT).text);
    if (status.comp_method <= ZIP_CM_DEFLATE && status.size / DEFLATE_RATIO_LIMIT > status.comp_size)
        return fail_member(source, "its size is not what the archive says", err);
    return rewind_member(source, err);
}

ds_source *ds_source_of_member(const char *name, zip_t *archive, uint64_t index, ds_error *err)
{
    ds_source *source = new_source(name);
    source->archive = archive;
    source->index = index;
    return finish_opening(source, open_member(source, err), err);
}

zip_t *ds_source_open_zip(ds_source *source, ds_error *err)
{
    if (!source->bytes && !ds_source_path(source, err))
        return NULL;

    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *bytes = source->bytes ? zip_source_buffer_create(source->bytes, source->size, 0, &cause)
                                        : zip_source_file_create(source->path, 0, -1, &cause);
    zip_t *archive = bytes ? zip_open_from_source(bytes, ZIP_RDONLY, &cause) : NULL;

    if (!archive) {
        ds_error_set(err, DS_FAILURE, "%s is a damaged or cut-off zip archive (%s); copy or save it again",
                     source->name, zip_error_strerror(&cause));
        zip_source_free(bytes);
    }
    zip_error_fini(&cause);
    return archive;
}

bool ds_source_is_stream(const ds_source *source)
{
    return !source->bytes && source->file < 0;
}

const char *ds_source_name(const ds_source *source)
{
    return source->name;
}

uint64_t ds_source_size(const ds_source *source)
{
    return source->size;
}

ds_file_type ds_source_type(const ds_source *source)
{
    return ds_file_type_of(source->head, source->head_size);
}

void *ds_source_load(ds_source *source, uint64_t limit, ds_arena *arena, size_t *size, ds_error *err)
{
    if (source->size > limit) {
        ds_error_set(err, DS_FAILURE, "%s holds %s, past the limit of %s for such a file", source->name,
                     ds_size_text(source->size).text, ds_size_text(limit).text);
        return NULL;
    }

    *size = source->size;
    char *bytes = ds_new(arena, char, *size + 1, err);
    if (!bytes || !ds_source_read(source, 0, bytes, *size, err))
        return NULL;
    return bytes;
}

const char *ds_source_path(ds_source *source, ds_error *err)
{
    return ensure_file(source, err) ? source->path : NULL;
}
