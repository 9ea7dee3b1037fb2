/* Figures from samples, with 95% intervals over fingers. */
#ifndef STUDY_QUANTITY_H
#define STUDY_QUANTITY_H

#include "tools/lab/study/work.h"

enum {
    MAX_TERMS = 4
};

/* A constant plus a weighted sum of means, each of them bits over pixels. The jackknife leaves a
 * finger out of all its terms together, so a difference is judged finger by finger. */
typedef struct {
    double constant;
    int count;
    struct quantity_term {
        const sample *samples;
        size_t count;
        sample_field field;
        double weight;
    } terms[MAX_TERMS];
} quantity;

quantity mean_of(const measurement *found, sample_field field);
/* a + weight * b */
quantity quantity_add(quantity a, double weight, quantity b);

/* A value with its interval. It is NAN unless every term has two fingers or more. */
typedef struct {
    double value, low, high;
    double pixels; /* of the first term */
} reading;

reading quantity_read(quantity sum);
reading reading_scale(reading range, double factor);

/* Over one finger's samples; NAN if it has none. */
double quantity_of_finger(quantity sum, size_t finger);

#endif
