/* The analyses: what each is and needs, how it is shown, and whether its stored result still holds. Nothing
 * here computes; run.h does. */
#ifndef DIMSCOPE_ANALYSIS_ANALYSIS_H
#define DIMSCOPE_ANALYSIS_ANALYSIS_H

#include "base/option.h"
#include "base/small.h"
#include "store/result.h"
#include "study/study.h"
#include "table/query.h"

/* What an analysis reads. A change to any of it makes a result stale. */
enum {
    /* Of each model: one that lacks it is left out. */
    DS_INPUT_FEATURES = 1 << 0,
    DS_INPUT_FIT = 1 << 1,
    DS_INPUT_SCORES = 1 << 2,
    DS_INPUT_CURVE = 1 << 3, /* over α */
    DS_INPUT_SEEDS = 1 << 4, /* the stability ceiling */
    /* Of the study. */
    DS_INPUT_CATEGORIES = 1 << 5,
    DS_INPUT_IMAGE_LABELS = 1 << 6, /* further label columns */
    DS_INPUT_METADATA = 1 << 7,
    DS_INPUT_LABELS = 1 << 8, /* of dimensions */
    DS_INPUT_RECORDINGS = 1 << 9,
    DS_INPUT_TRIPLETS = 1 << 10,
    DS_INPUT_OTHER_RANKS = 1 << 11,
    DS_INPUT_SCENES = 1 << 12, /* with every model's features for them */
    DS_INPUT_BEHAVIOR = 1 << 13,
    /* Of each model again. */
    DS_INPUT_KERNEL = 1 << 14, /* features or a matrix of pairs, with the α of any fit */
};

typedef struct ds_analysis ds_analysis;

/* One way to run an analysis. */
typedef struct {
    const ds_analysis *analysis;
    const char *where; /* chooses models, on the columns of ds_models_table; NULL or "" for all */
    size_t setting_count;
    ds_setting *settings; /* by option name; a flag's value is "" */
} ds_request;

/* What a request reads. Its declaration fills this in, and its `refine` may change it. */
typedef struct {
    unsigned needs, uses; /* DS_INPUT bits: what it cannot do without, and what it reads if it is there */
    size_t least_models;
    uint64_t other;     /* a hash of any inputs that have no bit */
    bool never_reused;  /* it reads something outside the store */
    const char *lack;   /* NULL, or what is missing: "a neural recording" */
    const char *remedy; /* the command that supplies it, or NULL */
} ds_inputs;

/* For inputs that depend on options, or have no bit. Must not need BLAS. */
typedef bool ds_refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                       ds_error *err);

typedef enum {
    DS_QUESTION_SHARED,
    DS_QUESTION_MEANING,
    DS_QUESTION_STANDING,
    DS_QUESTION_ROBUST,
    DS_QUESTION_BRAINS,
} ds_question;

const char *ds_question_text(ds_question question);

typedef struct {
    const char *text;
    size_t place; /* among the panels, from 0; places may be left empty */
} ds_panel_caption;

/* A figure of pictures, with a panel for each row of one table: the top images of its `model` and `dim`. */
typedef struct {
    const char *name, *title;
    const char *table;
    const char *pictures; /* NULL, or a table that lists each `concept`'s images, to show in their place */
    size_t across;        /* panels in a line; 0 is automatic */
    /* Of rows.rows[index]. */
    ds_panel_caption (*caption)(const ds_table *table, ds_selection rows, size_t index, ds_arena *arena);
} ds_result_montage;

struct ds_analysis {
    const char *name;
    ds_question question;
    bool is_main;        /* most studies need it */
    const char *group;   /* "content", "validity", "causes", "biology", "factors" or "atlas" */
    const char *paper;   /* that --as-published follows, or NULL */
    const char *summary; /* one line */
    const char *details; /* paragraphs, as a command's */
    const ds_option *options;

