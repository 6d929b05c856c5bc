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
bin_PROGRAMS = dimscope
pkglibexec_PROGRAMS = dimscope-worker
dimscope_LDADD = $(READER_LIBS) $(NCURSES_LIBS)
dimscope_worker_LDADD = $(WORKER_LIBS)
if HAVE_CMOCKA
check_PROGRAMS = $(UNIT_TESTS)
TESTS = $(UNIT_TESTS)
endif

libdimscope_a_SOURCES = \
	src/base/buffer.c src/base/error.c src/base/file.c src/base/hash.c src/base/machine.c \
	src/base/memory.c src/base/parts.c src/base/pool.c src/base/process.c src/base/progress.c \
	src/base/random.c src/base/text.c \
	src/table/axis.c src/table/column_list.h src/table/plot.c src/table/plot_build.h \
	src/table/plot_marks.c src/table/plot_read.c src/table/plot_samples.c src/table/query.c \
	src/table/stats.c src/table/table.c src/table/where.c src/table/write.c \
	src/math/assign.c src/math/blas.c src/math/components.c src/math/inference.c src/math/linkage.c \
	src/math/logistic.c src/math/nnls.c src/math/penalty.c src/math/penalty.h src/math/ridge.c \
	src/method/cost.c src/method/decoding.c src/method/describe.c src/method/encoding.c \
	src/method/factorization.c src/method/fit.c src/method/fit_options.c src/method/null.c \
	src/method/pair.c src/method/projection.c src/method/score.c src/method/signature.c \
	src/method/simulation.c \
	src/method/public/fit_features.c src/method/public/score_embeddings.c \
	src/method/solver/agreement.c src/method/solver/agreement.h src/method/solver/bsum.c \
	src/method/solver/descent.c src/method/solver/descent.h src/method/solver/distances.c \
	src/method/solver/fast.c src/method/solver/median.c src/method/solver/panels.c \
	src/method/solver/panels.h src/method/solver/plan.c src/method/solver/plan.h src/method/solver/rbf.c \
	src/method/solver/rbf.h src/method/solver/sample.c src/method/solver/sample.h \
	src/method/solver/sketch.c src/method/solver/sketch.h src/method/solver/solvers.h \
	src/method/solver/tiles.h src/method/solver/trial.c src/method/solver/trial.h \
	src/method/solver/vector_loops.h src/method/solver/vectors.c src/method/solver/vectors.h \
	src/method/solver/vectors_avx2.c src/method/solver/vectors_avx512.c \
	src/format/dtype.c src/format/file_type.c src/format/names.c src/format/npy.c src/format/row_list.c \
	src/format/source.c src/format/source_private.h src/format/tree.c \
	src/format/array/container.c src/format/array/container.h src/format/array/folder.c \
	src/format/array/hdf5.c src/format/array/matlab.c src/format/array/numpy.c src/format/array/open.c \
	src/format/array/read.c src/format/array/safetensors.c src/format/array/state.h \
	src/format/array/text.c src/format/array/view.c src/format/array/view.h \
	src/format/picture/decode.c src/format/picture/decode.h src/format/picture/jpeg.c \
	src/format/picture/pixels.c src/format/picture/png.c src/format/picture/resample.c \
	src/format/sheet/json.c src/format/sheet/numbers.c \
	src/format/sheet/order.c src/format/sheet/private.h \
	src/format/sheet/rows.c src/format/sheet/sheet.c \
	src/store/behavior.c src/store/blob.c src/store/check.c src/store/codec.c src/store/compact.c \
	src/store/entry.c src/store/environment.h src/store/fit.c src/store/images.c src/store/job.c \
	src/store/label.c src/store/lock.c src/store/match.c src/store/model.c src/store/published.c \
	src/store/record.c src/store/recording.c src/store/result.c src/store/store.c src/store/survey.c \
	src/store/survey.h src/store/transaction.c src/store/triplets.c src/store/types.c \
	src/study/address.c src/study/analyses.c src/study/columns.h src/study/dim_columns.def src/study/model_columns.def \
	src/study/dim_tables.c \
	src/study/image_tables.c src/study/info.c src/study/job_table.c src/study/match_tables.c \
	src/study/model_tables.c src/study/originals.c src/study/request.c src/study/standing.c \
	src/study/study.c \
	src/study/labels/agreement.c src/study/labels/labels.c src/study/labels/offers.c \
	src/study/labels/rating.c src/study/labels/table.c src/study/labels/votes.c src/study/labels/votes.h \
	src/render/base64.c src/render/canvas.c src/render/cell_chart.c src/render/cell_frame.c \
	src/render/cell_marks.h src/render/cell_picture.c src/render/cell_points.c src/render/cell_shapes.c \
	src/render/cells.c src/render/figure.c src/render/figure_marks.c src/render/figure_marks.h \
	src/render/font.c src/render/line.c src/render/line.h src/render/palette.c src/render/protocol.c \
	src/render/sixel.c \
	src/export/figures.c src/export/files.c src/export/methods.c src/export/montage.c src/export/page.c \
	src/export/page.h src/export/panels.c src/export/release.c src/export/release_tables.c \
	src/export/release_tables.h src/export/report.c src/export/stamp.c src/export/tile.c \
	src/pipeline/behavior.c src/pipeline/embedding.c src/pipeline/metadata.c src/pipeline/project.c \
	src/pipeline/repair.c \
	src/pipeline/analysis/across.c src/pipeline/analysis/atlas.c src/pipeline/analysis/bandwidth.c \
	src/pipeline/analysis/behavior.c src/pipeline/analysis/binning.c src/pipeline/analysis/card.c \
	src/pipeline/analysis/cka.c src/pipeline/analysis/clusters.c src/pipeline/analysis/compare.c \
	src/pipeline/analysis/content.c src/pipeline/analysis/covariates.c src/pipeline/analysis/decoding.c \
	src/pipeline/analysis/distribution.c src/pipeline/analysis/encoding.c \
	src/pipeline/analysis/factorization.c src/pipeline/analysis/groupings.c \
	src/pipeline/analysis/groupings.h src/pipeline/analysis/halves.c src/pipeline/analysis/labels.c \
	src/pipeline/analysis/layers.c src/pipeline/analysis/metadata.c src/pipeline/analysis/model_set.c \
	src/pipeline/analysis/output.c src/pipeline/analysis/pairs.c src/pipeline/analysis/predictivity.c \
	src/pipeline/analysis/rsa.c src/pipeline/analysis/run.c src/pipeline/analysis/sensitivity.c \
	src/pipeline/analysis/shared.h src/pipeline/analysis/simulation.c src/pipeline/analysis/subspace.c \
	src/pipeline/analysis/triplets.c src/pipeline/analysis/work.c \
	src/pipeline/arrays/batch.c src/pipeline/arrays/batch.h src/pipeline/arrays/embeddings.c \
	src/pipeline/arrays/features.c src/pipeline/arrays/inputs.c src/pipeline/arrays/inputs.h \
	src/pipeline/arrays/pairing.c src/pipeline/arrays/twins.c src/pipeline/arrays/twins.h \
	src/pipeline/compute/compute.h src/pipeline/compute/fitting.c src/pipeline/compute/imported.c \
	src/pipeline/compute/model_work.c src/pipeline/compute/plan.c src/pipeline/compute/recording_model.c \
	src/pipeline/compute/run.c \
	src/pipeline/extract/extract.c src/pipeline/extract/feed.c src/pipeline/extract/feed.h \
	src/pipeline/extract/network.c src/pipeline/extract/pixels.c src/pipeline/extract/python.c \
	src/pipeline/extract/python.h src/pipeline/extract/run.h src/pipeline/extract/target.c \
	src/pipeline/extract/target.h \
	src/pipeline/images/import.c src/pipeline/images/listing.c src/pipeline/images/private.h \
	src/pipeline/images/table.c \
	src/pipeline/images/thumbnails.c \
	src/pipeline/labels/edit.c src/pipeline/labels/import.c src/pipeline/labels/private.h \
	src/pipeline/labels/rows.c \
	src/pipeline/match/ceiling.c src/pipeline/match/crew.c src/pipeline/match/match.c \
	src/pipeline/match/pairs.c src/pipeline/match/plan.c src/pipeline/match/plan.h \
	src/pipeline/match/scores.c \
	src/pipeline/neural/import.c src/pipeline/neural/neural.h src/pipeline/neural/rdm.c \
	src/pipeline/neural/responses.c src/pipeline/neural/sites.c src/pipeline/neural/trials.c \
	src/pipeline/release/images.c src/pipeline/release/import.c src/pipeline/release/layout.c \
	src/pipeline/release/layout.h src/pipeline/release/models.c src/pipeline/release/ratings.c \
	src/pipeline/release/release.h \
	src/pipeline/scenes/import.c src/pipeline/scenes/plan.c src/pipeline/scenes/plan.h \
	src/pipeline/scenes/render.c src/pipeline/scenes/scene.c src/pipeline/scenes/scene.h \
	src/pipeline/scenes/tables.c \
	src/pipeline/slurm/arrivals.c src/pipeline/slurm/client.c src/pipeline/slurm/files.c \
	src/pipeline/slurm/files.h src/pipeline/slurm/script.c src/pipeline/slurm/task.c \
	src/pipeline/triplets/concepts.c src/pipeline/triplets/concepts.h src/pipeline/triplets/import.c \
	src/cli/call.c src/cli/frame.h src/cli/help.c src/cli/parse.c src/cli/parts.c src/cli/reporter.c \
	src/cli/request.c src/cli/run.c

