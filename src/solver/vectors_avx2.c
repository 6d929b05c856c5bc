#include "solver/vectors.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { WIDTH = 8, ACROSS = 2 };
typedef float vector __attribute__((vector_size(WIDTH * sizeof(float))));
#define TARGET __attribute__((target("avx2,fma")))
#define fused _mm256_fmadd_ps
#define larger _mm256_max_ps

#include "solver/vector_loops.h"

const ds_vectors ds_vectors_avx2 = VECTOR_LOOPS("avx2");
#endif
