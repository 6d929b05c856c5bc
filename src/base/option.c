#include "base/option.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const ds_option *ds_option_find(const ds_option *options, const char *name)
{
    for (const ds_option *option = options; option && option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

bool ds_option_has_choices(const ds_option *option)
{
    if (!option->value)
        return false;

    for (const char *at = option->value; *at; at++)
        if (isupper((unsigned char)*at))
            return false;
    return strchr(option->value, '|');
}

static bool is_in_range(const ds_option *option, const char *text)
{
    double value;
    if (!ds_parse_number(text, &value))
        return false;
    if (option->whole && value != floor(value))
        return false;
    return value >= option->least && value <= option->most;
}

bool ds_option_check(const ds_option *option, const char *text, ds_error *err)
{
    if (ds_option_has_choices(option) && ds_choice_position(option->value, text) == DS_NONE)
        return ds_fail_usage(err, "--%s takes %s, not '%s'", option->name, option->value, text);

    if (option->least != option->most && !is_in_range(option, text))
        return ds_fail_usage(err, "--%s takes a %snumber from %.10g to %.10g, not '%s'", option->name,
                             option->whole ? "whole " : "", option->least, option->most, text);
    return true;
}

ds_short_text ds_choice_at(const char *choices, size_t position)
{
    ds_short_text choice = {""};
    for (size_t passed = 0; passed < position; passed++) {
        const char *bar = strchr(choices, '|');
        if (!bar)
            return choice;
        choices = bar + 1;
    }

    snprintf(choice.text, sizeof choice.text, "%.*s", (int)strcspn(choices, "|"), choices);
    return choice;
}

size_t ds_choice_position(const char *choices, const char *value)
{
    size_t wanted = strlen(value);

    for (size_t position = 0; *choices; position++) {
        size_t length = strcspn(choices, "|");
        if (length == wanted && strncmp(choices, value, length) == 0)
            return position;
        choices += choices[length] ? length + 1 : length;
    }
    return DS_NONE;
}