    unsigned needs, uses;
    size_t least_models;
    ds_refine *refine;    /* may be NULL */
    bool is_long;         /* reads embeddings or features, and so runs as a job */
    bool only_on_request; /* it costs more than a fit, so a report never starts it */
    uint32_t method;      /* raise it when a change to the program changes the results */

    /* How it is shown, besides its tables and charts. Each may be left out. */
    const ds_result_montage *montage;
    bool tables_first;
    const char *hidden_tables; /* "a|b": the explorer shows these in other ways */
    bool has_concepts;      /* its tables `top`, `members` and `map` describe them, so they can be opened */
    const char *dim_suffix; /* its first table's columns that end so are columns of `list dims` too */
};

#define ANALYSIS(name) extern const ds_analysis ds_analysis_##name;
#include "analysis/analyses.def"
#undef ANALYSIS

/* In the order to list them: by question, the main ones first. */
extern const ds_analysis *const ds_analyses[];
extern const size_t ds_analysis_count;

/* Fails with DS_USAGE and the names that there are. */
const ds_analysis *ds_analysis_find(const char *name, ds_error *err);

/* The option's value, else its fallback, else NULL. */
const char *ds_request_text(const ds_request *request, const char *option);
/* The same for a number; NaN if it has no value. */
double ds_request_number(const ds_request *request, const char *option);
/* The same for a list such as "a,b", in `arena`; empty if it has no value. */
const char **ds_request_list(const ds_request *request, const char *option, size_t *count, ds_arena *arena);
/* Whether --as-published was given. */
bool ds_request_is_as_published(const ds_request *request);
/* Fails with DS_USAGE for an option that the analysis lacks or requires, or a value that it does not take. */
bool ds_request_check(const ds_request *request, ds_error *err);
/* The request that made a result; it points into the result. */
ds_request ds_request_of(const ds_analysis *analysis, const ds_result_record *result);
/* What follows the program's name, ending with NULL: "analyze", NAME, options. Defaults are left out. */
const char **ds_request_words(const ds_request *request, ds_arena *arena, ds_error *err);
/* Requests that differ only in the order of options, or in naming a default, have the same key. */
ds_key ds_request_key(const ds_study *study, const ds_request *request);

/* The metadata columns that any model has a value in, in order of first appearance. */
const char **ds_metadata_columns(const ds_study *study, size_t *count, ds_arena *arena);
/* Whether a metadata column defines a controlled comparison: compare_*. */
bool ds_is_comparison_column(const char *column);

/* A result's cells, by the name of their column. */
double ds_get_number(const ds_table *table, size_t row, const char *column);
const char *ds_get_text(const ds_table *table, size_t row, const char *column);

/* Where a request stands. */
typedef struct {
    ds_request request;
    const char *lack, *remedy; /* lack is NULL if it can run, as far as can be told without running it */
    size_t model_count;        /* those that `where` chooses and that have what is needed */
    const ds_model **models;
    uint64_t inputs;
    bool never_reused;
    const ds_result_record *result; /* NULL if there is none; pass it to ds_result_read */
    ds_state state;                 /* running: a job is at work on this analysis */
} ds_analysis_status;

/* Everything is in `arena`, and points into the study. */
bool ds_request_status(const ds_study *study, const ds_request *request, ds_analysis_status *status,
                       ds_arena *arena, ds_error *err);
/* One for each of ds_analyses: of its newest result at the study's rank or, with none, of its defaults. A
 * required option is no lack. Reads no tables. */
ds_analysis_status *ds_analyses_status(const ds_study *study, ds_arena *arena, ds_error *err);
/* One for each stored result of the analysis at the study's rank, newest first. */
bool ds_analysis_results(const ds_study *study, const ds_analysis *analysis, ds_analysis_status **statuses,
                         size_t *count, ds_arena *arena, ds_error *err);

/* analysis, group, state, needs, summary, question, main. Row i is statuses[i], from ds_analyses_status. */
ds_table *ds_analyses_table(const ds_analysis_status *statuses, ds_arena *arena, ds_error *err);

#endif
