/* What each row of a table of ratings says. */
#include "labels/private.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/unicode.h"

enum { VOTE_LIMIT = 10000, HASH_DIGITS = 16, HEXADECIMAL = 16 };

/* Each is DS_NONE where the table lacks it. */
typedef struct {
    size_t address, model, old_dim, fit, hash, rank;
    size_t class, note, rater, difficulty, trial, time, rater_count, votes[DS_CLASS_COUNT];
} rating_columns;

typedef struct {
    const ds_sheet *sheet;
    const char *default_rater; /* NULL unless the user gave one */
    const char *own_name;
    ds_arena *arena;
    rating_columns at;
    bool has_majorities;
    size_t row;
} row_reader;

static const char *typed(const row_reader *reader, size_t column)
{
    return ds_sheet_typed(reader->sheet, reader->row, column);
}

/* "" for a missing value, however it is spelled. */
static const char *cell(const row_reader *reader, size_t column)
{
    const char *text = typed(reader, column);
    return ds_cell_is_missing(text) ? "" : text;
}

/* A missing one is 0. */
static bool read_count(const row_reader *reader, size_t column, size_t most, uint32_t *value, ds_error *err)
{
    const char *text = ds_sheet_text(reader->sheet, reader->row, column);
    *value = 0;
    if (ds_cell_is_missing(text))
        return true;

    double number = 0;
    bool is_in_range = ds_parse_number(text, &number) && number >= 0 && number <= (double)most;
    if (!is_in_range || number != (uint32_t)number)
        return ds_fail(err, "%s is '%.80s', which is not a whole number up to %zu",
                       reader->sheet->header[column], text, most);

    *value = (uint32_t)number;
    return true;
}

static bool read_dim(const row_reader *reader, size_t column, ds_rating_row *out, ds_error *err)
{
    uint32_t dim = 0;
    if (!read_count(reader, column, UINT32_MAX, &dim, err))
        return false;

    out->rating.record.dim = *cell(reader, column) ? dim : DS_NONE;
    return true;
}

/* MODEL:K, MODEL:K@FIT or MODEL__dK in one cell, or a number beside a column `model`. */
static bool read_address(const row_reader *reader, ds_rating_row *out, ds_error *err)
{
    /* As it was typed, since a model may be called None. */
    out->rating.model = typed(reader, reader->at.model);
    out->fit = cell(reader, reader->at.fit);

    const char *text = cell(reader, reader->at.address);
    if (!*text)
        return read_dim(reader, reader->at.old_dim, out, err);
    if (!strchr(text, ':') && !strstr(text, "__d"))
        return read_dim(reader, reader->at.address, out, err);

    char *name = ds_arena_text(reader->arena, text, err);
    if (!name)
        return false;

    const char *fit = ds_text_cut(name, "@");
    if (fit)
        out->fit = fit;

    const char *number = ds_text_cut(name, strchr(name, ':') ? ":" : "__d");
    if (!number || !ds_parse_count(number, &out->rating.record.dim))
        return ds_fail(err, "'%.80s' is no dimension; write MODEL:K or MODEL__dK", text);

    out->rating.model = name;
    return true;
}

static bool is_column_hash(const char *text)
{
    if (tolower((unsigned char)*text) != 'h' || strlen(text + 1) != HASH_DIGITS)
        return false;
    return strspn(text + 1, "0123456789abcdefABCDEF") == HASH_DIGITS;
}

static bool read_hash(const row_reader *reader, ds_rating_row *out, ds_error *err)
{
    const char *text = cell(reader, reader->at.hash);
    if (!*text)
        return true;
    if (!is_column_hash(text))
        return ds_fail(err, "'%.80s' is not a column_hash that `dimscope export labels` wrote", text);

    out->has_hash = true;
    out->rating.record.column = strtoull(text + 1, NULL, HEXADECIMAL);
    return true;
}

/* Returns whether the row names one. */
static bool read_trial(const row_reader *reader, ds_label_record *label)
{
    for (uint32_t trial = DS_TRIAL_FIRST; trial <= DS_TRIAL_CATCH; trial++) {
        if (strcasecmp(cell(reader, reader->at.trial), ds_trial_kind_name(trial)) == 0) {
            label->trial = trial;
            return true;
        }
    }
    return false;
}

