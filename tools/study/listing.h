/* Which file is which impression of which finger: from a folder's names, or from a manifest. */
#ifndef STUDY_LISTING_H
#define STUDY_LISTING_H

#include <stdbool.h>
#include <stddef.h>

#define MANIFEST_FORM                                                                              \
    "a CSV manifest with the header 'path,finger,impression,resolution' and rows such as "         \
    "'scans/a.png,anna-thumb,1,500'"

typedef struct {
    char *path, *finger, *impression;
    double ppi; /* 0 if not given */
} listed_print;

/* By finger and then impression, with numbers in their natural order. */
typedef struct {
    listed_print *prints;
    size_t count;
} listing;

/* Free it even after a failure. */
bool listing_read(const char *path, listing *list);
void listing_free(listing *list);
void listed_print_free(listed_print *print);

/* For the two readers. It takes the strings, and fails if one is NULL. */
bool listing_add(listing *list, listed_print print);
bool manifest_read(const char *path, listing *list);

#endif
