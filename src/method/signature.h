/* The image-by-image signatures of object recognition, I1 and I2. NaN is a missing entry. */
#ifndef DIMSCOPE_METHOD_SIGNATURE_H
#define DIMSCOPE_METHOD_SIGNATURE_H

#include <stdint.h>

#include "dimscope/base/memory.h"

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

#endif
