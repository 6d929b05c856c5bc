/* The loops on the 128-bit registers that every supported CPU has, and the choice among the sets. */
#include "solver/vectors.h"

#include <stdlib.h>

#ifdef __x86_64__
#include <xmmintrin.h>
enum { WIDTH = 4, ACROSS = 2 };
#define fused(a, b, c) ((a) * (b) + (c))
#define larger _mm_max_ps
#else
#include <arm_neon.h>
enum { WIDTH = 4, ACROSS = 4 };
#define fused(a, b, c) vfmaq_f32(c, a, b)
#define larger vmaxq_f32
#endif
typedef float vector __attribute__((vector_size(WIDTH * sizeof(float))));
#define TARGET

#include "solver/vector_loops.h"

const ds_vectors ds_vectors_portable = VECTOR_LOOPS("portable");

const ds_vectors *ds_vectors_choose(void)
{
#ifdef __x86_64__
    const char *limit = getenv("DIMSCOPE_VECTORS");
    if (limit && strcmp(limit, ds_vectors_portable.name) == 0)
        return &ds_vectors_portable;

    bool at_most_avx2 = limit && strcmp(limit, ds_vectors_avx2.name) == 0;
    if (!at_most_avx2 && __builtin_cpu_supports("avx512f"))
        return &ds_vectors_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &ds_vectors_avx2;
#endif
    return &ds_vectors_portable;
}
