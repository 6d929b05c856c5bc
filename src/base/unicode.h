/* Comparing names as people see them. "é" may be one character (NFC) or a letter and an accent (NFD, as macOS
 * names files); both are the same name. Text that is not UTF-8 is compared by its bytes. */
#ifndef DIMSCOPE_BASE_UNICODE_H
#define DIMSCOPE_BASE_UNICODE_H

#include "dimscope/base/memory.h"

/* The text in NFC or NFD: itself if it is so already, else a copy in the arena. */
const char *ds_compose(ds_arena *arena, const char *text) __attribute__((returns_nonnull));
const char *ds_decompose(ds_arena *arena, const char *text) __attribute__((returns_nonnull));
/* Each of many texts in NFC, in a new list. */
const char **ds_compose_all(const char *const *texts, size_t count, ds_arena *arena, ds_error *err);

/* Names keep their letter case. */
bool ds_same_name(const char *a, const char *b);

/* Words are the same in any letter case too: these stand in for strcasecmp and strcasestr. */
int ds_compare_words(const char *a, const char *b);
bool ds_same_word(const char *a, const char *b);
bool ds_word_starts(const char *text, const char *prefix);
bool ds_word_contains(const char *text, const char *part);
/* The one spelling that all of a word's spellings have in common, in the arena. */
char *ds_fold(ds_arena *arena, const char *text) __attribute__((returns_nonnull));

/* For what people type into a cell, such as a run or a region. Beyond letter case, it overlooks the width of
 * characters ("１"), invisible ones, blanks around it, dots after it, and zeros before a whole number. */
bool ds_same_tag(const char *a, const char *b);

bool ds_is_ascii(const char *text);

#endif
