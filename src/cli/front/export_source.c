/* From operands to a table: one of the study's own, or one that an analysis gives. */
#include "cli/front/export.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "catalog/dims.h"
#include "cli/request.h"
#include "study/tables.h"

typedef struct {
    const ds_study *study;
    ds_address of[2];
    const char *word;
    ds_arena *arena;
} subject;

static ds_table *models(const subject *s, ds_error *err)
{
    return ds_models_table(s->study, s->arena, err);
}

static ds_table *dims(const subject *s, ds_error *err)
{
    return ds_dims_table(s->study, s->of->model, true, s->arena, err);
}

static ds_table *images(const subject *s, ds_error *err)
{
    return ds_images_table(s->study, s->arena, err);
}

static ds_table *top(const subject *s, ds_error *err)
{
    return ds_top_table(s->study, *s->of, true, s->arena, err);
}

static ds_table *highest(const subject *s, ds_error *err)
{
    return ds_top_table(s->study, *s->of, false, s->arena, err);
}

static ds_table *matches(const subject *s, ds_error *err)
{
    return ds_matches_table(s->study, *s->of, s->arena, err);
}

static ds_table *loadings(const subject *s, ds_error *err)
{
    return ds_loadings_table(s->study, *s->of, s->arena, err);
}

static ds_table *bandwidths(const subject *s, ds_error *err)
{
    return ds_bandwidths_table(s->of->model, s->arena, err);
}

static ds_table *distances(const subject *s, ds_error *err)
{
    return ds_distances_table(s->of->model, s->arena, err);
}

static ds_table *changes(const subject *s, ds_error *err)
{
    return ds_changes_table(s->study, s->of->model, s->arena, err);
}

static ds_table *pairs(const subject *s, ds_error *err)
{
    return ds_pairs_table(s->study, s->of[0].model, s->of[1].model, s->arena, err);
}

static ds_table *image(const subject *s, ds_error *err)
{
    uint64_t row = 0;
    if (ds_parse_count(s->word, &row) && row < s->study->images->count)
        return ds_image_dims_table(s->study, row, SIZE_MAX, s->arena, err);
    ds_error_set(err, DS_FAILURE, "no image is in row '%s'; `dimscope list images` gives the rows", s->word);
    return NULL;
}

static ds_table *category(const subject *s, ds_error *err)
{
    const ds_labelling *categories = &s->study->images->categories;
    for (size_t i = 0; i < categories->class_count; i++) {
        if (!strcmp(categories->classes[i], s->word))
            return ds_category_dims_table(s->study, i, SIZE_MAX, s->arena, err);
    }
    ds_error_set(err, DS_FAILURE, "no category is named '%s'; `dimscope list images` gives them", s->word);
    return NULL;
}

typedef struct {
    const char *name, *operands, *summary;
    size_t least, most;
    enum { WORD, MODEL, DIM } takes;
    ds_table *(*make)(const subject *s, ds_error *err);
} own_table;

static const own_table OWN_TABLES[] = {
    {"models", "", "the models, with their scores and metadata", 0, 0, WORD, models},
    {"dims", "[MODEL]", "the dimensions, with their scores and metadata", 0, 1, MODEL, dims},
    {"images", "", "the images", 0, 0, WORD, images},
    {"top", "MODEL:K", "a dimension's top 64 images", 1, 1, DIM, top},
    {"highest", "MODEL:K", "the same, whatever their categories", 1, 1, DIM, highest},
    {"matches", "MODEL:K", "its match in each other model", 1, 1, DIM, matches},
    {"loadings", "MODEL:K", "every image's loading on it", 1, 1, DIM, loadings},
    {"bandwidths", "MODEL", "a model's curve over alpha", 1, 1, MODEL, bandwidths},
    {"distances", "MODEL", "the histogram of its distances", 1, 1, MODEL, distances},
    {"changes", "MODEL", "what a refit made of each dimension", 1, 1, MODEL, changes},
    {"pairs", "MODEL MODEL", "the matched dimensions of two models", 2, 2, MODEL, pairs},
    {"image", "ROW", "how an image loads on each dimension", 1, 1, WORD, image},
    {"category", "NAME", "the same for a category's mean", 1, 1, WORD, category},
};

