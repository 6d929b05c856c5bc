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

enum { BLOCK_SIZE = 1 << 20, LAYOUT = 1 };

bool ds_exchange_find(const ds_store *store, char folder[PATH_MAX], ds_error *err)
{
    char root[PATH_MAX], link[PATH_MAX];
    if (!realpath(ds_store_path(store), root))
        return ds_fail_errno(err, "%s", ds_store_path(store));
    return ds_path_join(link, root, "slurm", err) &&
           (realpath(link, folder) || ds_path_join(folder, root, "slurm", err));
}

bool ds_exchange_under(const ds_store *store, const char *parent, char folder[PATH_MAX], ds_error *err)
{
    char root[PATH_MAX], here[PATH_MAX] = "", base[PATH_MAX], name[32];
    if (!realpath(ds_store_path(store), root) || (*parent != '/' && !getcwd(here, sizeof here)))
        return ds_fail_errno(err, "%s", parent);
    /* Several stores may be given one parent. */
    snprintf(name, sizeof name, "dimscope-%016" PRIx64, ds_hash_text(0, root));
    /* In a dry run the parent may not exist yet. */
    return (realpath(parent, base) || ds_path_join(base, here, parent + (*parent == '/'), err)) &&
           ds_path_join(folder, base, name, err);
}

static bool link_exchange(const ds_store *store, const char *parent, ds_error *err)
{
    char link[PATH_MAX], wanted[PATH_MAX], now[PATH_MAX];
    if (!ds_make_directories(parent, err) || !ds_exchange_under(store, parent, wanted, err) ||
        !ds_make_directories(wanted, err) || !ds_path_join(link, ds_store_path(store), "slurm", err))
        return false;
    if (realpath(link, now) && !strcmp(now, wanted))
        return true;
    if (realpath(link, now) && rmdir(now))
        return ds_fail(
            err, "%s holds earlier Slurm work; let that finish or delete it, then change --work-dir", now);
    unlink(link);
    return !symlink(wanted, link) || ds_fail_errno(err, "cannot make %s", link);
}

bool ds_exchange_make(const ds_store *store, const char *parent, char folder[PATH_MAX], ds_error *err)
{
    return (!parent || link_exchange(store, parent, err)) && ds_exchange_find(store, folder, err) &&
           ds_make_directories(folder, err);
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
    for (size_t at = 0, taken = 0; at < size && !writer->block.failed; at += taken) {
        taken = DS_MIN(size - at, BLOCK_SIZE - writer->block.size);
        ds_buffer_add(&writer->block, (const char *)bytes + at, taken);
        if (writer->block.size == BLOCK_SIZE)
            write_block(writer);
    }
}

bool ds_sealed_end(ds_sealed_writer *writer, bool ok, ds_error *err)
{
    ok = ok && ds_buffer_check(&writer->block, err);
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
    ds_codec codec = {.in = bytes, .left = size, .err = err};
    if (memcmp(&checksum, bytes + size, sizeof checksum) != 0 || !code_heading(&codec, &file->heading))
        return false;
    file->body = codec.in;
    file->size = codec.left;
    return true;
}

bool ds_sealed_open(ds_sealed *file, const char *path, ds_error *err)
{
    *file = (ds_sealed){0};
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = descriptor >= 0 && !fstat(descriptor, &status);
    if (ok && status.st_size) {
        file->map = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        ok = file->map != MAP_FAILED;
        file->map_size = ok ? (size_t)status.st_size : 0;
    }
    if (!ok)
        ds_error_set_errno(err, "cannot read %s", path);
    if (descriptor >= 0)
        close(descriptor);
    if (ok && !(ok = verify(file, err)))
        ds_error_set(err, DS_DAMAGED, "%s is damaged, or from another version of dimscope", path);
    return ok;
}

void ds_sealed_close(ds_sealed *file)
{
    if (file->map_size)
        munmap(file->map, file->map_size);
    *file = (ds_sealed){0};
}
