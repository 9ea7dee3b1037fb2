/* What is known of a page while its pixels are decoded, and all that is computed from it. */
#ifndef REFERENCE_SCENE_H
#define REFERENCE_SCENE_H

#include "code.h"
#include "model.h"

typedef struct {
    Int count;
    int32_t value[MOST_INPUTS];
} Values;

typedef struct {
    Int columns, rows;
    uint8_t *angles; /* NULL if there is no given map */
} GivenMap;

GivenMap read_given_map(Bitmap image, Int W, Int H, Int checksum);

typedef struct {
    Model model;
    Map map;
    GivenMap given_map;
    Vector *R;  /* of the residual features, by row of pixels and column of cells */
    Int y_of_R; /* the y for which it holds */
    Bitmap page;
    Bitmap warped; /* G */
    Int deform;
    Int y;        /* the current row */
    Int finished; /* the number of finished rows */
    Int page_counts[9];
    Int (*block_counts)[8];
    Int statistics, awaiting, awaited;
    Int curve[1536];
    Values layers[4]; /* what each gave in the latest forecast */
} Scene;

static inline Int P(const Scene *s, Int c, Int r)
{
    if (r < s->finished)
        return pixel_at(s->page, clamp(c, 0, s->page.width - 1), r);
    return c < 0 ? pixel_at(s->page, 0, r - 1) : pixel_at(s->page, c, r);
}

/* The pixel j rows up, as a forecast at f sees it. */
static inline Int Q(const Scene *s, Int f, Int c, Int j)
{
    const Model *m = &s->model;
    if (j > m->rows || c < f - m->radius || c > f + m->step + m->radius - 1)
        return 0;
    return P(s, c, s->y - j);
}

static inline Int B(const Scene *s, Int c, Int r)
{
    return pixel_at(s->warped, c, r) >= 64;
}

static inline void append(Values *values, Int value)
{
    values->value[values->count++] = (int32_t)value;
}

static inline void append_features(Values *values, const Int *raw, Int count)
{
    for (Int i = 0; i < count; i++)
        append(values, clamp127(raw[i]));
}

void count_finished_row(Scene *s);
void append_page_features(Values *inputs, const Scene *s);
void append_local_features(Values *inputs, const Scene *s, Int x);
void append_flow_features(Values *inputs, const Scene *s, Int x);
void append_residual_features(Values *inputs, Scene *s, Int x);
void append_match_features_and_window(Values *inputs, const Scene *s, Int x);

typedef struct {
    Int x;
    Values activations;
    Int logit[16];
} Forecast;

Forecast make_forecast(Scene *s, Int x);

/* error(t) for the pixel at c. */
Int error_at(const Scene *s, Int c, Int t);

/* Fills s->page. */
void decode_pixels(Code *code, Scene *s);

#endif
