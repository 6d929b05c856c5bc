/* Running analyses. Each is a function ds_analyze_NAME, which is handed a ds_run and adds tables, charts and
 * findings to it. Storing and staleness are not its concern. Worker only. */
#ifndef DIMSCOPE_ANALYSIS_RUN_H
#define DIMSCOPE_ANALYSIS_RUN_H

#include "analysis/analysis.h"
#include "analysis/findings.h"
#include "dimscope/base/pool.h"
#include "math/inference.h"

typedef struct {
    ds_pool *pool;
    const ds_progress *progress;
    uint64_t memory;
    bool again;        /* reuse nothing that is stored */
    bool may_write;    /* the store is open for writing */
    ds_buffer *packed; /* if not NULL, takes a new result as ds_result_pack has it, and the store does not */
} ds_analysis_resources;

typedef struct {
    ds_result result;
    size_t note_count;
    const char **notes;
} ds_analysis_outcome;

/* Whether ds_analysis_obtain would only read the stored result. */
bool ds_analysis_is_reusable(const ds_analysis_status *status, bool again);
/* Fails with what the request still needs, if anything. */
bool ds_analysis_check_needs(const ds_analysis_status *status, ds_error *err);
/* The stored result if it holds; otherwise computes and stores it. All is in `arena`. */
bool ds_analysis_obtain(const ds_study *study, const ds_analysis_status *status,
                        const ds_analysis_resources *resources, ds_analysis_outcome *outcome, ds_arena *arena,
                        ds_error *err);

/* The rest is for the analyses themselves. */

struct ds_run {
    const ds_study *study;
    const ds_request *request; /* checked against the declaration */
    bool as_published;
    ds_analysis_resources resources;
    ds_arena *arena; /* lives as long as the result */
    ds_error *err;

    size_t model_count; /* at least the declared number, all with what the analysis needs */
    const ds_model **models;
    size_t *first_dim; /* of each model among the dimensions of all, and one more entry for their number */
    size_t dim_count, widest;
    size_t *network_of; /* per model */
    size_t network_count;

    /* Private. */
    ds_analysis_outcome outcome;
    size_t finding_count;
    ds_finding *findings;
    ds_table *correlations;
};

#define ANALYSIS(name) bool ds_analyze_##name(ds_run *run);
#include "analysis/analyses.def"
#undef ANALYSIS

/* The result of another analysis on the same models, stored or computed now. `settings` ends with {0}; one
 * whose value is NULL takes the value that this request gives to the option of that name, if any. */
bool ds_run_other(ds_run *run, const ds_analysis *analysis, const ds_setting *settings,
                  const ds_progress *progress, ds_result *result);
/* The position of a model among the run's, or DS_NONE. */
size_t ds_run_find_model(const ds_run *run, const char *name);
/* Fails at once if `bytes` is over the budget; `way_out` is added to the message. */
bool ds_run_check_memory(const ds_run *run, double bytes, const char *way_out);
/* From --seed; 0 for an analysis without it. */
uint64_t ds_run_seed(const ds_run *run);

/* Tables. The first one that is added is the one that `analyze` prints. */

// clang-format off
#define DS_NUMBER(name, help) {name, help, DS_COLUMN_NUMBER, 3}
#define DS_SMALL_NUMBER(name, help) {name, help, DS_COLUMN_NUMBER, 0}
#define DS_INTEGER(name, help) {name, help, DS_COLUMN_INTEGER, 0}
#define DS_TEXT(name, help) {name, help, DS_COLUMN_TEXT, 0}
#define DS_MODEL_COLUMN DS_TEXT("model", "the model's name")
#define DS_DIM_COLUMN DS_INTEGER("dim", "the dimension's number, from 0")
#define DS_UNIVERSALITY_COLUMN DS_NUMBER("universality", "the null-adjusted match in other models")
/* Stands for two arguments: an array of columns, and their number. */
#define DS_COLUMNS(...) (const ds_column[]){__VA_ARGS__}, DS_COUNT(((const ds_column[]){__VA_ARGS__}))
// clang-format on

/* With no rows yet. */
ds_table *ds_run_table(ds_run *run, const char *name, const char *title, const ds_column *columns,
                       size_t count);
