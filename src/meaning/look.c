#include "meaning/look.h"

#include <math.h>
#include <string.h>

const ds_look_words ds_look_vocabulary[DS_LOOK_MEASURES] = {
#define MEASURE(symbol, high, low) {high, low},
#include "meaning/look.def"
#undef MEASURE
};

/* Pictures are measured at this size at most. Coarse texture is what is left at a quarter of it. */
enum { SIDE = 64, COARSE_STEP = 4 };

/* Differences below this, on a scale of 0 to 1, are the noise of JPEG. It keeps ratios of them near 0. */
static const float NOISE = 0.004F;

typedef struct {
    float r, g, b;
} colour;

typedef struct {
    size_t width, height;
    float values[SIDE * SIDE];
} plane;

typedef struct {
    plane light;
    colour colours[SIDE * SIDE];
} sketch;

static float clamped(float value)
{
    return DS_MAX(0, DS_MIN(value, 1));
}

static colour mean_of_block(const ds_picture *picture, size_t left, size_t top, size_t step)
{
    size_t right = DS_MIN(left + step, picture->width), bottom = DS_MIN(top + step, picture->height);
    unsigned r = 0, g = 0, b = 0;

    for (size_t y = top; y < bottom; y++) {
        for (size_t x = left; x < right; x++) {
            ds_pixel pixel = picture->pixels[y * picture->width + x];
            r += pixel.r;
            g += pixel.g;
            b += pixel.b;
        }
    }

    float scale = 1 / (255.0F * (float)((right - left) * (bottom - top)));
    return (colour){(float)r * scale, (float)g * scale, (float)b * scale};
}

static void make_sketch(const ds_picture *picture, sketch *out)
{
    size_t step = (DS_MAX(picture->width, picture->height) + SIDE - 1) / SIDE;
    size_t width = (picture->width + step - 1) / step, height = (picture->height + step - 1) / step;

    out->light.width = width;
    out->light.height = height;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            colour mean = mean_of_block(picture, x * step, y * step, step);
            out->colours[y * width + x] = mean;
            /* The luma of ITU-R BT.601. */
            out->light.values[y * width + x] = 0.299F * mean.r + 0.587F * mean.g + 0.114F * mean.b;
        }
    }
}

/* In degrees from red, as in HSV. */
static float hue_of(colour c, float value, float chroma)
{
    if (value == c.g)
        return 120 + 60 * (c.b - c.r) / chroma;
    if (value == c.b)
        return 240 + 60 * (c.r - c.g) / chroma;

    float hue = 60 * (c.g - c.b) / chroma;
    return hue < 0 ? hue + 360 : hue;
}

static ds_look_measure colour_name(float hue, float value, float chroma)
{
    static const struct {
        float up_to;
        ds_look_measure name;
    } wheel[] = {
        {15, DS_LOOK_RED},     {42, DS_LOOK_ORANGE},     {68, DS_LOOK_YELLOW},
        {165, DS_LOOK_GREEN},  {190, DS_LOOK_TURQUOISE}, {260, DS_LOOK_BLUE},
        {310, DS_LOOK_PURPLE}, {342, DS_LOOK_PINK},      {INFINITY, DS_LOOK_RED},
    };
    const float light_from = 0.7F, pale_below = 0.45F;

    size_t sector = 0;
    while (hue >= wheel[sector].up_to)
        sector++;

    ds_look_measure name = wheel[sector].name;
    bool is_light = value >= light_from, is_pale = chroma < pale_below * value;
    if (name == DS_LOOK_ORANGE && (!is_light || is_pale))
        return DS_LOOK_BROWN;
    if (name == DS_LOOK_RED && is_light && is_pale)
        return DS_LOOK_PINK;
    return name;
}

static ds_look_measure shade_name(float light)
{
    const float black_below = 0.2F, white_from = 0.85F;

    if (light < black_below)
        return DS_LOOK_BLACK;
    return light < white_from ? DS_LOOK_GREY : DS_LOOK_WHITE;
}

/* A pixel counts towards its hue as far as it is vivid, and towards white, grey or black as far as it is
 * neutral. A muted colour is little of either. */
