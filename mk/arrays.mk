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

UNIT_TESTS += tests/unit/test_fuzz_inputs
tests_unit_test_fuzz_inputs_SOURCES = tests/unit/test_fuzz_inputs.c tests/fuzz/targets.c tests/fuzz/targets.h \
	src/tui/action.c src/tui/settings.c
AM_CPPFLAGS += -DDS_FUZZ_INPUTS='"$(abs_srcdir)/tests/fuzz/inputs"'
EXTRA_DIST += tests/fuzz/main.c tests/fuzz/inputs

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
