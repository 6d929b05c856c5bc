/* What each row of a table of ratings says. */
#include "labels/private.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { VOTE_LIMIT = 10000 };

typedef struct {
    const ds_sheet *sheet;
    const char *default_rater;
    ds_arena *arena;
    size_t row;
    /* Columns. */
    size_t address, model, old_dim, fit, hash, rank;
    size_t class, note, rater, difficulty, trial, time, rater_count, votes[DS_CLASS_COUNT];
    bool majorities;
} reader;

static const char *cell(const reader *r, size_t column)
{
    const char *text = ds_sheet_typed(r->sheet, r->row, column);
    return ds_cell_is_missing(text) ? "" : text;
}

/* A missing one is 0. */
static bool read_count(const reader *r, size_t column, size_t most, uint32_t *value, ds_error *err)
{
    double number = 0;
    const char *text = ds_sheet_text(r->sheet, r->row, column);
    if (!ds_cell_is_missing(text) && !(ds_parse_number(text, &number) && number >= 0 &&
                                       number <= (double)most && number == (uint32_t)number))
        return ds_fail(err, "%s is '%.80s', which is not a whole number up to %zu", r->sheet->header[column],
                       text, most);
    *value = (uint32_t)number;
    return true;
}

static bool read_dim(const reader *r, size_t column, ds_rating_row *out, ds_error *err)
{
    uint32_t dim = 0;
    if (!read_count(r, column, UINT32_MAX, &dim, err))
        return false;
    out->rating.record.dim = *cell(r, column) ? dim : DS_NONE;
    return true;
}

/* MODEL:K, MODEL:K@FIT or MODEL__dK in one cell, or a number beside a column `model`. */
static bool read_address(const reader *r, ds_rating_row *out, ds_error *err)
{
    const char *text = cell(r, r->address);
    /* A model may be called None. */
    out->rating.model = ds_sheet_typed(r->sheet, r->row, r->model);
    out->fit = cell(r, r->fit);
    if (!strchr(text, ':') && !strstr(text, "__d"))
        return read_dim(r, *text ? r->address : r->old_dim, out, err);
    char *name = ds_arena_text(r->arena, text, err);
    if (!name)
        return false;
    const char *fit = ds_text_cut(name, "@"), *number = ds_text_cut(name, strchr(name, ':') ? ":" : "__d");
    out->rating.model = name;
    out->fit = fit ? fit : out->fit;
    return (number && ds_parse_count(number, &out->rating.record.dim)) ||
           ds_fail(err, "'%.80s' is no dimension; write MODEL:K or MODEL__dK", text);
}

static bool read_hash(const reader *r, ds_rating_row *out, ds_error *err)
{
    enum { DIGITS = 16 };
    const char *text = cell(r, r->hash);
    out->has_hash = *text;
    if (!*text)
        return true;
    if (tolower((unsigned char)*text) != 'h' || strlen(text) != 1 + DIGITS ||
        strspn(text + 1, "0123456789abcdefABCDEF") != DIGITS)
        return ds_fail(err, "'%.80s' is not a column_hash that `dimscope export labels` wrote", text);
    out->rating.record.column = strtoull(text + 1, NULL, DIGITS);
    return true;
}

static bool read_trial(const reader *r, ds_label_record *label)
{
    for (uint32_t trial = DS_TRIAL_FIRST; trial <= DS_TRIAL_CATCH; trial++) {
        if (!strcasecmp(cell(r, r->trial), ds_trial_kind_name(trial))) {
            label->trial = trial;
            return true;
        }
    }
    return false;
}

static bool read_place(const reader *r, ds_rating_row *out, ds_error *err)
{
    ds_label_record *label = &out->rating.record;
    uint32_t rank = 0;
    if (!read_hash(r, out, err) || !read_count(r, r->rank, UINT32_MAX, &rank, err))
        return false;
    label->rank = rank;
    if (label->trial == DS_TRIAL_CATCH)
        return out->has_hash || ds_fail(err, "a catch trial needs the number of its grid in column_hash");
    if (!read_address(r, out, err))
        return false;
    if (!*out->rating.model || (label->dim == DS_NONE && !out->has_hash))
        return ds_fail(err, "this row names no %s; write MODEL:K, or use the columns `model` and `dim`",
                       *out->rating.model ? "dimension" : "model");
    char *name = ds_arena_text(r->arena, out->rating.model, err);
    if (name)
        ds_text_to_name(name);
    return (out->rating.model = name);
}

static bool read_class(const reader *r, ds_label_record *label, ds_error *err)
{
    const char *text = cell(r, r->class);
    /* The paper's survey called `both` a mix. */
    if (!strcasecmp(text, "mix") || !strcasecmp(text, "mixed"))
        text = "both";
    ds_label_class class = DS_NO_CLASS;
    if (*text && !(r->majorities && !strcasecmp(text, "tie")) && !ds_label_class_parse(text, &class, err))
        return false;
    label->class = class;
    return true;
}

