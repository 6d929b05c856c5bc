/* A text, line by line, with a look at the next one. Lines end in LF, CRLF or CR. */
#ifndef DIMSCOPE_FORMAT_SHEET_LINES_H
#define DIMSCOPE_FORMAT_SHEET_LINES_H

#include "base/buffer.h"
#include "format/source.h"

enum { DS_LINES_CHUNK = 256 << 10 };

typedef struct {
    ds_source *source; /* NULL if the chunk is all there is */
    char *chunk;       /* followed by a zero byte */
    size_t at, size;
    uint64_t offset; /* of the next chunk */

    ds_buffer line; /* without its end */
    size_t number;  /* of `line`, from 1 */
    ds_buffer ahead;
    bool has_ahead;
} ds_lines;

/* Reads the first chunk, and steps over a byte-order mark. */
bool ds_lines_start(ds_lines *lines, ds_source *source, ds_arena *arena, ds_error *err);
/* A second reader of what is left of the first's chunk. */
ds_lines ds_lines_sample(const ds_lines *lines);
void ds_lines_stop(ds_lines *lines);

bool ds_lines_are_left(const ds_lines *lines);
bool ds_lines_next(ds_lines *lines, ds_error *err);
/* The line after the present one; "" at the end. */
const char *ds_lines_peek(ds_lines *lines, ds_error *err);
double ds_lines_fraction(const ds_lines *lines);

#endif
