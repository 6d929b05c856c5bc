/* Expressions, evaluated as they are parsed: each rule leaves a truth value per selected row in `holds`. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "table/query.h"

#define BLANKS " \t\r\n"
#define SIGNS "=!<>~"

enum { DEPTH_LIMIT = 32 };
/* How a cell stands to a value. A test is the set of these that pass. */
enum { BELOW = 1, EQUAL = 2, ABOVE = 4, CONTAINS = 8, LACKS = 16 };

static const struct {
    const char *sign;
    unsigned passes;
} comparisons[] = {
    {"=", EQUAL},          {"==", EQUAL}, {"!=", BELOW | ABOVE}, {"<>", BELOW | ABOVE}, {"<", BELOW},
    {"<=", BELOW | EQUAL}, {">", ABOVE},  {">=", ABOVE | EQUAL}, {"~", CONTAINS},       {"!~", LACKS},
};

typedef enum { END, WORD, QUOTED, SIGN } token_kind;

typedef struct {
    token_kind kind;
    const char *text;
} token;

typedef struct {
    const ds_table *table;
    const ds_selection *selection;
    const token *next;
    size_t depth;
    bool *spare[DEPTH_LIMIT + 1][2]; /* for the right sides of `or` and `and` at each depth */
    ds_arena *arena;
    ds_error *err;
} parser;

/* Copies what is between the quotes, where a doubled quote stands for one. NULL if they are not closed. */
static const char *read_quoted(const char *text, char **out)
{
    for (char quote = *text++; *text; text++) {
        if (*text == quote && *++text != quote)
            return text;
        *(*out)++ = *text;
    }
    return NULL;
}

static token *tokenize(const char *text, ds_arena *arena, ds_error *err)
{
    token *tokens = ds_new(arena, token, strlen(text) + 1, err);
    char *out = tokens ? ds_new(arena, char, 2 * strlen(text) + 1, err) : NULL;
    if (!out)
        return NULL;
    for (token *next = tokens; *(text += strspn(text, BLANKS)); next++, out++) {
        *next = (token){QUOTED, out};
        if (*text == '"' || *text == '\'') {
            text = read_quoted(text, &out);
            if (!text) {
                ds_error_set(err, DS_USAGE, "a quote is not closed");
                return NULL;
            }
            continue;
        }
        size_t length = strcspn(text, BLANKS SIGNS "(),");
        next->kind = length ? WORD : SIGN;
        if (!length)
            length = DS_MAX(strspn(text, SIGNS), 1);
        out = mempcpy(out, text, length);
        text += length;
    }
    return tokens;
}

static bool take(parser *p, const char *text)
{
    bool found = (p->next->kind == WORD || p->next->kind == SIGN) && !strcasecmp(p->next->text, text);
    p->next += found;
    return found;
}

static bool expected(parser *p, const char *what)
{
    if (p->next->kind == END)
        return ds_fail_usage(p->err, "expected %s at the end", what);
    return ds_fail_usage(p->err, "expected %s, not '%.100s'", what, p->next->text);
}

static const char *take_word(parser *p, const char *what)
{
    if (p->next->kind == WORD || p->next->kind == QUOTED)
        return p->next++->text;
    expected(p, what);
    return NULL;
}

static unsigned relate_text(const char *cell, const char *value, unsigned passes)
{
    if (!*cell)
        return 0;
    if (passes & (CONTAINS | LACKS))
        return strcasestr(cell, value) ? CONTAINS : LACKS;
    if (passes == EQUAL || passes == (BELOW | ABOVE))
        return strcasecmp(cell, value) ? ABOVE : EQUAL;
    int order = ds_compare_naturally(cell, value);
    return order < 0 ? BELOW : order > 0 ? ABOVE : EQUAL;
}

static unsigned relate_number(double cell, double value)
{
    /* A fraction equals what a float32, or nine printed digits, have made of it. */
    double slack = value == floor(value) ? 0 : 1e-7 * fabs(value);
    return isnan(cell) ? 0 : fabs(cell - value) <= slack ? EQUAL : cell < value ? BELOW : ABOVE;
}

