libdimscope_a_SOURCES += \
	src/export/release.c \
	src/export/release_tables.c \
	src/export/release_tables.h \
	src/math/assign.c \
	src/method/describe.c \
	src/method/null.c \
	src/method/pair.c \
	src/method/score.c \
	src/pipeline/compute/imported.c \
	src/pipeline/match/ceiling.c \
	src/pipeline/match/crew.c \
	src/pipeline/match/match.c \
	src/pipeline/match/pairs.c \
	src/pipeline/match/plan.c \
	src/pipeline/match/plan.h \
	src/pipeline/match/scores.c \
	src/pipeline/release/images.c \
	src/pipeline/release/import.c \
	src/pipeline/release/layout.c \
	src/pipeline/release/layout.h \
	src/pipeline/release/models.c \
	src/pipeline/release/ratings.c \
	src/pipeline/release/release.h \
	src/store/published.c
dimscope_SOURCES += src/cli/front/export_release.c
dimscope_worker_SOURCES += src/cli/worker/import_release.c src/cli/worker/reference.c
UNIT_TESTS += tests/unit/test_assign tests/unit/test_describe
