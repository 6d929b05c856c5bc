libdimscope_a_SOURCES += \
	src/format/picture/decode.c \
	src/format/picture/decode.h \
	src/format/picture/jpeg.c \
	src/format/picture/pixels.c \
	src/format/picture/png.c \
	src/format/picture/resample.c
UNIT_TESTS += tests/unit/test_picture
