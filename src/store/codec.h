/* One function per record type names its fields in order, and serves both to write and to read them:
 * fixed-width little-endian numbers, and texts ended by a zero byte. A failure is remembered, and makes
 * every later call give zeros and NULLs. */
#ifndef DIMSCOPE_STORE_CODEC_H
#define DIMSCOPE_STORE_CODEC_H

#include "base/buffer.h"
#include "dimscope/base/memory.h"
#include "store/blob.h"

typedef struct {
    ds_buffer *out; /* writing; NULL when reading */
    const char *in; /* reading: texts point into these bytes */
    size_t left;
    ds_arena *arena; /* holds arrays that are read, and `blobs` */
    ds_blob *blobs;  /* those met so far */
    size_t blob_count;
    bool failed;
    ds_error *err;
} ds_codec;

void ds_code_bool(ds_codec *codec, bool *value);
void ds_code_u32(ds_codec *codec, uint32_t *value);
void ds_code_u64(ds_codec *codec, uint64_t *value);
void ds_code_size(ds_codec *codec, size_t *value);
void ds_code_double(ds_codec *codec, double *value);
/* NULL is written as "". */
void ds_code_text(ds_codec *codec, const char **text);
void ds_code_blob(ds_codec *codec, ds_blob *blob);

/* An array of fixed-width numbers, whose count is already known: ds_code_array(codec, &r->values, r->count).
 */
#define ds_code_array(codec, array, count) ds_code_numbers(codec, (void *)(array), count, sizeof **(array))
void ds_code_numbers(ds_codec *codec, void *array_pointer, size_t count, size_t size);
void ds_code_texts(ds_codec *codec, const char ***texts, size_t count);

/* Codes *count, and when reading makes room for that many structs, whose fields the caller then codes in a
 * loop up to *count. */
#define ds_code_list(codec, items, count) ds_code_structs(codec, (void *)(items), count, sizeof **(items))
void ds_code_structs(ds_codec *codec, void *items_pointer, size_t *count, size_t size);

/* Whether fields follow. A field added to a released record goes last, behind this test. */
bool ds_code_has_more(const ds_codec *codec);

/* Where a result came from. It is stale when `inputs` or `method` is not what the program would now use. */
typedef struct {
    uint64_t inputs;     /* a hash of the contents that it was computed from */
    uint32_t method;     /* raised when a change to the program changes such results */
    const char *program; /* version */
    const char *cpu;     /* OpenBLAS kernel, or "" */
    uint64_t time;       /* seconds since 1970 */
} ds_provenance;

/* Made now, by this version. `cpu` is not copied. */
ds_provenance ds_provenance_now(uint64_t inputs, uint32_t method, const char *cpu);
void ds_code_provenance(ds_codec *codec, ds_provenance *made);

#endif
