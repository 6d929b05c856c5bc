AM_CPPFLAGS = -include config.h -I$(srcdir)/include -iquote $(srcdir)/src \
	-DDS_PREFIX='"$(prefix)"' -DDS_BINDIR='"$(bindir)"' \
	-DDS_LIBEXECDIR='"$(pkglibexecdir)"' -DDS_DATADIR='"$(pkgdatadir)"' \
	$(LMDB_CFLAGS) $(XXHASH_CFLAGS) $(PNG_CFLAGS) $(JPEG_CFLAGS) $(EXIF_CFLAGS) $(ZIP_CFLAGS) \
	$(UTF8PROC_CFLAGS) $(LEPTONICA_CFLAGS) $(FREETYPE_CFLAGS) $(JANSSON_CFLAGS) $(OPENBLAS_CFLAGS) $(GSL_CFLAGS) $(HDF5_CFLAGS) $(MATIO_CFLAGS) \
	$(LIBLINEAR_CFLAGS) $(SIXEL_CFLAGS) $(NCURSES_CFLAGS) $(CMOCKA_CFLAGS) -DNCURSES_WIDECHAR=1
# Position-independent, so that the installed library can go into a shared object.
AM_CFLAGS = -std=c11 -pthread -fPIC -fno-semantic-interposition \
	-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-missing-field-initializers $(QUIET_TRUNCATION) $(WERROR) $(SANITIZE)
ARFLAGS = cr

# The front end links READER_LIBS only, so a call from it into BLAS or HDF5 fails at link time.
READER_LIBS = libdimscope.a $(LMDB_LIBS) $(XXHASH_LIBS) $(PNG_LIBS) $(JPEG_LIBS) $(EXIF_LIBS) $(ZIP_LIBS) \
	$(UTF8PROC_LIBS) $(LEPTONICA_LIBS) $(FREETYPE_LIBS) $(JANSSON_LIBS) $(SIXEL_LIBS) -lcsv -lresolv -lm
WORKER_LIBS = $(READER_LIBS) $(OPENBLAS_LIBS) $(GSL_LIBS) $(MATIO_LIBS) $(HDF5_LIBS) $(LIBLINEAR_LIBS)
LDADD = $(WORKER_LIBS) $(CMOCKA_LIBS)
AM_DEFAULT_SOURCE_EXT = .c

noinst_LIBRARIES = libdimscope.a
bin_PROGRAMS = dimscope
pkglibexec_PROGRAMS = dimscope-worker
dimscope_LDADD = $(READER_LIBS) $(NCURSES_LIBS)
dimscope_worker_LDADD = $(WORKER_LIBS)
if HAVE_CMOCKA
check_PROGRAMS = $(UNIT_TESTS)
TESTS = $(UNIT_TESTS)
endif

# Each folder lists its own files.
libdimscope_a_SOURCES =
dimscope_SOURCES =
dimscope_worker_SOURCES =
UNIT_TESTS =
include src/base/module.am
include src/table/module.am
include src/chart/module.am
include src/math/module.am
include src/solver/module.am
include src/method/module.am
include src/format/module.am
include src/store/module.am
include src/render/module.am
include src/study/module.am
include src/labels/module.am
include src/meaning/module.am
include src/compute/module.am
include src/analysis/module.am
include src/catalog/module.am
include src/import/module.am
include src/extract/module.am
include src/scenes/module.am
include src/jobs/module.am
include src/export/module.am
include src/tui/module.am
include src/cli/module.am
include tests/unit/module.am

EXTRA_DIST = \
	LICENSE README.md pyproject.toml share/python bootstrap include man/dimscope-keys.7.in man/dimscope.1.in man/make-keys-page.sh \
	man/make-page.sh share/demo/draw.py share/demo/pack.py share/demo/rebuild share/packaging/control.in \
	share/packaging/copyright share/packaging/dimscope.pc.in share/packaging/make-deb.sh tests/bench \
	tests/calibrate tests/cli tests/slurm.sh tests/stores tests/fuzz/inputs tests/fuzz/main.c \
	tests/unit/make_statistics_reference.py tests/unit/statistics_reference.h

