/* The first revision skipped the pooling and last norm of transformers, some of their preprocessing, and
 * timm's QuickGELU. That changed some families only, which are told here by their names and processors. */
#include "study/extraction.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"

/* Each list has patterns, in any letter case, and ends in NULL. */

/* timm's towers whose weights were made for QuickGELU. */
static const char *const QUICK_GELU[] = {
    "vit_*_clip_[0-9][0-9][0-9].openai",         "vit_*_clip_[0-9][0-9][0-9].metaclip_400m",
    "vit_*_clip_[0-9][0-9][0-9].metaclip_2pt5b", "vit_*_clip_[0-9][0-9][0-9].dfn5b",
    "vit_large_patch14_clip_224.dfn2b",          "vit_huge_patch14_clip_224.metaclip2_worldwide",
    "vit_base_patch32_clip_224.laion400m_e32",   NULL,
};

/* Their processors do more to the values than normalise them, which --size left out. */
static const char *const OWN_COLOURS[] = {"*mobilevit*", "*efficientnet*", NULL};

/* Their heads read something other than the first token or the mean. */
static const char *const OWN_POOLING[] = {
    "*clip*", "*siglip*",     "*beit*",        "*data2vec*", "*convnext*", "*hiera*",
    "*cvt*",  "*poolformer*", "*swiftformer*", "*blip*",     "*owl*",      "*dinov2*imagenet*",
    "*mlcd*", "*pixio*",      "*aimv2*",       "*dfn[0-9]*", NULL,
};
static const char *const OWN_POOLING_PROCESSORS[] = {"Siglip*", "Blip*", "Owl*", "PoolFormer*", NULL};

/* These look like the former by their names, but have no such head. */
static const char *const HEADLESS[] = {"*hiera*mae*", "*beit*ade*", "*upernet*", NULL};

/* Their heads read the first token or the mean. */
static const char *const PLAIN_POOLING[] = {
    "*vit*",       "*deit*",         "*dino*",      "*resnet*", "*regnet*", "*swin*",
    "*mobilenet*", "*efficientnet*", "*segformer*", "*trocr*",  "*detr*",   "bit-*",
    "mit-b[0-9]",  "*focalnet*",     "*ijepa*",     "*yolos*",  NULL,
};

static bool matches(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (!fnmatch(*patterns, text, FNM_CASEFOLD))
            return true;
    return false;
}

static const char *text_of(const ds_model_record *model, const char *column)
{
    const char *value = ds_model_metadata(model, column);
    return value ? value : "";
}

/* The last part of the recipe's first word. Options follow it, and a folder may be in quotes. */
static void find_network(const char *recipe, char *name, size_t size)
{
    const char *end = strstr(recipe, " --");
    if (!end)
        end = recipe + strlen(recipe);
    if (end > recipe && end[-1] == '\'')
        end--;

    const char *start = end;
    while (start > recipe && start[-1] != '/')
        start--;
    snprintf(name, size, "%.*s", (int)(end - start), start);
}

static ds_extraction_age age_of_transformers(const ds_model_record *model, const char *network)
{
    const char *preprocessing = text_of(model, "preprocessing");
    bool is_squashed = ds_text_starts(preprocessing, "squash");
    if (is_squashed && matches(network, OWN_COLOURS))
        return DS_EXTRACTION_OUTDATED;

    bool is_shuffled = strcasestr(network, "vit-mae") && !strcmp(text_of(model, "pooling"), "flatten");
    if (is_shuffled)
        return DS_EXTRACTION_OUTDATED;

    if (strcmp(text_of(model, "layer"), "penultimate") != 0)
        return DS_EXTRACTION_CURRENT;

    bool lost_its_norm = strcasestr(network, "dinov3") != NULL;
    if (lost_its_norm)
        return DS_EXTRACTION_OUTDATED;

    bool pooling_was_chosen = strstr(text_of(model, "extracted"), " --pool ") != NULL;
    if (pooling_was_chosen || matches(network, HEADLESS))
        return DS_EXTRACTION_CURRENT;
    if (matches(network, OWN_POOLING) || matches(preprocessing, OWN_POOLING_PROCESSORS))
        return DS_EXTRACTION_OUTDATED;
    if (matches(network, PLAIN_POOLING))
        return DS_EXTRACTION_CURRENT;
    return DS_EXTRACTION_IN_DOUBT;
}

ds_extraction_age ds_extraction_age_of(const ds_model_record *model)
{
    const char *recipe = ds_model_metadata(model, "extracted");
    if (!recipe || ds_model_metadata(model, DS_REVISION_COLUMN))
        return DS_EXTRACTION_CURRENT;

    char network[256];
    find_network(recipe, network, sizeof network);

    const char *library = text_of(model, "library");
    if (ds_text_starts(library, "transformers"))
        return age_of_transformers(model, network);
    if (ds_text_starts(library, "timm") && matches(network, QUICK_GELU))
        return DS_EXTRACTION_OUTDATED;
    return DS_EXTRACTION_CURRENT;
}

bool ds_features_were_extracted(const ds_features_record *features, const ds_model_record *model)
{
    return strcmp(features->source, text_of(model, DS_RECIPE_COLUMN)) == 0;
}

ds_short_text ds_inputs_text(uint64_t hash)
{
    /* The letter keeps a spreadsheet from taking it for a number. */
    ds_short_text text;
    snprintf(text.text, sizeof text.text, "x%016" PRIx64, hash);
    return text;
}

uint64_t ds_hash_of_texts_read(const ds_model_record *model, const ds_images_record *images, size_t rows)
{
    const ds_labelling *labelling = ds_images_labelling(images, text_of(model, DS_TEXT_COLUMN));
    bool reads_label = labelling && strstr(text_of(model, DS_RECIPE_COLUMN), " --text ");

    uint64_t hash = 0;
    for (size_t row = 0; row < rows; row++) {
        const char *text = reads_label ? ds_labelling_class(labelling, row) : images->filenames[row];
        hash = ds_hash_text(hash, text ? text : "");
    }
    return hash;
}
