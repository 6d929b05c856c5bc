#include "study/outputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "store/behavior.h"
#include "store/fit.h"
#include "store/images.h"
#include "store/input.h"
#include "store/model.h"
#include "store/recording.h"
#include "store/triplets.h"

/* A stamp is near the start of its file, but may follow the names of thousands of fits or columns. */
enum { HEAD_SIZE = 1 << 20 };

/* Whether the start of a file has these bytes. With `in_first_line`, the first line must. */
static bool head_has(const char *path, const char *mark, size_t mark_size, bool in_first_line)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;

    ds_arena arena = {0};
    ds_error ignored;
    char *head = ds_new(&arena, char, HEAD_SIZE, &ignored);
    size_t size = head ? fread(head, 1, HEAD_SIZE, file) : 0;
    fclose(file);

    const char *line_end = size && in_first_line ? memchr(head, '\n', size) : NULL;
    if (line_end)
        size = (size_t)(line_end - head) + 1;

    bool found = size && memmem(head, size, mark, mark_size);
    ds_arena_free(&arena);
    return found;
}

static bool bears_stamp(const char *path)
{
#define MARK(text) text, sizeof(text) - 1
    if (ds_text_ends(path, ".png"))
        return head_has(path, MARK("tEXtSoftware\0" PACKAGE_NAME " "), false);
    if (ds_text_ends(path, ".svg"))
        return head_has(path, MARK("\nSoftware: " PACKAGE_NAME " "), false);
    if (ds_text_ends(path, ".html"))
        return head_has(path, MARK("<meta name=\"generator\" content=\"" PACKAGE_NAME " "), false);

    /* A spreadsheet that has saved the table since has added columns, or changed the line ends. */
    return head_has(path, MARK("export_fit,export_command\n"), true);
#undef MARK
}

/* Saving labels over the file that they were last restored from is how they are backed up. */
static bool is_backup_of_labels(const char *path)
{
    static const char column[] = "column_hash";
    return head_has(path, column, strlen(column), true);
}

/* The file that FILE or FILE:VARIABLE names, without links. */
static bool resolve(const char *source, char resolved[PATH_MAX])
{
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s", source);

    while (!ds_is_regular_file(file)) {
        if (!ds_text_cut(file, ":"))
            return false;
    }
    return realpath(file, resolved) != NULL;
}

bool ds_remember_input(ds_store *store, const char *word, ds_error *err)
{
    char path[PATH_MAX];
    if (!resolve(word, path) || is_backup_of_labels(path))
        return true;

    ds_arena arena = {0};
    ds_input_file_record record = {.key = DS_KEY(ds_hash_text(0, path)), .path = path};
    ds_input_file_record *known = NULL;
    bool ok = ds_record_get(store, &ds_input_file_type, record.key, &arena, &known, err);
    if (ok && !known)
        ok = ds_record_put(store, &ds_input_file_type, &record, err);

    ds_arena_free(&arena);
    return ok;
}

/* The records that say which file they came from. */
static const struct {
    const ds_record_type *type;
    size_t source; /* the offset of that text */
    const char *role;
} SOURCES[] = {
    {&ds_features_type, offsetof(ds_features_record, source), "features"},
    {&ds_origin_type, offsetof(ds_origin_record, source), "an embedding"},
    {&ds_recording_type, offsetof(ds_recording_record, source), "a recording"},
    {&ds_triplets_type, offsetof(ds_triplets_record, source), "triplets"},
    {&ds_behavior_type, offsetof(ds_behavior_record, source), "trials"},
    {&ds_images_type, offsetof(ds_images_record, root), "pictures"},
    {&ds_input_file_type, offsetof(ds_input_file_record, path), "data"},
};

static bool fail_as_input(const char *path, const char *role, ds_error *err)
{
    return ds_fail(err, "%s is an input of this study, which imported %s from it; write to another file",
                   path, role);
}

static bool check_sources(ds_store *store, const char *path, ds_arena *arena, ds_error *err)
{
    for (size_t kind = 0; kind < DS_COUNT(SOURCES); kind++) {
        const ds_record_type *type = SOURCES[kind].type;
        char *records = NULL;
        size_t count = 0;
        if (!ds_record_list(store, type, DS_KEY(0), 0, arena, &records, &count, err))
            return false;

        for (size_t i = 0; i < count; i++) {
            const char *source = NULL;
            memcpy(&source, records + i * type->size + SOURCES[kind].source, sizeof source);

            char file[PATH_MAX];
            if (source && resolve(source, file) && ds_is_same_file(file, path))
                return fail_as_input(path, SOURCES[kind].role, err);
        }
    }
    return true;
}

static bool is_original(const ds_images_record *images, const char *path)
{
    for (size_t row = 0; row < images->count; row++) {
        const char *original = images->paths[row];
        if (*original == '/' && ds_is_same_file(original, path))
            return true;

        char whole[PATH_MAX];
        ds_error too_long;
        bool is_under_root = *original && *original != '/' && *images->root;
        if (is_under_root && ds_path_join(whole, images->root, original, &too_long) &&
            ds_is_same_file(whole, path))
            return true;
    }
    return false;
}

static bool check_pictures(ds_store *store, const char *path, ds_arena *arena, ds_error *err)
{
    /* Looking at every original is slow on a network, and these are none. */
    if (ds_text_ends(path, ".csv") || ds_text_ends(path, ".npy") || bears_stamp(path))
        return true;

    ds_images_record *sets = NULL;
    size_t count = 0;
    if (!ds_record_list(store, &ds_images_type, DS_KEY(0), 0, arena, &sets, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (is_original(&sets[i], path))
            return fail_as_input(path, "a picture", err);
    }
    return true;
}

static bool is_part_of_store(const ds_store *store, const char *path)
{
    static const char *const parts[] = {"data.mdb", "lock.mdb"};
    for (size_t i = 0; i < DS_COUNT(parts); i++) {
        char part[PATH_MAX];
        ds_error too_long;
        if (ds_path_join(part, ds_store_path(store), parts[i], &too_long) && ds_is_same_file(part, path))
            return true;
    }
    return false;
}

bool ds_check_named_output(ds_store *store, const char *path, ds_error *err)
{
    if (!store || !ds_is_regular_file(path))
        return true;
    if (is_part_of_store(store, path))
        return ds_fail(err, "%s holds a store; write to another file", path);

    ds_arena arena = {0};
    bool ok = check_sources(store, path, &arena, err);
    if (ok)
        ok = check_pictures(store, path, &arena, err);

    ds_arena_free(&arena);
    return ok;
}

bool ds_fail_foreign_output(const char *path, ds_error *err)
{
    return ds_fail(err, "%s is in the way, and is not as dimscope wrote it; move it, or write elsewhere",
                   path);
}

bool ds_check_side_output(const char *path, ds_error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (ds_is_regular_file(path) && bears_stamp(path))
        return true;
    return ds_fail_foreign_output(path, err);
}
