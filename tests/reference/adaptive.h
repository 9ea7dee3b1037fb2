/* THE LEARNER, THE MIXER and COUNTS ALONE: what a revised page adds to THE PIXELS. */
#ifndef REFERENCE_ADAPTIVE_H
#define REFERENCE_ADAPTIVE_H

#include "scene.h"

enum {
    MOST_LEARNED = 4 * MOST_UNITS
};

typedef struct Learner Learner;

/* A pixel's column, its set from each bank, and gx and gy, which are 0 unless DEEP. */
typedef struct {
    Int c, set[6];
    Vector g;
} Choice;

Learner *new_learner(const Scene *s);
void end_forecast(Learner *l, const Scene *s, Forecast *forecast);
/* The latest forecast was at f. */
Choice choose_sets(const Scene *s, Int f, Int c, Int t);
Int learned(const Learner *l, const Scene *s, Choice choice);
void learn_from_pixel(Learner *l, const Scene *s, Choice choice, Int e);
void learn_from_step(Learner *l, Int sum);
void learn_from_row(Learner *l, const Scene *s);

typedef struct Mixer Mixer;

Mixer *new_mixer(const Scene *s);
Int mixed(Mixer *m, const Scene *s, Int c, Int t);
void update_mixer(Mixer *m, Scene *s, Int c);

void decode_by_counts(Code *code, Bitmap page);

#endif
