#include "meaning/find.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/small.h"
#include "base/unicode.h"
#include "math/dot.h"
#include "meaning/basis.h"
#include "meaning/terms.h"
#include "study/columns.h"

typedef struct {
    ds_address dim;
    ds_name_source source;
    const char *term;
    double strength; /* infinite for a note */
} finding;

/* The same few terms describe many dimensions, so those that lack the phrase are remembered. */
enum { REMEMBERED_TERMS = 1 << 13 };

typedef struct {
    const ds_study *study;
    ds_query query;
    ds_arena arena;
    const char *phrase; /* the query as a plain phrase, or NULL for a picture */
    float *weights;     /* turn an image's features into the query's scores, of unit length; or NULL */
    ds_term *lacking;   /* each at a place that its hash gives */
    finding *found;
    size_t count;
} search;

/* "Flamingo_head" is " flamingo head ", so that strstr finds whole words only. */
static const char *plain_phrase(const char *text, ds_arena *arena)
{
    char *phrase = ds_format(arena, " %s ", ds_fold(arena, text));
    size_t length = 0;

    for (const char *at = phrase; *at; at++) {
        if (!strchr(" _-:;,./()\"\t\n", *at))
            phrase[length++] = *at;
        else if (length == 0 || phrase[length - 1] != ' ')
            phrase[length++] = ' ';
    }
    phrase[length] = '\0';
    return phrase;
}

static size_t place_of_word(const ds_words_record *words, const char *text)
{
    for (size_t i = 0; i < words->word_count; i++) {
        if (ds_same_word(words->words[i], text))
            return i;
    }
    return DS_NONE;
}

size_t ds_find_word(const ds_study *study, const char *text)
{
    if (!study->words)
        return DS_NONE;

    ds_arena scratch = {0};
    char *word = ds_cell_trim(ds_copy_text(&scratch, text));
    size_t place = place_of_word(study->words, word);
    if (place == DS_NONE && ds_text_ends(word, "s")) {
        word[strlen(word) - 1] = '\0';
        place = place_of_word(study->words, word);
    }

    ds_arena_free(&scratch);
    return place;
}

/* As ds_dot_floats, in several sums that need not wait for each other. */
static double long_dot(const float *a, const float *b, size_t count)
{
    enum { SUMS = 4 };
    size_t whole = count - count % SUMS;

    double sums[SUMS] = {0};
    for (size_t i = 0; i < whole; i += SUMS) {
        for (size_t k = 0; k < SUMS; k++)
            sums[k] += (double)a[i + k] * b[i + k];
    }

    double total = ds_dot_floats(a + whole, b + whole, count - whole);
    for (size_t k = 0; k < SUMS; k++)
        total += sums[k];
    return total;
}

/* A word is taken from the mean word, and a picture from the mean picture. */
static bool weigh_query(search *s, const float *features, ds_error *err)
{
    ds_word_basis basis;
    if (!ds_word_basis_get(s->study->store, s->study->words, &s->arena, &basis, err))
        return false;

    size_t columns = basis.columns;
    const float *mean = s->query.is_picture ? basis.mean_item : basis.mean_word;
    s->weights = ds_few(&s->arena, float, columns);
    for (size_t i = 0; i < columns; i++)
        s->weights[i] = features[i] - mean[i];

    double squares = 0;
    for (size_t i = 0; i < columns; i++)
        squares += s->weights[i] * long_dot(basis.products + i * columns, s->weights, columns);

    float scale = squares > 0 ? (float)(1 / sqrt(squares)) : 0;
    for (size_t i = 0; i < columns; i++)
        s->weights[i] *= scale;
    return true;
}

static bool prepare(search *s, ds_error *err)
{
    s->lacking = ds_few(&s->arena, ds_term, REMEMBERED_TERMS);
    if (!s->query.is_picture)
        s->phrase = plain_phrase(s->query.text, &s->arena);
    if (s->query.features)
        return weigh_query(s, s->query.features, err);

    const ds_words_record *words = s->study->words;
    size_t place = ds_find_word(s->study, s->query.text);
    if (place == DS_NONE)
        return true;

    float *features = ds_few(&s->arena, float, words->columns);
    if (!ds_words_read_vocabulary(s->study->store, words, place, 1, features, err))
        return false;

    s->query.text = words->words[place];
    return weigh_query(s, features, err);
}

static bool has_phrase(const search *s, const char *text, ds_arena *scratch)
{
    bool is_blank = !s->phrase || strcmp(s->phrase, " ") == 0;
    return !is_blank && strstr(plain_phrase(text, scratch), s->phrase);
}

