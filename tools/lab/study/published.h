/* The figures that Yankov et al. published, in bit/pixel of the overlap. */
#ifndef STUDY_PUBLISHED_H
#define STUDY_PUBLISHED_H

typedef struct {
    const char *name, *sensor;
    double entropy, rigid, searched; /* H(X), and MI without and with the search */
    const char *year, *database;     /* what tells an FVC set's name; NULL for the others */
} published_set;

/* It ends with one that has no name. */
extern const published_set published_sets[];

/* The FVC database that a name or a path speaks of, such as "FVC2002/Dbs/DB3_B", or NULL. */
const published_set *published_find(const char *text);

#endif
