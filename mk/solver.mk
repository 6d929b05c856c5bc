libdimscope_a_SOURCES += \
	src/math/blas.c \
	src/method/cost.c \
	src/method/fit.c \
	src/method/fit_options.c \
	src/method/solver/agreement.c \
	src/method/solver/agreement.h \
	src/method/solver/bsum.c \
	src/method/solver/descent.c \
	src/method/solver/descent.h \
	src/method/solver/distances.c \
	src/method/solver/fast.c \
	src/method/solver/median.c \
	src/method/solver/panels.c \
	src/method/solver/panels.h \
	src/method/solver/plan.c \
	src/method/solver/plan.h \
	src/method/solver/rbf.c \
	src/method/solver/rbf.h \
	src/method/solver/sample.c \
	src/method/solver/sample.h \
	src/method/solver/sketch.c \
	src/method/solver/sketch.h \
	src/method/solver/solvers.h \
	src/method/solver/tiles.h \
	src/method/solver/trial.c \
	src/method/solver/trial.h \
	src/method/solver/vector_loops.h \
	src/method/solver/vectors.c \
	src/method/solver/vectors.h \
	src/method/solver/vectors_avx2.c \
	src/method/solver/vectors_avx512.c

EXTRA_DIST += tests/bench
.PHONY: bench
EXTRA_PROGRAMS += tests/bench/rates
tests_bench_rates_LDADD = $(WORKER_LIBS)
CLEANFILES += tests/bench/rates
bench: all tests/bench/rates
	DIMSCOPE_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		$(TEST_PYTHON) -u '$(abs_srcdir)/tests/bench/run.py' $(BENCH_FLAGS)
