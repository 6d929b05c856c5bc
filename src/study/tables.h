/* The study as tables, for `list`, the explorer and figures. Each is made in `arena`, and may point into the
 * study. Wherever a row is about a model, a dimension or an image, the columns are `model`, `dim` and `row`.
 */
#ifndef DIMSCOPE_STUDY_TABLES_H
#define DIMSCOPE_STUDY_TABLES_H

#include "study/scores.h"
#include "table/table.h"

/* Row i is study->models[i]. */
ds_table *ds_models_table(const ds_study *study, ds_arena *arena, ds_error *err);
/* row, filename, category, further labels, path. */
ds_table *ds_images_table(const ds_study *study, ds_arena *arena, ds_error *err);

/* The top 64 of any loadings, where image i has values[i * stride]. */
bool ds_top_list_make(const float *values, size_t stride, const ds_images_record *images, bool capped,
                      ds_top_list *top, ds_error *err);
/* The top 64, with or without the cap per category. */
bool ds_study_top(const ds_study *study, ds_address dim, bool capped, ds_top_list *top, ds_error *err);
/* position, row, filename, category, loading. */
ds_table *ds_top_table(const ds_study *study, const ds_top_list *top, ds_arena *arena, ds_error *err);
/* row, loading: every image on one dimension. */
ds_table *ds_loadings_table(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err);
/* model, dim, loading, z, top_categories, universality: the `limit` dimensions on which an image stands out
 * most. */
ds_table *ds_image_dims_table(const ds_study *study, size_t row, size_t limit, ds_arena *arena,
                              ds_error *err);
/* The same for the mean of a category's images. */
ds_table *ds_category_dims_table(const ds_study *study, size_t category, size_t limit, ds_arena *arena,
                                 ds_error *err);

/* model, dim, cos2, adjusted, top_categories, counted, presence, relation, pieces: the match in each other
 * model, best first. */
ds_table *ds_matches_table(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err);
/* model, dim, other_model, other_dim, cos2, adjusted, both top categories, presence, relation, pieces;
 * best first. */
ds_table *ds_pairs_table(const ds_study *study, const ds_model *model, const ds_model *other, ds_arena *arena,
                         ds_error *err);

ds_table *ds_bandwidths_table(const ds_model *model, ds_arena *arena, ds_error *err);
/* distance, pairs: the histogram of the kernel stage. */
ds_table *ds_distances_table(const ds_model *model, ds_arena *arena, ds_error *err);
/* old_dim, model, dim, cos2, top_categories: what became of the previous fit's dimensions. */
ds_table *ds_changes_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err);

/* id, state, progress, time_left, command, activity, started, duration. Row i is jobs[i]. */
ds_table *ds_jobs_table(const ds_job_record *jobs, size_t count, ds_arena *arena, ds_error *err);

/* NaN without scores. */
double ds_dim_universality(ds_address dim);
/* Of all fitted models. */
size_t ds_study_count_dims(const ds_study *study);

/* "dog, wolf, fox": the top categories or, without categories, the top files. */
const char *ds_dim_name(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err);

#endif
