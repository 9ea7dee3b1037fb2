/* Two sources that say which finger and impression a print shows. collection.c uses them.
 *
 *     manifest.c    a CSV file that lists the prints
 *     nist_names.c  the file names of NIST's fingerprint databases */
#ifndef TOOLS_LABELS_H
#define TOOLS_LABELS_H

#include <stdbool.h>

/* ---- manifest.c */

#define MANIFEST_FORM                                                                              \
    "a CSV manifest with the header 'path,finger,impression,resolution' and rows such as "         \
    "'scans/a.png,anna-thumb,1,500'"

typedef struct {
    const char *path, *finger, *impression;
    double ppi; /* 0 if not given */
} manifest_row;

typedef bool manifest_visitor(void *context, const manifest_row *row);

/* Paths start from the manifest's folder. Without a column for them, impressions are numbered by
 * their lines. A column of persons makes each finger PERSON_FINGER. */
bool manifest_read(const char *path, manifest_visitor *visit, void *context);

/* ---- nist_names.c. In these names the last number is a finger's position on the hands, and not
 * an impression. */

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
