#include "jobs/slurm/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

enum { BLOCK_SIZE = 1 << 20, LAYOUT = 2 };

bool ds_exchange_find(const ds_store *store, char folder[PATH_MAX], ds_error *err)
{
    char root[PATH_MAX];
    if (!realpath(ds_store_path(store), root))
        return ds_fail_errno(err, "%s", ds_store_path(store));

    char link[PATH_MAX];
    if (!ds_path_join(link, root, "slurm", err))
        return false;

    if (!realpath(link, folder))
        snprintf(folder, PATH_MAX, "%s", link);
    return true;
}

/* In a dry run the folder may not exist yet. */
static bool make_absolute(const char *path, char absolute[PATH_MAX], ds_error *err)
{
    if (realpath(path, absolute))
        return true;
    if (*path == '/')
        return ds_path_join(absolute, "", path + 1, err);

    char here[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return ds_fail_errno(err, "%s", path);
    return ds_path_join(absolute, here, path, err);
}

bool ds_exchange_under(const ds_store *store, const char *parent, char folder[PATH_MAX], ds_error *err)
{
    char root[PATH_MAX], base[PATH_MAX];
    if (!realpath(ds_store_path(store), root))
        return ds_fail_errno(err, "%s", ds_store_path(store));
    if (!make_absolute(parent, base, err))
        return false;

    /* Several stores may be given one parent. */
    char name[32];
    snprintf(name, sizeof name, "dimscope-%016" PRIx64, ds_hash_text(0, root));
    return ds_path_join(folder, base, name, err);
}

static bool link_exchange(const ds_store *store, const char *parent, ds_error *err)
{
    char wanted[PATH_MAX];
    if (!ds_make_directories(parent, err))
        return false;
    if (!ds_exchange_under(store, parent, wanted, err))
        return false;
    if (!ds_make_directories(wanted, err))
        return false;

    char link[PATH_MAX], now[PATH_MAX];
    if (!ds_path_join(link, ds_store_path(store), "slurm", err))
        return false;

    bool has_folder = realpath(link, now) != NULL;
    if (has_folder && !strcmp(now, wanted))
        return true;
    if (has_folder && rmdir(now))
        return ds_fail(
            err, "%s holds earlier Slurm work; let that finish or delete it, then change --work-dir", now);

    unlink(link);
    if (symlink(wanted, link))
        return ds_fail_errno(err, "cannot make %s", link);
    return true;
}

bool ds_exchange_make(const ds_store *store, const char *parent, char folder[PATH_MAX], ds_error *err)
{
    if (parent && !link_exchange(store, parent, err))
        return false;
    if (!ds_exchange_find(store, folder, err))
        return false;
    return ds_make_directories(folder, err);
}

ds_task_path ds_task_file(const char *folder, uint64_t task, const char *extension)
{
    ds_task_path path;
    snprintf(path.text, sizeof path.text, "%s/%" PRIu64 ".%s", folder, task, extension);
    return path;
}

/* Gives false for a file of another release, whose fits might differ from this one's. */
static bool code_heading(ds_codec *codec, ds_task_heading *heading)
{
    const uint32_t current = LAYOUT << 20 | DS_KERNEL_METHOD << 10 | DS_FIT_METHOD;
    ds_fit_options *options = &heading->options;
    uint32_t version = current, solver = options->solver;

    ds_code_u32(codec, &version);
    if (version != current)
        return false;

    ds_code_text(codec, &heading->name);
    ds_code_u64(codec, &heading->model);
    ds_code_u64(codec, &heading->features);
    ds_code_u64(codec, &heading->replaces);
    ds_code_size(codec, &heading->rows);
    ds_code_size(codec, &heading->columns);
    ds_code_u32(codec, &heading->dtype);
    ds_code_u32(codec, &heading->kind);
    ds_code_u64(codec, &heading->observed_pairs);
    ds_code_u64(codec, &heading->memory);
    ds_code_double(codec, &heading->median);

    ds_code_bool(codec, &heading->fit);
    ds_code_size(codec, &options->rank);
    ds_code_size(codec, &options->seeds);
    ds_code_u64(codec, &options->seed);
    ds_code_u32(codec, &solver);
    options->solver = solver;
    ds_code_bool(codec, &options->may_skip);
    ds_code_size(codec, &options->alpha_count);
    for (size_t i = 0; i < DS_MAX_ALPHAS; i++)
        ds_code_double(codec, &options->alphas[i]);
    return !codec->failed;
}

bool ds_sealed_begin(ds_sealed_writer *writer, const char *path, const ds_task_heading *heading,
                     ds_error *err)
{
    *writer = (ds_sealed_writer){0};
    if (!ds_output_open(&writer->output, path, err))
        return false;

    ds_task_heading copy = *heading;
    code_heading(&(ds_codec){.out = &writer->block, .err = err}, &copy);
    return true;
}

static void write_block(ds_sealed_writer *writer)
{
    if (writer->block.failed || !writer->block.size)
        return;

    writer->checksum = ds_hash_bytes(writer->checksum, writer->block.data, writer->block.size);
    fwrite(writer->block.data, 1, writer->block.size, writer->output.stream);
    ds_buffer_clear(&writer->block);
}

void ds_sealed_add(ds_sealed_writer *writer, const void *bytes, size_t size)
{
    const char *next = bytes;

    while (size && !writer->block.failed) {
        size_t taken = DS_MIN(size, BLOCK_SIZE - writer->block.size);
        ds_buffer_add(&writer->block, next, taken);
        next += taken;
        size -= taken;

        if (writer->block.size == BLOCK_SIZE)
            write_block(writer);
    }
}

bool ds_sealed_end(ds_sealed_writer *writer, bool ok, ds_error *err)
{
    if (ok)
        ok = ds_buffer_check(&writer->block, err);

    write_block(writer);
    fwrite(&writer->checksum, sizeof writer->checksum, 1, writer->output.stream);

    ds_buffer_free(&writer->block);
    return ds_output_close(&writer->output, ok, err);
}

static bool verify(ds_sealed *file, ds_error *err)
{
    uint64_t checksum = 0;
    if (file->map_size <= sizeof checksum)
        return false;

    const char *bytes = file->map;
    size_t size = file->map_size - sizeof checksum;
    for (size_t at = 0; at < size; at += BLOCK_SIZE)
        checksum = ds_hash_bytes(checksum, bytes + at, DS_MIN(size - at, (size_t)BLOCK_SIZE));
    if (memcmp(&checksum, bytes + size, sizeof checksum) != 0)
        return false;

    ds_codec codec = {.in = bytes, .left = size, .err = err};
    if (!code_heading(&codec, &file->heading))
        return false;

    file->body = codec.in;
    file->size = codec.left;
    return true;
}

/* Leaves the cause of a failure in errno. An empty file gets no map. */
static bool map_whole(ds_sealed *file, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return false;
    if (!status.st_size)
        return true;

    file->map = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file->map == MAP_FAILED)
        return false;

    file->map_size = (size_t)status.st_size;
    return true;
}

bool ds_sealed_open(ds_sealed *file, const char *path, ds_error *err)
{
    *file = (ds_sealed){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return ds_fail_errno(err, "cannot read %s", path);

    bool is_mapped = map_whole(file, descriptor);
    if (!is_mapped)
        ds_error_set_errno(err, "cannot read %s", path);
    close(descriptor);
    if (!is_mapped)
        return false;

    if (verify(file, err))
        return true;
    ds_error_set(err, DS_DAMAGED, "%s is damaged, or from another version of dimscope", path);
    return false;
}

void ds_sealed_close(ds_sealed *file)
{
    if (file->map_size)
        munmap(file->map, file->map_size);
    *file = (ds_sealed){0};
}