static void measure_colours(const sketch *picture, float *measures)
{
    const float tinted_from = 0.04F, neutral_below = 0.1F, vivid_from = 0.3F;
    size_t count = picture->light.width * picture->light.height;
    float part = 1 / (float)count;

    for (size_t i = 0; i < count; i++) {
        colour c = picture->colours[i];
        float value = DS_MAX(c.r, DS_MAX(c.g, c.b));
        float chroma = value - DS_MIN(c.r, DS_MIN(c.g, c.b));
        float vividness = clamped((chroma - tinted_from) / (vivid_from - tinted_from));
        float neutrality = clamped((neutral_below - chroma) / (neutral_below - tinted_from));

        measures[DS_LOOK_SATURATION] += part * chroma;
        measures[shade_name(picture->light.values[i])] += part * neutrality;
        if (vividness > 0)
            measures[colour_name(hue_of(c, value, chroma), value, chroma)] += part * vividness;
    }
}

static void measure_light(const plane *light, float *measures)
{
    double sum = 0, squares = 0, mirrored = 0;

    for (size_t y = 0; y < light->height; y++) {
        const float *row = light->values + y * light->width;
        for (size_t x = 0; x < light->width; x++) {
            sum += row[x];
            squares += row[x] * row[x];
            mirrored += row[x] * row[light->width - 1 - x];
        }
    }

    double count = (double)(light->width * light->height), mean = sum / count;
    double variance = fmax(squares / count - mean * mean, 0);
    measures[DS_LOOK_BRIGHTNESS] = (float)mean;
    measures[DS_LOOK_CONTRAST] = (float)sqrt(variance);
    measures[DS_LOOK_SYMMETRY] = (float)((mirrored / count - mean * mean) / (variance + NOISE * NOISE));
}

/* Means over the plane. Angles are doubled, so that the two sides of a line add up and do not cancel. */
typedef struct {
    float strength;
    float upright; /* vertical edges less horizontal ones */
    float rising;  /* rising edges less falling ones */
} edges;

static edges edges_of(const plane *light)
{
    edges sum = {0};
    if (light->width < 2 || light->height < 2)
        return sum;

    float part = 1 / (float)((light->width - 1) * (light->height - 1));
    for (size_t y = 0; y + 1 < light->height; y++) {
        const float *upper = light->values + y * light->width, *lower = upper + light->width;

        for (size_t x = 0; x + 1 < light->width; x++) {
            float across = (upper[x + 1] - upper[x] + lower[x + 1] - lower[x]) / 2;
            float down = (lower[x] - upper[x] + lower[x + 1] - upper[x + 1]) / 2;
            float strength = sqrtf(across * across + down * down);
            float weight = part / (strength + NOISE);

            sum.strength += part * strength;
            sum.upright += weight * (across * across - down * down);
            sum.rising += weight * 2 * across * down;
        }
    }
    return sum;
}

static void coarsen(const plane *fine, plane *coarse)
{
    coarse->width = fine->width / COARSE_STEP;
    coarse->height = fine->height / COARSE_STEP;
    memset(coarse->values, 0, coarse->width * coarse->height * sizeof *coarse->values);

    for (size_t y = 0; y < coarse->height * COARSE_STEP; y++) {
        float *row = coarse->values + y / COARSE_STEP * coarse->width;
        for (size_t x = 0; x < coarse->width * COARSE_STEP; x++)
            row[x / COARSE_STEP] += fine->values[y * fine->width + x] / (COARSE_STEP * COARSE_STEP);
    }
}

static void measure_edges(const plane *light, float *measures)
{
    plane blurred;
    coarsen(light, &blurred);
    edges fine = edges_of(light), coarse = edges_of(&blurred);

    float upright = fine.upright / (fine.strength + NOISE), rising = fine.rising / (fine.strength + NOISE);
    measures[DS_LOOK_VERTICAL] = clamped(upright);
    measures[DS_LOOK_HORIZONTAL] = clamped(-upright);
    measures[DS_LOOK_RISING] = clamped(rising);
    measures[DS_LOOK_FALLING] = clamped(-rising);

    measures[DS_LOOK_EDGES] = fine.strength;
    measures[DS_LOOK_FINENESS] = (fine.strength + NOISE) / (fine.strength + coarse.strength + 2 * NOISE);
}

