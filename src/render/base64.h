#ifndef DIMSCOPE_RENDER_BASE64_H
#define DIMSCOPE_RENDER_BASE64_H

#include "base/buffer.h"

/* With padding, and no line breaks. */
void ds_add_base64(ds_buffer *out, const char *bytes, size_t size);

#endif
