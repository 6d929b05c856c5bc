#include "scenes/scene.h"

#include <math.h>

/* The paper's ranges. */
static const double MOST_DEGREES = 90, MOST_SHIFT_X = 0.3, MOST_SHIFT_Y = 0.6, MOST_SCALE = 1.6;
static const double LEAST_AREA = 0.2, MOST_JITTER = 0.4, MOST_HUE = 0.1;
/* Ours: a cut-out's longer side at scale 1, the least of a photograph that is used, and how far from the
 * middle of the picture an aimed camera may leave the object. */
static const double OBJECT_SIDE = 0.5, LEAST_BACKDROP = 0.6, MOST_OFF_CENTRE = 0.15;

const char *const ds_scene_parameter_names[] = {"background", "pose", "viewpoint", "lighting"};

static double between(ds_random *random, double least, double most)
{
    return least + (most - least) * ds_random_uniform(random);
}

static double up_to(ds_random *random, double most)
{
    return between(random, -most, most);
}

static ds_crop place(double side, ds_random *random)
{
    ds_crop crop = {.side = side, .across = ds_random_uniform(random)};
    crop.down = ds_random_uniform(random);
    return crop;
}

void ds_scene_vary(ds_scene *scene, ds_scene_parameter parameter, size_t view_count, ds_random *random)
{
    if (parameter == DS_SCENE_BACKGROUND) {
        scene->backdrop = place(between(random, LEAST_BACKDROP, 1), random);
    } else if (parameter == DS_SCENE_POSE) {
        scene->view = ds_random_below(random, (uint32_t)view_count);
        scene->degrees = up_to(random, MOST_DEGREES);
        scene->shift_x = up_to(random, MOST_SHIFT_X);
        scene->shift_y = up_to(random, MOST_SHIFT_Y);
        scene->scale = pow(MOST_SCALE, up_to(random, 1));
    } else if (parameter == DS_SCENE_VIEWPOINT) {
        scene->camera = place(sqrt(between(random, LEAST_AREA, 1)), random);
    } else {
        scene->brightness = 1 + up_to(random, MOST_JITTER);
        scene->contrast = 1 + up_to(random, MOST_JITTER);
        scene->saturation = 1 + up_to(random, MOST_JITTER);
        scene->hue = up_to(random, MOST_HUE);
    }
}

ds_scene ds_scene_base(size_t background, size_t view_count, ds_random *random)
{
    ds_scene scene = {
        .background = background, .camera = {1, 0.5, 0.5}, .brightness = 1, .contrast = 1, .saturation = 1};
    ds_scene_vary(&scene, DS_SCENE_BACKGROUND, view_count, random);
    ds_scene_vary(&scene, DS_SCENE_POSE, view_count, random);
    return scene;
}

static double clamp_share(double value)
{
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

static double aim_axis(double shift, double side, ds_random *random)
{
    double edge = (1 + shift) / 2 - side * (0.5 + up_to(random, MOST_OFF_CENTRE));
    return side < 1 ? clamp_share(edge / (1 - side)) : 0.5;
}

void ds_scene_aim(ds_scene *scene, ds_random *random)
{
    scene->camera.across = aim_axis(scene->shift_x, scene->camera.side, random);
    scene->camera.down = aim_axis(-scene->shift_y, scene->camera.side, random);
}

size_t ds_scene_photograph_side(size_t side)
{
    return (size_t)ceil((double)side / sqrt(LEAST_AREA) / LEAST_BACKDROP);
}

size_t ds_scene_cutout_side(size_t side)
{
    return (size_t)ceil((double)side / sqrt(LEAST_AREA) * OBJECT_SIDE * MOST_SCALE);
}

static ds_region crop_of(ds_region whole, ds_crop crop)
{
    double side = crop.side * fmin(whole.width, whole.height);
    return (ds_region){whole.left + crop.across * (whole.width - side),
                       whole.top + crop.down * (whole.height - side), side, side};
}

/* Adds the bilinear sample at (x, y), with colour weighted by alpha. Beyond the edges is transparent. */
static void add_sample(const ds_picture *picture, double x, double y, double sum[4])
{
    double width = (double)picture->width, height = (double)picture->height;
    if (x <= -0.5 || y <= -0.5 || x >= width + 0.5 || y >= height + 0.5)
        return;
    long left = (long)(x + 0.5) - 1, top = (long)(y + 0.5) - 1;
    for (long row = DS_MAX(top, 0); row <= top + 1 && row < (long)picture->height; row++)
        for (long column = DS_MAX(left, 0); column <= left + 1 && column < (long)picture->width; column++) {
            ds_pixel pixel = picture->pixels[(size_t)row * picture->width + (size_t)column];
            double weight =
                (1 - fabs(x - 0.5 - (double)column)) * (1 - fabs(y - 0.5 - (double)row)) * pixel.a;
            sum[0] += weight * pixel.r;
            sum[1] += weight * pixel.g;
            sum[2] += weight * pixel.b;
            sum[3] += weight;
        }
}

/* Turns a sprite, which has about twice the picture's resolution, about its centre, and lays it on `place`,
 * whose left and top are that centre's. Four samples for each pixel keep the edges smooth. */
static void lay_turned(ds_picture *picture, const ds_picture *sprite, ds_region place, double degrees)
{
    double x = place.left, y = place.top;
    double across = (double)sprite->width / place.width, down = (double)sprite->height / place.height;
    double cosine = cos(degrees * M_PI / 180), sine = sin(degrees * M_PI / 180);
    double middle_x = (double)sprite->width / 2, middle_y = (double)sprite->height / 2;
    double reach = hypot(place.width, place.height) / 2 + 1;
    long right = DS_MIN((long)(x + reach) + 1, (long)picture->width);
    long bottom = DS_MIN((long)(y + reach) + 1, (long)picture->height);
    for (long row = DS_MAX((long)(y - reach), 0); row < bottom; row++)
        for (long column = DS_MAX((long)(x - reach), 0); column < right; column++) {
            double sum[4] = {0};
            for (int corner = 0; corner < 4; corner++) {
                double dx = (double)column - x + 0.25 + 0.5 * (corner & 1);
                double dy = (double)row - y + 0.25 + 0.5 * (corner >> 1);
                add_sample(sprite, middle_x + across * (cosine * dx - sine * dy),
                           middle_y + down * (sine * dx + cosine * dy), sum);
            }
            if (sum[3] < 2)
                continue;
            ds_pixel *under = picture->pixels + (size_t)row * picture->width + column;
            ds_pixel over = {lround(sum[0] / sum[3]), lround(sum[1] / sum[3]), lround(sum[2] / sum[3]),
                             lround(sum[3] / 4)};
            *under = ds_pixel_over(over, *under);
        }
}

static double grey_of(const double colour[3])
{
    return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2];
}