void ds_print_sources(FILE *out)
{
    fputs("\nTables:\n", out);
    for (const own_table *own = OWN_TABLES; own < OWN_TABLES + DS_COUNT(OWN_TABLES); own++)
        fprintf(out, "  %s %-*s%s\n", own->name, 23 - (int)strlen(own->name), own->operands, own->summary);
    fprintf(out, "  %-24s%s\n", "ANALYSIS", "with its own options; `dimscope analyze` lists them");
    fprintf(out, "  %-24s%s\n", "FILE.csv", "a table of your own");
}

bool ds_call_check_no_analysis(const ds_call *call, const char *name, ds_error *err)
{
    for (const ds_given *given = call->given; given < call->given + call->given_count; given++) {
        const char *option = given->option->name;
        if (ds_call_is_analysis_option(call, option) || !strcmp(option, "table") || !strcmp(option, "chart"))
            return ds_fail_usage(err, "--%s is for analyses, and %s is none", option, name);
    }
    return true;
}

bool ds_call_check_last(const ds_call *call, size_t operand, ds_error *err)
{
    return operand + 1 >= call->operand_count ||
           ds_fail_usage(err, "'%s' cannot follow %s; choose models with --where",
                         call->operands[operand + 1], call->operands[operand]);
}

static bool read_own(ds_call *call, const own_table *own, size_t first, ds_export_source *source,
                     ds_stamp *stamp, ds_error *err)
{
    size_t count = call->operand_count - first - 1;
    subject s = {.study = call->study, .arena = &call->arena};
    bool fits = count >= own->least && count <= own->most;
    ds_stamp_word(stamp, own->name);
    for (size_t i = 0; fits && i < count; i++) {
        s.word = call->operands[first + 1 + i];
        if (own->takes == WORD) {
            ds_stamp_word(stamp, s.word);
            continue;
        }
        if (!ds_address_parse(s.study, s.word, &s.of[i], err) ||
            !ds_study_need_fit(s.study, s.of[i].model, err))
            return false;
        fits = (s.of[i].dim != DS_NONE) == (own->takes == DIM);
        ds_stamp_address(stamp, s.of[i]);
        ds_stamp_fit(stamp, s.of[i].model);
    }
    if (!fits)
        return ds_fail_usage(err, "that table is asked for as: %s %s", own->name, own->operands);
    return ds_call_check_no_analysis(call, own->name, err) && (source->table = own->make(&s, err));
}

static bool read_file(ds_call *call, size_t operand, ds_export_source *source, ds_stamp *stamp, ds_error *err)
{
    char whole[PATH_MAX];
    const char *path = call->operands[operand];
    source->is_file = true;
    ds_stamp_word(stamp, realpath(path, whole) ? whole : path);
    return ds_call_check_last(call, operand, err) && ds_call_check_no_analysis(call, path, err) &&
           (source->table = ds_csv_read(path, stamp, &call->arena, err));
}

static bool run_worker(ds_call *call, const ds_request *request, const char *last_word, ds_error *err)
{
    const char **asked = ds_request_words(request, &call->arena, err);
    const char *rank = asked ? ds_arena_format(&call->arena, err, "--rank=%zu", call->study->rank) : NULL;
    size_t count = 0;
    while (rank && asked[count])
        count++;
    const char **words = rank ? ds_new(&call->arena, const char *, count + 3, err) : NULL;
    if (!words)
        return false;
    memcpy(words, asked, count * sizeof *words);
    words[count] = rank;
    words[count + 1] = last_word;
    return ds_run_command(call->store_path, words, err);
}

