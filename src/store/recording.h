/* Neural recordings. Each is one subject's region: an import that names several makes a recording of each. */
#ifndef DIMSCOPE_STORE_RECORDING_H
#define DIMSCOPE_STORE_RECORDING_H

#include "store/record.h"

typedef struct {
    DS_KEYED_BY(set, id);
    const char *name;   /* unique in the set, and a valid model name: "tvsd.F.IT" */
    const char *family; /* the name that it was imported under, which its other subjects and regions share */
    const char *subject, *region; /* "" if unknown */
    const char *source;
    ds_provenance made; /* inputs: a hash of the values and of every array below */

    size_t rows;      /* the images that it covers, which may be only some */
    uint32_t *images; /* per row, its row in the image set; rising */
    size_t run_count; /* 0 without runs */
    uint32_t *runs;   /* per row, below run_count: the run of the image's first trial; 0 without runs */

    bool rdm;            /* values are rows × rows dissimilarities, and there are no sites */
    size_t site_count;   /* all that were chosen and have no NaN, however unreliable */
    uint32_t *sites;     /* per site, its column in the file */
    double *reliability; /* per site; NaN if unknown. The noise ceiling is its square root */
    ds_blob values;      /* finite float64, row by row: rows × site_count means over repeats, or the RDM */
} ds_recording_record;

extern const ds_record_type ds_recording_type;

/* Those of an image set, in strcmp order of names, in `arena`. */
bool ds_recordings_list(ds_store *store, uint64_t set, ds_arena *arena, ds_recording_record **recordings,
                        size_t *count, ds_error *err);
/* For a name that a user typed: fails with the names that there are. */
ds_recording_record *ds_recording_require(ds_store *store, uint64_t set, const char *name, ds_arena *arena,
                                          ds_error *err);
/* Its made.inputs, from a hash of its values. That of an RDM goes on from 0, a row of doubles at a time. */
uint64_t ds_recording_hash(const ds_recording_record *recording, uint64_t of_values);
/* All of its values, in `arena`. */
double *ds_recording_load(ds_store *store, const ds_recording_record *recording, ds_arena *arena,
                          ds_error *err);

#define DS_LEAST_RELIABILITY 0.3
/* Whether any site is not known to be that unreliable. */
bool ds_recording_is_reliable(const ds_recording_record *recording);
/* The responses of the *sites sites that are not known to be that unreliable; there may be none. */
double *ds_recording_load_reliable(ds_store *store, const ds_recording_record *recording, size_t *sites,
                                   ds_arena *arena, ds_error *err);

#endif
