libdimscope_a_SOURCES += \
	src/math/assign.c \
	src/method/describe.c \
	src/method/pair.c
UNIT_TESTS += tests/unit/test_assign tests/unit/test_describe