/* The worker inherits a file in memory, and leaves the result there. */
static ds_result_record *take_over(ds_call *call, const ds_request *request, ds_error *err)
{
    int file = memfd_create("result", 0);
    if (file < 0) {
        ds_error_set_errno(err, "cannot make room for the result");
        return NULL;
    }
    const char *option = ds_arena_format(&call->arena, err, "--hand-over=%d", file);
    bool ok = option && run_worker(call, request, option, err);
    off_t size = lseek(file, 0, SEEK_END);
    char *bytes = ok ? ds_new(&call->arena, char, (size_t)size, err) : NULL;
    ok = bytes &&
         (pread(file, bytes, (size_t)size, 0) == size || ds_fail_errno(err, "cannot read the result"));
    close(file);
    return ok ? ds_result_unpack(bytes, (size_t)size, &call->arena, err) : NULL;
}

bool ds_call_analyze(ds_call *call, ds_analysis_status *status, ds_error *err)
{
    ds_request request = status->request;
    if (!ds_store_is_read_only(call->store))
        return run_worker(call, &request, "--quiet", err) && ds_call_study(call, DS_READ, err) &&
               ds_request_status(call->study, &request, status, &call->arena, err);
    const ds_result_record *result = take_over(call, &request, err);
    if (!result)
        return false;
    if (result->made.inputs != status->inputs)
        return ds_fail(err, "%s changed during %s; run this again", call->store_path, request.analysis->name);
    status->result = result;
    status->state = DS_READY;
    return true;
}

bool ds_call_analysis(ds_call *call, size_t operand, ds_export_source *source, ds_stamp *stamp, ds_error *err)
{
    ds_request request;
    ds_analysis_status *status = &source->status;
    if (!ds_call_check_last(call, operand, err) ||
        !ds_call_request(call, call->operands[operand], &request, err) ||
        !ds_request_status(call->study, &request, status, &call->arena, err))
        return false;
    /* With a lack, the worker is run only to say what that is. */
    if ((status->state != DS_READY || status->never_reused) && !ds_call_analyze(call, status, err))
        return false;
    if (!status->result)
        return ds_fail(err, "the result of %s has just been removed", request.analysis->name);
    source->analysis = request.analysis;
    ds_stamp_word(stamp, request.analysis->name);
    ds_stamp_result(stamp, status);
    return ds_result_read(call->store, status->result, &source->result, &call->arena, err);
}

bool ds_call_source(ds_call *call, size_t first, ds_export_source *source, ds_stamp *stamp, ds_error *err)
{
    if (first >= call->operand_count)
        return ds_fail_usage(err, "name a table, such as dims; --help lists them");
    const char *name = call->operands[first];
    for (size_t i = 0; i < DS_COUNT(OWN_TABLES); i++) {
        if (!strcmp(OWN_TABLES[i].name, name))
            return read_own(call, &OWN_TABLES[i], first, source, stamp, err);
    }
    if (ds_text_ends(name, ".csv") || ds_text_ends(name, ".tsv"))
        return read_file(call, first, source, stamp, err);
    if (!ds_analysis_find(name, err))
        return ds_fail_usage(err, "no table or analysis is named '%s'; --help lists them", name);
    const ds_result_table *table = NULL;
    if (ds_call_analysis(call, first, source, stamp, err))
        table = ds_result_find_table(&source->result, ds_call_text(call, "table"), err);
    source->table = table ? table->table : NULL;
    return table;
}

bool ds_call_narrow(ds_call *call, ds_export_source *source, ds_stamp *stamp, ds_error *err)
{
    ds_selection rows;
    const ds_table *table = source->table;
    if (!ds_select(&rows, table, ds_call_text(call, "filter"), ds_call_text(call, "sort"), &call->arena,
                   err) ||
        (!source->analysis && !ds_select_where(&rows, table, ds_call_text(call, "where"), err)) ||
        !(source->table = ds_table_part(table, &rows, NULL, &call->arena, err)))
        return false;
    if (!source->analysis && !source->is_file)
        ds_stamp_table(stamp, call->study, source->table);
    return true;
}
