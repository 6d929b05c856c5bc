#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <wchar.h>

enum { REPLACEMENT = 0xFFFD, LAST_CHARACTER = 0x10FFFF };

bool ds_parse_number(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && !*end && isfinite(*value) && !strpbrk(text, "xX");
}

bool ds_parse_count(const char *text, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

bool ds_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text)
        return false;

    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        value = ldexp(value, 10 * (int)(unit - units + 1));
        end++;
    }
    if (!(value >= 0 && value < 0x1p63))
        return false;

    *bytes = (uint64_t)value;
    return !*end || !strcasecmp(end, "B") || (unit && !strcasecmp(end, "iB"));
}

static locale_t utf8;

static void load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

uint32_t ds_text_next(const char **text)
{
    unsigned char first = (unsigned char)**text;
    if (first < 0x80) {
        if (first)
            ++*text;
        return first;
    }

    /* Stored text is UTF-8 whatever the user's locale is. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    locale_t previous = uselocale(utf8);
    wchar_t character = 0;
    size_t size = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
    uselocale(previous);

    if (size > 4 || character > LAST_CHARACTER) {
        ++*text;
        return REPLACEMENT;
    }
    *text += size;
    return (uint32_t)character;
}

static bool is_control(uint32_t c)
{
    bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || reorders;
}

void ds_text_printable(ds_buffer *out, const char *text)
{
    while (*text) {
        const char *start = text;
        uint32_t character = ds_text_next(&text);
        if (is_control(character) || (character == REPLACEMENT && text - start == 1)) {
            for (; start < text; start++)
                ds_buffer_format(out, "\\x%02x", (unsigned char)*start);
        } else {
            ds_buffer_add(out, start, (size_t)(text - start));
        }
    }
}

void ds_text_shell_word(ds_buffer *out, const char *text)
{
    if (*text && *text != '=' && !text[strspn(text, DS_NAME_CHARACTERS "/:@,=")]) {
        ds_buffer_text(out, text);
        return;
    }

    ds_buffer_text(out, "'");
    for (; *text; text++) {
        if (*text == '\'')
            ds_buffer_text(out, "'\\''");
        else
            ds_buffer_add(out, text, 1);
    }
    ds_buffer_text(out, "'");
}

bool ds_text_is_name(const char *text)
{
    return *text && !text[strspn(text, DS_NAME_CHARACTERS)];
}

bool ds_text_is_utf8(const char *text)
{
    while (*text) {
        const char *start = text;
        if (ds_text_next(&text) >= 0x80 && text - start == 1)
            return false;
    }
    return true;
}

char *ds_text_cut(char *text, const char *separator)
{
    char *last = NULL;
    for (char *at = strstr(text, separator); at; at = strstr(at + 1, separator))
        last = at;
    if (!last)
        return NULL;

    *last = '\0';
    return last + strlen(separator);
}

bool ds_text_starts(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool ds_text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && !strcasecmp(text + length - tail, suffix);
}

const char *ds_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

ds_short_text ds_count_text(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);

    ds_short_text label = {{0}};
    for (int i = 0, at = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            label.text[at++] = ',';
        label.text[at++] = digits[i];
    }
    return label;
}

ds_short_text ds_size_text(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    while (value >= 1000) {
        value /= 1024;
        unit++;
    }

    ds_short_text label;
    snprintf(label.text, sizeof label.text, "%.*f %s", unit && value < 10, value, units[unit]);
    return label;
}

ds_short_text ds_duration_text(double seconds)
{
    long whole = lround(fmin(fmax(seconds, 0), 1e9));
    ds_short_text label;
    if (whole < 60)
        snprintf(label.text, sizeof label.text, "%lds", whole);
    else if (whole < 3600)
        snprintf(label.text, sizeof label.text, "%ldm%02lds", whole / 60, whole % 60);
    else
        snprintf(label.text, sizeof label.text, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
    return label;
}

ds_short_text ds_time_text(uint64_t since_1970)
{
    ds_short_text label = {""};
    time_t time = (time_t)since_1970;
    struct tm local;
    if (localtime_r(&time, &local))
        strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M", &local);
    return label;
}
