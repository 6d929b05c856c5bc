/* The decoders are compared with Pillow, on files that it wrote, in tests/cli/test_pictures.py. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "format/picture.h"

static ds_arena arena;
static ds_buffer file;
static ds_error err;

static int release(void **state)
{
    (void)state;
    ds_arena_free(&arena);
    ds_buffer_free(&file);
    return 0;
}

static ds_picture noise(size_t width, size_t height, bool opaque)
{
    ds_picture picture;
    assert_true(ds_picture_new(width, height, &arena, &picture, &err));
    ds_random random = ds_random_start(width, height);
    for (size_t i = 0; i < width * height; i++) {
        uint64_t bits = ds_random_next(&random);
        picture.pixels[i] = (ds_pixel){bits, bits >> 8, bits >> 16, opaque ? 255 : bits >> 24 | 1};
    }
    return picture;
}

static void png_keeps_pixels_and_notes(void **state)
{
    (void)state;
    const ds_picture_note notes[] = {{"Title", "plain"}, {"Comment", "α = 0.5"}};
    for (int opaque = 0; opaque < 2; opaque++) {
        ds_picture picture = noise(13, 7, opaque), back;
        ds_buffer_clear(&file);
        assert_true(ds_picture_encode_png(&picture, notes, DS_COUNT(notes), &file, &err));
        assert_true(ds_picture_decode(file.data, file.size, 0, &arena, &back, &err));
        assert_false(back.damaged);
        assert_memory_equal(back.pixels, picture.pixels, sizeof(ds_pixel) * 13 * 7);
        assert_non_null(memmem(file.data, file.size, "tEXtTitle\0plain", 15));
        assert_non_null(memmem(file.data, file.size, notes[1].text, strlen(notes[1].text)));
    }
}

static void a_jpeg_is_reduced_only_as_far_as_asked(void **state)
{
    (void)state;
    ds_picture picture = noise(400, 200, true), back;
    assert_true(ds_picture_encode_jpeg(&picture, 90, &file, &err));
    const size_t cases[][2] = {{0, 200}, {101, 200}, {100, 100}, {30, 50}, {1, 25}};
    for (size_t i = 0; i < DS_COUNT(cases); i++) {
        assert_true(ds_picture_decode(file.data, file.size, cases[i][0], &arena, &back, &err));
        assert_int_equal(back.height, cases[i][1]);
        assert_int_equal(back.width, 2 * cases[i][1]);
    }
}

static void cut_off_files_are_damaged_or_refused(void **state)
{
    (void)state;
    ds_picture picture = noise(120, 120, true), back;
    for (int png = 0; png < 2; png++) {
        ds_buffer_clear(&file);
        assert_true(png ? ds_picture_encode_png(&picture, NULL, 0, &file, &err)
                        : ds_picture_encode_jpeg(&picture, 90, &file, &err));
        assert_false(ds_picture_decode(file.data, 30, 0, &arena, &back, &err));
        assert_non_null(strstr(err.message, "unreadable"));
        assert_true(ds_picture_decode(file.data, file.size / 2, 0, &arena, &back, &err));
        for (size_t size = 0; size < file.size - 100; size += 1 + size / 8)
            assert_true(!ds_picture_decode(file.data, size, 0, &arena, &back, &err) || back.damaged);
    }
}

static void a_huge_picture_is_refused_from_its_header(void **state)
{
    (void)state;
    ds_picture picture = noise(8, 8, true);
    assert_true(ds_picture_encode_jpeg(&picture, 90, &file, &err));
    char *frame = memmem(file.data, file.size, "\xff\xc0", 2);
    assert_non_null(frame);
    memset(frame + 5, 0x70, 4);
    assert_false(ds_picture_decode(file.data, file.size, 16, &arena, &picture, &err));
    assert_non_null(strstr(err.message, "limit"));
}

static void a_crop_is_exact(void **state)
{
    (void)state;
    ds_picture picture = noise(20, 15, false), crop;
    assert_true(ds_picture_resample(&picture, (ds_region){3, 4, 17, 6}, 17, 6, &arena, &crop, &err));
    for (size_t y = 0; y < 6; y++)
        assert_memory_equal(crop.pixels + y * 17, picture.pixels + (y + 4) * 20 + 3, sizeof(ds_pixel) * 17);
}

static void hidden_colour_does_not_bleed(void **state)
{
    (void)state;
    ds_picture picture = noise(31, 29, false), scaled;
    for (size_t i = 0; i < picture.width * picture.height; i++)
        picture.pixels[i] = picture.pixels[i].a > 128 ? (ds_pixel){200, 0, 0, 255} : (ds_pixel){0, 255, 0, 0};
    for (size_t side = 1; side < 100; side += 7) {
        assert_true(ds_picture_fit(&picture, side, side, &arena, &scaled, &err));
        assert_int_equal(scaled.width, side);
        for (size_t i = 0; i < scaled.width * scaled.height; i++)
            assert_true(!scaled.pixels[i].a || (scaled.pixels[i].r == 200 && !scaled.pixels[i].g));
    }
}

static void pasting_blends_and_clips(void **state)
{
    (void)state;
    ds_picture canvas = noise(3, 2, true), patch = noise(2, 4, true);
    ds_picture_fill(&canvas, (ds_pixel){0, 0, 100, 255});
    ds_picture_fill(&patch, (ds_pixel){250, 0, 0, 51});
    ds_picture_paste(&canvas, &patch, -1, 1);
    for (size_t i = 0; i < 6; i++) {
        ds_pixel expected = i == 3 ? (ds_pixel){50, 0, 80, 255} : (ds_pixel){0, 0, 100, 255};
        assert_memory_equal(&canvas.pixels[i], &expected, sizeof expected);
    }
}

static void thumbnails_shrink_and_never_grow(void **state)
{
    (void)state;
    const size_t cases[][4] = {{512, 128, 128, 32}, {40, 30, 40, 30}, {1, 900, 1, 128}};
    for (size_t i = 0; i < DS_COUNT(cases); i++) {
        ds_picture picture = noise(cases[i][0], cases[i][1], false);
        ds_buffer thumbnail = {0};
        bool damaged = true;
        ds_buffer_clear(&file);
        assert_true(ds_picture_encode_png(&picture, NULL, 0, &file, &err));
        assert_true(ds_picture_thumbnail(file.data, file.size, &thumbnail, &damaged, &err));
        assert_false(damaged);
        assert_true(ds_picture_decode(thumbnail.data, thumbnail.size, 0, &arena, &picture, &err));
        assert_int_equal(picture.width, cases[i][2]);
        assert_int_equal(picture.height, cases[i][3]);
        ds_buffer_free(&thumbnail);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(png_keeps_pixels_and_notes, release),
        cmocka_unit_test_teardown(a_jpeg_is_reduced_only_as_far_as_asked, release),
        cmocka_unit_test_teardown(cut_off_files_are_damaged_or_refused, release),
        cmocka_unit_test_teardown(a_huge_picture_is_refused_from_its_header, release),
        cmocka_unit_test_teardown(a_crop_is_exact, release),
        cmocka_unit_test_teardown(hidden_colour_does_not_bleed, release),
        cmocka_unit_test_teardown(pasting_blends_and_clips, release),
        cmocka_unit_test_teardown(thumbnails_shrink_and_never_grow, release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
