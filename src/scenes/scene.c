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
    if (value < 0)
        return 0;
    return DS_MIN(value, 1);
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

/* Sums of samples, with colour weighted by alpha. */
typedef struct {
    double r, g, b, a;
} colour_sum;

/* From a step in the picture to a place in a sprite. */
typedef struct {
    double across, down; /* the sprite's pixels for each of the picture's */
    double cosine, sine;
} turning;

enum { SAMPLES_PER_PIXEL = 4 };

/* Adds the bilinear sample at (x, y). Beyond the edges is transparent. */
static void add_sample(const ds_picture *picture, double x, double y, colour_sum *sum)
{
    if (x <= -0.5 || y <= -0.5 || x >= (double)picture->width + 0.5 || y >= (double)picture->height + 0.5)
        return;

    long left = (long)(x + 0.5) - 1;
    long top = (long)(y + 0.5) - 1;
    long right = DS_MIN(left + 2, (long)picture->width);
    long bottom = DS_MIN(top + 2, (long)picture->height);

    for (long row = DS_MAX(top, 0); row < bottom; row++) {
        for (long column = DS_MAX(left, 0); column < right; column++) {
            ds_pixel pixel = picture->pixels[(size_t)row * picture->width + (size_t)column];
            double nearness = (1 - fabs(x - 0.5 - (double)column)) * (1 - fabs(y - 0.5 - (double)row));
            double weight = nearness * pixel.a;

            sum->r += weight * pixel.r;
            sum->g += weight * pixel.g;
            sum->b += weight * pixel.b;
            sum->a += weight;
        }
    }
}

/* Over the pixel whose corner lies (x, y) from the sprite's centre. A sample in each quarter smooths edges.
 */
static colour_sum sample_pixel(const ds_picture *sprite, const turning *turn, double x, double y)
{
    static const double quarters[SAMPLES_PER_PIXEL][2] = {{0, 0}, {0.5, 0}, {0, 0.5}, {0.5, 0.5}};
    colour_sum sum = {0};

    for (int i = 0; i < SAMPLES_PER_PIXEL; i++) {
        double dx = x + 0.25 + quarters[i][0];
        double dy = y + 0.25 + quarters[i][1];
        double sprite_x = (double)sprite->width / 2 + turn->across * (turn->cosine * dx - turn->sine * dy);
        double sprite_y = (double)sprite->height / 2 + turn->down * (turn->sine * dx + turn->cosine * dy);
        add_sample(sprite, sprite_x, sprite_y, &sum);
    }
    return sum;
}

/* Turns a sprite, which has about twice the picture's resolution, about its centre, and lays it on `place`,
 * whose left and top are that centre's. */
static void lay_turned(ds_picture *picture, const ds_picture *sprite, ds_region place, double degrees)
{
    turning turn = {
        .across = (double)sprite->width / place.width,
        .down = (double)sprite->height / place.height,
        .cosine = cos(degrees * M_PI / 180),
        .sine = sin(degrees * M_PI / 180),
    };

    double reach = hypot(place.width, place.height) / 2 + 1;
    long left = DS_MAX((long)(place.left - reach), 0);
    long top = DS_MAX((long)(place.top - reach), 0);
    long right = DS_MIN((long)(place.left + reach) + 1, (long)picture->width);
    long bottom = DS_MIN((long)(place.top + reach) + 1, (long)picture->height);

    for (long row = top; row < bottom; row++) {
        for (long column = left; column < right; column++) {
            colour_sum sum =
                sample_pixel(sprite, &turn, (double)column - place.left, (double)row - place.top);
            long alpha = lround(sum.a / SAMPLES_PER_PIXEL);
            if (alpha == 0)
                continue;

            ds_pixel over = {lround(sum.r / sum.a), lround(sum.g / sum.a), lround(sum.b / sum.a), alpha};
            ds_pixel *under = picture->pixels + (size_t)row * picture->width + column;
            *under = ds_pixel_over(over, *under);
        }
    }
}

/* The luma of ITU-R BT.601. */
static double grey_of(const double colour[3])
{
    return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2];
}

static void blend(double colour[3], double grey, double factor)
{
    for (int c = 0; c < 3; c++)
        colour[c] = clamp_share(grey + factor * (colour[c] - grey));
}

static int strongest_channel(const double colour[3])
{
    int strongest = 0;
    for (int c = 1; c < 3; c++)
        if (colour[c] > colour[strongest])
            strongest = c;
    return strongest;
}

/* In the HSV hexagon, by less than a whole turn. */
static void turn_hue(double colour[3], double turns)
{
    int top = strongest_channel(colour);
    double next = colour[(top + 1) % 3];
    double last = colour[(top + 2) % 3];
    double value = colour[top];
    double chroma = value - DS_MIN(next, last);
    if (chroma <= 0)
        return;

    /* Red, green and blue lie at 0, 2 and 4 sixths of the way round. */
    double sixths = 2 * top + (next - last) / chroma + 6 * turns;
    for (int c = 0; c < 3; c++) {
        double one_way = fabs(sixths - 2 * c);
        double distance = DS_MIN(one_way, fabs(6 - one_way));
        colour[c] = value - chroma * clamp_share(distance - 1);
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

    /* Contrast is about the mean grey of the brightened picture. */
    size_t count = picture->width * picture->height;
    double colour[3];
    double mean = 0;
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
    ds_region stage = crop_of(ds_picture_whole(photograph), scene->backdrop);
    if (!ds_picture_resample(photograph, crop_of(stage, scene->camera), side, side, arena, picture, err))
        return false;

    ds_region seen = crop_of((ds_region){0, 0, 1, 1}, scene->camera);
    double zoom = (double)side / seen.width;
    double length = zoom * OBJECT_SIDE * scene->scale;
    double scale = length / (double)DS_MAX(cutout->width, cutout->height);
    ds_region place = {
        .left = zoom * ((1 + scene->shift_x) / 2 - seen.left),
        .top = zoom * ((1 - scene->shift_y) / 2 - seen.top),
        .width = scale * (double)cutout->width,
        .height = scale * (double)cutout->height,
    };

    ds_picture sprite;
    size_t sprite_side = (size_t)lround(2 * length);
    if (!ds_picture_fit(cutout, sprite_side, sprite_side, arena, &sprite, err))
        return false;

    lay_turned(picture, &sprite, place, scene->degrees);
    relight(picture, scene);
    return true;
}
