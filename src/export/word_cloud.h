/* What stands for a grid of pictures in a study of texts. */
#ifndef DIMSCOPE_EXPORT_WORD_CLOUD_H
#define DIMSCOPE_EXPORT_WORD_CLOUD_H

#include "render/canvas.h"
#include "store/fit.h"

/* The first `count` of the top texts in reading order, with letters whose height is in proportion to the
 * loading, and as large as the region allows. Those that it has no room to show legibly are left out. */
void ds_word_cloud_draw(ds_canvas *canvas, ds_region region, const ds_top_list *top, size_t count,
                        const char *const *texts);

#endif
