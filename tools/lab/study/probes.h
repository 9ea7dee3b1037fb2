/* The experiment on identification: small squares of the test fingers, each sought in a gallery.
 *
 * The gallery holds the first impression of the probe's own finger, and that of each of the next
 * few fingers. A probe is cut from another impression, where that overlaps the first. It is then
 * given to ridgez_identify, which knows nothing of where it was cut. */
#ifndef STUDY_PROBES_H
#define STUDY_PROBES_H

#include "tools/lab/study/data_set.h"

enum {
    PROBE_GALLERY = 10, /* prints, if the set has so many fingers */
    PAPER_SIDE = 52     /* of the sensor that the paper finds large enough for everyone */
};

typedef struct {
    int side;
    double bits;   /* that the mate saves */
    bool is_first; /* the mate has the highest score */
    bool accepted;
    int strangers, strangers_accepted;
    double stranger_bits[PROBE_GALLERY - 1];
} probe_outcome;

/* The probes of one test finger. */
typedef struct {
    int set;
    size_t finger;
    probe_outcome *outcomes;
    size_t count;
} finger_probes;

typedef struct {
    finger_probes *fingers; /* of all sets */
    size_t count;
} probe_results;

/* The sides of the probes, in rising order. Returns their number. */
size_t probe_sides(const study_options *options, const int **sides);

/* Runs the experiment, or takes it from the cache. Free the results even after a failure. */
bool probes_run(const data_set *sets, int set_count, const study_options *options,
                probe_results *results);
void probes_free(probe_results *results);

#endif
