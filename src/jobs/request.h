/* What a job is asked to do. The command line and the explorer both make one; it is stored, and run as it is.
 * Nothing here computes, so both programs link it. */
#ifndef DIMSCOPE_JOBS_REQUEST_H
#define DIMSCOPE_JOBS_REQUEST_H

#include "store/job.h"

/* The struct that one kind of job takes, and how that is stored. */
typedef struct {
    const char *name; /* stored, and so fixed for ever */
    size_t size;
    void (*code)(ds_codec *codec, void *body); /* as a record's: a new field goes last */
} ds_job_form;

typedef struct {
    const ds_job_form *form;
    void *body; /* the form's struct */

    size_t rank, threads; /* 0 for the default */
    uint64_t memory;      /* likewise */

    size_t word_count; /* the command that asks for the same; only ever shown */
    const char **words;
} ds_job_request;

typedef enum {
    DS_RUN_HERE,
    DS_RUN_DETACHED, /* in a worker that outlives the caller */
    DS_RUN_DRY,      /* only say what it would take */
} ds_job_mode;

/* With a body that is all zero. */
ds_job_request ds_job_request_new(const ds_job_form *form, ds_arena *arena);
/* Adds to its words. `value` is NULL for a flag. */
void ds_job_request_show(ds_job_request *request, const char *word, ds_arena *arena);
void ds_job_request_show_option(ds_job_request *request, const char *name, const char *value,
                                ds_arena *arena);

/* Appends to `out`. */
bool ds_job_request_encode(const ds_job_request *request, ds_buffer *out, ds_error *err);
/* The request is in `arena`, and points into `bytes`. `find` gives the form of a name, or NULL. */
bool ds_job_request_decode(ds_job_request *request, const void *bytes, size_t size,
                           const ds_job_form *(*find)(const char *name), ds_arena *arena, ds_error *err);

bool ds_job_has_form(const ds_job_record *job, const ds_job_form *form);

/* The value of an option that counts something. Fails with DS_USAGE. */
bool ds_read_count(const char *option, const char *text, size_t least, size_t most, size_t *value,
                   ds_error *err);

/* For forms: a text that may be NULL, and a list of texts with its length. */
void ds_code_optional_text(ds_codec *codec, const char **text);
void ds_code_text_list(ds_codec *codec, const char *const **texts, size_t *count);

#endif
