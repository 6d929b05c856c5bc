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

libdimscope_a_SOURCES += \
	src/pipeline/extract/extract.c \
	src/pipeline/extract/feed.c \
	src/pipeline/extract/feed.h \
	src/pipeline/extract/network.c \
	src/pipeline/extract/pixels.c \
	src/pipeline/extract/python.c \
	src/pipeline/extract/python.h \
	src/pipeline/extract/run.h \
	src/pipeline/extract/target.c \
	src/pipeline/extract/target.h
dimscope_worker_SOURCES += src/cli/worker/extract.c
extractdir = $(pkgdatadir)/extract
dist_extract_DATA = \
	share/extract/layers.py \
	share/extract/main.py \
	share/extract/networks.py \
	share/extract/requirements.txt
