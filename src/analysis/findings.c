#include "analysis/findings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/run.h"

static const double LEAST_SHOWN_P = 0.001;

static ds_short_text show_number(const char *before, double value, int decimals, const char *after)
{
    /* What rounds to 0 has no sign. */
    if (fabs(value) < 0.5 * pow(10, -decimals))
        value = 0;

    ds_short_text shown = {"undefined"};
    if (isfinite(value))
        snprintf(shown.text, sizeof shown.text, "%s%.*f%s", before, decimals, value, after);
    return shown;
}

ds_short_text ds_shown(double value)
{
    return show_number("", value, 3, "");
}

ds_short_text ds_shown_percent(double share)
{
    return show_number("", 100 * share, 0, "%");
}

ds_short_text ds_shown_p(double p)
{
    if (isnan(p))
        return (ds_short_text){"p undefined"};
    if (p < LEAST_SHOWN_P)
        return show_number("p < ", LEAST_SHOWN_P, 3, "");
    return show_number("p = ", p, 3, "");
}

static ds_short_text show_as(ds_finding_style style, double value)
{
    if (style == DS_AS_SHARE)
        return ds_shown_percent(value);
    if (style == DS_AS_COUNT && value >= 0 && value == floor(value))
        return ds_count_text((uint64_t)value);
    return ds_shown(value);
}

static const char *add_detail(ds_arena *arena, const char *details, const char *detail)
{
    return *details ? ds_format(arena, "%s, %s", details, detail) : ds_copy_text(arena, detail);
}

static const char *word_finding(const ds_finding *finding, ds_arena *arena)
{
    ds_finding_style style = finding->style;
    const char *details = "";
    if (isfinite(finding->low) && isfinite(finding->high))
        details = ds_format(arena, "95%% interval %s to %s", show_as(style, finding->low).text,
                            show_as(style, finding->high).text);
    if (!isnan(finding->p))
        details = add_detail(arena, details, ds_shown_p(finding->p).text);
    /* A chance level of 0 goes without saying. */
    if (isfinite(finding->chance) && finding->chance != 0)
        details =
            add_detail(arena, details, ds_format(arena, "chance %s", show_as(style, finding->chance).text));

    if (!*details)
        return ds_copy_text(arena, show_as(style, finding->value).text);
    return ds_format(arena, "%s (%s)", show_as(style, finding->value).text, details);
}

ds_finding ds_finding_of(const char *measure, double value, const char *meaning)
{
    return (ds_finding){measure, meaning, value, .low = NAN, .high = NAN, .p = NAN, .chance = NAN};
}

/* Two sentences may state one number. */
static bool is_listed(const ds_run *run, const ds_finding *finding)
{
    for (size_t i = 0; i < run->finding_count; i++)
        if (strcmp(run->findings[i].measure, finding->measure) == 0 &&
            run->findings[i].value == finding->value)
            return true;
    return false;
}

const char *ds_run_finding(ds_run *run, ds_finding finding)
{
    if (!is_listed(run, &finding))
        ds_append(run->arena, run->findings, run->finding_count, finding);
    return word_finding(&finding, run->arena);
}

const char *ds_run_measure(ds_run *run, const char *measure, double value, const char *meaning)
{
    return ds_run_finding(run, ds_finding_of(measure, value, meaning));
}

const char *ds_run_share(ds_run *run, const char *measure, double share, const char *meaning)
{
    ds_finding finding = ds_finding_of(measure, share, meaning);
    finding.style = DS_AS_SHARE;
    return ds_run_finding(run, finding);
}

const char *ds_run_count(ds_run *run, const char *measure, size_t count, const char *meaning)
{
    ds_finding finding = ds_finding_of(measure, (double)count, meaning);
    finding.style = DS_AS_COUNT;
    return ds_run_finding(run, finding);
}

void ds_run_note(ds_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = ds_format_list(run->arena, format, arguments);
    va_end(arguments);

    ds_append(run->arena, run->outcome.notes, run->outcome.note_count, note);
}

void ds_run_withhold(ds_run *run, const char *what, const char *would_take)
{
    ds_run_note(run, "%s is not given: it takes %s.", what, would_take);
}

void ds_run_show_chance(ds_run *run, const char *chart, ds_finding finding)
{
    if (isfinite(finding.chance))
        ds_run_level(run, chart, "chance", finding.chance, 0);
}

bool ds_run_tabulate_findings(ds_run *run)
{
    ds_table *findings =
        ds_run_table(run, "findings", "Each number that the sentences state",
                     DS_COLUMNS(DS_TEXT("measure", "its name"), DS_SMALL_NUMBER("value", "its value"),
                                DS_SMALL_NUMBER("low", "the lower end of its 95% interval"),
                                DS_SMALL_NUMBER("high", "the upper end"),
                                DS_SMALL_NUMBER("p", "how often no effect would give as much"),
                                DS_SMALL_NUMBER("chance", "its value where there is no effect")));
    ds_table *summary =
        ds_run_table(run, "summary", "What those numbers mean",
                     DS_COLUMNS(DS_TEXT("measure", "its name"), DS_SMALL_NUMBER("value", "its value"),
                                DS_TEXT("meaning", "what it is")));
    if (!findings || !summary)
        return false;

    for (const ds_finding *at = run->findings; at && at < run->findings + run->finding_count; at++) {
        ds_table_add_row(findings);
        ds_table_put_text(findings, at->measure);
        DS_PUT_NUMBERS(findings, at->value, at->low, at->high, at->p, at->chance);

        ds_table_add_row(summary);
        ds_table_put_text(summary, at->measure);
        ds_table_put_number(summary, at->value);
        ds_table_put_text(summary, at->meaning);
    }
    return true;
}
