/* An option of a command, an analysis or a form. Parsing, checks and help all come from its declaration. */
#ifndef DIMSCOPE_BASE_OPTION_H
#define DIMSCOPE_BASE_OPTION_H

#include "base/text.h"
#include "dimscope/base/memory.h"

typedef struct {
    const char *name;  /* without the dashes; NULL ends a list */
    const char *value; /* what it takes ("FILE", or choices as "a|b"); NULL for a flag */
    const char *help;
    char letter;

    const char *fallback; /* the value when it is left out, or NULL */
    bool required;
    double least, most; /* if they differ, the value is a number in this range */
    bool whole;
    bool is_action; /* it asks for something besides the result, such as a file, and is not stored with it */
} ds_option;

/* In a list, which may be NULL. NULL if there is none of that name. */
const ds_option *ds_option_find(const ds_option *options, const char *name);
/* "fast|bsum" lists what to give, where "FILE|DIR" only names it. */
bool ds_option_has_choices(const ds_option *option);
/* Fails with DS_USAGE unless the text is one of its choices, or a number in its range. */
bool ds_option_check(const ds_option *option, const char *text, ds_error *err);

/* The place of a value among choices such as "a|b", or DS_NONE. */
size_t ds_choice_position(const char *choices, const char *value);
/* The choice at that place; "" past the last. */
ds_short_text ds_choice_at(const char *choices, size_t position);

#endif
