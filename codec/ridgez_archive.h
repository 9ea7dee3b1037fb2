/* Reading the archives (.rdza) that `ridgez pack` writes. Programs include ridgez.h.
 *
 * Any number of threads may use one open archive at once. It shows the entries that were committed
 * when it was opened, even while `ridgez add` is at work on the file. */
#ifndef RIDGEZ_ARCHIVE_H
#define RIDGEZ_ARCHIVE_H

#include "ridgez.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RIDGEZ_MAX_NAME 4095
#define RIDGEZ_MAX_DEPTH 4

typedef struct ridgez_archive ridgez_archive;

/* Whether a file that begins with these bytes is an archive. Four are enough. */
bool ridgez_is_archive(const uint8_t *data, size_t size);

ridgez_status ridgez_archive_open(const char *path, ridgez_archive **archive);
void ridgez_archive_close(ridgez_archive *archive);

typedef struct {
    const char *name;  /* any bytes: check it before using it as a path */
    uint64_t position; /* of its record in the file */
    uint32_t hash;     /* the same for entries with equal pixels */
} ridgez_entry;

/* Every entry, in the order of strcmp. The array lasts until the archive is closed. */
ridgez_status ridgez_archive_list(ridgez_archive *archive, const ridgez_entry **entries,
                                  size_t *count);

/* Reads only a few blocks of the index. The entry points to the caller's name. */
ridgez_status ridgez_archive_find(ridgez_archive *archive, const char *name, ridgez_entry *entry);

/* Listing and finding rebuild a damaged index from the entries. This tells what they have met. */
typedef enum {
    RIDGEZ_ARCHIVE_SOUND = 0,
    RIDGEZ_ARCHIVE_MENDED,    /* the index was damaged, and every entry has been found */
    RIDGEZ_ARCHIVE_INCOMPLETE /* the index was damaged, and entries are, or may be, missing */
} ridgez_archive_health;

ridgez_archive_health ridgez_archive_get_health(ridgez_archive *archive);

/* Of the file that an entry came from. */
typedef struct {
    int64_t seconds; /* when it was modified, since 1970 UTC */
    uint32_t nanoseconds;
    unsigned mode; /* the nine permission bits */
} ridgez_attributes;

typedef struct {
    ridgez_attributes attributes;
    uint32_t width, height, pages;
    ridgez_format format;
    ridgez_resolution resolution;
    const char *model;                   /* that coded its pixels, as in ridgez_info */
    uint64_t bytes;                      /* of its record */
    unsigned depth;                      /* how many other prints its pixels are decoded from */
    bool copy;                           /* its pixels are those of `reference` */
    char reference[RIDGEZ_MAX_NAME + 1]; /* empty if it stands alone */
} ridgez_entry_info;

/* Both give RIDGEZ_ERROR_DAMAGED if the entry itself is damaged, and RIDGEZ_ERROR_NEED_REFERENCE
 * if one that it depends on is. Reading decodes the entry and its references, and no others;
 * it ignores `given` in the options. */
ridgez_status ridgez_archive_inspect(const ridgez_archive *archive, const ridgez_entry *entry,
                                     ridgez_entry_info *info);
ridgez_status ridgez_archive_read(const ridgez_archive *archive, const ridgez_entry *entry,
                                  const ridgez_options *options, ridgez_image *image);

#ifdef __cplusplus
}
#endif

#endif