static bool read_place(const row_reader *reader, ds_rating_row *out, ds_error *err)
{
    ds_label_record *label = &out->rating.record;
    if (!read_hash(reader, out, err))
        return false;

    uint32_t rank = 0;
    if (!read_count(reader, reader->at.rank, UINT32_MAX, &rank, err))
        return false;
    label->rank = rank;

    if (label->trial == DS_TRIAL_CATCH && !out->has_hash)
        return ds_fail(err, "a catch trial needs the number of its grid in column_hash");
    if (label->trial == DS_TRIAL_CATCH)
        return true;

    if (!read_address(reader, out, err))
        return false;
    if (!*out->rating.model || (label->dim == DS_NONE && !out->has_hash))
        return ds_fail(err, "this row names no %s; write MODEL:K, or use the columns `model` and `dim`",
                       *out->rating.model ? "dimension" : "model");

    char *name = ds_arena_text(reader->arena, out->rating.model, err);
    if (!name)
        return false;
    ds_text_to_name(name);
    out->rating.model = name;
    return true;
}

static bool read_class(const row_reader *reader, ds_rating_row *out, ds_error *err)
{
    const char *text = cell(reader, reader->at.class);
    /* "none" takes a class away, where Python's "None" is a cell left empty. */
    out->has_class = *text || strcmp(typed(reader, reader->at.class), "none") == 0;

    /* The paper's survey called `both` a mix. */
    if (strcasecmp(text, "mix") == 0 || strcasecmp(text, "mixed") == 0)
        text = "both";

    bool is_tie = reader->has_majorities && strcasecmp(text, "tie") == 0;
    ds_label_class class = DS_NO_CLASS;
    if (*text && !is_tie && !ds_label_class_parse(text, &class, err))
        return false;

    out->rating.record.class = class;
    return true;
}

static bool read_votes(const row_reader *reader, ds_label_record *label, ds_error *err)
{
    uint32_t total = 0;
    for (size_t i = 0; i < DS_CLASS_COUNT; i++) {
        if (!read_count(reader, reader->at.votes[i], VOTE_LIMIT, &label->votes[i], err))
            return false;
        total += label->votes[i];
    }

    if (!read_count(reader, reader->at.rater_count, VOTE_LIMIT, &label->rater_count, err))
        return false;
    if (!label->rater_count)
        label->rater_count = total;
    if (!label->rater_count && reader->has_majorities && label->class != DS_NO_CLASS)
        label->rater_count = 1;
    return true;
}

/* Another program's column `time` may be a reaction time, so what is no date is passed over. */
static void read_time(const row_reader *reader, ds_rating_row *out)
{
    struct tm parts = {0};
    time_t when = -1;
    if (strptime(cell(reader, reader->at.time), DS_LABEL_TIME_FORMAT, &parts))
        when = timegm(&parts);

    out->has_time = when >= 0;
    out->rating.record.time = (uint64_t)(out->has_time ? when : time(NULL));
}

static const char *rater_of(const row_reader *reader, const ds_label_record *label)
{
    const char *named = typed(reader, reader->at.rater);
    if (*named)
        return named;
    if (reader->default_rater)
        return reader->default_rater;
    return label->rater_count ? "majority" : reader->own_name;
}

/* A note may well be "none" or "-", but R writes NA where there is no note. */
static const char *note_of(const row_reader *reader)
{
    const char *note = typed(reader, reader->at.note);
    bool is_own_export = reader->at.hash != DS_NONE;
    return !is_own_export && strcmp(note, "NA") == 0 ? "" : note;
}

static bool read_verdict(const row_reader *reader, ds_rating_row *out, ds_error *err)
{
    ds_label_record *label = &out->rating.record;
    if (!read_class(reader, out, err))
        return false;
    if (!read_votes(reader, label, err))
        return false;
    if (!reader->has_majorities &&
        !read_count(reader, reader->at.difficulty, DS_HARDEST, &label->difficulty, err))
        return false;
    read_time(reader, out);

    label->note = ds_label_text(note_of(reader), "note", DS_NOTE_LIMIT, reader->arena, err);
    if (!label->note)
        return false;

    label->rater = ds_label_text(rater_of(reader, label), "rater's name", DS_RATER_LIMIT, reader->arena, err);
    return label->rater != NULL;
}

