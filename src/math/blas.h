/* Row-major matrices over OpenBLAS. Each call runs on the calling thread, and any thread may call.
 * Some builds of OpenBLAS allow one call at a time, so nothing else may call it, not even through GSL. */
#ifndef DIMSCOPE_MATH_BLAS_H
#define DIMSCOPE_MATH_BLAS_H

#include <stddef.h>

#include "dimscope/base/error.h"

/* Which operands of a product are transposed. */
typedef enum { DS_A_B, DS_AT_B, DS_A_BT, DS_AT_BT } ds_product_form;

/* C (m×n) = alpha·op(A)·op(B) + beta·C, summing over k. A stride is the distance between the rows of a
 * matrix as it is stored. Every size and stride must be below 2^31. */
void ds_sgemm(ds_product_form form, size_t m, size_t n, size_t k, float alpha, const float *a,
              size_t a_stride, const float *b, size_t b_stride, float beta, float *c, size_t c_stride);
void ds_dgemm(ds_product_form form, size_t m, size_t n, size_t k, double alpha, const double *a,
              size_t a_stride, const double *b, size_t b_stride, double beta, double *c, size_t c_stride);

/* `values` gets the eigenvalues of a symmetric n×n matrix, rising, and row i of `matrix` becomes the unit
 * eigenvector of values[i]. Only the lower triangle is read. */
bool ds_symmetric_eigen(size_t n, double *matrix, double *values, ds_error *err);

/* Replaces each of the `count` rows b by the x with matrix·x = b. Reads the lower triangle of the n×n matrix,
 * and overwrites it. False if it is not positive definite. */
bool ds_solve_positive(size_t n, double *matrix, size_t count, double *rows);

/* Call once, before any product: OpenBLAS's own threads would make results depend on their number. */
void ds_blas_use_one_thread(void);
/* The kernel that OpenBLAS chose for this CPU, such as "Haswell". */
const char *ds_blas_core(void);
/* Floating-point operations a second of ds_sgemm on one thread, measured in some 20 ms. */
double ds_blas_rate(void);

#endif
