/* Plain loops that the compiler turns into vector code, chosen for the CPU at run time. */
#ifndef DIMSCOPE_MATH_LANES_H
#define DIMSCOPE_MATH_LANES_H

/* Marks a static function, whose name must be unique in the program. At -O2, GCC vectorises a loop only if
 * its count is a constant and its pointers are `restrict`, so such loops run over a fixed number of lanes. */
#ifdef __x86_64__
#define DS_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define DS_VECTORISED
#endif

/* For a helper of such a function, which would otherwise be compiled for the oldest CPU. */
#define DS_IN_LANES static inline __attribute__((always_inline))

#endif