static void blend(double colour[3], double grey, double factor)
{
    for (int c = 0; c < 3; c++)
        colour[c] = clamp_share(grey + factor * (colour[c] - grey));
}

/* In the HSV hexagon, by less than a whole turn. */
static void turn_hue(double colour[3], double turns)
{
    int top = colour[0] >= colour[1] ? 0 : 1;
    top = colour[top] >= colour[2] ? top : 2;
    double next = colour[(top + 1) % 3], last = colour[(top + 2) % 3];
    double value = colour[top], chroma = value - DS_MIN(next, last);
    if (chroma <= 0)
        return;
    double sixths = 2 * top + (next - last) / chroma + 6 * turns;
    for (int c = 0; c < 3; c++) {
        double distance = fabs(sixths - 2 * c);
        colour[c] = value - chroma * clamp_share(DS_MIN(distance, fabs(6 - distance)) - 1);
    }
}

static void brighten(ds_pixel pixel, double factor, double colour[3])
{
    colour[0] = pixel.r / 255.0;
    colour[1] = pixel.g / 255.0;
    colour[2] = pixel.b / 255.0;
    blend(colour, 0, factor);
}

static void relight(ds_picture *picture, const ds_scene *scene)
{
    if (scene->brightness == 1 && scene->contrast == 1 && scene->saturation == 1 && scene->hue == 0)
        return;
    size_t count = picture->width * picture->height;
    double colour[3], mean = 0;
    for (size_t i = 0; i < count; i++) {
        brighten(picture->pixels[i], scene->brightness, colour);
        mean += grey_of(colour) / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        brighten(picture->pixels[i], scene->brightness, colour);
        blend(colour, mean, scene->contrast);
        blend(colour, grey_of(colour), scene->saturation);
        turn_hue(colour, scene->hue);
        picture->pixels[i] =
            (ds_pixel){lround(255 * colour[0]), lround(255 * colour[1]), lround(255 * colour[2]), 255};
    }
}

/* The photograph and the cut-out are each scaled straight to what the camera sees, so a crop loses no detail.
 */
bool ds_scene_draw(const ds_scene *scene, const ds_picture *photograph, const ds_picture *cutout, size_t side,
                   ds_arena *arena, ds_picture *picture, ds_error *err)
{
    ds_region seen = crop_of((ds_region){0, 0, 1, 1}, scene->camera);
    ds_region stage = crop_of(ds_picture_whole(photograph), scene->backdrop);
    double zoom = (double)side / seen.width;
    double length = zoom * OBJECT_SIDE * scene->scale,
           scale = length / (double)DS_MAX(cutout->width, cutout->height);
    ds_region place = {zoom * ((1 + scene->shift_x) / 2 - seen.left),
                       zoom * ((1 - scene->shift_y) / 2 - seen.top), scale * (double)cutout->width,
                       scale * (double)cutout->height};
    size_t sprite_side = (size_t)lround(2 * length);
    ds_picture sprite;
    if (!ds_picture_resample(photograph, crop_of(stage, scene->camera), side, side, arena, picture, err) ||
        !ds_picture_fit(cutout, sprite_side, sprite_side, arena, &sprite, err))
        return false;
    lay_turned(picture, &sprite, place, scene->degrees);
    relight(picture, scene);
    return true;
}
