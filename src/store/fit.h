/* The results of the first two stages: a model's distances, and its embedding at one rank. */
#ifndef DIMSCOPE_STORE_FIT_H
#define DIMSCOPE_STORE_FIT_H

#include "store/record.h"

enum { DS_KERNEL_METHOD = 1, DS_FIT_METHOD = 1 };
enum { DS_STORED_TOP = 64, DS_NAMING_COUNT = 3 };

typedef struct {
    DS_KEYED_BY(model);
    ds_provenance made; /* inputs: the hash of the features' blob */
    double median;
    uint64_t identical_pairs;
    double largest; /* the histogram's equal bins span 0..largest */
    size_t bin_count;
    uint64_t *bins;
    double median_error; /* its standard error; 0 if all pairs were counted */
} ds_kernel_record;

typedef struct {
    size_t alpha_count; /* 0: the default grid */
    double *alphas;
    size_t seeds;
    uint64_t seed;
    const char *solver;
} ds_fit_recipe;

/* One α that was tried. A skipped one has NaN measures. */
typedef struct {
    double alpha, stability, explained_variance, harmonic;
} ds_curve_point;

/* What of a curve's point rests on a sample. All zero if nothing does. */
typedef struct {
    size_t dropped_at;     /* it lost when fitted on this many images, and went no further */
    double variance_error; /* the standard error of its explained variance */
} ds_curve_sampling;

/* What lists and charts need of one dimension. NaN is missing. */
typedef struct {
    uint64_t hash; /* of the column's floats: names it for good */
    bool dead;
    double eta2, delta_r2, sparsity, mean, deviation, maximum;
    size_t naming_count; /* its top categories or, with no categories, its top rows */
    uint32_t naming[DS_NAMING_COUNT];
} ds_dim_summary;

/* What a fit replaced. */
typedef struct {
    uint64_t hash; /* 0: nothing */
    double alpha, stability, explained_variance, universality;
    size_t width;
    int32_t *became; /* per old dimension, the new one, or -1 */
    double *cos2;
} ds_lineage;

typedef struct {
    DS_KEYED_BY(model, rank);
    ds_provenance made; /* inputs: the hash of the features' blob; 0 if imported, until it has ΔR² */
    bool imported;
    const char *source; /* the file, if imported */
    ds_fit_recipe recipe;
    size_t rows, width; /* width differs from rank only for an imported embedding */
    ds_blob w;          /* float32, row by row. w.hash identifies the fit */
    size_t other_seed_count;
    ds_blob other_seeds; /* each like w, end to end */
    uint32_t central_seed;
    double alpha, sigma, stability, explained_variance; /* NaN if unknown */
    size_t curve_count;
    ds_curve_point *curve;

    uint64_t category_hash; /* of the categories that the rest was described with */
    ds_dim_summary *dims;
    ds_blob tops;     /* a ds_top_list per dimension */
    ds_blob profiles; /* float32 mean loadings, a row of `width` per category; no blob without categories */
    ds_lineage previous;
    uint32_t pairing;      /* if imported, a ds_row_pairing; otherwise the features have it */
    size_t sampling_count; /* 0, or curve_count; see ds_fit_sampling */
    ds_curve_sampling *sampling;
    double delta_r2_error; /* the largest standard error of any dimension's; 0 if they are exact */
} ds_fit_record;

/* Stored as it stands: all fields are 4 bytes wide. */
typedef struct {
    uint32_t count;
    uint32_t rows[DS_STORED_TOP];
    float loadings[DS_STORED_TOP];
} ds_top_list;

/* An unfinished fit, as of its last finished α. */
typedef struct {
    DS_KEYED_BY(model, rank);
    uint64_t inputs; /* a hash of features, recipe and method */
    ds_blob state;
} ds_checkpoint_record;

/* Goes with an imported fit, so that a repair knows it for one even when its record cannot be read. */
typedef struct {
    DS_KEYED_BY(model, rank);
    const char *source;
} ds_origin_record;

extern const ds_record_type ds_kernel_type, ds_fit_type, ds_checkpoint_type, ds_origin_type;

/* Of the curve's point with this α. */
ds_curve_sampling ds_fit_sampling(const ds_fit_record *fit, double alpha);

/* rows × width, in `arena`. Seed 0 is the kept one, and 1..other_seed_count the others. */
float *ds_fit_read(ds_store *store, const ds_fit_record *fit, size_t seed, ds_arena *arena, ds_error *err);
bool ds_fit_read_into(ds_store *store, const ds_fit_record *fit, size_t seed, float *w, ds_error *err);
/* One dimension's loadings, in `arena`. */
float *ds_fit_read_column(ds_store *store, const ds_fit_record *fit, size_t dim, ds_arena *arena,
                          ds_error *err);
/* With the cap per category. */
bool ds_fit_read_top(ds_store *store, const ds_fit_record *fit, size_t dim, ds_top_list *top, ds_error *err);

#endif