dimscope_SOURCES = \
	src/tui/action.c src/tui/action.h src/tui/actions.def src/tui/app.c src/tui/app.h src/tui/child.c \
	src/tui/child.h src/tui/complete.c src/tui/draw.c src/tui/export.c src/tui/frame.c src/tui/history.c \
	src/tui/line.c src/tui/navigate.c src/tui/perform.c src/tui/prompt.c src/tui/prompt.h \
	src/tui/refit.c src/tui/refresh.c src/tui/settings.c src/tui/settings.h src/tui/subject.c \
	src/tui/subject.h src/tui/work.c \
	src/tui/pane/chart.c src/tui/pane/choice.c src/tui/pane/gallery.c src/tui/pane/list.c \
	src/tui/pane/list_draw.c src/tui/pane/pane.c src/tui/pane/pane.h src/tui/pane/text.c \
	src/tui/term/detect.c src/tui/term/input.c src/tui/term/pictures.c src/tui/term/pictures.h \
	src/tui/term/signals.c src/tui/term/terminal.c src/tui/term/terminal.h \
	src/tui/view/analyses.c src/tui/view/behind.c src/tui/view/concept.c src/tui/view/derived.c \
	src/tui/view/dimension.c src/tui/view/dimensions.c src/tui/view/find.c src/tui/view/form.c \
	src/tui/view/form.h src/tui/view/help.c src/tui/view/jobs.c src/tui/view/layout.c \
	src/tui/view/models.c src/tui/view/overview.c src/tui/view/parts.c src/tui/view/rating.c \
	src/tui/view/recompute.c src/tui/view/result.c src/tui/view/view.c src/tui/view/view.h \
	src/cli/front/demo.c src/cli/front/explore.c src/cli/front/export.c src/cli/front/export.h \
	src/cli/front/export_embedding.c src/cli/front/export_figure.c src/cli/front/export_grid.c \
	src/cli/front/export_release.c src/cli/front/export_report.c src/cli/front/export_source.c \
	src/cli/front/export_table.c src/cli/front/info.c src/cli/front/jobs.c src/cli/front/labels.c \
	src/cli/front/list.c src/cli/front/main.c

