/* Intervals for the noncentrality of t and F, by inverting their tests (Steiger and Fouladi 1997). */
#ifndef DIMSCOPE_MATH_NONCENTRAL_H
#define DIMSCOPE_MATH_NONCENTRAL_H

#include "math/inference.h"

/* The 95% interval of δ. It leaves out 0 just when t has p < 0.05. NaN unless t is finite. */
ds_interval ds_noncentral_t_interval(double t, double df);
/* The 95% interval of λ. An end is 0 where no λ makes so small an F likely enough. */
ds_interval ds_noncentral_f_interval(double f, double df, double df2);

#endif