CLEANFILES = \
	man/dimscope-keys.7 man/dimscope.1 public/dimscope.pc tests/bench/rates

nodist_man_MANS = man/dimscope.1
man/dimscope.1: man/dimscope.1.in man/make-page.sh dimscope$(EXEEXT) dimscope-worker$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) man && $(srcdir)/man/make-page.sh ./dimscope $(srcdir)/man/dimscope.1.in >$@.new && mv $@.new $@

nodist_man7_MANS = man/dimscope-keys.7
man/dimscope-keys.7: man/dimscope-keys.7.in man/make-keys-page.sh src/tui/actions.def
	$(AM_V_GEN)$(MKDIR_P) man && \
		$(srcdir)/man/make-keys-page.sh $(srcdir)/src/tui/actions.def $(srcdir)/man/dimscope-keys.7.in >$@.new && mv $@.new $@

dist_man_MANS = man/dimscope-formats.5

extractdir = $(pkgdatadir)/extract
dist_extract_DATA = $(wildcard $(srcdir)/share/extract/*.*)

convertdir = $(pkgdatadir)/convert
dist_convert_DATA = $(wildcard $(srcdir)/share/convert/*.*)

reportdir = $(pkgdatadir)/report
dist_report_DATA = share/report/browser.js share/report/page.css

wordsdir = $(pkgdatadir)/words
dist_words_DATA = share/words/CREDITS share/words/vocabulary.csv

demodir = $(pkgdatadir)/demo
dist_demo_DATA = share/demo/CREDITS share/demo/images.csv share/demo/images.zip share/demo/models.csv
demofeaturesdir = $(demodir)/features
dist_demofeatures_DATA = $(wildcard $(srcdir)/share/demo/features/*.*)
democellsdir = $(demofeaturesdir)/cells
dist_democells_DATA = $(wildcard $(srcdir)/share/demo/features/cells/*.*)
demotextdir = $(demodir)/text
dist_demotext_DATA = $(wildcard $(srcdir)/share/demo/text/*.*)
demodescribeddir = $(demodir)/described
dist_demodescribed_DATA = $(wildcard $(srcdir)/share/demo/described/*.*)

dist_doc_DATA = $(wildcard $(srcdir)/docs/*.*)
examplesdir = $(docdir)/examples
dist_examples_DATA = share/examples/read_results.R share/examples/universality.c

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
PUBLIC_PARTS = src/base/% src/math/assign.% src/math/blas.% src/solver/% \
	$(patsubst %,src/method/%.o,null pair score score_embeddings)
PUBLIC_OBJECTS = $(filter-out src/base/parts.o src/base/process.o src/base/unicode.o,$(filter $(PUBLIC_PARTS),$(libdimscope_a_OBJECTS)))
public_libdimscope_a_SOURCES =
public_libdimscope_a_LIBADD = $(PUBLIC_OBJECTS)
public_libdimscope_a_DEPENDENCIES = libdimscope.a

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
public/dimscope.pc: share/packaging/dimscope.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) public && sed -e 's|%VERSION%|$(VERSION)|' \
		-e "s|%LIBDIR%|$$(realpath -ms --relative-to='$(pkgconfigdir)' '$(libdir)')|" \
		-e "s|%INCLUDEDIR%|$$(realpath -ms --relative-to='$(pkgconfigdir)' '$(includedir)')|" \
		$(srcdir)/share/packaging/dimscope.pc.in >$@

.PHONY: deb
deb: distdir
	+$(srcdir)/share/packaging/make-deb.sh '$(distdir)' '$(VERSION)' CC='$(CC)' $(DEB_CONFIGURE_FLAGS)
	rm -rf '$(distdir)'

# Whole folders are distributed, and running Python leaves these in them.
dist-hook:
	find '$(distdir)' -name __pycache__ -prune -exec rm -rf {} +

.PHONY: bench
EXTRA_PROGRAMS = tests/bench/rates
tests_bench_rates_LDADD = $(WORKER_LIBS)
bench: all
	$(MAKE) $(AM_MAKEFLAGS) tests/bench/rates
	DIMSCOPE_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		$(TEST_PYTHON) -u '$(abs_srcdir)/tests/bench/run.py' $(BENCH_FLAGS)

.PHONY: calibrate
calibrate: all
	DIMSCOPE_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 PYTHONPATH='$(abs_srcdir)/tests/cli' OPENBLAS_NUM_THREADS=1 \
		$(TEST_PYTHON) -u '$(abs_srcdir)/tests/calibrate/calibrate.py' $(CALIBRATE_FLAGS)

tests_unit_test_fuzz_inputs_SOURCES = tests/unit/test_fuzz_inputs.c tests/fuzz/targets.c tests/fuzz/targets.h \
	src/tui/action.c src/tui/settings.c
tests/unit/test_fuzz%.o tidy/tests/unit/test_fuzz%.c: AM_CPPFLAGS += -DDS_FUZZ_INPUTS='"$(abs_srcdir)/tests/fuzz/inputs"'

# `make fuzz` runs every target, and `make fuzz-where` one. Findings land in build-fuzz/.
FUZZ_CC = clang
FUZZ_SECONDS = 600
FUZZ_CFLAGS = -std=c11 -pthread -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS = $(notdir $(wildcard $(srcdir)/tests/fuzz/inputs/*))
FUZZ_FILES = $(filter src/base/%.c src/format/%.c src/store/%.c src/table/%.c src/chart/%.c,$(libdimscope_a_SOURCES)) \
	src/tui/action.c src/tui/settings.c tests/fuzz/main.c tests/fuzz/targets.c
FUZZ_OBJECTS = $(FUZZ_FILES:%.c=build-fuzz/%.o)

build-fuzz/%.o: %.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) -I. $(AM_CPPFLAGS) $(CPPFLAGS) $(FUZZ_CFLAGS) -MMD -MP -c -o $@ $<
-include $(wildcard $(FUZZ_OBJECTS:.o=.d))

# What is not instrumented comes from the ordinary library.
build-fuzz/fuzzer: $(FUZZ_OBJECTS) libdimscope.a
	$(AM_V_CCLD)$(FUZZ_CC) $(FUZZ_CFLAGS) $(LDFLAGS) -o $@ $(FUZZ_OBJECTS) $(READER_LIBS) $(MATIO_LIBS) $(HDF5_LIBS)

.PHONY: fuzz
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
fuzz-%: build-fuzz/fuzzer
	@$(MKDIR_P) build-fuzz/corpus/$*
	$< --target=$* -max_total_time=$(FUZZ_SECONDS) -timeout=20 -malloc_limit_mb=512 -verbosity=0 \
		-print_final_stats=1 -artifact_prefix=build-fuzz/$*- build-fuzz/corpus/$* $(srcdir)/tests/fuzz/inputs/$*

clean-local:
	rm -rf build-fuzz

# One target a file, so that make -j shares them out. At its default depth the analyser takes three times as long.
TIDIED = $(patsubst $(srcdir)/%,tidy/%,$(shell find $(srcdir)/src $(srcdir)/tests -name '*.c'))
tidy: $(TIDIED)
tidy/%.c: config.h
	@clang-tidy --quiet $(srcdir)/$*.c -- -std=c11 -I. $(DEFS) $(AM_CPPFLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=40000 2>/dev/null
.PHONY: tidy

check-local: all
if !HAVE_CMOCKA
	@echo 'This build has no cmocka, so the unit tests are left out.'
endif
	DIMSCOPE_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		$(TEST_PYTHON) -m pytest -q -rs -n auto -p no:cacheprovider $(PYTEST_FLAGS) '$(abs_srcdir)/tests/cli'

distclean-local:
	test ! -L share || rm share
