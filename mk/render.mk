libdimscope_a_SOURCES += src/table/stats.c