static void try_terms(search *s, const ds_term *terms, finding *best, ds_arena *scratch)
{
    for (const ds_term *term = terms; term < terms + DS_TERMS_KEPT; term++) {
        if (term->strength < s->query.least || term->strength <= best->strength)
            return;

        size_t name_size = offsetof(ds_term, strength);
        ds_term *lacking = &s->lacking[ds_hash_bytes(0, term, name_size) % REMEMBERED_TERMS];
        if (lacking->strength > 0 && memcmp(lacking, term, name_size) == 0)
            continue;

        const char *text = ds_term_text(*term, s->study->images, s->study->words, scratch);
        if (has_phrase(s, text, scratch))
            *best = (finding){best->dim, term->source, ds_copy_text(&s->arena, text), term->strength};
        else
            *lacking = *term;
    }
}

/* `best` has an entry for each dimension. */
static bool try_meaning(search *s, const ds_meaning_record *meaning, finding *best, ds_arena *scratch,
                        ds_error *err)
{
    ds_store *store = s->study->store;
    ds_evidence *evidence = ds_few(scratch, ds_evidence, meaning->width);
    if (!ds_blob_read(store, &meaning->evidence, 0, meaning->width * sizeof *evidence, evidence, err))
        return false;

    /* With a score of its own, "bird" has no need of "bird cage". */
    size_t sources = s->weights ? DS_FROM_WORDS : DS_EVIDENCE_SOURCES;
    for (size_t dim = 0; dim < meaning->width; dim++) {
        for (size_t source = 0; source < sources; source++)
            try_terms(s, evidence[dim].of[source], &best[dim], scratch);
    }
    if (!s->weights)
        return true;

    size_t columns = s->study->words->columns;
    float *directions = ds_new(scratch, float, (meaning->width * columns), err);
    size_t size = meaning->width * columns * sizeof *directions;
    if (!directions || !ds_blob_read(store, &meaning->directions, 0, size, directions, err))
        return false;

    for (size_t dim = 0; dim < meaning->width; dim++) {
        double strength = long_dot(directions + dim * columns, s->weights, columns);
        if (strength > best[dim].strength)
            best[dim] = (finding){best[dim].dim, DS_FROM_WORDS, s->query.text, fmin(strength, 1)};
    }
    return true;
}

static bool search_model(search *s, const ds_model *model, ds_arena *scratch, ds_error *err)
{
    finding *best = ds_few(scratch, finding, model->fit->width);
    for (size_t dim = 0; dim < model->fit->width; dim++) {
        best[dim].dim = (ds_address){model, dim};

        ds_name name = ds_name_of(s->study, best[dim].dim);
        if (name.source == DS_FROM_NOTE && has_phrase(s, name.text, scratch))
            best[dim] = (finding){best[dim].dim, DS_FROM_NOTE, name.text, INFINITY};
    }

    if (model->meaning && !try_meaning(s, model->meaning, best, scratch, err))
        return false;

    for (size_t dim = 0; dim < model->fit->width; dim++) {
        if (best[dim].term && best[dim].strength >= s->query.least)
            ds_append(&s->arena, s->found, s->count, best[dim]);
    }
    return true;
}

static int strongest_first(const void *left, const void *right)
{
    const finding *a = left, *b = right;

    if (a->strength != b->strength)
        return DS_COMPARE(b->strength, a->strength);
    if (a->dim.model != b->dim.model)
        return DS_COMPARE(a->dim.model, b->dim.model);
    return DS_COMPARE(a->dim.dim, b->dim.dim);
}

static bool fill(ds_table *table, search *s, ds_error *err)
{
    const ds_study *study = s->study;
    if (!prepare(s, err))
        return false;

    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        ds_arena scratch = {0};
        bool ok = !model->fit || search_model(s, model, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }

    if (s->count)
        qsort(s->found, s->count, sizeof *s->found, strongest_first);
    for (size_t i = 0; i < s->count; i++) {
        const finding *each = &s->found[i];

        ds_table_add_row(table);
        ds_table_put_text(table, each->dim.model->name);
        ds_table_put_number(table, (double)each->dim.dim);
        ds_table_put_number(table, each->strength);
        ds_put_name(table, study, each->dim);
        ds_table_put_text(table, ds_name_source_text(each->source));
        ds_table_put_text(table, each->term);
        ds_table_put_number(table, ds_dim_universality(each->dim));
        ds_table_put_number(table, ds_dim_recurrence(each->dim));
    }
    return true;
}

ds_table *ds_find_dims(const ds_study *study, ds_query query, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        MODEL_COLUMN,
        DIM_COLUMN,
        {"strength", "the correlation of its loadings with the term; empty for a note", DS_COLUMN_NUMBER, 2},
        NAME_COLUMN,
        {"source", "where it was found: note, category, label, look or words", DS_COLUMN_TEXT, 0},
        {"term", "what was found there", DS_COLUMN_TEXT, 0},
        U_COLUMN,
        RECURRENCE_COLUMN,
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    search s = {.study = study, .query = query};
    bool ok = fill(table, &s, err);
    ds_arena_free(&s.arena);
    return ok ? ds_table_finished(table, err) : NULL;
}
