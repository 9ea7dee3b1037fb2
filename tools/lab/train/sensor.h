/* An imaginary sensor, which makes a training print look as if another device had taken it. A VIEW
 * picks the light from the print, a lens may blur it, and a RESPONSE turns it into ranks. */
#ifndef TRAIN_SENSOR_H
#define TRAIN_SENSOR_H

#include "lib/base/plane.h"
#include "lib/base/random.h"

#include <math.h>

/* Where a crop lies in its print. */
typedef struct {
    float left, top;
    float step; /* the print's pixels to one of the crop's */
    bool mirrored, upside_down, transposed;
    bool interpolated; /* or else it takes whole pixels of the print */
} crop_view;

/* How light, from 0 to 1, becomes ranks. */
typedef struct {
    float gamma, gain, offset;
    float noise; /* its standard deviation */
    bool negative;
    int32_t top;
} sensor_response;

static inline bool chance(rdz_random *random, uint32_t percent)
{
    return rdz_random_below(random, 100) < percent;
}

/* Each octave is as likely as the next. */
static inline float log_uniform(rdz_random *random, float low, float high)
{
    return expf(rdz_random_between(random, logf(low), logf(high)));
}

/* By the Box-Muller transform. */
static inline float gaussian(rdz_random *random)
{
    float radius = sqrtf(-2 * logf(1 - rdz_random_between(random, 0, 1)));
    return radius * cosf(rdz_random_between(random, 0, 2 * (float)M_PI));
}

/* Draws the scale and the direction. A view that is not varied keeps the print's own scale. */
crop_view sensor_draw_view(bool varied, rdz_random *random);
/* Draws where a crop of this size lies in the print. */
void sensor_place_view(crop_view *view, const ridgez_raster *print, int width, int height,
                       rdz_random *random);
/* Fills the plane with the crop's light, from 0 to 1. */
void sensor_gather_light(const ridgez_raster *print, const crop_view *view, rdz_plane *light);

/* Blurs the light at times. */
ridgez_status sensor_draw_blur(rdz_plane *light, rdz_random *random);

static inline sensor_response sensor_plain_response(int32_t top)
{
    return (sensor_response){.gamma = 1, .gain = 1, .top = top};
}

sensor_response sensor_draw_response(rdz_random *random);
void sensor_expose(const rdz_plane *light, const sensor_response *response, rdz_random *random,
                   uint16_t *ranks);

#endif
