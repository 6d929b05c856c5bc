/* The dimensions of a single-page report, as data for share/report/browser.js. */
#include "export/report_parts.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "catalog/dims.h"
#include "export/files.h"
#include "export/report_pictures.h"
#include "study/names.h"
#include "study/scores.h"
#include "study/tables.h"

/* With the page's room for exhibits and pictures, this keeps 162 models of 50 dimensions under 50 MB. */
enum { MOST_MATCHES = 200000 };

static const char COLUMNS[] = "model,dim,universality,universality_low,universality_high,presence,"
                              "recurrence,eta2,label,top_categories";

static const char GLOSSARY[] =
    "<p class=\"terms\"><b>name</b>: the author's note, or the term that correlates best with the loadings. "
    "<b>presence</b>: the share of its variance that another model's dimensions explain. "
    "<b>recurrence</b>: the share of the model's other fits in which it comes back. "
    "<b>η²</b>: the share of its variance that lies between categories.</p>\n";

static const char CONTROLS[] =
    "<noscript><p>This part needs JavaScript.</p></noscript>\n"
    "<p><input id=\"search\" type=\"search\" placeholder=\"Search by name, category or model\" "
    "aria-label=\"Search\"> <span id=\"count\"></span></p>\n"
    "<div class=\"rows\"><table id=\"list\"></table><button id=\"more\">List more</button></div>\n"
    "<dialog id=\"opened\"><form method=\"dialog\"><button>Close</button></form>\n"
    "<h3 id=\"title\"></h3><p id=\"facts\"></p><div id=\"grid\" class=\"grid\"></div>\n"
    "<table><thead><tr><th class=\"t\">match</th><th class=\"t\">name</th><th>cos²</th><th>presence</th>"
    "<th class=\"t\">relation</th><th></th></tr></thead><tbody id=\"matches\"></tbody></table></dialog>\n";

typedef struct {
    ds_page *page;
    ds_arena *arena;
    ds_buffer json;

    ds_page_pictures pictures;
    size_t matches; /* of each dimension */
} browser;

static const char *comma_before(size_t index)
{
    return index ? "," : "";
}

static void put_number(ds_buffer *json, double value)
{
    if (isfinite(value))
        ds_buffer_format(json, ",%.3g", value);
    else
        ds_buffer_text(json, ",null");
}

static void put_text(ds_buffer *json, const char *text)
{
    ds_buffer printable = {0};
    ds_text_printable(&printable, text);

    json_t *string = json_string(ds_buffer_string(&printable));
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    if (quoted)
        ds_buffer_text(json, quoted);
    json->failed |= !quoted || printable.failed;

    free(quoted);
    json_decref(string);
    ds_buffer_free(&printable);
}

static void put_grids(browser *b)
{
    ds_buffer_text(&b->json, ",\"tops\":[");
    for (size_t i = 0; i < b->pictures.grid_count; i++) {
        const ds_top_list *top = &b->pictures.grids[i];
        ds_buffer_format(&b->json, "%s[", comma_before(i));
        for (size_t k = 0; k < DS_MIN(top->count, b->pictures.tiles); k++) {
            ds_buffer_format(&b->json, "%s[%u", comma_before(k), (unsigned)top->rows[k]);
            put_number(&b->json, top->loadings[k]);
            ds_buffer_text(&b->json, "]");
        }
        ds_buffer_text(&b->json, "]");
    }
    ds_buffer_text(&b->json, "]");
}

static void put_images(browser *b)
{
    const ds_images_record *images = b->page->study->images;
    ds_buffer_format(&b->json, ",\"areTexts\":%s", images->are_texts ? "true" : "false");
    if (b->pictures.first)
        ds_buffer_format(&b->json, ",\"firstJpeg\":\"%s\"", b->pictures.first);

    size_t count = 0;
    ds_buffer_text(&b->json, ",\"images\":{");
    for (size_t row = 0; row < images->count; row++) {
        ds_page_jpeg jpeg = b->pictures.jpegs[row];
        if (!jpeg.rest)
            continue;

        ds_buffer_format(&b->json, "%s\"%zu\":[", comma_before(count), row);
        put_text(&b->json, images->filenames[row]);
        ds_buffer_format(&b->json, ",%zu,\"%s\"]", jpeg.shared, jpeg.rest);
        count++;
    }
    ds_buffer_text(&b->json, "}");
}

typedef struct {
    size_t model;
    double cos2; /* -1 without a partner */
} ranked_match;

static int best_first(const void *left, const void *right)
{
    const ranked_match *a = left, *b = right;
    if (a->cos2 != b->cos2)
        return DS_COMPARE(b->cos2, a->cos2);
    return DS_COMPARE(a->model, b->model);
}

static void put_dim_matches(browser *b, const ds_pair_side *sides, size_t dim, ranked_match *ranked)
{
    size_t count = 0;
    for (size_t i = 0; i < b->page->study->model_count; i++) {
        if (sides[i].partner)
            ranked[count++] = (ranked_match){i, sides[i].partner[dim] < 0 ? -1 : sides[i].cos2[dim]};
    }
    qsort(ranked, count, sizeof *ranked, best_first);

    ds_buffer_text(&b->json, "[");
    for (size_t k = 0; k < DS_MIN(count, b->matches); k++) {
        const ds_pair_side *side = &sides[ranked[k].model];
        ds_holding holding = ds_holding_of(side, dim);

        ds_buffer_format(&b->json, "%s[%zu,%d", comma_before(k), ranked[k].model, (int)side->partner[dim]);
        put_number(&b->json, ranked[k].cos2);
        put_number(&b->json, holding.presence);
        ds_buffer_format(&b->json, ",%d]", (int)holding.relation);
    }
    ds_buffer_text(&b->json, "]");
}

