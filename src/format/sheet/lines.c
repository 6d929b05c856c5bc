#include "format/sheet/lines.h"

#include <string.h>

#include "base/text.h"
#include "format/sheet.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Afterwards at least two bytes are unread, enough for a CRLF, unless the text ends. */
static bool refill(ds_lines *lines, ds_error *err)
{
    size_t kept = lines->size - lines->at;
    if (kept > 1 || !lines->source)
        return true;

    size_t size = DS_MIN(ds_source_size(lines->source) - lines->offset, DS_LINES_CHUNK - kept);
    lines->chunk[0] = lines->chunk[lines->at];
    if (size && !ds_source_read(lines->source, lines->offset, lines->chunk + kept, size, err))
        return false;

    lines->offset += size;
    lines->at = 0;
    lines->size = kept + size;
    lines->chunk[lines->size] = '\0';
    return true;
}

bool ds_lines_start(ds_lines *lines, ds_source *source, ds_arena *arena, ds_error *err)
{
    *lines = (ds_lines){.source = source, .chunk = ds_new(arena, char, DS_LINES_CHUNK + 1, err)};
    if (!lines->chunk || !refill(lines, err))
        return false;

    if (ds_text_starts(lines->chunk, BYTE_ORDER_MARK))
        lines->at = strlen(BYTE_ORDER_MARK);
    return true;
}

ds_lines ds_lines_sample(const ds_lines *lines)
{
    return (ds_lines){.chunk = lines->chunk, .at = lines->at, .size = lines->size};
}

void ds_lines_stop(ds_lines *lines)
{
    ds_buffer_free(&lines->line);
    ds_buffer_free(&lines->ahead);
}

bool ds_lines_are_left(const ds_lines *lines)
{
    return lines->has_ahead || lines->at < lines->size;
}

static bool read_line(ds_lines *lines, ds_buffer *line, ds_error *err)
{
    ds_buffer_clear(line);
    for (;;) {
        size_t length = strcspn(lines->chunk + lines->at, "\r\n");
        if (!length)
            break;
        if (line->size + length >= DS_LINE_LIMIT)
            return ds_fail(err, "the row is longer than the limit of %s", ds_size_text(DS_LINE_LIMIT).text);

        ds_buffer_add(line, lines->chunk + lines->at, length);
        lines->at += length;
        if (!refill(lines, err))
            return false;
    }

    const char *end = lines->chunk + lines->at;
    if (!*end && lines->at < lines->size)
        return ds_fail(err, "a zero byte, which text does not have; the file may be damaged");
    if (*end)
        lines->at += ds_text_starts(end, "\r\n") ? 2 : 1;

    if (!ds_buffer_check(line, err))
        return false;
    return refill(lines, err);
}

bool ds_lines_next(ds_lines *lines, ds_error *err)
{
    lines->number++;
    if (!lines->has_ahead)
        return read_line(lines, &lines->line, err);

    ds_buffer spare = lines->line;
    lines->line = lines->ahead;
    lines->ahead = spare;
    lines->has_ahead = false;
    return true;
}

const char *ds_lines_peek(ds_lines *lines, ds_error *err)
{
    if (!ds_lines_are_left(lines))
        return "";
    if (!lines->has_ahead && !read_line(lines, &lines->ahead, err))
        return NULL;

    lines->has_ahead = true;
    return ds_buffer_string(&lines->ahead);
}

double ds_lines_fraction(const ds_lines *lines)
{
    uint64_t done = lines->offset - (lines->size - lines->at);
    return (double)done / (double)ds_source_size(lines->source);
}
