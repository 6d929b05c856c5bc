libdimscope_a_SOURCES += \
	src/math/assign.c \
	src/method/describe.c \
	src/method/null.c \
	src/method/pair.c \
	src/method/score.c \
	src/pipeline/match/ceiling.c \
	src/pipeline/match/crew.c \
	src/pipeline/match/match.c \
	src/pipeline/match/pairs.c \
	src/pipeline/match/plan.c \
	src/pipeline/match/plan.h \
	src/pipeline/match/scores.c \
	src/store/published.c
UNIT_TESTS += tests/unit/test_assign tests/unit/test_describe
dimscope_worker_SOURCES += src/cli/worker/reference.c
