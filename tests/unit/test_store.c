/* Records, blobs and transactions, on a real store in a temporary folder. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/random.h"
#include "base/small.h"
#include "store/check.h"
#include "store/model.h"
#include "store/result.h"

enum { BLOB_SIZE = 9 << 20 }; /* more than one transaction's worth, and than the first map */

typedef struct {
    char folder[PATH_MAX];
    ds_store *store;
    ds_arena arena;
    ds_error err;
    char *bytes;
} fixture;

static int open_store(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    snprintf(f->folder, sizeof f->folder, "%s/dimscope-test-XXXXXX", P_tmpdir);
    if (!mkdtemp(f->folder) || !(f->store = ds_store_open(f->folder, DS_CREATE, NULL, &f->err)) ||
        !(f->bytes = ds_new(&f->arena, char, BLOB_SIZE, &f->err)))
        return -1;
    ds_random random = ds_random_start(1, 0);
    for (size_t i = 0; i < BLOB_SIZE; i++)
        f->bytes[i] = (char)ds_random_next(&random);
    return 0;
}

static int remove_store(void **state)
{
    static const char *const files[] = {"data.mdb", "lock.mdb", "locks"};
    fixture *f = *state;
    ds_store_close(f->store);
    char path[PATH_MAX];
    for (size_t i = 0; i < DS_COUNT(files); i++)
        if (ds_path_join(path, f->folder, files[i], &f->err))
            unlink(path);
    int status = rmdir(f->folder);
    ds_arena_free(&f->arena);
    free(f);
    return status;
}

static bool can_read(fixture *f, const ds_blob *blob)
{
    char byte = 0;
    return ds_blob_read(f->store, blob, 0, 1, &byte, &f->err);
}

static void put_features(fixture *f, uint64_t model, ds_blob values)
{
    ds_features_record features = {.model = model, .values = values};
    assert_true(ds_record_put(f->store, &ds_features_type, &features, &f->err));
}

static void any_range_of_a_blob_reads_back_however_it_was_written(void **state)
{
    fixture *f = *state;
    ds_random random = ds_random_start(2, 0);
    ds_blob whole, pieces;
    assert_true(ds_blob_write(f->store, f->bytes, BLOB_SIZE, &whole, &f->err));
    ds_blob_writer *writer = ds_blob_begin(f->store, &f->err);
    for (size_t at = 0, size = 0; at < BLOB_SIZE; at += size) {
        size = ds_random_below(&random, 200000);
        size = DS_MIN(size, BLOB_SIZE - at);
        assert_true(ds_blob_append(writer, f->bytes + at, size, &f->err));
    }
    assert_true(ds_blob_end(writer, true, &pieces, &f->err));
    assert_int_equal(whole.hash, pieces.hash);
    assert_int_equal(whole.hash, ds_blob_hash_of(f->bytes, BLOB_SIZE));

    char *out = ds_new(&f->arena, char, 200000, &f->err);
    for (int trial = 0; trial < 200; trial++) {
        size_t size = ds_random_below(&random, 200000), at = ds_random_below(&random, BLOB_SIZE - size);
        assert_true(ds_blob_read(f->store, &pieces, at, size, out, &f->err));
        assert_int_equal(memcmp(out, f->bytes + at, size), 0);
    }
    assert_false(ds_blob_read(f->store, &pieces, BLOB_SIZE - 1, 2, out, &f->err));
}

