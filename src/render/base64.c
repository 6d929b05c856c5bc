#include "render/base64.h"

#include <resolv.h>

#include "dimscope/base/memory.h"

/* Whole groups of three bytes, so that only the last piece is padded. */
enum { GROUPS = 1024, PIECE = 3 * GROUPS };

void ds_add_base64(ds_buffer *out, const char *bytes, size_t size)
{
    char text[4 * GROUPS + 1];
    for (size_t at = 0; at < size; at += PIECE) {
        b64_ntop((const unsigned char *)bytes + at, DS_MIN(size - at, (size_t)PIECE), text, sizeof text);
        ds_buffer_text(out, text);
    }
}
