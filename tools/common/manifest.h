/* A CSV file that says which finger each print shows. */
#ifndef TOOLS_MANIFEST_H
#define TOOLS_MANIFEST_H

#include <stdbool.h>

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

#endif
