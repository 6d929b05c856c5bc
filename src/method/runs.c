#include "method/runs.h"

#define LARGEST_SHARE 0.75

bool ds_runs_make(ds_runs *runs, const uint32_t *run_of, size_t run_count, size_t rows, ds_arena *arena,
                  ds_error *err)
{
    *runs = (ds_runs){.rows = rows};
    if (!run_count)
        return true;

    uint32_t *place = ds_new(arena, uint32_t, run_count, err); /* from 1 */
    runs->of_row = ds_new(arena, uint32_t, rows, err);
    runs->sizes = ds_new(arena, size_t, run_count, err);
    if (!place || !runs->of_row || !runs->sizes)
        return false;

    for (size_t i = 0; i < rows; i++) {
        if (!place[run_of[i]])
            place[run_of[i]] = (uint32_t)++runs->count;
        runs->of_row[i] = place[run_of[i]] - 1;
        runs->sizes[runs->of_row[i]]++;
    }
    return true;
}

bool ds_runs_can_be_held_out(const ds_runs *runs)
{
    for (size_t run = 0; run < runs->count; run++)
        if ((double)runs->sizes[run] > LARGEST_SHARE * (double)runs->rows)
            return false;
    return runs->count > 1;
}

bool ds_runs_level(const ds_runs *runs, double *responses, size_t sites, ds_error *err)
{
    if (runs->count < 2)
        return true;

    ds_arena arena = {0};
    double *means = ds_new(&arena, double, (runs->count + 1) * sites, err);
    if (!means)
        return false;
    double *of_all = means + runs->count * sites;

    for (size_t i = 0; i < runs->rows; i++) {
        size_t run = runs->of_row[i];
        for (size_t s = 0; s < sites; s++) {
            means[run * sites + s] += responses[i * sites + s] / (double)runs->sizes[run];
            of_all[s] += responses[i * sites + s] / (double)runs->rows;
        }
    }

    for (size_t i = 0; i < runs->rows; i++)
        for (size_t s = 0; s < sites; s++)
            responses[i * sites + s] += of_all[s] - means[runs->of_row[i] * sites + s];

    ds_arena_free(&arena);
    return true;
}
