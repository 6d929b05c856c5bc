#include "math/blas.h"

#include <cblas.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "dimscope/base/memory.h"

/* OpenBLAS carries LAPACK but no header for it. The last arguments are Fortran's string lengths. */
void dsyevd_(const char *job, const char *triangle, const blasint *n, double *matrix, const blasint *stride,
             double *values, double *work, const blasint *work_size, blasint *indices,
             const blasint *index_count, blasint *status, size_t job_length, size_t triangle_length);
void dposv_(const char *triangle, const blasint *n, const blasint *count, double *matrix,
            const blasint *stride, double *sides, const blasint *side_stride, blasint *status,
            size_t triangle_length);

/* Every call into OpenBLAS passes this gate. */
static struct {
    pthread_mutex_t mutex;
    pthread_cond_t left;
    size_t inside, room; /* calls; `room` is 0 until the first */
    bool one_thread;
} gate = {.mutex = PTHREAD_MUTEX_INITIALIZER, .left = PTHREAD_COND_INITIALIZER};

static size_t most_calls_at_once(void)
{
    /* A serial build hands out its buffers without a lock, so two calls can be given the same one. */
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL)
        return 1;

    /* Each call needs a buffer from a pool, and OpenBLAS may crash when that is used up. The pool holds twice
     * the threads that OpenBLAS was built for. */
    enum { SMALLEST_POOL = 50, KEPT_BY_OPENBLAS = 2 };
    static const char name[] = "MAX_THREADS=";
    const char *setting = strstr(openblas_get_config(), name);
    size_t built_for = setting ? strtoul(setting + strlen(name), NULL, 10) : 0;

    return DS_MAX(2 * built_for, (size_t)SMALLEST_POOL) - KEPT_BY_OPENBLAS;
}

static void enter_blas(void)
{
    static _Thread_local bool limited;

    pthread_mutex_lock(&gate.mutex);
    if (gate.room == 0)
        gate.room = most_calls_at_once();

    /* An OpenMP build keeps the number of threads for each calling thread. */
    if (gate.one_thread && !limited) {
        openblas_set_num_threads(1);
        limited = true;
    }

    while (gate.inside == gate.room)
        pthread_cond_wait(&gate.left, &gate.mutex);
    gate.inside++;
    pthread_mutex_unlock(&gate.mutex);
}

static void leave_blas(void)
{
    pthread_mutex_lock(&gate.mutex);
    gate.inside--;
    pthread_cond_signal(&gate.left);
    pthread_mutex_unlock(&gate.mutex);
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
    enter_blas();
    cblas_sgemm(CblasRowMajor, form_of_a(form), form_of_b(form), (blasint)m, (blasint)n, (blasint)k, alpha, a,
                (blasint)a_stride, b, (blasint)b_stride, beta, c, (blasint)c_stride);
    leave_blas();
}

void ds_dgemm(ds_product_form form, size_t m, size_t n, size_t k, double alpha, const double *a,
              size_t a_stride, const double *b, size_t b_stride, double beta, double *c, size_t c_stride)
{
    enter_blas();
    cblas_dgemm(CblasRowMajor, form_of_a(form), form_of_b(form), (blasint)m, (blasint)n, (blasint)k, alpha, a,
                (blasint)a_stride, b, (blasint)b_stride, beta, c, (blasint)c_stride);
    leave_blas();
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
    blasint *indices = ds_new(&arena, blasint, index_count, err);
    if (!work || !indices) {
        ds_arena_free(&arena);
        return false;
    }

    blasint status = 0;
    enter_blas();
    dsyevd_("V", "U", &size, matrix, &size, values, work, &work_size, indices, &index_count, &status, 1, 1);
    leave_blas();
    ds_arena_free(&arena);

    if (status != 0)
        return ds_fail(err, "the eigenvalues of a matrix of %zu rows did not converge", n);
    return true;
}

bool ds_solve_positive(size_t n, double *matrix, size_t count, double *rows)
{
    if (n == 0)
        return true;

    blasint size = (blasint)n;
    blasint sides = (blasint)count;
    blasint status = 0;
    enter_blas();
    dposv_("U", &size, &sides, matrix, &size, rows, &size, &status, 1);
    leave_blas();

    return status == 0;
}

void ds_blas_use_one_thread(void)
{
    pthread_mutex_lock(&gate.mutex);
    gate.one_thread = true;
    openblas_set_num_threads(1);
    pthread_mutex_unlock(&gate.mutex);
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
