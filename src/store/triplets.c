#include "store/triplets.h"

static void code_triplets(ds_codec *codec, void *record)
{
    ds_triplets_record *triplets = record;
    ds_code_provenance(codec, &triplets->made);
    ds_code_text(codec, &triplets->source);
    ds_code_size(codec, &triplets->concept_count);
    ds_code_array(codec, &triplets->rows, triplets->concept_count);
    ds_code_size(codec, &triplets->count);
    ds_code_blob(codec, &triplets->trials);
}

const ds_record_type ds_triplets_type = {
    .tag = 'T', .name = "triplets", .size = sizeof(ds_triplets_record), .code = code_triplets};

bool ds_triplets_read(ds_store *store, const ds_triplets_record *triplets, size_t first, size_t count,
                      ds_triplet *out, ds_error *err)
{
    return ds_blob_read(store, &triplets->trials, first * sizeof *out, count * sizeof *out, out, err);
}
