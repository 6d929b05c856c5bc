libdimscope_a_SOURCES += \
	src/format/sheet/json.c \
	src/format/sheet/numbers.c \
	src/format/sheet/private.h \
	src/format/sheet/rows.c \
	src/format/sheet/sheet.c \
	src/pipeline/images/import.c \
	src/pipeline/images/listing.c \
	src/pipeline/images/private.h \
	src/pipeline/images/thumbnails.c \
	src/pipeline/labels/edit.c \
	src/pipeline/labels/import.c \
	src/pipeline/labels/private.h \
	src/pipeline/labels/rows.c \
	src/pipeline/metadata.c \
	src/pipeline/triplets/concepts.c \
	src/pipeline/triplets/concepts.h \
	src/pipeline/triplets/import.c \
	src/store/label.c \
	src/store/triplets.c \
	src/study/labels/agreement.c \
	src/study/labels/labels.c \
	src/study/labels/offers.c \
	src/study/labels/rating.c \
	src/study/labels/table.c \
	src/study/labels/votes.c \
	src/study/labels/votes.h \
	src/study/originals.c \
	src/table/column_list.h \
	src/table/query.c \
	src/table/table.c \
	src/table/where.c \
	src/table/write.c
dimscope_SOURCES += \
	src/cli/front/labels.c
dimscope_worker_SOURCES += \
	src/cli/worker/import_images.c \
	src/cli/worker/import_metadata.c \
	src/cli/worker/import_ratings.c \
	src/cli/worker/import_triplets.c \
	src/cli/worker/label.c
UNIT_TESTS += tests/unit/test_rating tests/unit/test_sheet tests/unit/test_table
