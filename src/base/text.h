/* Users' text on its way in (numbers, names) and out (terminals, shells, file names). Text is UTF-8. */
#ifndef DIMSCOPE_BASE_TEXT_H
#define DIMSCOPE_BASE_TEXT_H

#include <stdint.h>

#include "base/buffer.h"

#define DS_NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._+-"

/* The whole text as a finite number, with a decimal point. */
bool ds_parse_number(const char *text, double *value);
/* The whole text as decimal digits. */
bool ds_parse_count(const char *text, uint64_t *value);
/* Bytes, or a number with K, M, G or T (powers of 1,024; a B or iB may follow). */
bool ds_parse_size(const char *text, uint64_t *bytes);

/* Decodes one character and advances. An invalid byte gives U+FFFD; the end gives 0 and stays. */
uint32_t ds_text_next(const char **text);
/* Appends text with control characters, and bytes that are not UTF-8, spelled as \xNN. */
void ds_text_printable(ds_buffer *out, const char *text);
/* Appends text as one word for a POSIX shell, quoted only if it needs to be. */
void ds_text_shell_word(ds_buffer *out, const char *text);
/* Composes the text in place, and replaces each byte outside DS_NAME_CHARACTERS with '_': a model's name, or
 * part of a file's. In unicode.c, which the installed library does without. */
void ds_text_to_name(char *text);
bool ds_text_is_name(const char *text);

bool ds_text_is_utf8(const char *text);
/* Ends the text at the last `separator`, and returns what followed it, or NULL if there is none. */
char *ds_text_cut(char *text, const char *separator);
bool ds_text_starts(const char *text, const char *prefix);
/* Ignores letter case, as for file extensions. */
bool ds_text_ends(const char *text, const char *suffix);

/* "s", or "" for one. */
const char *ds_plural(uint64_t count);

/* Short texts are returned by value, for use inside a printf call. */
typedef struct {
    char text[32];
} ds_short_text;
ds_short_text ds_count_text(uint64_t count);     /* 22,248 */
ds_short_text ds_size_text(uint64_t bytes);      /* 1.2 GiB */
ds_short_text ds_duration_text(double seconds);  /* 1m10s */
ds_short_text ds_time_text(uint64_t since_1970); /* 2026-12-25 18:30, in local time */

#endif
