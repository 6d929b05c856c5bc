#include "base/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#include "base/small.h"
#include "base/text.h"

enum {
    COMPOSED = UTF8PROC_COMPOSE,
    DECOMPOSED = UTF8PROC_DECOMPOSE,
    FOLDED = UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD,
    PLAIN = FOLDED | UTF8PROC_COMPAT | UTF8PROC_IGNORE,
};

bool ds_is_ascii(const char *text)
{
    for (; *text; text++)
        if (*text & 0x80)
            return false;
    return true;
}

/* On the heap; NULL if the text is in that form already, or is not UTF-8. */
static char *respell(const char *text, int form)
{
    utf8proc_uint8_t *mapped = NULL;
    utf8proc_option_t options = (utf8proc_option_t)(UTF8PROC_NULLTERM | UTF8PROC_STABLE | form);
    if (utf8proc_map((const utf8proc_uint8_t *)text, 0, &mapped, options) < 0)
        return NULL;

    if (strcmp((char *)mapped, text) != 0)
        return (char *)mapped;
    free(mapped);
    return NULL;
}

static const char *in_form(ds_arena *arena, const char *text, int form)
{
    char *respelled = ds_is_ascii(text) ? NULL : respell(text, form);
    if (!respelled)
        return text;

    const char *copy = ds_copy_text(arena, respelled);
    free(respelled);
    return copy;
}

const char *ds_compose(ds_arena *arena, const char *text)
{
    return in_form(arena, text, COMPOSED);
}

const char *ds_decompose(ds_arena *arena, const char *text)
{
    return in_form(arena, text, DECOMPOSED);
}

const char **ds_compose_all(const char *const *texts, size_t count, ds_arena *arena, ds_error *err)
{
    const char **composed = ds_new(arena, const char *, count, err);
    if (!composed)
        return NULL;

    for (size_t i = 0; i < count; i++) {
        composed[i] = ds_compose(arena, texts[i]);
        if (composed[i] != texts[i] && !ds_check_reserve(err))
            return NULL;
    }
    return composed;
}

char *ds_fold(ds_arena *arena, const char *text)
{
    char *folded = ds_copy_text(arena, in_form(arena, text, FOLDED));
    for (char *at = folded; *at; at++)
        if (!(*at & 0x80))
            *at = (char)tolower(*at);
    return folded;
}

bool ds_same_name(const char *a, const char *b)
{
    ds_arena scratch = {0};
    bool same = strcmp(ds_compose(&scratch, a), ds_compose(&scratch, b)) == 0;
    ds_arena_free(&scratch);
    return same;
}

/* Plain ASCII is left as it is, for the C library to ignore its case without a copy. */
static const char *comparable(ds_arena *scratch, const char *text)
{
    return in_form(scratch, text, FOLDED);
}

int ds_compare_words(const char *a, const char *b)
{
    ds_arena scratch = {0};
    int order = strcasecmp(comparable(&scratch, a), comparable(&scratch, b));
    ds_arena_free(&scratch);
    return order;
}

bool ds_same_word(const char *a, const char *b)
{
    return ds_compare_words(a, b) == 0;
}

bool ds_word_starts(const char *text, const char *prefix)
{
    ds_arena scratch = {0};
    const char *start = comparable(&scratch, prefix);
    bool starts = strncasecmp(comparable(&scratch, text), start, strlen(start)) == 0;
    ds_arena_free(&scratch);
    return starts;
}

bool ds_word_contains(const char *text, const char *part)
{
    ds_arena scratch = {0};
    bool contains = strcasestr(comparable(&scratch, text), comparable(&scratch, part)) != NULL;
    ds_arena_free(&scratch);
    return contains;
}

/* What counts of a tag: `length` bytes from the result. */
static const char *core_of_tag(ds_arena *scratch, const char *tag, size_t *length)
{
    const char *core = in_form(scratch, tag, PLAIN);
    core += strspn(core, " ");

    *length = strlen(core);
    while (*length > 1 && strchr(". ", core[*length - 1]))
        (*length)--;

    bool is_whole_number = strspn(core, "0123456789") == *length;
    for (; is_whole_number && *length > 1 && *core == '0'; core++)
        (*length)--;
    return core;
}

bool ds_same_tag(const char *a, const char *b)
{
    ds_arena scratch = {0};
    size_t length = 0, other_length = 0;
    const char *one = core_of_tag(&scratch, a, &length);
    const char *other = core_of_tag(&scratch, b, &other_length);

    bool same = length == other_length && strncasecmp(one, other, length) == 0;
    ds_arena_free(&scratch);
    return same;
}

void ds_text_to_name(char *text)
{
    ds_arena scratch = {0};
    const char *composed = ds_compose(&scratch, text);
    if (strlen(composed) <= strlen(text))
        memmove(text, composed, strlen(composed) + 1);
    ds_arena_free(&scratch);

    for (; *text; text++)
        if (!strchr(DS_NAME_CHARACTERS, *text))
            *text = '_';
}
