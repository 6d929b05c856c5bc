libdimscope_a_SOURCES += \
	src/format/sheet/json.c \
	src/format/sheet/numbers.c \
	src/format/sheet/private.h \
	src/format/sheet/rows.c \
	src/format/sheet/sheet.c \
	src/table/column_list.h \
	src/table/query.c \
	src/table/table.c \
	src/table/where.c \
	src/table/write.c
UNIT_TESTS += tests/unit/test_sheet tests/unit/test_table
