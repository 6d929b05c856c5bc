AM_CPPFLAGS = -include config.h -I$(srcdir)/include \
	-DDS_PREFIX='"$(prefix)"' -DDS_BINDIR='"$(bindir)"' \
	-DDS_LIBEXECDIR='"$(pkglibexecdir)"' -DDS_DATADIR='"$(pkgdatadir)"' \
	$(LMDB_CFLAGS) $(XXHASH_CFLAGS) $(PNG_CFLAGS) $(JPEG_CFLAGS) $(EXIF_CFLAGS) $(ZIP_CFLAGS) \
	$(FREETYPE_CFLAGS) $(JANSSON_CFLAGS) $(OPENBLAS_CFLAGS) $(GSL_CFLAGS) $(HDF5_CFLAGS) $(MATIO_CFLAGS) \
	$(SIXEL_CFLAGS) $(NCURSES_CFLAGS) $(CMOCKA_CFLAGS) -DNCURSES_WIDECHAR=1
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-missing-field-initializers $(QUIET_TRUNCATION) $(WERROR) $(SANITIZE)
ARFLAGS = cr

# The front end links READER_LIBS only, so a call from it into BLAS or HDF5 fails at link time.
READER_LIBS = libdimscope.a $(LMDB_LIBS) $(XXHASH_LIBS) $(PNG_LIBS) $(JPEG_LIBS) $(EXIF_LIBS) $(ZIP_LIBS) \
	$(FREETYPE_LIBS) $(JANSSON_LIBS) $(SIXEL_LIBS) -lcsv -lm
WORKER_LIBS = $(READER_LIBS) $(OPENBLAS_LIBS) $(GSL_LIBS) $(MATIO_LIBS) $(HDF5_LIBS)
LDADD = $(WORKER_LIBS) $(CMOCKA_LIBS)
AM_DEFAULT_SOURCE_EXT = .c

noinst_LIBRARIES = libdimscope.a
libdimscope_a_SOURCES =
bin_PROGRAMS = dimscope
pkglibexec_PROGRAMS = dimscope-worker
dimscope_SOURCES =
dimscope_worker_SOURCES =
dimscope_LDADD = $(READER_LIBS) $(NCURSES_LIBS)
dimscope_worker_LDADD = $(WORKER_LIBS)
UNIT_TESTS =
EXTRA_PROGRAMS =
check_PROGRAMS = $(UNIT_TESTS)
TESTS = $(UNIT_TESTS)
EXTRA_DIST = LICENSE bootstrap include tests/cli tests/slurm.sh man/dimscope.1.in man/make-page.sh
CLEANFILES = man/dimscope.1

include mk/core.mk
include mk/solver.mk
include mk/match.mk
include mk/arrays.mk
include mk/tables.mk
include mk/pictures.mk
include mk/render.mk
include mk/explorer.mk
include mk/analyses.mk

nodist_man_MANS = man/dimscope.1
man/dimscope.1: man/dimscope.1.in man/make-page.sh dimscope$(EXEEXT) dimscope-worker$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) man && $(srcdir)/man/make-page.sh ./dimscope $(srcdir)/man/dimscope.1.in >$@.new && mv $@.new $@

# One target a file, so that make -j shares them out.
TIDIED = $(patsubst $(srcdir)/%,tidy/%,$(shell find $(srcdir)/src $(srcdir)/tests -name '*.c'))
tidy: $(TIDIED)
tidy/%.c: config.h
	@clang-tidy --quiet $(srcdir)/$*.c -- -std=c11 -I. $(DEFS) $(AM_CPPFLAGS) 2>/dev/null
.PHONY: tidy

check-local: all
	DIMSCOPE_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		$(TEST_PYTHON) -m pytest -q -rs -n auto -p no:cacheprovider $(PYTEST_FLAGS) '$(abs_srcdir)/tests/cli'

distclean-local:
	test ! -L share || rm share
