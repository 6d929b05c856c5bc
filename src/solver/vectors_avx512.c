#include "solver/vectors.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { WIDTH = 16, ACROSS = 4 };
typedef float vector __attribute__((vector_size(WIDTH * sizeof(float))));
#define TARGET __attribute__((target("avx512f")))
#define fused _mm512_fmadd_ps
#define larger _mm512_max_ps

#include "solver/vector_loops.h"

const ds_vectors ds_vectors_avx512 = VECTOR_LOOPS("avx512");
#endif
