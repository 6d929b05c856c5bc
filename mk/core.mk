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
	src/base/text.c \
	src/store/blob.c \
	src/store/codec.c \
	src/store/entry.c \
	src/store/environment.h \
	src/store/fit.c \
	src/store/images.c \
	src/store/job.c \
	src/store/lock.c \
	src/store/match.c \
	src/store/model.c \
	src/store/record.c \
	src/store/store.c \
	src/store/transaction.c \
	src/store/types.c
