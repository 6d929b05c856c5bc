#include "math/blas.h"

#include <cblas.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "dimscope/base/memory.h"

/* OpenBLAS carries LAPACK but no header for it. The last two arguments are Fortran's string lengths. */
void dsyevd_(const char *job, const char *triangle, const blasint *n, double *matrix, const blasint *stride,
             double *values, double *work, const blasint *work_size, blasint *indices,
             const blasint *index_count, blasint *status, size_t job_length, size_t triangle_length);

/* Each running call needs a buffer from a pool, and OpenBLAS may crash when that is used up. The pool holds
 * twice the threads that OpenBLAS was built for, and never fewer than this. */
enum { SMALLEST_POOL = 50, KEPT_BY_OPENBLAS = 2 };

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t returned;
    size_t free;
} buffers = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, SMALLEST_POOL - KEPT_BY_OPENBLAS};

static void take_buffer(void)
{
    pthread_mutex_lock(&buffers.mutex);
    while (!buffers.free)
        pthread_cond_wait(&buffers.returned, &buffers.mutex);
    buffers.free--;
    pthread_mutex_unlock(&buffers.mutex);
}

static void return_buffer(void)
{
    pthread_mutex_lock(&buffers.mutex);
    buffers.free++;
    pthread_cond_signal(&buffers.returned);
    pthread_mutex_unlock(&buffers.mutex);
}

static enum CBLAS_TRANSPOSE form_of_a(ds_product_form form)
{
    return form == DS_AT_B || form == DS_AT_BT ? CblasTrans : CblasNoTrans;
}

static enum CBLAS_TRANSPOSE form_of_b(ds_product_form form)
{
    return form == DS_A_BT || form == DS_AT_BT ? CblasTrans : CblasNoTrans;
}

void ds_sgemm(ds_product_form form, size_t m, size_t n, size_t k, float alpha, const float *a,
              size_t a_stride, const float *b, size_t b_stride, float beta, float *c, size_t c_stride)
{
    take_buffer();
    cblas_sgemm(CblasRowMajor, form_of_a(form), form_of_b(form), (blasint)m, (blasint)n, (blasint)k, alpha, a,
                (blasint)a_stride, b, (blasint)b_stride, beta, c, (blasint)c_stride);
    return_buffer();
}

void ds_dgemm(ds_product_form form, size_t m, size_t n, size_t k, double alpha, const double *a,
              size_t a_stride, const double *b, size_t b_stride, double beta, double *c, size_t c_stride)
{
    take_buffer();
    cblas_dgemm(CblasRowMajor, form_of_a(form), form_of_b(form), (blasint)m, (blasint)n, (blasint)k, alpha, a,
                (blasint)a_stride, b, (blasint)b_stride, beta, c, (blasint)c_stride);
    return_buffer();
}

bool ds_symmetric_eigen(size_t n, double *matrix, double *values, ds_error *err)
{
    if (n == 0)
        return true;
    blasint size = (blasint)n;
    blasint work_size = (blasint)(1 + 70 * n + 2 * n * n);
    blasint index_count = (blasint)(3 + 5 * n);
    ds_arena arena = {0};
    double *work = ds_new(&arena, double, work_size, err);
    blasint *indices = work ? ds_new(&arena, blasint, index_count, err) : NULL;
    bool ok = indices != NULL;
    if (ok) {
        blasint status = 0;
        take_buffer();
        dsyevd_("V", "U", &size, matrix, &size, values, work, &work_size, indices, &index_count, &status, 1,
                1);
        return_buffer();
        if (status != 0)
            ok = ds_fail(err, "the eigenvalues of a matrix of %zu rows did not converge", n);
    }
    ds_arena_free(&arena);
    return ok;
}

void ds_blas_use_one_thread(void)
{
    static const char name[] = "MAX_THREADS=";
    const char *setting = strstr(openblas_get_config(), name);
    size_t built_for = setting ? strtoul(setting + strlen(name), NULL, 10) : 0;
    buffers.free = DS_MAX(2 * built_for, (size_t)SMALLEST_POOL) - KEPT_BY_OPENBLAS;
    openblas_set_num_threads(1);
}

const char *ds_blas_core(void)
{
    return openblas_get_corename();
}

double ds_blas_rate(void)
{
    enum { SIDE = 384, CELLS = SIDE * SIDE, TRIES = 12 };
    const double modest_rate = 2e10;
    ds_arena arena = {0};
    ds_error err;
    float *cells = ds_new(&arena, float, 2 * CELLS, &err);
    if (!cells)
        return modest_rate;
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = 1;
    double quickest = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double start = ds_clock();
        ds_sgemm(DS_A_B, SIDE, SIDE, SIDE, 1, cells, SIDE, cells, SIDE, 0, cells + CELLS, SIDE);
        quickest = fmin(quickest, ds_clock() - start);
    }
    ds_arena_free(&arena);
    return quickest > 0 ? 2.0 * SIDE * CELLS / quickest : modest_rate;
}
