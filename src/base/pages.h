/* Advice to the kernel about large arrays. */
#ifndef DIMSCOPE_BASE_PAGES_H
#define DIMSCOPE_BASE_PAGES_H

#include <stddef.h>

/* Before the array is first touched. Large pages make faults rarer, and reads at random places cheaper. A
 * refusal does no harm. */
void ds_ask_for_large_pages(void *array, size_t bytes);

#endif
