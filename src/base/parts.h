/* Where this installation, or the build tree, keeps its parts. */
#ifndef DIMSCOPE_BASE_PARTS_H
#define DIMSCOPE_BASE_PARTS_H

typedef enum {
    DS_FRONT_PROGRAM,
    DS_WORKER_PROGRAM,
    DS_COMPLETION_PROGRAM,
    DS_DATA_DIRECTORY, /* share/ */
    DS_FONT_FILE,
} ds_part;

/* An absolute path, which lives as long as the process. Not for use by two threads at once. */
const char *ds_part_path(ds_part part);

#endif
