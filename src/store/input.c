#include "store/input.h"

static void code_input_file(ds_codec *codec, void *record)
{
    ds_input_file_record *file = record;
    ds_code_text(codec, &file->path);
}

const ds_record_type ds_input_file_type = {
    .tag = 'G',
    .name = "input file",
    .size = sizeof(ds_input_file_record),
    .code = code_input_file,
    .derived = true,
    .quiet = true,
};
