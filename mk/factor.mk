libdimscope_a_SOURCES += \
	src/math/logistic.c \
	src/method/decoding.c \
	src/method/factorization.c \
	src/method/projection.c \
	src/method/signature.c \
	src/method/simulation.c \
	src/pipeline/analysis/behavior.c \
	src/pipeline/analysis/decoding.c \
	src/pipeline/analysis/factorization.c \
	src/pipeline/analysis/groupings.c \
	src/pipeline/analysis/groupings.h \
	src/pipeline/analysis/layers.c \
	src/pipeline/analysis/predictivity.c \
	src/pipeline/analysis/rsa.c \
	src/pipeline/analysis/sensitivity.c \
	src/pipeline/analysis/simulation.c \
	src/pipeline/behavior.c \
	src/pipeline/project.c \
	src/pipeline/scenes/import.c \
	src/store/behavior.c
dimscope_worker_SOURCES += \
	src/cli/worker/factorize.c \
	src/cli/worker/import_behavior.c \
	src/cli/worker/import_scenes.c \
	src/cli/worker/project.c