/* Row m is run->models[m]: `model`, the columns (all missing), and `universality`. */
ds_table *ds_run_models_table(ds_run *run, const char *name, const char *title, const ds_column *columns,
                              size_t count);
/* Row first_dim[m] + k is dimension k of model m: `model`, `dim`, the columns, and `universality`. */
ds_table *ds_run_dims_table(ds_run *run, const char *name, const char *title, const ds_column *columns,
                            size_t count);
/* One that was built elsewhere, in the run's arena. */
void ds_run_add_table(ds_run *run, const char *name, const char *title, const ds_table *table);
/* Go on filling the newest row. */
void ds_put_numbers(ds_table *table, const double *numbers, size_t count);
#define DS_PUT_NUMBERS(table, ...)                                                                           \
    ds_put_numbers(table, (const double[]){__VA_ARGS__}, DS_COUNT(((const double[]){__VA_ARGS__})))
/* By the column's name. */
void ds_set_number(ds_table *table, size_t row, const char *column, double number);
/* A copy of a column, in the run's arena. */
double *ds_run_numbers(ds_run *run, const ds_table *table, const char *column);

/* The texts of the chart must live as long as the run's arena, as those of ds_run_text do. */
void ds_run_chart(ds_run *run, const char *name, const ds_table *table, ds_chart chart);
/* Gives a level to the chart of that name, if there is one, and says in its note what that stands for. */
void ds_run_level(ds_run *run, const char *name, const char *meaning, double at, double spread);
/* Adds to the line under a chart's title. */
void ds_run_remark(ds_run *run, ds_chart *chart, const char *remark);
const char *ds_run_text(ds_run *run, const char *format, ...) DS_PRINTF(2);

/* U, or NaN if the model's scores are missing or are of an earlier fit. */
double ds_current_universality(const ds_model *model);

/* Work that is shared out among threads. */

/* `arena` is the task's own, and is freed after it. A task may not touch the store or the run's arena. */
typedef bool ds_run_task(void *context, size_t index, ds_arena *arena, ds_error *err);
bool ds_run_tasks(const ds_run *run, size_t count, ds_run_task *task, void *context,
                  const ds_progress *progress, const char *activity);

/* Numbers for each model that take long. Each model's are stored as soon as they are known, and reused. */
typedef struct {
    const char *subject;    /* tells them from other stored numbers of the same analysis, and is shown */
    const uint64_t *inputs; /* per model, a hash of all that its numbers depend on */
    size_t count;
    double bytes; /* that one model needs while it is worked on */
    void *context;
    /* On the calling thread, which may read the store. */
    void *(*load)(void *context, size_t m, ds_arena *arena, ds_error *err);
    /* On any thread. `pool` is NULL while several models are worked on side by side. Without this
     * function, what was loaded is the numbers. */
    bool (*compute)(void *context, size_t m, void *loaded, double *values, ds_pool *pool, ds_arena *arena,
                    ds_error *err);

    /* For what all models need, and is too large to hold at once: `compute` is called in each of so many
     * rounds, after `start_round`, which is like `load`. Its arena lasts for the round. Optional. */
    size_t rounds;
    bool (*start_round)(void *context, size_t round, ds_arena *arena, ds_error *err);
} ds_model_numbers;

/* Such inputs, for numbers that depend on `common` and on the model's features. In the run's arena. */
const uint64_t *ds_run_feature_inputs(ds_run *run, uint64_t common);
/* The most columns that a model's features have. */
size_t ds_run_widest_features(const ds_run *run);

/* Some rows of a model's features, such as those that a recording covers. */
bool ds_read_feature_rows(ds_store *store, const ds_features_record *features, const uint32_t *rows,
                          size_t count, double *out, ds_error *err);
/* The same, in `arena`. */
double *ds_load_feature_rows(ds_store *store, const ds_features_record *features, const uint32_t *rows,
                             size_t count, ds_arena *arena, ds_error *err);
/* A seeded sample of `count` of the numbers below `all`, rising. */
void ds_draw_rows(uint32_t *rows, size_t count, size_t all, uint64_t seed);

/* Per model, its `count` numbers; in the run's arena. */
double **ds_run_each_model(ds_run *run, const ds_model_numbers *work, const ds_progress *progress);

#endif
