#include "store/behavior.h"

static void code_behavior(ds_codec *codec, void *record)
{
    ds_behavior_record *behavior = record;
    ds_code_provenance(codec, &behavior->made);
    ds_code_text(codec, &behavior->source);
    ds_code_size(codec, &behavior->object_count);
    ds_code_texts(codec, &behavior->objects, behavior->object_count);
    ds_code_size(codec, &behavior->count);
    ds_code_blob(codec, &behavior->trials);
}

const ds_record_type ds_behavior_type = {
    .tag = 'H', .name = "behavior", .size = sizeof(ds_behavior_record), .code = code_behavior};
