libdimscope_a_SOURCES += \
	src/math/inference.c \
	src/math/linkage.c \
	src/math/nnls.c \
	src/math/ridge.c
UNIT_TESTS += tests/unit/test_statistics
EXTRA_DIST += tests/unit/make_statistics_reference.py tests/unit/statistics_reference.h