static bool read_votes(const reader *r, ds_label_record *label, ds_error *err)
{
    uint32_t total = 0;
    for (size_t c = 0; c < DS_CLASS_COUNT; c++) {
        if (!read_count(r, r->votes[c], VOTE_LIMIT, &label->votes[c], err))
            return false;
        total += label->votes[c];
    }
    if (!read_count(r, r->rater_count, VOTE_LIMIT, &label->rater_count, err))
        return false;
    if (!label->rater_count)
        label->rater_count = total ? total : r->majorities && label->class != DS_NO_CLASS;
    return true;
}

/* Another program's column `time` may be a reaction time, so what is no date is passed over. */
static void read_time(const reader *r, ds_rating_row *out)
{
    struct tm parts = {0};
    time_t when = strptime(cell(r, r->time), DS_LABEL_TIME_FORMAT, &parts) ? timegm(&parts) : -1;
    out->has_time = when >= 0;
    out->rating.record.time = (uint64_t)(out->has_time ? when : time(NULL));
}

static bool read_verdict(const reader *r, ds_rating_row *out, ds_error *err)
{
    ds_label_record *label = &out->rating.record;
    if (!read_class(r, label, err) || !read_votes(r, label, err) ||
        !read_count(r, r->majorities ? DS_NONE : r->difficulty, DS_HARDEST, &label->difficulty, err))
        return false;
    /* A note may well be "none" or "-", but R writes NA where there is no note. */
    const char *note = ds_sheet_typed(r->sheet, r->row, r->note),
               *rater = ds_sheet_typed(r->sheet, r->row, r->rater);
    if (r->hash == DS_NONE && !strcmp(note, "NA"))
        note = "";
    if (!*rater)
        rater = r->default_rater ? r->default_rater : label->rater_count ? "majority" : ds_default_rater();
    read_time(r, out);
    return (label->note = ds_label_text(note, "note", DS_NOTE_LIMIT, r->arena, err)) &&
           (label->rater = ds_label_text(rater, "rater's name", DS_RATER_LIMIT, r->arena, err));
}

static bool find_columns(reader *r, ds_error *err)
{
    static const char *const votes[] = {"n_semantic", "n_visual", "n_both|n_mix|n_mixed", "n_neither"};
    const ds_sheet *sheet = r->sheet;
    r->model = ds_sheet_find(sheet, "model|feature_uid");
    r->old_dim = ds_sheet_find(sheet, "old_dim");
    r->fit = ds_sheet_find(sheet, "fit");
    r->hash = ds_sheet_find(sheet, "column_hash");
    r->rank = ds_sheet_find(sheet, "rank");
    r->class = ds_sheet_find(sheet, "majority_label|label|class|rating|response");
    r->majorities = ds_sheet_find(sheet, "majority_label") != DS_NONE;
    r->note = ds_sheet_find(sheet, DS_RATINGS_NOTE);
    r->rater = ds_sheet_find(sheet, DS_RATINGS_RATER);
    r->difficulty = ds_sheet_find(sheet, "difficulty");
    r->trial = ds_sheet_find(sheet, "trial|trial_type");
    r->time = ds_sheet_find(sheet, "time");
    r->rater_count = ds_sheet_find(sheet, "n_raters");
    for (size_t c = 0; c < DS_CLASS_COUNT; c++)
        r->votes[c] = ds_sheet_find(sheet, votes[c]);
    return ds_sheet_require(sheet, DS_RATINGS_KEY, &r->address, err) &&
           (r->class != DS_NONE || r->note != DS_NONE || ds_sheet_require(sheet, "label", &r->class, err));
}

bool ds_rating_rows_read(const ds_sheet *sheet, const char *rater, ds_arena *arena, ds_rating_rows *rows,
                         ds_error *err)
{
    reader r = {.sheet = sheet, .default_rater = rater, .arena = arena};
    if (!find_columns(&r, err))
        return false;
    *rows = (ds_rating_rows){.rows = ds_new(arena, ds_rating_row, sheet->row_count, err),
                             .has_classes = r.class != DS_NONE,
                             .has_notes = r.note != DS_NONE,
                             .has_difficulties = r.difficulty != DS_NONE,
                             .has_raters = r.rater != DS_NONE};
    for (; rows->rows && r.row < sheet->row_count; r.row++) {
        ds_rating_row row = {.row = r.row, .fit = ""};
        const ds_label_record *label = &row.rating.record;
        rows->has_trials |= read_trial(&r, &row.rating.record);
        if (!read_verdict(&r, &row, err))
            return ds_sheet_fail_in(sheet, r.row, err);
        if (label->class == DS_NO_CLASS && !*label->note && !label->rater_count)
            continue;
        if (!read_place(&r, &row, err))
            return ds_sheet_fail_in(sheet, r.row, err);
        rows->rows[rows->count++] = row;
    }
    return rows->rows;
}