static float distance(colour a, colour b)
{
    return (fabsf(a.r - b.r) + fabsf(a.g - b.g) + fabsf(a.b - b.b)) / 3;
}

/* Returns how many colours the rim has. */
static size_t gather_rim(const sketch *picture, colour rim[4 * SIDE])
{
    size_t width = picture->light.width, height = picture->light.height, count = 0;

    for (size_t x = 0; x < width; x++) {
        rim[count++] = picture->colours[x];
        rim[count++] = picture->colours[(height - 1) * width + x];
    }
    for (size_t y = 0; y < height; y++) {
        rim[count++] = picture->colours[y * width];
        rim[count++] = picture->colours[y * width + width - 1];
    }
    return count;
}

/* The background is the mean colour of the rim, and its clutter the rim's mean distance from that. */
static colour measure_background(const sketch *picture, float *measures)
{
    colour rim[4 * SIDE], mean = {0};
    size_t count = gather_rim(picture, rim);

    for (size_t i = 0; i < count; i++) {
        mean.r += rim[i].r / (float)count;
        mean.g += rim[i].g / (float)count;
        mean.b += rim[i].b / (float)count;
    }
    for (size_t i = 0; i < count; i++)
        measures[DS_LOOK_CLUTTER] += distance(rim[i], mean) / (float)count;
    return mean;
}

/* Sums over the figure, with the middle of the picture at 0 and its longer side of length 1. */
typedef struct {
    double mass, x, y, xx, yy, xy;
} moments;

/* The figure is what differs from the background by more than the background does from itself. */
static moments figure_moments(const sketch *picture, colour background, float clutter)
{
    const float differs_from = 0.05F, transition = 0.1F;
    size_t width = picture->light.width, height = picture->light.height;
    double unit = 1 / (double)DS_MAX(width, height);
    moments sum = {0};

    for (size_t row = 0; row < height; row++) {
        double y = ((double)row - (double)(height - 1) / 2) * unit;

        for (size_t column = 0; column < width; column++) {
            double x = ((double)column - (double)(width - 1) / 2) * unit;
            float excess = distance(picture->colours[row * width + column], background) - clutter;
            double weight = clamped((excess - differs_from) / transition);

            sum.mass += weight;
            sum.x += weight * x;
            sum.y += weight * y;
            sum.xx += weight * x * x;
            sum.yy += weight * y * y;
            sum.xy += weight * x * y;
        }
    }
    return sum;
}

static void measure_figure(const sketch *picture, float *measures)
{
    colour background = measure_background(picture, measures);
    moments sum = figure_moments(picture, background, measures[DS_LOOK_CLUTTER]);
    if (sum.mass < 1)
        return;

    double x = sum.x / sum.mass, y = sum.y / sum.mass;
    double xx = sum.xx / sum.mass - x * x, yy = sum.yy / sum.mass - y * y, xy = sum.xy / sum.mass - x * y;
    double spread = xx + yy + 1.0 / (SIDE * SIDE);

    measures[DS_LOOK_SIZE] = (float)(sum.mass / (double)(picture->light.width * picture->light.height));
    measures[DS_LOOK_ELONGATION] = (float)(hypot(xx - yy, 2 * xy) / spread);
    measures[DS_LOOK_WIDTH] = (float)((xx - yy) / spread);
    measures[DS_LOOK_RIGHT] = (float)x;
    measures[DS_LOOK_BELOW] = (float)y;
}

void ds_look_of(const ds_picture *picture, float measures[DS_LOOK_MEASURES])
{
    sketch small;
    make_sketch(picture, &small);

    memset(measures, 0, DS_LOOK_MEASURES * sizeof *measures);
    measure_colours(&small, measures);
    measure_light(&small.light, measures);
    measure_edges(&small.light, measures);
    measure_figure(&small, measures);
}
