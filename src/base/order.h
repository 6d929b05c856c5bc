/* For the comparators of qsort and bsearch. */
#ifndef DIMSCOPE_BASE_ORDER_H
#define DIMSCOPE_BASE_ORDER_H

/* -1, 0 or 1, for two numbers of any one type; 0 if either is NaN. Evaluates each twice. */
#define DS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
