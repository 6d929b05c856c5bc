/* A consistent snapshot of a store's small records at one rank, with what is stale worked out. */
#ifndef DIMSCOPE_STUDY_STUDY_H
#define DIMSCOPE_STUDY_STUDY_H

#include "base/text.h"
#include "dimscope/method/fit_options.h"
#include "store/fit.h"
#include "store/images.h"
#include "store/job.h"
#include "store/match.h"
#include "store/meaning.h"
#include "store/model.h"
#include "store/words.h"

enum { DS_DEFAULT_RANK = 50 };
#define DS_DOUBT_REASON                                                                                      \
    "its rows were paired by position, and it is at chance with the categories and the other models"

typedef enum { DS_MISSING, DS_RUNNING, DS_STALE, DS_READY } ds_state;

/* One model. A record that does not exist is NULL. */
typedef struct ds_model {
    const char *name;
    const char *network;   /* the metadata column, else the network of `twin_of`, else the name */
    const char *recording; /* that it was made of, or NULL */
    const ds_model_record *record;
    const ds_features_record *input;    /* what it is fitted from: features, or a matrix of pairs */
    const ds_features_record *features; /* the same, but NULL for a matrix */
    const ds_features_record *scene_features;
    const ds_kernel_record *kernel;
    const ds_fit_record *fit;
    const ds_scores_record *scores;      /* only if they are for this fit's columns; they may be stale */
    const ds_scores_record *last_scores; /* also if they are for an earlier fit */
    const ds_meaning_record *meaning;    /* only if it is for this fit, and up to date */
    double universality;                 /* U, from last_scores, or NaN */
    bool kernel_stale, fit_stale, description_stale, scores_stale; /* there, but out of date */
    ds_state state;

    const ds_vote_record *vote;     /* what the last match decided; the rest follows from it and the record */
    const struct ds_model *twin_of; /* the model that it is a copy of, and shares a vote with, or NULL */
    bool doubted;                   /* for DS_DOUBT_REASON */
    bool votes;                     /* in the reference set, and not doubted */
    uint64_t identity;              /* a hash of name, network and embedding */
    uint64_t peers;                 /* the sum of its peers' identities */
} ds_model;

typedef struct {
    ds_arena arena; /* holds all of it */
    ds_store *store;
    uint64_t generation;
    ds_settings_record settings;
    size_t rank;
    size_t rank_count; /* those at which anything is fitted, rising */
    size_t *ranks;
    const ds_images_record *images; /* never NULL; count is 0 before any are imported */
    uint64_t scene_set;             /* 0 without scenes */
    size_t model_count;             /* in strcmp order of names */
    ds_model *models;
    size_t job_count;
    ds_job_record *jobs;

    const ds_words_record *words; /* NULL until `describe` has run on the present images */
    uint64_t meaning_inputs;      /* this and the notes are for study/names.h */
    size_t note_count;
    struct ds_dim_note *notes;
} ds_study;

/* Rank 0 is the store's default. The store must outlive the study. */
ds_study *ds_study_load(ds_store *store, size_t rank, ds_error *err);
void ds_study_free(ds_study *study);

/* Whether loading again would give other results or other states. Progress within a job does not count:
 * poll ds_jobs_list for that. Takes some tens of microseconds. */
bool ds_study_is_outdated(const ds_study *study);

const char *ds_state_name(ds_state state);

/* NULL if there is none. */
const ds_model *ds_study_find(const ds_study *study, const char *name);
const ds_model *ds_study_find_id(const ds_study *study, uint64_t id);
/* The model that `compute --recording` made of a recording, whatever it is called by now. */
const ds_model *ds_study_find_of_recording(const ds_study *study, const char *recording);
/* For a name that a user typed, with an error that says what there is. */
const ds_model *ds_study_model(const ds_study *study, const char *name, ds_error *err);
/* These fail with the command that would supply what is missing. */
bool ds_study_need_images(const ds_study *study, ds_error *err);
bool ds_study_need_fit(const ds_study *study, const ds_model *model, ds_error *err);

/* The width of the kernel that the fit is of, or NaN if that is unknown. */
double ds_model_sigma(const ds_model *model);
/* Whether its matrix is factorized as it is, with no kernel stage and no α. */
bool ds_model_is_of_similarities(const ds_model *model);
bool ds_model_has_scenes(const ds_model *model);
/* Whether its fit can be extended to the scenes. */
bool ds_model_projects_scenes(const ds_model *model);

/* The seeds that the match looks at, the kept one included. The model must have a fit. */
size_t ds_model_matched_seeds(const ds_model *model);

/* Of its embedding if that was imported, else of its input. */
ds_row_pairing ds_model_pairing(const ds_model *model);
/* Whether the order of its rows is only assumed, and the user has not vouched for it. */
bool ds_model_is_on_trust(const ds_model *model);
/* Whether `peer` counts in the score of `model`: it is fitted, votes, and is of another network. */
bool ds_model_is_peer(const ds_model *model, const ds_model *peer);
/* The names of the other copies of the same model, as "a, b" in `arena`, or "". */
const char *ds_model_twins(const ds_study *study, const ds_model *model, ds_arena *arena);

/* By network, and within it by name. */
void ds_sort_by_network(const ds_model **models, size_t count);
/* How many of such a list, which is not empty, are of the first one's network. */
size_t ds_network_run(const ds_model *const *models, size_t count);

/* Works out `network` and the fields after `vote`, for every model. Loading a study does this. */
void ds_study_apply_votes(ds_study *study);
/* What it adds to the `peers` of others: its identity, or 0 if it counts in no score. */
uint64_t ds_model_ballot(const ds_model *model);
/* A hash of all that the model's scores depend on, the recipe aside. The model must have a fit. */
uint64_t ds_study_match_inputs(const ds_model *model);

/* MODEL, MODEL:K, MODEL__dK or MODEL:K@FIT. */
typedef struct {
    const ds_model *model;
    size_t dim; /* DS_NONE for a whole model; otherwise the model has a fit with that dimension */
} ds_address;

bool ds_address_parse(const ds_study *study, const char *text, ds_address *address, ds_error *err);
/* The same, but a dimension is required. */
bool ds_address_parse_dim(const ds_study *study, const char *text, ds_address *address, ds_error *err);
/* The FIT of MODEL:K@FIT: eight hexadecimal digits. */
ds_short_text ds_fit_text(const ds_fit_record *fit);

#endif
