#include "extract/vocabulary.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/order.h"
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "format/sheet.h"
#include "table/write.h"

#define WORD_COLUMN "word|words|term"

const char *ds_word_kind_name(ds_word_kind kind)
{
    return kind == DS_ADJECTIVE ? "adjective" : "noun";
}

const char *ds_word_prompt(const char *word, ds_word_kind kind, ds_arena *arena, ds_error *err)
{
    char *prompt =
        ds_arena_format(arena, err, "a picture of %s%s", kind == DS_ADJECTIVE ? "something " : "", word);
    for (char *at = prompt; at && *at; at++)
        if (*at == '_')
            *at = ' ';
    return prompt;
}

bool ds_vocabulary_add(ds_vocabulary *list, const char *word, ds_word_kind kind, ds_arena *arena,
                       ds_error *err)
{
    if (list->count == DS_WORD_LIMIT)
        return ds_fail(err, "the limit is %s words", ds_count_text(DS_WORD_LIMIT).text);
    if (strlen(word) > DS_LONGEST_WORD)
        return ds_fail(err, "'%.40s...' is too long for a word; the limit is %d bytes", word,
                       DS_LONGEST_WORD);
    if (!ds_text_is_utf8(word))
        return ds_fail(err, "the word '%s' is not UTF-8", word);

    list->words = ds_arena_grow(arena, list->words, list->count, sizeof *list->words, err);
    list->kinds = ds_arena_grow(arena, list->kinds, list->count, sizeof *list->kinds, err);
    if (!list->words || !list->kinds)
        return false;

    list->words[list->count] = ds_compose(arena, word);
    list->kinds[list->count] = kind;
    list->count++;
    return true;
}

static bool read_kind(const char *cell, ds_word_kind *kind, ds_error *err)
{
    *kind = DS_NOUN;
    if (ds_sheet_match(cell, "adjective|adj") != DS_NONE)
        *kind = DS_ADJECTIVE;
    else if (*cell && ds_sheet_match(cell, "noun") == DS_NONE)
        return ds_fail(err, "the kind '%s' is neither noun nor adjective", cell);
    return true;
}

static bool add_table(ds_vocabulary *list, const ds_sheet *sheet, ds_arena *arena, ds_error *err)
{
    size_t words = ds_sheet_find(sheet, WORD_COLUMN);
    size_t kinds = ds_sheet_find(sheet, "kind");

    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *word = ds_csv_unguard(ds_sheet_typed(sheet, row, words));
        ds_word_kind kind = DS_NOUN;
        if (!read_kind(ds_sheet_typed(sheet, row, kinds), &kind, err))
            return ds_sheet_fail_in(sheet, row, err);
        if (*word && !ds_vocabulary_add(list, word, kind, arena, err))
            return ds_sheet_fail_in(sheet, row, err);
    }
    return true;
}

static bool add_separated(ds_vocabulary *list, char *text, const char *separators, ds_arena *arena,
                          ds_error *err)
{
    char *rest = NULL;
    for (char *part = strtok_r(text, separators, &rest); part; part = strtok_r(NULL, separators, &rest)) {
        const char *word = ds_cell_trim(part);
        if (*word && !ds_vocabulary_add(list, word, DS_NOUN, arena, err))
            return false;
    }
    return true;
}

static bool add_lines(ds_vocabulary *list, ds_source *source, ds_arena *arena, ds_error *err)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t size = 0;
    char *text = ds_source_load(source, (uint64_t)DS_WORD_LIMIT * DS_LONGEST_WORD, arena, &size, err);
    if (!text)
        return false;

    if (strlen(text) < size || strpbrk(text, ",;\t"))
        return ds_fail(err,
                       "%s must have one word on each line, in UTF-8, or be a table with a column `word`",
                       ds_source_name(source));
    if (ds_text_starts(text, byte_order_mark))
        text += strlen(byte_order_mark);

    if (!add_separated(list, text, "\r\n", arena, err))
        return ds_fail_in(err, "%s", ds_source_name(source));
    return true;
}

bool ds_vocabulary_add_file(ds_vocabulary *list, const char *path, ds_arena *arena, ds_error *err)
{
    ds_source *source = ds_source_open(path, err);
    if (!source)
        return false;

    size_t before = list->count;
    const ds_sheet *sheet = ds_sheet_load(source, WORD_COLUMN, arena, err);

    /* A plain list is no table, or one whose first word would be lost as a heading. */
    bool ok = false;
    if (sheet && ds_sheet_find(sheet, WORD_COLUMN) != DS_NONE)
        ok = add_table(list, sheet, arena, err);
    else
        ok = add_lines(list, source, arena, err);
    ds_source_close(source);

    if (ok && list->count == before)
        return ds_fail(err, "%s has no words", path);
    return ok;
}

/* So that a mistyped file is not scored as a word. */
static bool is_meant_as_file(const char *given)
{
    static const char *const endings[] = {".txt", ".csv", ".tsv", ".json", ".xlsx"};
    for (size_t i = 0; i < DS_COUNT(endings); i++)
        if (ds_text_ends(given, endings[i]))
            return true;
    return strchr(given, '/') || (!access(given, F_OK) && !ds_is_directory(given));
}

bool ds_vocabulary_add_given(ds_vocabulary *list, const char *given, ds_arena *arena, ds_error *err)
{
    if (is_meant_as_file(given))
        return ds_vocabulary_add_file(list, given, arena, err);

    size_t before = list->count;
    if (!add_separated(list, ds_copy_text(arena, given), ",", arena, err))
        return false;
    if (list->count == before)
        return ds_fail_usage(err, "--words needs a file, or words with commas between them");
    return true;
}

typedef struct {
    const char *word;
    size_t place;
} placed_word;

static int compare_placed(const void *left, const void *right)
{
    const placed_word *a = left;
    const placed_word *b = right;
    int order = ds_compare_words(a->word, b->word);
    return order ? order : DS_COMPARE(a->place, b->place);
}

bool ds_vocabulary_drop_repeats(ds_vocabulary *list, ds_error *err)
{
    ds_arena scratch = {0};
    placed_word *sorted = ds_new(&scratch, placed_word, list->count, err);
    if (!sorted)
        return false;

    for (size_t i = 0; i < list->count; i++)
        sorted[i] = (placed_word){list->words[i], i};
    qsort(sorted, list->count, sizeof *sorted, compare_placed);

    for (size_t i = 1; i < list->count; i++)
        if (ds_same_word(sorted[i].word, sorted[i - 1].word))
            list->words[sorted[i].place] = NULL;
    ds_arena_free(&scratch);

    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!list->words[i])
            continue;
        list->words[kept] = list->words[i];
        list->kinds[kept] = list->kinds[i];
        kept++;
    }
    list->count = kept;
    return true;
}
