libdimscope_a_SOURCES += \
	src/format/array/container.c \
	src/format/array/container.h \
	src/format/array/folder.c \
	src/format/array/hdf5.c \
	src/format/array/matlab.c \
	src/format/array/numpy.c \
	src/format/array/open.c \
	src/format/array/read.c \
	src/format/array/safetensors.c \
	src/format/array/state.h \
	src/format/array/text.c \
	src/format/array/view.c \
	src/format/array/view.h \
	src/format/dtype.c \
	src/format/file_type.c \
	src/format/names.c \
	src/format/npy.c \
	src/format/row_list.c \
	src/format/source.c \
	src/format/source_private.h \
	src/format/tree.c \
	src/pipeline/arrays/batch.c \
	src/pipeline/arrays/batch.h \
	src/pipeline/arrays/embeddings.c \
	src/pipeline/arrays/features.c \
	src/pipeline/arrays/inputs.c \
	src/pipeline/arrays/inputs.h \
	src/pipeline/arrays/pairing.c \
	src/pipeline/arrays/twins.c \
	src/pipeline/arrays/twins.h \
	src/pipeline/neural/import.c \
	src/pipeline/neural/neural.h \
	src/pipeline/neural/rdm.c \
	src/pipeline/neural/responses.c \
	src/pipeline/neural/sites.c \
	src/pipeline/neural/trials.c \
	src/store/recording.c
dimscope_SOURCES += src/cli/front/export_embedding.c
dimscope_worker_SOURCES += \
	src/cli/worker/import_embedding.c \
	src/cli/worker/import_features.c \
	src/cli/worker/import_neural.c
