/* Expressions, evaluated as they are parsed: each rule leaves a truth value per selected row in `holds`. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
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
static const char *read_quoted(const char *text, char *out)
{
    char quote = *text;
    for (text++; *text; text++) {
        if (text[0] == quote && text[1] != quote)
            return text + 1;
        if (text[0] == quote)
            text++;
        *out++ = *text;
    }
    return NULL;
}

/* Copies a word or a sign, and returns what follows it. */
static const char *read_bare(const char *text, char *out, token_kind *kind)
{
    size_t length = strcspn(text, BLANKS SIGNS "(),");
    *kind = length ? WORD : SIGN;
    if (*kind == SIGN)
        length = DS_MAX(strspn(text, SIGNS), 1);

    memcpy(out, text, length);
    return text + length;
}

static token *tokenize(const char *text, ds_arena *arena, ds_error *err)
{
    token *tokens = NULL;
    size_t count = 0;
    char *out = ds_few(arena, char, 2 * strlen(text) + 1);

    for (text += strspn(text, BLANKS); *text; text += strspn(text, BLANKS)) {
        token next = {QUOTED, out};
        if (*text == '"' || *text == '\'')
            text = read_quoted(text, out);
        else
            text = read_bare(text, out, &next.kind);
        if (!text) {
            ds_error_set(err, DS_USAGE, "a quote is not closed");
            return NULL;
        }

        ds_append(arena, tokens, count, next);
        out += strlen(out) + 1;
    }

    ds_append(arena, tokens, count, (token){END, ""});
    return tokens;
}

static bool take(parser *p, const char *text)
{
    bool is_bare = p->next->kind == WORD || p->next->kind == SIGN;
    if (!is_bare || strcasecmp(p->next->text, text) != 0)
        return false;

    p->next++;
    return true;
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
        return ds_word_contains(cell, value) ? CONTAINS : LACKS;

    /* In natural order "007" ties with "7", but they are not equal. */
    if (passes == EQUAL || passes == (BELOW | ABOVE))
        return ds_same_word(cell, value) ? EQUAL : ABOVE;

    int order = ds_compare_naturally(cell, value);
    if (order == 0)
        return EQUAL;
    return order < 0 ? BELOW : ABOVE;
}

static unsigned relate_number(double cell, double value)
{
    if (isnan(cell))
        return 0;

    /* A fraction equals what a float32, or nine printed digits, have made of it. */
    double slack = value == floor(value) ? 0 : 1e-7 * fabs(value);
    if (fabs(cell - value) <= slack)
        return EQUAL;
    return cell < value ? BELOW : ABOVE;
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
        unsigned relation = text ? relate_text(cell.text, value, passes) : relate_number(cell.number, number);
        if (passes & relation)
            holds[i] = true;
    }
    return true;
}

/* After `in` or `not in`. */
static bool parse_list(parser *p, size_t column, bool negated, bool *holds)
{
    if (!take(p, "("))
        return expected(p, "(");
    do {
        if (!compare(p, column, EQUAL, holds))
            return false;
    } while (take(p, ","));
    if (!take(p, ")"))
        return expected(p, "a comma or )");

    for (size_t i = 0; negated && i < p->selection->count; i++)
        holds[i] = !holds[i] && !ds_table_is_missing(p->table, p->selection->rows[i], column);
    return true;
}

/* After `is`. */
static bool parse_missing(parser *p, size_t column, bool *holds)
{
    bool negated = take(p, "not");
    if (!take(p, "missing"))
        return expected(p, "'missing'");

    for (size_t i = 0; i < p->selection->count; i++)
        holds[i] = ds_table_is_missing(p->table, p->selection->rows[i], column) != negated;
    return true;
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
    if (take(p, "is"))
        return parse_missing(p, column, holds);

    bool negated = take(p, "not");
    if (!take(p, "in"))
        return expected(p, "one of = != < <= > >= ~ !~ in is");
    return parse_list(p, column, negated, holds);
}

static bool parse_chain(parser *p, bool conjunction, bool *holds);

/* After the opening one. */
static bool parse_brackets(parser *p, bool *holds)
{
    if (p->depth == DEPTH_LIMIT)
        return ds_fail_usage(p->err, "brackets are nested more than %d deep", DEPTH_LIMIT);

    p->depth++;
    if (!parse_chain(p, false, holds))
        return false;
    p->depth--;

    if (!take(p, ")"))
        return expected(p, "'and', 'or' or )");
    return true;
}

static bool parse_term(parser *p, bool *holds)
{
    bool negated = false;
    while (take(p, "not"))
        negated = !negated;

    bool ok = take(p, "(") ? parse_brackets(p, holds) : parse_test(p, holds);
    if (!ok)
        return false;

    for (size_t i = 0; negated && i < p->selection->count; i++)
        holds[i] = !holds[i];
    return true;
}

static bool take_joiner(parser *p, bool conjunction)
{
    if (conjunction)
        return take(p, "and") || take(p, "&&");
    return take(p, "or") || take(p, "||");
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

    while (take_joiner(p, conjunction)) {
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

static bool keep_matching(ds_selection *selection, parser *p)
{
    bool *holds = ds_new(p->arena, bool, selection->count, p->err);
    if (!holds || !parse_chain(p, false, holds))
        return false;
    if (p->next->kind != END)
        return expected(p, "'and' or 'or' (quote a value with blanks or commas)");

    size_t kept = 0;
    for (size_t i = 0; i < selection->count; i++)
        if (holds[i])
            selection->rows[kept++] = selection->rows[i];
    selection->count = kept;
    return true;
}

bool ds_select_where(ds_selection *selection, const ds_table *table, const char *expression, ds_error *err)
{
    if (!expression || !expression[strspn(expression, BLANKS)])
        return true;

    ds_arena scratch = {0};
    parser p = {.table = table, .selection = selection, .arena = &scratch, .err = err};
    p.next = tokenize(expression, &scratch, err);
    bool ok = p.next && keep_matching(selection, &p);
    ds_arena_free(&scratch);
    return ok;
}
