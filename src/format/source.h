/* Bytes from a file, a zip member or memory; and a folder tree or a zip as one kind of listing. */
#ifndef DIMSCOPE_FORMAT_SOURCE_H
#define DIMSCOPE_FORMAT_SOURCE_H

#include <stdint.h>

#include "dimscope/base/memory.h"
#include "format/file_type.h"

/* The most that one zip member may inflate to. */
#define DS_INFLATED_LIMIT ((uint64_t)256 << 30)
enum { DS_TREE_FILE_LIMIT = 20000000, DS_TREE_DEPTH_LIMIT = 32 };

typedef struct ds_source ds_source;
typedef struct ds_tree ds_tree;

/* A pipe is first copied to a temporary file. */
ds_source *ds_source_open(const char *path, ds_error *err);
/* The bytes must outlive the source. */
ds_source *ds_source_of_bytes(const char *name, const void *bytes, size_t size, ds_error *err);
/* Takes NULL. */
void ds_source_close(ds_source *source);

/* For messages: "a.npy", or "release.zip/data/w.npz/w.npy". */
const char *ds_source_name(const ds_source *source);
uint64_t ds_source_size(const ds_source *source);
ds_file_type ds_source_type(const ds_source *source);

/* Exactly `size` bytes; fewer is an error. Going backwards in a compressed member inflates it, once,
 * into a temporary file. */
bool ds_source_read(ds_source *source, uint64_t offset, void *out, size_t size, ds_error *err);
/* All of it, followed by a zero byte. More than `limit` is refused before anything is allocated. */
void *ds_source_load(ds_source *source, uint64_t limit, ds_arena *arena, size_t *size, ds_error *err);
/* A path, valid while the source is open, for libraries that take nothing else. A zip member is
 * copied to a temporary file for it. */
const char *ds_source_path(ds_source *source, ds_error *err);

/* Lists the files below a folder (following links) or in a zip, in byte order of their paths' parts,
 * so "a/x" comes before "a-b/x". Dot files, dot folders, __MACOSX, Thumbs.db and desktop.ini are left out. */
ds_tree *ds_tree_open(const char *path, ds_error *err);
/* The members of a zip that may itself be a member. Takes the source, even on failure. */
ds_tree *ds_tree_of_source(ds_source *source, ds_error *err);
/* Takes NULL. Close its sources first. */
void ds_tree_close(ds_tree *tree);

const char *ds_tree_name(const ds_tree *tree);
bool ds_tree_is_zip(const ds_tree *tree);
size_t ds_tree_count(const ds_tree *tree);
/* How many files and dot folders were left out. */
size_t ds_tree_hidden(const ds_tree *tree);
/* Relative to the top, with '/' between parts. Lives as long as the tree. */
const char *ds_tree_path(const ds_tree *tree, size_t index);
/* The index of exactly that path, or DS_NONE. */
size_t ds_tree_find(const ds_tree *tree, const char *path);

/* The sources of one zip may be used by only one thread at a time. */
ds_source *ds_tree_source(ds_tree *tree, size_t index, ds_error *err);
/* As ds_source_load. Several threads may call it at once, each with its own arena. */
void *ds_tree_load(ds_tree *tree, size_t index, uint64_t limit, ds_arena *arena, size_t *size, ds_error *err);

#endif
