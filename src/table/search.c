#include "table/search.h"

#include <string.h>

#include "base/small.h"
#include "base/unicode.h"

ds_search ds_search_for(const char *typed, ds_arena *arena)
{
    ds_search search = {0};

    char *rest = ds_copy_text(arena, typed);
    while (rest) {
        const char *word = strsep(&rest, " ");
        if (*word)
            ds_append(arena, search.words, search.count, ds_fold(arena, word));
    }
    return search;
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool starts_with(const char *text, const char *word)
{
    for (; *word; text++, word++) {
        if (lower_case(*text) != *word)
            return false;
    }
    return true;
}

/* Most texts are short and ASCII, and one look at each byte settles those. */
static bool has_word(const char *text, const char *word)
{
    enum { CASE_BIT = 'a' - 'A', BEYOND_ASCII = 0x80 };
    int initial = *word | CASE_BIT;
    bool found = false;

    for (const char *at = text; *at; at++) {
        if (*at & BEYOND_ASCII)
            return ds_word_contains(text, word);
        if ((*at | CASE_BIT) == initial && starts_with(at, word))
            found = true;
    }
    return found;
}

bool ds_search_texts(ds_search search, const char *const *texts, size_t count)
{
    for (size_t word = 0; word < search.count; word++) {
        size_t text = 0;
        while (text < count && !has_word(texts[text], search.words[word]))
            text++;
        if (text == count)
            return false;
    }
    return true;
}

/* A text that repeats down a column is kept once, and so is looked at once. */
static void mark_rows_with(const char *word, const ds_cell *cells, size_t count, bool *marks)
{
    bool found = false;
    for (size_t row = 0; row < count; row++) {
        if (row == 0 || cells[row].text != cells[row - 1].text)
            found = has_word(cells[row].text, word);
        marks[row] |= found;
    }
}

bool *ds_search_rows(ds_search search, const ds_table *table, ds_arena *arena, ds_error *err)
{
    size_t count = table->row_count;
    bool *have_all = ds_new(arena, bool, count, err);
    bool *have_this = ds_new(arena, bool, count, err);
    if (!have_all || !have_this)
        return NULL;
    memset(have_all, true, count);

    for (size_t word = 0; word < search.count; word++) {
        memset(have_this, false, count);
        for (size_t column = 0; column < table->column_count; column++) {
            if (table->columns[column].type == DS_COLUMN_TEXT)
                mark_rows_with(search.words[word], table->cells[column], count, have_this);
        }

        for (size_t row = 0; row < count; row++)
            have_all[row] &= have_this[row];
    }
    return have_all;
}
