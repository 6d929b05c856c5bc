/* The image-by-image signatures of object recognition, I1 and I2. NaN is a missing entry. */
#ifndef DIMSCOPE_METHOD_SIGNATURE_H
#define DIMSCOPE_METHOD_SIGNATURE_H

#include <stdint.h>

#include "dimscope/base/memory.h"
#include "math/jackknife.h"

/* The first `tested` images have trials. The rest only train the classifier. */
typedef struct {
    size_t images, tested, objects;
    const uint32_t *object_of;
    bool cross_validated; /* the rest are too few, so tested images train too */
} ds_task_images;

/* `errors` is tested × objects: how often that distractor wins over the image's own object. It becomes I2. */
bool ds_signatures(const ds_task_images *task, double *errors, double *i1, ds_error *err);
/* Those errors, and the accuracy among all objects, of logistic regression on z-scored features. */
bool ds_classifier_errors(const ds_task_images *task, const double *features, size_t columns, double *errors,
                          double *accuracy, ds_error *err);

/* Blocks of the tested images. The objects are taken as given. */
ds_sampling ds_signature_sampling(const ds_task_images *task);
/* Pearson's r between the signatures of two sets of errors, as scores with that sampling. */
bool ds_score_signatures(const ds_task_images *task, const double *first, const double *second,
                         double *i1_score, double *i2_score, ds_error *err);
/* What that allocates, with one of the sets. */
double ds_signature_bytes(const ds_task_images *task);

#endif