dimscope_worker_SOURCES = \
	src/cli/worker/analyze.c src/cli/worker/check.c src/cli/worker/compact.c src/cli/worker/compute.c \
	src/cli/worker/compute_slurm.c src/cli/worker/compute_slurm.h src/cli/worker/extract.c \
	src/cli/worker/factorize.c src/cli/worker/import_behavior.c src/cli/worker/import_embedding.c \
	src/cli/worker/import_features.c src/cli/worker/import_images.c src/cli/worker/import_metadata.c \
	src/cli/worker/import_neural.c src/cli/worker/import_ratings.c src/cli/worker/import_release.c \
	src/cli/worker/import_scenes.c src/cli/worker/import_triplets.c src/cli/worker/job.c \
	src/cli/worker/job.h src/cli/worker/jobs_cancel.c src/cli/worker/jobs_slurm.c src/cli/worker/label.c \
	src/cli/worker/main.c src/cli/worker/project.c src/cli/worker/reference.c src/cli/worker/remove.c \
	src/cli/worker/rename.c src/cli/worker/scenes.c

UNIT_TESTS = \
	tests/unit/test_assign tests/unit/test_base tests/unit/test_chart tests/unit/test_describe \
	tests/unit/test_fuzz_inputs tests/unit/test_library tests/unit/test_picture tests/unit/test_rating \
	tests/unit/test_sheet tests/unit/test_statistics tests/unit/test_store tests/unit/test_table

EXTRA_DIST = \
	LICENSE README.md bootstrap include man/dimscope-keys.7.in man/dimscope.1.in man/make-keys-page.sh \
	man/make-page.sh share/demo/pack.py share/demo/rebuild share/packaging/control.in \
	share/packaging/copyright share/packaging/dimscope.pc.in share/packaging/make-deb.sh tests/bench \
	tests/cli tests/slurm.sh tests/stores tests/fuzz/inputs tests/fuzz/main.c \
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
dist_extract_DATA = \
	share/extract/layers.py \
	share/extract/main.py \
	share/extract/networks.py \
	share/extract/requirements.txt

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
PUBLIC_OBJECTS = $(filter-out src/base/parts.o src/base/process.o,$(filter $(PUBLIC_PARTS),$(libdimscope_a_OBJECTS)))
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

tests_unit_test_fuzz_inputs_SOURCES = tests/unit/test_fuzz_inputs.c tests/fuzz/targets.c tests/fuzz/targets.h \
	src/tui/action.c src/tui/settings.c
AM_CPPFLAGS += -DDS_FUZZ_INPUTS='"$(abs_srcdir)/tests/fuzz/inputs"'

# `make fuzz` runs every target, and `make fuzz-where` one. Findings land in build-fuzz/.
FUZZ_CC = clang
FUZZ_SECONDS = 600
FUZZ_CFLAGS = -std=c11 -pthread -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS = $(notdir $(wildcard $(srcdir)/tests/fuzz/inputs/*))
FUZZ_FILES = $(filter src/base/%.c src/format/%.c src/store/%.c src/table/%.c,$(libdimscope_a_SOURCES)) \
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
