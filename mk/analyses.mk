libdimscope_a_SOURCES += \
	src/math/components.c \
	src/math/inference.c \
	src/math/linkage.c \
	src/math/nnls.c \
	src/math/penalty.c \
	src/math/penalty.h \
	src/math/ridge.c \
	src/method/encoding.c \
	src/pipeline/analysis/across.c \
	src/pipeline/analysis/atlas.c \
	src/pipeline/analysis/bandwidth.c \
	src/pipeline/analysis/binning.c \
	src/pipeline/analysis/card.c \
	src/pipeline/analysis/cka.c \
	src/pipeline/analysis/clusters.c \
	src/pipeline/analysis/compare.c \
	src/pipeline/analysis/content.c \
	src/pipeline/analysis/covariates.c \
	src/pipeline/analysis/distribution.c \
	src/pipeline/analysis/encoding.c \
	src/pipeline/analysis/halves.c \
	src/pipeline/analysis/labels.c \
	src/pipeline/analysis/metadata.c \
	src/pipeline/analysis/model_set.c \
	src/pipeline/analysis/output.c \
	src/pipeline/analysis/pairs.c \
	src/pipeline/analysis/run.c \
	src/pipeline/analysis/shared.h \
	src/pipeline/analysis/subspace.c \
	src/pipeline/analysis/triplets.c \
	src/pipeline/analysis/work.c \
	src/store/result.c \
	src/study/analyses.c \
	src/study/request.c \
	src/study/standing.c
dimscope_worker_SOURCES += src/cli/worker/analyze.c
UNIT_TESTS += tests/unit/test_statistics
EXTRA_DIST += tests/unit/make_statistics_reference.py tests/unit/statistics_reference.h
