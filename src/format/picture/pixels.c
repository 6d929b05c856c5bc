#include "format/picture/decode.h"

#include "base/text.h"

bool ds_picture_check_size(size_t width, size_t height, ds_error *err)
{
    if (!width || !height)
        return ds_fail(err, "a picture cannot be %zu×%zu pixels", width, height);
    if (width > DS_PICTURE_PIXEL_LIMIT / height)
        return ds_fail(err, "%zu×%zu pixels is more than the limit of %s; make the picture smaller", width,
                       height, ds_count_text(DS_PICTURE_PIXEL_LIMIT).text);
    return true;
}

bool ds_picture_new(size_t width, size_t height, ds_arena *arena, ds_picture *picture, ds_error *err)
{
    if (!ds_picture_check_size(width, height, err))
        return false;
    *picture = (ds_picture){width, height, .pixels = ds_new(arena, ds_pixel, (width * height), err)};
    return picture->pixels != NULL;
}

void ds_picture_fill(ds_picture *picture, ds_pixel colour)
{
    for (size_t i = 0; i < picture->width * picture->height; i++)
        picture->pixels[i] = colour;
}

bool ds_picture_is_opaque(const ds_picture *picture)
{
    for (size_t i = 0; i < picture->width * picture->height; i++)
        if (picture->pixels[i].a < 255)
            return false;
    return true;
}

ds_pixel ds_pixel_over(ds_pixel over, ds_pixel under)
{
    if (over.a == 255)
        return over;
    if (over.a == 0)
        return under;
    unsigned top = over.a * 255U, bottom = under.a * (255U - over.a), both = top + bottom;
    return (ds_pixel){(over.r * top + under.r * bottom + both / 2) / both,
                      (over.g * top + under.g * bottom + both / 2) / both,
                      (over.b * top + under.b * bottom + both / 2) / both, (both + 127) / 255};
}

void ds_picture_paste(ds_picture *canvas, const ds_picture *picture, long left, long top)
{
    long right = DS_MIN(left + (long)picture->width, (long)canvas->width);
    long bottom = DS_MIN(top + (long)picture->height, (long)canvas->height);
    for (long y = DS_MAX(top, 0); y < bottom; y++) {
        ds_pixel *to = canvas->pixels + (size_t)y * canvas->width;
        const ds_pixel *from = picture->pixels + (size_t)(y - top) * picture->width;
        for (long x = DS_MAX(left, 0); x < right; x++)
            to[x] = ds_pixel_over(from[x - left], to[x]);
    }
}

void ds_picture_flatten(ds_picture *picture, ds_pixel matte)
{
    for (size_t i = 0; i < picture->width * picture->height; i++)
        if (picture->pixels[i].a < 255)
            picture->pixels[i] = ds_pixel_over(picture->pixels[i], matte);
}
