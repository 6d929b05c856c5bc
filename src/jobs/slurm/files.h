/* A task's files: TASK.task (heading and features), TASK.checkpoint and TASK.result (heading and fitting),
 * which end with a checksum, and TASK.error (a message). */
#ifndef DIMSCOPE_JOBS_SLURM_FILES_H
#define DIMSCOPE_JOBS_SLURM_FILES_H

#include "base/file.h"
#include "jobs/slurm/slurm.h"

typedef struct {
    const char *name;
    uint64_t model;
    uint64_t features; /* their hash */
    uint64_t replaces; /* the hash of the fit that the model had, or 0 */
    size_t rows, columns;
    uint32_t dtype, kind; /* as in ds_features_record */
    uint64_t observed_pairs;
    uint64_t memory;
    double median; /* 0 if the kernel stage is to run, or there is none */
    bool fit;
    ds_fit_options options; /* the rank is there even without `fit` */
} ds_task_heading;

typedef struct {
    char text[PATH_MAX];
} ds_task_path;

ds_task_path ds_task_file(const char *folder, uint64_t task, const char *extension);

typedef struct {
    ds_output output;
    ds_buffer block;
    uint64_t checksum;
} ds_sealed_writer;

bool ds_sealed_begin(ds_sealed_writer *writer, const char *path, const ds_task_heading *heading,
                     ds_error *err);
void ds_sealed_add(ds_sealed_writer *writer, const void *bytes, size_t size);
/* As ds_output_close. */
bool ds_sealed_end(ds_sealed_writer *writer, bool ok, ds_error *err);

typedef struct {
    ds_task_heading heading;
    const char *body;
    size_t size;
    void *map;
    size_t map_size;
} ds_sealed;

/* Fails with DS_DAMAGED if the file is not as it was written. Close it either way. */
bool ds_sealed_open(ds_sealed *file, const char *path, ds_error *err);
void ds_sealed_close(ds_sealed *file);

#endif
