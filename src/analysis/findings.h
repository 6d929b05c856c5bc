/* What an analysis claims. Every number in its sentences is first a row of the table `findings`, and is
 * worded from that row, so the two cannot disagree. */
#ifndef DIMSCOPE_ANALYSIS_FINDINGS_H
#define DIMSCOPE_ANALYSIS_FINDINGS_H

#include "base/text.h"
#include "dimscope/base/memory.h"

typedef struct ds_run ds_run;

typedef enum { DS_AS_NUMBER, DS_AS_SHARE, DS_AS_COUNT } ds_finding_style;

/* NaN is what it does not have. */
typedef struct {
    const char *measure; /* its name for scripts, unique in the result */
    const char *meaning;
    double value;
    double low, high; /* a 95% interval */
    double p;
    double chance; /* the value where there is no effect */
    ds_finding_style style;
} ds_finding;

/* With no interval, p or chance yet. The texts must live as long as the run's arena. */
ds_finding ds_finding_of(const char *measure, double value, const char *meaning);

/* Adds the row, and words it: "0.412 (95% interval 0.200 to 0.600, p = 0.002)". Rows are in the order of the
 * calls, so make one in a statement. */
const char *ds_run_finding(ds_run *run, ds_finding finding);
/* The same for a bare number, share or count. */
const char *ds_run_measure(ds_run *run, const char *measure, double value, const char *meaning);
const char *ds_run_share(ds_run *run, const char *measure, double share, const char *meaning);
const char *ds_run_count(ds_run *run, const char *measure, size_t count, const char *meaning);

/* A sentence for people, the chief one first. */
void ds_run_note(ds_run *run, const char *format, ...) DS_PRINTF(2);
/* In place of a finding that the data cannot support: "WHAT is not given: it takes WOULD_TAKE." */
void ds_run_withhold(ds_run *run, const char *what, const char *would_take);

/* Draws the finding's chance level in the chart of that name. */
void ds_run_show_chance(ds_run *run, const char *chart, ds_finding finding);

/* For the engine: adds the tables `findings` and `summary`. */
bool ds_run_tabulate_findings(ds_run *run);

/* Three decimals, a whole percentage, and "p = 0.065" or "p < 0.001"; each says "undefined" for NaN. */
ds_short_text ds_shown(double value);
ds_short_text ds_shown_percent(double share);
ds_short_text ds_shown_p(double p);

#endif
