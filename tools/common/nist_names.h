/* The file names of NIST's fingerprint databases, in which the last number is a finger's position
 * on the hands and not an impression. */
#ifndef TOOLS_NIST_NAMES_H
#define TOOLS_NIST_NAMES_H

#include <stdbool.h>

enum {
    NIST_NAME_SIZE = 96 /* no longer name is NIST's */
};

typedef struct {
    char finger[NIST_NAME_SIZE], impression[NIST_NAME_SIZE];
} nist_name;

/* SD300, SD301 and SD302: a subject, the capture and the position, as in 00002302_V_500_roll_01.
 * That is impression V_roll of finger 00002302_01. The resolution is left out of the impression,
 * because NIST publishes one capture at several. */
bool nist_parse_capture(const char *path, nist_name *name);

/* SD4, SD9 and SD14: f0001_01 and s0001_01 are impressions f and s of finger 0001_01, from a first
 * and a second card. The position may be missing. */
bool nist_parse_card(const char *path, nist_name *name);

#endif
