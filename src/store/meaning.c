#include "store/meaning.h"

static void code_dim_meaning(ds_codec *codec, ds_dim_meaning *dim)
{
    ds_code_text(codec, &dim->name);
    ds_code_u32(codec, &dim->source);
    ds_code_double(codec, &dim->strength);
    ds_code_double(codec, &dim->look_share);
    ds_code_double(codec, &dim->meaning_share);
}

static void code_meaning(ds_codec *codec, void *record)
{
    ds_meaning_record *meaning = record;

    ds_code_provenance(codec, &meaning->made);
    ds_code_u64(codec, &meaning->fit);

    ds_code_list(codec, &meaning->dims, &meaning->width);
    for (size_t i = 0; i < meaning->width; i++)
        code_dim_meaning(codec, &meaning->dims[i]);

    ds_code_blob(codec, &meaning->evidence);
    ds_code_blob(codec, &meaning->directions);
}

const ds_record_type ds_meaning_type = {.tag = 'E',
                                        .name = "names",
                                        .size = sizeof(ds_meaning_record),
                                        .code = code_meaning,
                                        .model_parts = 1,
                                        .derived = true};

static void code_basis(ds_codec *codec, void *record)
{
    ds_basis_record *basis = record;

    ds_code_provenance(codec, &basis->made);
    ds_code_blob(codec, &basis->values);
}

const ds_record_type ds_basis_type = {.tag = 'Q',
                                      .name = "basis of names",
                                      .size = sizeof(ds_basis_record),
                                      .code = code_basis,
                                      .derived = true,
                                      .quiet = true};

const char *ds_name_source_text(ds_name_source source)
{
    static const char *const texts[] = {"category", "label", "look", "words", "note"};
    return (size_t)source < DS_COUNT(texts) ? texts[source] : "";
}
