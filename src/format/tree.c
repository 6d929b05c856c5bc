#include "format/source.h"

#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "format/source_private.h"

typedef struct {
    const char *path;
    uint64_t member; /* its index in the zip */
} entry;

struct ds_tree {
    ds_arena arena;
    const char *name;
    entry *entries;
    size_t count, hidden;
    ds_source *source; /* of the zip */
    zip_t *archive;
    pthread_mutex_t lock; /* of the zip */
};

/* A folder that is being listed, and through `parent` those above it. */
typedef struct folder {
    const struct folder *parent;
    struct stat status;
    size_t depth;
} folder;

static ds_tree *new_tree(const char *name)
{
    ds_arena arena = {0};
    ds_tree *tree = ds_one(&arena, ds_tree);
    const char *copy = ds_copy_text(&arena, name);
    *tree = (ds_tree){.arena = arena, .name = copy, .lock = PTHREAD_MUTEX_INITIALIZER};
    return tree;
}

void ds_tree_close(ds_tree *tree)
{
    if (!tree)
        return;

    if (tree->archive)
        zip_discard(tree->archive);
    ds_source_close(tree->source);
    ds_arena_free(&tree->arena);
}

/* A slash comes before every other character, but after the end. */
static int rank_of(char character)
{
    return character == '/' ? 1 : 2 * (unsigned char)character;
}

static int compare_entries(const void *left, const void *right)
{
    const char *a = ((const entry *)left)->path, *b = ((const entry *)right)->path;
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return rank_of(*a) - rank_of(*b);
}

static ds_tree *finish_listing(ds_tree *tree, bool ok)
{
    if (!ok) {
        ds_tree_close(tree);
        return NULL;
    }

    if (tree->count)
        qsort(tree->entries, tree->count, sizeof *tree->entries, compare_entries);
    return tree;
}

/* `part` ends at a slash or at the end. */
static bool is_hidden(const char *part)
{
    /* The store may lie in the tree, and to open and close its lock.mdb would drop this process's locks. */
    static const char *const clutter[] = {"__MACOSX", "Thumbs.db", "desktop.ini", "lock.mdb"};
    size_t length = strcspn(part, "/");
    for (size_t i = 0; i < DS_COUNT(clutter); i++)
        if (length == strlen(clutter[i]) && !strncasecmp(part, clutter[i], length))
            return true;
    return *part == '.';
}

/* `path` is in the tree's arena. */
static bool add_entry(ds_tree *tree, const char *path, uint64_t member, ds_error *err)
{
    if (tree->count == DS_TREE_FILE_LIMIT)
        return ds_fail(err, "%s holds more than the limit of %s files", tree->name,
                       ds_count_text(DS_TREE_FILE_LIMIT).text);

    tree->entries = ds_arena_grow(&tree->arena, tree->entries, tree->count, sizeof *tree->entries, err);
    if (!tree->entries)
        return false;
    tree->entries[tree->count++] = (entry){path, member};
    return true;
}

static bool list_folder(ds_tree *tree, const char *prefix, const folder *here, ds_error *err);

static bool list_item(ds_tree *tree, const char *relative, const folder *parent, ds_error *err)
{
    char path[PATH_MAX];
    folder item = {.parent = parent, .depth = parent->depth + 1};
    if (!ds_path_join(path, tree->name, relative, err))
        return false;

    /* A broken link is listed, so that its reader can say what is wrong with it. */
    if (stat(path, &item.status) || S_ISREG(item.status.st_mode))
        return add_entry(tree, relative, 0, err);
    if (!S_ISDIR(item.status.st_mode))
        return true;

    for (; parent; parent = parent->parent)
        if (parent->status.st_dev == item.status.st_dev && parent->status.st_ino == item.status.st_ino)
            return ds_fail(err, "%s is a link to a folder that holds it; remove the link", path);
    if (item.depth > DS_TREE_DEPTH_LIMIT)
        return ds_fail(err, "%s is past the limit of %d nested folders", path, DS_TREE_DEPTH_LIMIT);
    return list_folder(tree, relative, &item, err);
}

static bool list_name(ds_tree *tree, const char *prefix, const struct dirent *item, const folder *here,
                      ds_error *err)
{
    if (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0)
        return true;
    if (is_hidden(item->d_name)) {
        tree->hidden++;
        return true;
    }

    char *relative = ds_arena_format(&tree->arena, err, "%s%s%s", prefix, *prefix ? "/" : "", item->d_name);
    if (!relative)
        return false;
    if (item->d_type == DT_REG)
        return add_entry(tree, relative, 0, err);
    return list_item(tree, relative, here, err);
}

