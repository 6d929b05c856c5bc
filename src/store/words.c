#include "store/words.h"

#include "base/hash.h"

static void code_words(ds_codec *codec, void *record)
{
    ds_words_record *words = record;

    ds_code_provenance(codec, &words->made);
    ds_code_text(codec, &words->network);
    ds_code_size(codec, &words->columns);

    ds_code_u32(codec, &words->described);
    ds_code_size(codec, &words->item_count);
    ds_code_size(codec, &words->image_count);
    ds_code_array(codec, &words->item_of_image, words->image_count);
    ds_code_blob(codec, &words->items);

    ds_code_size(codec, &words->word_count);
    ds_code_texts(codec, &words->words, words->word_count);
    ds_code_array(codec, &words->kinds, words->word_count);
    ds_code_blob(codec, &words->vocabulary);
}

const ds_record_type ds_words_type = {
    .tag = 'V', .name = "words", .size = sizeof(ds_words_record), .code = code_words, .derived = true};

static uint64_t hash_texts(uint64_t hash, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = ds_hash_text(hash, texts[i]);
    return hash;
}

uint64_t ds_words_inputs(const ds_images_record *images, ds_described described)
{
    if (described == DS_DESCRIBED_PICTURES)
        return images->thumbnails.hash;
    if (described == DS_DESCRIBED_NAMES)
        return hash_texts(0, images->filenames, images->count);

    const ds_labelling *categories = &images->categories;
    return hash_texts(ds_images_category_hash(images), categories->classes, categories->class_count);
}

bool ds_words_get(ds_store *store, const ds_images_record *images, ds_arena *arena, ds_words_record **words,
                  ds_error *err)
{
    if (!ds_record_get(store, &ds_words_type, DS_KEY(0), arena, words, err))
        return false;

    if (*words && (*words)->made.inputs != ds_words_inputs(images, (*words)->described))
        *words = NULL;
    return true;
}

static bool read_rows(ds_store *store, const ds_blob *rows, size_t columns, size_t first, size_t count,
                      float *out, ds_error *err)
{
    size_t row_size = columns * sizeof *out;
    return ds_blob_read(store, rows, first * row_size, count * row_size, out, err);
}

bool ds_words_read_items(ds_store *store, const ds_words_record *words, size_t first, size_t count,
                         float *out, ds_error *err)
{
    return read_rows(store, &words->items, words->columns, first, count, out, err);
}

bool ds_words_read_vocabulary(ds_store *store, const ds_words_record *words, size_t first, size_t count,
                              float *out, ds_error *err)
{
    return read_rows(store, &words->vocabulary, words->columns, first, count, out, err);
}
