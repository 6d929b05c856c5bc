libdimscope_a_SOURCES += \
	src/table/column_list.h \
	src/table/query.c \
	src/table/table.c \
	src/table/where.c \
	src/table/write.c
UNIT_TESTS += tests/unit/test_table
