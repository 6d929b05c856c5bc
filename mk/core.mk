libdimscope_a_SOURCES += \
	src/base/buffer.c \
	src/base/error.c \
	src/base/file.c \
	src/base/hash.c \
	src/base/machine.c \
	src/base/memory.c \
	src/base/pool.c \
	src/base/progress.c \
	src/base/random.c \
	src/base/text.c