static bool put_model_matches(browser *b, const ds_model *model, ds_arena *scratch, ds_error *err)
{
    const ds_study *study = b->page->study;
    ds_pair_side *sides = ds_few(scratch, ds_pair_side, study->model_count);
    for (size_t i = 0; i < study->model_count; i++) {
        if (!ds_study_pair(study, model, &study->models[i], scratch, &sides[i], err))
            return false;
    }

    ranked_match *ranked = ds_few(scratch, ranked_match, study->model_count);
    for (size_t dim = 0; dim < model->fit->width; dim++) {
        ds_buffer_text(&b->json, comma_before(dim));
        put_dim_matches(b, sides, dim, ranked);
    }
    return true;
}

static bool put_matches(browser *b, ds_error *err)
{
    const ds_study *study = b->page->study;
    ds_buffer_text(&b->json, ",\"models\":[");
    for (size_t i = 0; i < study->model_count; i++) {
        ds_buffer_text(&b->json, comma_before(i));
        put_text(&b->json, study->models[i].name);
    }

    static const ds_relation_kind relations[] = {DS_SAME, DS_SPLIT, DS_MIXED, DS_ABSENT};
    ds_buffer_text(&b->json, "],\"relations\":{");
    for (size_t i = 0; i < DS_COUNT(relations); i++)
        ds_buffer_format(&b->json, "%s\"%d\":\"%s\"", comma_before(i), (int)relations[i],
                         ds_relation_name(relations[i]));

    size_t fitted = 0;
    ds_buffer_text(&b->json, "},\"matches\":[");
    for (size_t i = 0; i < study->model_count; i++) {
        if (!study->models[i].fit)
            continue;
        ds_buffer_text(&b->json, comma_before(fitted));
        fitted++;

        ds_arena scratch = {0};
        bool ok = put_model_matches(b, &study->models[i], &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    ds_buffer_text(&b->json, "]");
    return true;
}

static bool put_dims(browser *b, ds_error *err)
{
    const ds_table *all = ds_dims_table(b->page->study, NULL, false, b->arena, err);
    if (!all)
        return false;
    const ds_table *dims = ds_table_query(all, NULL, NULL, COLUMNS, b->arena, err);
    if (!dims)
        return false;

    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return ds_fail_errno(err, "cannot list the dimensions");

    bool ok = ds_table_write(stream, dims, NULL, NULL, DS_TABLE_JSON, err);
    if (fclose(stream) != 0)
        ok = ds_fail_errno(err, "cannot list the dimensions");
    if (ok)
        ds_buffer_format(&b->json, "\"dims\":%s", text);

    free(text);
    return ok;
}

static void put_titles(browser *b)
{
    const ds_study *study = b->page->study;
    size_t count = 0;

    ds_buffer_text(&b->json, ",\"titles\":[");
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        for (size_t dim = 0; model->fit && dim < model->fit->width; dim++, count++) {
            ds_buffer_text(&b->json, comma_before(count));
            put_text(&b->json, ds_dim_title(study, (ds_address){model, dim}, b->arena));
        }
    }
    ds_buffer_text(&b->json, "]");
}

/* A '<' could end the element, and JSON has another way to write it. */
static void add_data(ds_page *page, const char *json)
{
    ds_buffer_text(&page->html, "<script id=\"study\" type=\"application/json\">{");
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1)
        ds_buffer_format(&page->html, "%.*s\\u003c", (int)(bracket - json), json);
    ds_buffer_format(&page->html, "%s}</script>\n", json);
}

static void add_limits(const browser *b)
{
    ds_buffer_format(&b->page->html,
                     "<p>A heading sorts the list. A dimension opens to its top %zu %s%s, "
                     "with their loadings, and to ",
                     b->pictures.tiles, ds_images_noun(b->page->study->images), ds_plural(b->pictures.tiles));
    if (b->matches + 1 < b->page->study->model_count)
        ds_buffer_format(&b->page->html,
                         "its %zu best matches; the others are left out to keep this file small", b->matches);
    else
        ds_buffer_text(&b->page->html, "its match in each other model");

    if (b->pictures.is_reduced)
        ds_buffer_format(&b->page->html, ". Pictures are reduced to %zu pixels", b->pictures.side);
    ds_buffer_text(&b->page->html, ".</p>\n");
}

static bool add_browser(browser *b, const ds_progress *progress, ds_error *err)
{
    if (!ds_page_choose_pictures(b->page, &b->pictures, progress, b->arena, err))
        return false;

    if (!put_dims(b, err))
        return false;
    put_titles(b);
    put_grids(b);
    put_images(b);
    if (!put_matches(b, err) || !ds_buffer_check(&b->json, err))
        return false;

    ds_buffer_text(&b->page->html, "<h2 id=\"dimensions\">Dimensions</h2>\n");
    add_limits(b);
    ds_buffer_text(&b->page->html, GLOSSARY);
    ds_buffer_text(&b->page->html, CONTROLS);
    add_data(b->page, ds_buffer_string(&b->json));
    return ds_page_include(b->page, "script", "browser.js", err);
}

bool ds_report_add_browser(ds_page *page, const ds_progress *progress, ds_error *err)
{
    size_t dim_count = ds_study_count_dims(page->study);
    if (!dim_count)
        return true;

    ds_arena arena = {0};
    browser b = {.page = page, .arena = &arena, .matches = MOST_MATCHES / dim_count};
    bool ok = add_browser(&b, progress, err);

    ds_buffer_free(&b.json);
    ds_arena_free(&arena);
    return ok;
}
