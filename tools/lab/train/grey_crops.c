/* Draws crops for training the grey models.
 *
 * The training prints come from a few sensors, and the weights must serve any. So a crop is made as
 * an imaginary sensor would make it (sensor.h). Some crops are pure noise, and some get a
 * reference. */
#include "tools/lab/train/grey.h"

#include "tools/lab/train/sensor.h"

/* The percentages of the main kinds of crop. */
enum {
    NOISE_PERCENT = 3,
    REFERENCE_PERCENT = 20,
    VARIED_PERCENT = 40 /* the others keep their own sensor's scale, sharpness and response */
};

typedef enum {
    NOISE_UNIFORM,
    NOISE_LAPLACIAN,
    NOISE_EXPONENTIAL,
    NOISE_TWO_PEAKS,
    NOISE_GAUSSIAN
} noise_shape;

static float draw_deviate(noise_shape shape, rdz_random *random)
{
    const float sign = chance(random, 50) ? 1 : -1;
    const float uniform = rdz_random_between(random, 0, 1);
    switch (shape) {
    case NOISE_UNIFORM:
        return sign * 2 * uniform;
    case NOISE_LAPLACIAN:
        return sign * logf(1 - uniform) / 2;
    case NOISE_EXPONENTIAL:
        return -2 - logf(1 - uniform);
    case NOISE_TWO_PEAKS:
        return sign * 1.5F + gaussian(random) / 4;
    default:
        return gaussian(random);
    }
}

/* Independent pixels, from which the model learns when to ignore the neighbours. */
static void draw_noise(grey_crop *crop, rdz_random *random)
{
    static const noise_shape shapes[] = {NOISE_UNIFORM,   NOISE_LAPLACIAN, NOISE_EXPONENTIAL,
                                         NOISE_TWO_PEAKS, NOISE_GAUSSIAN,  NOISE_GAUSSIAN};
    crop->top = UINT16_MAX;
    if (chance(random, 70))
        crop->top = (int32_t)log_uniform(random, 4, UINT8_MAX);
    const float spread = log_uniform(random, 0.07F, 0.25F);
    const noise_shape shape = shapes[rdz_random_below(random, RDZ_COUNT(shapes))];
    for (int i = 0; i < CROP_PIXELS; i++) {
        float rank = (0.5F + spread * draw_deviate(shape, random)) * (float)(crop->top + 1);
        crop->ranks[i] = (uint16_t)rdz_clamp((int32_t)rank, 0, crop->top);
    }
}

/* A random print. If a reference is wanted, this makes a few tries to find a print with one. */
static const grey_print *draw_print(const grey_prints *prints, bool wants_reference,
                                    rdz_random *random)
{
    const int most_tries = 32;
    const grey_print *print = prints->prints;
    for (int tries = 0; tries < most_tries; tries++) {
        print = prints->prints + rdz_random_below(random, (uint32_t)prints->count);
        if (print->reference || !wants_reference)
            break;
    }
    return print;
}

/* A reference is mostly a true mate. Otherwise it is the print itself, so that the model learns of
 * copies. That copy is often spoilt, and at times blank, like a reference that tells nothing. */
static ridgez_status draw_reference(grey_crop *crop, const grey_print *print, const crop_view *view,
                                    sensor_response response, rdz_plane *light, rdz_random *random)
{
    const bool is_mate = print->reference && chance(random, 80);
    ridgez_raster source = print->ranks;
    if (is_mate)
        source.samples = print->reference;
    sensor_gather_light(&source, view, light);

    ridgez_status status = RIDGEZ_OK;
    if (!is_mate) {
        if (chance(random, 50))
            status = rdz_plane_blur(light, rdz_random_between(random, 0.3F, 1));
        if (chance(random, 60))
            response.noise = log_uniform(random, 0.001F, 0.05F);
        if (chance(random, 30))
            response = (sensor_response){.gamma = 1, .gain = 0, .offset = 1, .top = response.top};
    }
    sensor_expose(light, &response, random, crop->reference);
    return status;
}

ridgez_status grey_crop_draw(grey_crop *crop, const grey_prints *prints, rdz_random *random)
{
    if (chance(random, NOISE_PERCENT)) {
        crop->has_reference = false;
        draw_noise(crop, random);
        return RIDGEZ_OK;
    }
    crop->has_reference = chance(random, REFERENCE_PERCENT);
    const grey_print *print = draw_print(prints, crop->has_reference, random);
    const bool varied = chance(random, VARIED_PERCENT);
    crop_view view = sensor_draw_view(varied, random);
    sensor_place_view(&view, &print->ranks, CROP_STRIDE, CROP_ROWS, random);
    sensor_response response = sensor_plain_response(print->ranks.maxval);
    if (varied)
        response = sensor_draw_response(random);
    crop->top = response.top;

    rdz_plane light;
    ridgez_status status = rdz_plane_create(&light, CROP_STRIDE, CROP_ROWS);
    if (status)
        return status;
    sensor_gather_light(&print->ranks, &view, &light);
    if (varied)
        status = sensor_draw_blur(&light, random);
    sensor_expose(&light, &response, random, crop->ranks);
    if (!status && crop->has_reference)
        status = draw_reference(crop, print, &view, response, &light, random);
    rdz_plane_free(&light);
    return status;
}
