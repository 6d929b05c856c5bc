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

dimscope_SOURCES += src/cli/front/demo.c
demodir = $(pkgdatadir)/demo
dist_demo_DATA = \
	share/demo/CREDITS \
	share/demo/backgrounds.csv \
	share/demo/extracted.csv \
	share/demo/images.csv \
	share/demo/images.zip \
	share/demo/models.csv \
	share/demo/objects.csv
demofeaturesdir = $(demodir)/features
dist_demofeatures_DATA = \
	share/demo/features/file_names.txt \
	share/demo/features/detr_resnet50.npz \
	share/demo/features/dinov2_small.npz \
	share/demo/features/dinov2_small.encoder.layer.5.npz \
	share/demo/features/pixels.npz \
	share/demo/features/resnet18.npz \
	share/demo/features/resnet18.layer1.npz \
	share/demo/features/resnet18.layer2.npz \
	share/demo/features/resnet18.layer3.npz \
	share/demo/features/resnet18.untrained.npz \
	share/demo/features/resnet50.npz \
	share/demo/features/trocr_base.npz \
	share/demo/features/vit_base.npz
EXTRA_DIST += share/demo/pack.py share/demo/rebuild