static void a_column_of_a_blob_reads_back_unless_its_hash_differs(void **state)
{
    fixture *f = *state;
    ds_blob blob;
    assert_true(ds_blob_write(f->store, f->bytes, BLOB_SIZE, &blob, &f->err));

    /* The widest rows pass over whole chunks. */
    const size_t widths[] = {1, 7, 16, 40000};
    for (size_t i = 0; i < DS_COUNT(widths); i++) {
        size_t width = widths[i], rows = BLOB_SIZE / sizeof(float) / width, last = width - 1;
        float *column = ds_new(&f->arena, float, rows, &f->err);
        float *out = ds_new(&f->arena, float, 2 * rows, &f->err);
        for (size_t row = 0; row < rows; row++)
            memcpy(&column[row], f->bytes + (row * width + last) * sizeof(float), sizeof(float));
        uint64_t hash = ds_hash_bytes(0, column, rows * sizeof(float));

        assert_true(ds_blob_read_column(f->store, &blob, rows, width, last, hash, out, &f->err));
        assert_memory_equal(out, column, rows * sizeof(float));
        assert_false(ds_blob_read_column(f->store, &blob, rows, width, last, hash + 1, out, &f->err));
        assert_non_null(strstr(f->err.message, "checksum"));
        assert_false(ds_blob_read_column(f->store, &blob, 2 * rows, width, last, hash, out, &f->err));
    }
}

/* Row i has the concept i / 100 and the name "i", but for a stray one near the end. */
static const ds_table *table_of_concepts(fixture *f, size_t rows)
{
    const ds_column columns[] = {{.name = "concept"}, {.name = "name", .type = DS_COLUMN_TEXT}};
    ds_table *table = ds_table_new(&f->arena, columns, DS_COUNT(columns), &f->err);
    for (size_t row = 0; row < rows; row++) {
        size_t concept = row == 4500 ? 20 : row / 100;
        ds_table_add_row(table);
        ds_table_put_number(table, (double)concept);
        ds_table_put_text(table, ds_format(&f->arena, "%zu", row));
    }
    return table;
}

static const char *names_of_concept(fixture *f, const ds_table *table, double concept)
{
    const char *names = "";
    for (size_t row = 0; row < table->row_count; row++) {
        if (ds_table_number(table, row, 0) == concept)
            names = ds_format(&f->arena, "%s %s", names, ds_table_text(table, row, 1));
    }
    return names;
}

static void the_long_table_of_a_result_can_be_read_in_parts(void **state)
{
    fixture *f = *state;
    ds_result_table tables[] = {{"before", "", table_of_concepts(f, 3)},
                                {"long", "", table_of_concepts(f, 5000)},
                                {"after", "", table_of_concepts(f, 4)}};
    ds_result_record written = {.analysis = 1}, *record = NULL;
    assert_true(ds_result_write(f->store, &written, &(ds_result){DS_COUNT(tables), tables}, &f->err));
    assert_true(ds_record_get(f->store, &ds_result_type, written.key, &f->arena, &record, &f->err));

    ds_result read;
    assert_true(ds_result_read_sparing(f->store, record, "before", &read, &f->arena, &f->err));
    assert_int_equal(read.tables[1].table->row_count, 5000);
    assert_true(ds_result_read_sparing(f->store, record, "before|long", &read, &f->arena, &f->err));
    assert_int_equal(read.tables[1].table->row_count, 0);
    assert_string_equal(names_of_concept(f, read.tables[2].table, 0), " 0 1 2 3");

    for (int concept = -1; concept <= 50; concept ++) {
        const ds_table *part =
            ds_result_read_around(f->store, record, &read.tables[1], concept, &f->arena, &f->err);
        assert_true(part->row_count < 5000);
        assert_string_equal(names_of_concept(f, part, concept),
                            names_of_concept(f, tables[1].table, concept));
    }
}

static void a_blob_goes_with_its_last_user(void **state)
{
    fixture *f = *state;
    ds_blob blob;
    assert_true(ds_blob_write(f->store, f->bytes, 100, &blob, &f->err));
    put_features(f, 1, blob);
    put_features(f, 2, blob);
    put_features(f, 2, blob);
    assert_true(ds_record_delete_model(f->store, 1, &f->err));
    assert_true(can_read(f, &blob));
    assert_true(ds_record_delete_model(f->store, 2, &f->err));
    assert_false(can_read(f, &blob));
}

