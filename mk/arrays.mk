libdimscope_a_SOURCES += \
	src/format/dtype.c \
	src/format/file_type.c \
	src/format/names.c \
	src/format/npy.c \
	src/format/source.c \
	src/format/source_private.h \
	src/format/tree.c
