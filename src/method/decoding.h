/* Linear decoding of the group that a row belongs to. */
#ifndef DIMSCOPE_METHOD_DECODING_H
#define DIMSCOPE_METHOD_DECODING_H

#include "method/factorization.h"

/* The share of rows whose group a linear discriminant names when their fold is held out. The axes need not
 * be principal ones. */
bool ds_decode(const ds_responses *responses, double *accuracy, ds_error *err);

#endif
