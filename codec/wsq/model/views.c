/* Draws the views of the partial picture, row by row as the analysis asks for them.
 *
 * Every sum and difference wraps at 16 bits, so that a vector holds 16 of them. Only a file that is
 * no picture comes near that. */
#include "codec/wsq/model/picture.h"

#include "lib/base/vectorized.h"

/* Tones, as values at full size. A file scales its pixels so that they lie within 128 of 0. */
enum {
    RIDGE_LIMIT = 24 << WSQ_VALUE_BITS,  /* of WSQ_VIEW_LIMITED */
    PAPER_MARGIN = 16 << WSQ_VALUE_BITS, /* how far below white WSQ_VIEW_PAPER clips */
    EDGE_STEP = 12 << WSQ_VALUE_BITS,    /* a greater step from pixel to pixel is an edge */
    CLIPPING_WEIGHT = 4                  /* in WSQ_VIEW_SATURATED */
};

static inline int16_t minus(int a, int b)
{
    return (int16_t)(a - b);
}

static inline int16_t within(int16_t value, int16_t low, int16_t high)
{
    const int16_t raised = (int16_t)(value > low ? value : low);
    return (int16_t)(raised < high ? raised : high);
}

static inline int16_t limited(int16_t value, int16_t bound)
{
    return within(value, (int16_t)-bound, bound);
}

static inline int16_t magnitude(int16_t value)
{
    return (int16_t)(value < 0 ? -value : value);
}

/* One view at the picture's present size. */
typedef struct {
    const wsq_picture *picture;
    wsq_view view;
    int16_t white, black, paper, dark, light; /* the middle tones run from dark to light */
    int16_t ridge_limit, edge_step;
} drawing;

static inline int16_t clipping(const drawing *self, int16_t pixel)
{
    return minus(within(pixel, self->black, self->white), pixel);
}

/* These views look at each pixel alone. */
static inline void draw_tones(drawing self, int y, ptrdiff_t width, int16_t *restrict row)
{
    const int16_t *here = wsq_row(&self.picture->whole, y);
    switch (self.view) {
    case WSQ_VIEW_SATURATED:
        for (ptrdiff_t x = 0; x < width; x++) {
            const int16_t middle = within(here[x], self.dark, self.light);
            row[x] = (int16_t)(middle + CLIPPING_WEIGHT * clipping(&self, here[x]));
        }
        break;
    case WSQ_VIEW_CLIPPED:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = clipping(&self, here[x]);
        break;
    default:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = minus(within(here[x], INT16_MIN, self.paper), here[x]);
    }
}

/* These look at it beside the shading. */
static inline void draw_ridges(drawing self, int y, ptrdiff_t width, int16_t *restrict row)
{
    const int16_t *here = wsq_row(&self.picture->whole, y);
    const int16_t *shading = wsq_row(&self.picture->shading, y);
    if (self.view == WSQ_VIEW_RECTIFIED) {
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = magnitude(minus(here[x], shading[x]));
    } else {
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = limited(minus(here[x], shading[x]), self.ridge_limit);
    }
}

/* And these beside its neighbours. The first and the last row repeat outwards. */
static inline void draw_differences(drawing self, int y, ptrdiff_t width, int16_t *restrict row)
{
    const wsq_plane *whole = &self.picture->whole;
    const int16_t *above = wsq_row(whole, rdz_max(y - 1, 0));
    const int16_t *here = wsq_row(whole, y);
    const int16_t *below = wsq_row(whole, rdz_min(y + 1, whole->height - 1));
    switch (self.view) {
    case WSQ_VIEW_DXY:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = minus(above[x - 1] + below[x + 1], above[x + 1] + below[x - 1]);
        break;
    case WSQ_VIEW_DIFFUSED:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = (int16_t)(limited(minus(here[x - 1], here[x]), self.edge_step) +
                               limited(minus(here[x + 1], here[x]), self.edge_step) +
                               limited(minus(above[x], here[x]), self.edge_step) +
                               limited(minus(below[x], here[x]), self.edge_step));
        break;
    case WSQ_VIEW_SLOPE:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = (int16_t)(magnitude(minus(here[x - 1], here[x + 1])) +
                               magnitude(minus(above[x], below[x])));
        break;
    case WSQ_VIEW_DXX:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = minus(here[x - 1] + here[x + 1], 2 * here[x]);
        break;
    default:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = minus(above[x] + below[x], 2 * here[x]);
    }
}

RDZ_VECTORIZED
static void draw_row(const void *context, int y, int16_t *row)
{
    const drawing *self = context;
    const ptrdiff_t width =
        (ptrdiff_t)rdz_round_up((unsigned)self->picture->whole.width, WSQ_LANES);
    switch (self->view) {
    case WSQ_VIEW_SATURATED:
    case WSQ_VIEW_CLIPPED:
    case WSQ_VIEW_PAPER:
        draw_tones(*self, y, width, row);
        break;
    case WSQ_VIEW_RECTIFIED:
    case WSQ_VIEW_LIMITED:
        draw_ridges(*self, y, width, row);
        break;
    default:
        draw_differences(*self, y, width, row);
    }
}

void rdz_wsq_picture_view(const wsq_picture *picture, wsq_view view, int subband,
                          const wsq_plane *regressors)
{
    const int32_t gain = 1 << picture->depth;
    const int32_t white = picture->white * gain;
    const int32_t black = picture->black * gain;
    const int32_t quarter = (white - black) / 4;
    /* At half size, a step from one value to the next also spans twice the distance. */
    const drawing self = {.picture = picture,
                          .view = view,
                          .white = (int16_t)white,
                          .black = (int16_t)black,
                          .paper = (int16_t)(white - PAPER_MARGIN * gain),
                          .dark = (int16_t)(black + quarter),
                          .light = (int16_t)(white - quarter),
                          .ridge_limit = (int16_t)(RIDGE_LIMIT * gain),
                          .edge_step = (int16_t)(EDGE_STEP * gain * gain)};
    const rdz_wsq_node *node = &picture->transform->tree.subbands[subband];
    rdz_wsq_analyse(picture->transform, draw_row, &self, picture->depth, node, regressors);
}