static void an_unpublished_blob_is_no_damage_and_is_swept(void **state)
{
    fixture *f = *state;
    ds_blob kept, abandoned;
    assert_true(ds_blob_write(f->store, f->bytes, 100, &kept, &f->err));
    assert_true(ds_blob_write(f->store, f->bytes, 100, &abandoned, &f->err));
    put_features(f, 1, kept);
    ds_store_audit audit;
    assert_true(ds_store_check(f->store, &audit, &f->arena, NULL, &f->err));
    assert_int_equal(audit.count, 0);
    ds_store_close(f->store);
    assert_non_null(f->store = ds_store_open(f->folder, DS_READ, NULL, &f->err));
    assert_true(can_read(f, &kept));
    assert_false(can_read(f, &abandoned));
}

static bool add_then_fail(ds_store *store, void *arena, ds_error *err)
{
    ds_model_record *model = NULL;
    return ds_model_ensure(store, "ant", false, arena, &model, err) && ds_fail(err, "on purpose");
}

static void a_failed_transaction_leaves_nothing(void **state)
{
    fixture *f = *state;
    assert_false(ds_store_write(f->store, add_then_fail, &f->arena, &f->err));
    assert_string_equal(f->err.message, "on purpose");
    ds_model_record *model = NULL;
    uint64_t generation = 1;
    assert_true(ds_model_find(f->store, "ant", &f->arena, &model, &f->err));
    assert_null(model);
    assert_true(ds_store_generation(f->store, &generation, &f->err));
    assert_int_equal(generation, 0);
}

static bool replace_model(fixture *f, const ds_model_record *seen, const ds_model_record *model)
{
    if (!ds_record_require_unchanged(f->store, &ds_model_type, model->key, seen, &f->err))
        return false;
    return ds_record_put(f->store, &ds_model_type, model, &f->err);
}

static void a_slower_write_does_not_undo_a_faster_one(void **state)
{
    fixture *f = *state;
    ds_model_record first = {.id = 1, .name = "ant"};
    ds_model_record faster = {.id = 1, .name = "bee"};
    ds_model_record slower = {.id = 1, .name = "ant", .outside = true};

    assert_true(replace_model(f, NULL, &first));
    assert_false(replace_model(f, NULL, &slower));
    assert_true(replace_model(f, &first, &faster));
    assert_false(replace_model(f, &first, &slower));
    assert_non_null(strstr(f->err.message, "meanwhile"));
    assert_non_null(ds_model_require(f->store, "bee", &f->arena, &f->err));

    assert_true(ds_record_delete_model(f->store, 1, &f->err));
    assert_false(replace_model(f, &faster, &slower));
}

static void every_cut_off_record_is_refused(void **state)
{
    fixture *f = *state;
    ds_model_record model = {.name = "ant", .metadata_count = 1, .metadata = &(ds_metadatum){"size", "9"}};
    ds_buffer bytes = {0};
    ds_model_type.code(&(ds_codec){.out = &bytes, .arena = &f->arena, .err = &f->err}, &model);

    /* Without its last field, it is whole in format 1. */
    size_t older_size = bytes.size - sizeof model.vouched;
    for (size_t size = 0; size <= bytes.size; size++) {
        ds_model_record read = {0};
        ds_codec codec = {.in = bytes.data, .left = size, .arena = &f->arena, .err = &f->err};
        ds_model_type.code(&codec, &read);
        assert_int_equal(codec.failed, size < older_size);
        if (!codec.failed)
            assert_string_equal(ds_model_metadata(&read, "SIZE"), "9");
    }
    ds_buffer_free(&bytes);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, open_store, remove_store)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(any_range_of_a_blob_reads_back_however_it_was_written),
        WITH_STORE(a_column_of_a_blob_reads_back_unless_its_hash_differs),
        WITH_STORE(the_long_table_of_a_result_can_be_read_in_parts),
        WITH_STORE(a_blob_goes_with_its_last_user),
        WITH_STORE(an_unpublished_blob_is_no_damage_and_is_swept),
        WITH_STORE(a_failed_transaction_leaves_nothing),
        WITH_STORE(a_slower_write_does_not_undo_a_faster_one),
        WITH_STORE(every_cut_off_record_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
