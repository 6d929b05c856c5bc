#include "extract/recipe.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"

enum { COMPARED_IMAGES = 8 };

/* Of the usual distance between pictures. It leaves room for another processor's bfloat16. */
static const double TOLERANCE = 0.15;

/* Undoes ds_text_shell_word in place, and moves on. NULL at the end. */
static const char *next_word(char **rest)
{
    char *from = *rest + strspn(*rest, " ");
    char *word = from, *to = from;
    if (!*from)
        return NULL;

    bool is_quoted = false;
    for (; *from && (is_quoted || *from != ' '); from++) {
        if (*from == '\'') {
            is_quoted = !is_quoted;
            continue;
        }
        if (!is_quoted && *from == '\\' && from[1])
            from++;
        *to++ = *from;
    }

    *rest = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

static const char *const *list_of(const char *text, ds_arena *arena)
{
    const char **list = ds_few(arena, const char *, 1);
    list[0] = text;
    return list;
}

static bool read_count(const char *text, size_t *count)
{
    uint64_t value = 0;
    bool ok = ds_parse_count(text, &value);
    *count = (size_t)value;
    return ok;
}

static bool read_value(ds_extract_request *request, const char *option, const char *value, ds_arena *arena)
{
    if (!strcmp(option, "--size"))
        return read_count(value, &request->size) && request->size <= DS_LARGEST_SIZE;
    if (!strcmp(option, "--seed"))
        return read_count(value, &request->seed);

    if (!strcmp(option, "--weights")) {
        request->weights = list_of(value, arena);
        request->weight_count = 1;
    } else if (!strcmp(option, "--layer")) {
        request->layers = list_of(value, arena);
    } else if (!strcmp(option, "--pool")) {
        request->pooling = value;
    } else if (!strcmp(option, "--text")) {
        request->text = value;
    } else {
        return false;
    }
    return true;
}

static bool read_options(ds_extract_request *request, char *rest, ds_arena *arena)
{
    for (const char *option = next_word(&rest); option; option = next_word(&rest)) {
        if (!strcmp(option, "--half")) {
            request->half = true;
        } else if (!strcmp(option, "--untrained")) {
            request->untrained = true;
        } else {
            const char *value = next_word(&rest);
            if (!value || !read_value(request, option, value, arena))
                return false;
        }
    }
    return true;
}

bool ds_recipe_read(const char *recipe, ds_extract_request *request, ds_arena *arena, ds_error *err)
{
    char *rest = ds_copy_text(arena, recipe);
    const char *network = next_word(&rest);
    *request = (ds_extract_request){
        .network_count = 1,
        .networks = list_of(network, arena),
        .layer_count = 1,
        .layers = list_of(DS_DEFAULT_LAYER, arena),
        .program = ds_extract_program(arena),
        .batch = DS_DEFAULT_BATCH,
    };

    if (!network || !read_options(request, rest, arena))
        return ds_fail(err, "its metadata says `extract %s`, which is not as `extract` writes it", recipe);
    return true;
}

static bool distance_to(ds_store *store, const ds_features_record *features, size_t image, const float *row,
                        double *stored, double *distance, ds_error *err)
{
    if (!ds_features_read(store, features, image, 1, stored, err))
        return false;

    double squares = 0;
    for (size_t i = 0; i < features->columns; i++)
        squares += (stored[i] - row[i]) * (stored[i] - row[i]);
    *distance = sqrt(squares);
    return true;
}

static bool is_near_its_own(ds_store *store, const ds_features_record *features, size_t image,
                            const float *row, double *stored, bool *is_near, ds_error *err)
{
    double own = 0;
    if (!distance_to(store, features, image, row, stored, &own, err))
        return false;

    double usual = 0;
    for (size_t i = 1; i <= COMPARED_IMAGES; i++) {
        double distance = 0;
        size_t other = i * (features->rows - 1) / COMPARED_IMAGES;
        if (!distance_to(store, features, other, row, stored, &distance, err))
            return false;
        usual += distance / COMPARED_IMAGES;
    }

    *is_near = own <= TOLERANCE * usual;
    return true;
}

bool ds_recipe_check_row(ds_store *store, const ds_features_record *features, size_t image, const float *row,
                         size_t columns, ds_error *err)
{
    ds_arena scratch = {0};
    double *stored = ds_new(&scratch, double, features->columns, err);
    bool ok = stored != NULL;
    bool is_near = false;
    if (ok && columns == features->columns)
        ok = is_near_its_own(store, features, image, row, stored, &is_near, err);
    ds_arena_free(&scratch);

    if (ok && !is_near)
        return ds_fail(err, "the network does not give the features that the store has; its weights, the "
                            "pictures or the features have changed, so run `extract` again with --replace");
    return ok;
}