static bool list_folder(ds_tree *tree, const char *prefix, const folder *here, ds_error *err)
{
    char path[PATH_MAX];
    if (!ds_path_join(path, tree->name, prefix, err))
        return false;
    DIR *directory = opendir(path);
    if (!directory)
        return ds_fail_errno(err, "cannot list %s", path);

    bool ok = true;
    for (const struct dirent *item = readdir(directory); ok && item; item = readdir(directory))
        ok = list_name(tree, prefix, item, here, err);
    closedir(directory);
    return ok;
}

static bool list_member(ds_tree *tree, uint64_t member, ds_error *err)
{
    const char *name = zip_get_name(tree->archive, member, 0);
    if (!name)
        return ds_fail(err, "cannot list %s: %s", tree->name, zip_strerror(tree->archive));
    char *path = ds_arena_text(&tree->arena, name, err);
    if (!path)
        return false;

    /* Some Windows tools write their own slashes. */
    for (char *at = path; *at; at++)
        if (*at == '\\')
            *at = '/';
    while (*path == '/' || ds_text_starts(path, "./"))
        path++;
    if (!*ds_path_name(path))
        return true;

    for (const char *part = path; *part; part += strspn(part, "/")) {
        if (is_hidden(part)) {
            tree->hidden++;
            return true;
        }
        part += strcspn(part, "/");
    }
    return add_entry(tree, path, member, err);
}

static bool list_zip(ds_tree *tree, ds_error *err)
{
    ds_file_type type = ds_source_type(tree->source);
    if (type != DS_FILE_ZIP)
        return ds_fail(err, "%s is neither a folder nor a zip archive: it is %s%s", tree->name,
                       ds_file_type_name(type), ds_file_type_advice(type));
    tree->archive = ds_source_open_zip(tree->source, err);
    if (!tree->archive)
        return false;

    for (zip_int64_t i = 0; i < zip_get_num_entries(tree->archive, 0); i++)
        if (!list_member(tree, (uint64_t)i, err))
            return false;
    return true;
}

ds_tree *ds_tree_of_source(ds_source *source, ds_error *err)
{
    ds_tree *tree = new_tree(ds_source_name(source));
    tree->source = source;
    return finish_listing(tree, list_zip(tree, err));
}

ds_tree *ds_tree_open(const char *path, ds_error *err)
{
    folder top = {0};
    if (stat(path, &top.status) || !S_ISDIR(top.status.st_mode)) {
        ds_source *source = ds_source_open(path, err);
        return source ? ds_tree_of_source(source, err) : NULL;
    }

    ds_tree *tree = new_tree(path);
    return finish_listing(tree, list_folder(tree, "", &top, err));
}

const char *ds_tree_name(const ds_tree *tree)
{
    return tree->name;
}

bool ds_tree_is_zip(const ds_tree *tree)
{
    return tree->archive;
}

size_t ds_tree_count(const ds_tree *tree)
{
    return tree->count;
}

size_t ds_tree_hidden(const ds_tree *tree)
{
    return tree->hidden;
}

const char *ds_tree_path(const ds_tree *tree, size_t index)
{
    return tree->entries[index].path;
}

size_t ds_tree_find(const ds_tree *tree, const char *path)
{
    if (!tree->count)
        return DS_NONE;
    const entry *found =
        bsearch(&(entry){path, 0}, tree->entries, tree->count, sizeof *found, compare_entries);
    return found ? (size_t)(found - tree->entries) : DS_NONE;
}

ds_source *ds_tree_source(ds_tree *tree, size_t index, ds_error *err)
{
    char path[PATH_MAX];
    if (!ds_path_join(path, tree->name, tree->entries[index].path, err))
        return NULL;

    if (tree->archive)
        return ds_source_of_member(path, tree->archive, tree->entries[index].member, err);
    return ds_source_open(path, err);
}

void *ds_tree_load(ds_tree *tree, size_t index, uint64_t limit, ds_arena *arena, size_t *size, ds_error *err)
{
    if (tree->archive)
        pthread_mutex_lock(&tree->lock);

    ds_source *source = ds_tree_source(tree, index, err);
    void *bytes = source ? ds_source_load(source, limit, arena, size, err) : NULL;
    ds_source_close(source);

    if (tree->archive)
        pthread_mutex_unlock(&tree->lock);
    return bytes;
}
