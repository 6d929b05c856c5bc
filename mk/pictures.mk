libdimscope_a_SOURCES += \
	src/format/picture/decode.c \
	src/format/picture/decode.h \
	src/format/picture/jpeg.c \
	src/format/picture/pixels.c \
	src/format/picture/png.c \
	src/format/picture/resample.c
UNIT_TESTS += tests/unit/test_picture

libdimscope_a_SOURCES += \
	src/pipeline/scenes/plan.c \
	src/pipeline/scenes/plan.h \
	src/pipeline/scenes/render.c \
	src/pipeline/scenes/scene.c \
	src/pipeline/scenes/scene.h \
	src/pipeline/scenes/tables.c
dimscope_worker_SOURCES += src/cli/worker/scenes.c