static bool find_columns(const ds_sheet *sheet, rating_columns *at, ds_error *err)
{
    static const char *const votes[] = {"n_semantic", "n_visual", "n_both|n_mix|n_mixed", "n_neither"};
    *at = (rating_columns){
        .model = ds_sheet_find(sheet, "model|feature_uid"),
        .old_dim = ds_sheet_find(sheet, "old_dim"),
        .fit = ds_sheet_find(sheet, "fit"),
        .hash = ds_sheet_find(sheet, "column_hash"),
        .rank = ds_sheet_find(sheet, "rank"),
        .class = ds_sheet_find(sheet, "majority_label|label|class|rating|response"),
        .note = ds_sheet_find(sheet, DS_RATINGS_NOTE),
        .rater = ds_sheet_find(sheet, DS_RATINGS_RATER),
        .difficulty = ds_sheet_find(sheet, "difficulty"),
        .trial = ds_sheet_find(sheet, "trial|trial_type"),
        .time = ds_sheet_find(sheet, "time"),
        .rater_count = ds_sheet_find(sheet, "n_raters"),
    };
    for (size_t i = 0; i < DS_CLASS_COUNT; i++)
        at->votes[i] = ds_sheet_find(sheet, votes[i]);

    if (!ds_sheet_require(sheet, DS_RATINGS_KEY, &at->address, err))
        return false;
    if (at->class == DS_NONE && at->note == DS_NONE)
        return ds_sheet_require(sheet, "label", &at->class, err);
    return true;
}

/* They were written in the first row, but the table may have been sorted since. */
static const char *read_exported_fits(const ds_sheet *sheet, ds_arena *arena, ds_error *err)
{
    size_t column = ds_sheet_find(sheet, "export_fit");
    ds_buffer words = {0};
    const char *previous = "";

    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *fits = ds_sheet_typed(sheet, row, column);
        if (*fits && strcmp(fits, previous) != 0)
            ds_buffer_format(&words, " %s", fits);
        previous = fits;
    }

    const char *copy = NULL;
    if (ds_buffer_check(&words, err))
        copy = ds_arena_text(arena, ds_buffer_string(&words), err);
    ds_buffer_free(&words);
    return copy;
}

static bool says_something(const ds_label_record *label)
{
    return label->class != DS_NO_CLASS || *label->note || label->rater_count;
}

static bool read_row(const row_reader *reader, ds_rating_rows *rows, ds_error *err)
{
    ds_rating_row row = {.row = reader->row, .fit = ""};
    if (read_trial(reader, &row.rating.record))
        rows->has_trials = true;

    if (!read_verdict(reader, &row, err))
        return false;
    if (!says_something(&row.rating.record))
        return true;

    if (!read_place(reader, &row, err))
        return false;
    rows->rows[rows->count++] = row;
    return true;
}

static void report_columns(const ds_sheet *sheet, const rating_columns *at, const ds_progress *progress)
{
    ds_column_use uses[] = {
        {at->model, "the model"},
        {at->address, "the dimension"},
        {at->class, "the label"},
        {at->note, "the note"},
        {at->rater, "the rater"},
        {at->difficulty, "the difficulty"},
        {at->old_dim, "the earlier dimension"},
        {at->fit, "the fit"},
        {ds_sheet_find(sheet, "export_fit"), "the fit"},
        {at->hash, "the column"},
        {at->rank, "the rank"},
        {at->trial, "the kind of trial"},
        {at->time, "the time"},
        {at->rater_count, "the number of raters"},
        {at->votes[0], "votes"},
        {at->votes[1], "votes"},
        {at->votes[2], "votes"},
        {at->votes[3], "votes"},
    };
    ds_sheet_report(sheet, uses, DS_COUNT(uses), progress);
}

bool ds_rating_rows_read(const ds_sheet *sheet, const char *rater, const ds_progress *progress,
                         ds_arena *arena, ds_rating_rows *rows, ds_error *err)
{
    row_reader reader = {.sheet = sheet, .arena = arena};
    reader.default_rater = rater ? ds_compose(arena, rater) : NULL;
    reader.own_name = ds_compose(arena, ds_default_rater());
    if (!find_columns(sheet, &reader.at, err))
        return false;
    reader.has_majorities = ds_sheet_find(sheet, "majority_label") != DS_NONE;

    *rows = (ds_rating_rows){.has_raters = reader.at.rater != DS_NONE};
    rows->exported_fits = read_exported_fits(sheet, arena, err);
    rows->rows = ds_new(arena, ds_rating_row, sheet->row_count, err);
    if (!rows->exported_fits || !rows->rows)
        return false;

    for (; reader.row < sheet->row_count; reader.row++) {
        if (!read_row(&reader, rows, err))
            return ds_sheet_fail_in(sheet, reader.row, err);
    }

    report_columns(sheet, &reader.at, progress);
    return true;
}
