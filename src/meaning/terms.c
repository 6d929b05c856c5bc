#include "meaning/terms.h"

#include "base/small.h"
#include "base/text.h"
#include "meaning/look.h"

static const char *category_text(const ds_labelling *categories, int32_t item, ds_arena *arena)
{
    const char *class = categories->classes[item];

    /* A bare number would pass for that of a dimension. */
    double number = 0;
    if (ds_parse_number(class, &number))
        return ds_format(arena, "category %s", class);
    return class;
}

static const char *label_text(const ds_labelling *labelling, int32_t item, ds_arena *arena)
{
    if (item == DS_HIGH_END)
        return ds_format(arena, "high %s", labelling->name);
    if (item == DS_LOW_END)
        return ds_format(arena, "low %s", labelling->name);
    return ds_format(arena, "%s: %s", labelling->name, labelling->classes[item]);
}

const char *ds_term_text(ds_term term, const ds_images_record *images, const ds_words_record *words,
                         ds_arena *arena)
{
    switch (term.source) {
    case DS_FROM_CATEGORY:
        return category_text(&images->categories, term.item, arena);
    case DS_FROM_LABEL:
        return label_text(&images->labellings[term.column], term.item, arena);
    case DS_FROM_LOOK:
        if (term.item == DS_LOW_END)
            return ds_look_vocabulary[term.column].low;
        return ds_look_vocabulary[term.column].high;
    default:
        return words->words[term.item];
    }
}