/* Takes a value, and adds the rows that pass to `holds`. */
static bool compare(parser *p, size_t column, unsigned passes, bool *holds)
{
    const ds_column *about = &p->table->columns[column];
    const char *value = take_word(p, "a value");
    if (!value)
        return false;
    bool text = about->type == DS_COLUMN_TEXT;
    double number = 0;
    if (!text && passes & (CONTAINS | LACKS))
        return ds_fail_usage(p->err, "~ is for text, and %s holds numbers", about->name);
    if (!text && !ds_parse_number(value, &number))
        return ds_fail_usage(p->err, "%s holds numbers, and '%.100s' is not one", about->name, value);
    for (size_t i = 0; i < p->selection->count; i++) {
        ds_cell cell = p->table->cells[column][p->selection->rows[i]];
        if (passes & (text ? relate_text(cell.text, value, passes) : relate_number(cell.number, number)))
            holds[i] = true;
    }
    return true;
}

static bool parse_list(parser *p, size_t column, bool *holds)
{
    if (!take(p, "("))
        return expected(p, "(");
    do {
        if (!compare(p, column, EQUAL, holds))
            return false;
    } while (take(p, ","));
    return take(p, ")") || expected(p, "a comma or )");
}

static bool parse_test(parser *p, bool *holds)
{
    size_t column = 0;
    const char *name = take_word(p, "a column");
    if (!name || !ds_table_require(p->table, name, &column, p->err))
        return false;
    memset(holds, 0, p->selection->count);
    for (size_t i = 0; i < DS_COUNT(comparisons); i++)
        if (take(p, comparisons[i].sign))
            return compare(p, column, comparisons[i].passes, holds);

    bool is = take(p, "is"), negated = take(p, "not");
    if (!take(p, is ? "missing" : "in"))
        return expected(p, is ? "'missing'" : "one of = != < <= > >= ~ !~ in is");
    if (!is && !parse_list(p, column, holds))
        return false;
    for (size_t i = 0; i < p->selection->count; i++) {
        bool missing = ds_table_is_missing(p->table, p->selection->rows[i], column);
        holds[i] = is ? missing != negated : !missing && holds[i] != negated;
    }
    return true;
}

static bool parse_chain(parser *p, bool conjunction, bool *holds);

static bool parse_term(parser *p, bool *holds)
{
    bool negated = false;
    while (take(p, "not"))
        negated = !negated;
    if (take(p, "(")) {
        if (++p->depth > DEPTH_LIMIT)
            return ds_fail_usage(p->err, "brackets are nested more than %d deep", DEPTH_LIMIT);
        if (!parse_chain(p, false, holds) || !(take(p, ")") || expected(p, "'and', 'or' or )")))
            return false;
        p->depth--;
    } else if (!parse_test(p, holds)) {
        return false;
    }
    for (size_t i = 0; negated && i < p->selection->count; i++)
        holds[i] = !holds[i];
    return true;
}

static bool parse_operand(parser *p, bool conjunction, bool *holds)
{
    return conjunction ? parse_term(p, holds) : parse_chain(p, true, holds);
}

/* Operands joined by `and`, or by `or`, which binds less tightly. */
static bool parse_chain(parser *p, bool conjunction, bool *holds)
{
    if (!parse_operand(p, conjunction, holds))
        return false;
    while (take(p, conjunction ? "and" : "or") || take(p, conjunction ? "&&" : "||")) {
        bool **right = &p->spare[p->depth][conjunction];
        if (!*right)
            *right = ds_new(p->arena, bool, p->selection->count, p->err);
        if (!*right || !parse_operand(p, conjunction, *right))
            return false;
        for (size_t i = 0; i < p->selection->count; i++)
            holds[i] = conjunction ? holds[i] && (*right)[i] : holds[i] || (*right)[i];
    }
    return true;
}

bool ds_select_where(ds_selection *selection, const ds_table *table, const char *expression, ds_error *err)
{
    if (!expression || !expression[strspn(expression, BLANKS)])
        return true;
    ds_arena scratch = {0};
    parser p = {table, selection, tokenize(expression, &scratch, err), .arena = &scratch, .err = err};
    bool *holds = p.next ? ds_new(&scratch, bool, selection->count, err) : NULL;
    bool ok = holds && parse_chain(&p, false, holds) &&
              (p.next->kind == END || expected(&p, "'and' or 'or' (quote a value with blanks or commas)"));
    if (ok) {
        size_t kept = 0;
        for (size_t i = 0; i < selection->count; i++)
            if (holds[i])
                selection->rows[kept++] = selection->rows[i];
        selection->count = kept;
    }
    ds_arena_free(&scratch);
    return ok;
}
