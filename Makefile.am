AM_CPPFLAGS = -include config.h -I$(srcdir)/include \
	-DDS_PREFIX='"$(prefix)"' -DDS_BINDIR='"$(bindir)"' \
	-DDS_LIBEXECDIR='"$(pkglibexecdir)"' -DDS_DATADIR='"$(pkgdatadir)"' \
	$(LMDB_CFLAGS) $(XXHASH_CFLAGS) $(PNG_CFLAGS) $(JPEG_CFLAGS) $(EXIF_CFLAGS) $(ZIP_CFLAGS) \
	$(FREETYPE_CFLAGS) $(JANSSON_CFLAGS) $(OPENBLAS_CFLAGS) $(GSL_CFLAGS) $(HDF5_CFLAGS) $(MATIO_CFLAGS) \
	$(LIBLINEAR_CFLAGS) $(SIXEL_CFLAGS) $(NCURSES_CFLAGS) $(CMOCKA_CFLAGS) -DNCURSES_WIDECHAR=1
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-missing-field-initializers $(QUIET_TRUNCATION) $(WERROR) $(SANITIZE)
ARFLAGS = cr

# The front end links READER_LIBS only, so a call from it into BLAS or HDF5 fails at link time.
READER_LIBS = libdimscope.a $(LMDB_LIBS) $(XXHASH_LIBS) $(PNG_LIBS) $(JPEG_LIBS) $(EXIF_LIBS) $(ZIP_LIBS) \
	$(FREETYPE_LIBS) $(JANSSON_LIBS) $(SIXEL_LIBS) -lcsv -lresolv -lm
WORKER_LIBS = $(READER_LIBS) $(OPENBLAS_LIBS) $(GSL_LIBS) $(MATIO_LIBS) $(HDF5_LIBS) $(LIBLINEAR_LIBS)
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
if HAVE_CMOCKA
check_PROGRAMS = $(UNIT_TESTS)
TESTS = $(UNIT_TESTS)
endif
EXTRA_DIST = LICENSE README.md bootstrap include tests/cli tests/slurm.sh tests/stores man/dimscope.1.in man/make-page.sh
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
include mk/factor.mk

nodist_man_MANS = man/dimscope.1
man/dimscope.1: man/dimscope.1.in man/make-page.sh dimscope$(EXEEXT) dimscope-worker$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) man && $(srcdir)/man/make-page.sh ./dimscope $(srcdir)/man/dimscope.1.in >$@.new && mv $@.new $@

dist_man_MANS = man/dimscope-formats.5

dist_doc_DATA = $(wildcard $(srcdir)/docs/*.*)
examplesdir = $(docdir)/examples
dist_examples_DATA = share/examples/read_results.R share/examples/read_results.py share/examples/universality.c

completiondir = $(pkgdatadir)/completion
dist_completion_SCRIPTS = share/completion/candidates.bash
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = share/completion/dimscope.bash
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = share/completion/_dimscope

# With a copy of its own, an installation works on any node that mounts it.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(pkgdatadir)'
	$(INSTALL_DATA) '$(FONT)' '$(DESTDIR)$(pkgdatadir)/font.ttf'
uninstall-local:
	rm -f '$(DESTDIR)$(pkgdatadir)/font.ttf'

# The installed library is the part of libdimscope.a that dimscope.h needs.
lib_LIBRARIES = public/libdimscope.a
PUBLIC_PARTS = src/base/% src/math/assign.% src/math/blas.% src/method/public/% src/method/solver/% \
	$(patsubst %,src/method/%.o,cost fit fit_options null pair score)
PUBLIC_OBJECTS = $(filter-out src/base/parts.o,$(filter $(PUBLIC_PARTS),$(libdimscope_a_OBJECTS)))
public_libdimscope_a_SOURCES =
public_libdimscope_a_LIBADD = $(PUBLIC_OBJECTS)
public_libdimscope_a_DEPENDENCIES = libdimscope.a
libdimscope_a_SOURCES += src/base/parts.c src/method/public/fit_features.c src/method/public/score_embeddings.c

UNIT_TESTS += tests/unit/test_library

pkginclude_HEADERS = include/dimscope/dimscope.h
baseincludedir = $(pkgincludedir)/base
baseinclude_HEADERS = \
	include/dimscope/base/error.h \
	include/dimscope/base/memory.h \
	include/dimscope/base/pool.h \
	include/dimscope/base/progress.h
methodincludedir = $(pkgincludedir)/method
methodinclude_HEADERS = \
	include/dimscope/method/fit.h \
	include/dimscope/method/fit_options.h \
	include/dimscope/method/kernel.h \
	include/dimscope/method/universality.h

# Its paths are relative, so that the installation can be moved.
pkgconfig_DATA = public/dimscope.pc
EXTRA_DIST += share/packaging/dimscope.pc.in
CLEANFILES += public/dimscope.pc
public/dimscope.pc: share/packaging/dimscope.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) public && sed -e 's|%VERSION%|$(VERSION)|' \
		-e "s|%LIBDIR%|$$(realpath -ms --relative-to='$(pkgconfigdir)' '$(libdir)')|" \
		-e "s|%INCLUDEDIR%|$$(realpath -ms --relative-to='$(pkgconfigdir)' '$(includedir)')|" \
		$(srcdir)/share/packaging/dimscope.pc.in >$@

EXTRA_DIST += share/packaging/control.in share/packaging/copyright share/packaging/make-deb.sh
.PHONY: deb
deb: distdir
	+$(srcdir)/share/packaging/make-deb.sh '$(distdir)' '$(VERSION)' CC='$(CC)' $(DEB_CONFIGURE_FLAGS)
	rm -rf '$(distdir)'

# Whole folders are distributed, and running Python leaves these in them.
dist-hook:
	find '$(distdir)' -name __pycache__ -prune -exec rm -rf {} +

# One target a file, so that make -j shares them out.
TIDIED = $(patsubst $(srcdir)/%,tidy/%,$(shell find $(srcdir)/src $(srcdir)/tests -name '*.c'))
tidy: $(TIDIED)
tidy/%.c: config.h
	@clang-tidy --quiet $(srcdir)/$*.c -- -std=c11 -I. $(DEFS) $(AM_CPPFLAGS) 2>/dev/null
.PHONY: tidy

check-local: all
if !HAVE_CMOCKA
	@echo 'This build has no cmocka, so the unit tests are left out.'
endif
	DIMSCOPE_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		$(TEST_PYTHON) -m pytest -q -rs -n auto -p no:cacheprovider $(PYTEST_FLAGS) '$(abs_srcdir)/tests/cli'

distclean-local:
	test ! -L share || rm share
