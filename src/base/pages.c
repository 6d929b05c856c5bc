#include "base/pages.h"

#include <stdint.h>
#include <sys/mman.h>

enum { LARGE_PAGE = 2 << 20 };

void ds_ask_for_large_pages(void *array, size_t bytes)
{
    size_t skipped = -(uintptr_t)array % LARGE_PAGE;
    if (bytes > skipped + LARGE_PAGE)
        (void)madvise((char *)array + skipped, (bytes - skipped) / LARGE_PAGE * LARGE_PAGE, MADV_HUGEPAGE);
}
