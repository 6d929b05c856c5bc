#include "store/published.h"

static void code_published(ds_codec *codec, void *record)
{
    ds_published_record *published = record;
    ds_code_u64(codec, &published->fit);
    ds_code_size(codec, &published->width);
    ds_code_array(codec, &published->universality, published->width);
}

const ds_record_type ds_published_type = {.tag = 'Y',
                                          .name = "published universality",
                                          .size = sizeof(ds_published_record),
                                          .code = code_published,
                                          .model_parts = 1};
