/* The HTML page of a report, and the files beside or within it. */
#ifndef DIMSCOPE_EXPORT_PAGE_H
#define DIMSCOPE_EXPORT_PAGE_H

#include "export/figures.h"
#include "export/montage.h"

#define DS_PAGE_NAME "index.html"

typedef struct {
    const ds_study *study;
    const char *folder; /* of its files; for a single page, a scratch folder that they pass through */
    bool is_single;     /* it holds its files */
    size_t held_bytes, left_out;
    ds_buffer html;
    ds_font *font;
    ds_tiles tiles; /* its study is NULL in a store without pictures */
} ds_page;

/* One figure or table. Its stamp is used up by showing it. */
typedef struct {
    const char *name; /* of its file, without the ending */
    const char *caption;
    ds_stamp stamp;
} ds_exhibit;

bool ds_page_start(ds_page *page, const char *title, ds_error *err);
/* A file of share/report, as the content of that element. */
bool ds_page_include(ds_page *page, const char *element, const char *name, ds_error *err);
bool ds_page_finish(ds_page *page, const char *path, ds_error *err);
/* Any text, as the content of that element. */
void ds_page_element(ds_page *page, const char *element, const char *text);
/* The first rows, in the page only. Columns with nothing in them are left out. */
void ds_page_rows(ds_page *page, const ds_table *table, size_t limit);

/* These write a file and show it. A chart with nothing in it is left out. */
bool ds_page_chart(ds_page *page, ds_exhibit *exhibit, const ds_figure *figure, ds_error *err);
bool ds_page_montage(ds_page *page, ds_exhibit *exhibit, const ds_montage *montage, ds_montage_format format,
                     ds_error *err);
bool ds_page_table(ds_page *page, ds_exhibit *exhibit, const ds_table *table, bool open, ds_error *err);

#endif
