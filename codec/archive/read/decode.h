/* Decoding an entry: its references first, from the one that stands alone on. */
#ifndef RDZ_ARCHIVE_DECODE_H
#define RDZ_ARCHIVE_DECODE_H

#include "codec/archive/read/chain.h"
#include "codec/stream/content.h"

typedef struct {
    const ridgez_archive **at;
    size_t count, capacity;
} rdz_archives;

/* False if memory runs out. */
bool rdz_archives_add(rdz_archives *archives, const ridgez_archive *archive);

/* Keeps the links of the chain that it decoded last, since the next entry may share them. */
typedef struct {
    const ridgez_archive *archive;
    rdz_archives others; /* borrowed: where else to look for a sensor's pattern that it has lost */
    ridgez_options options;
    rdz_chain chain; /* of the present entry */
    bool corrected;  /* a wrong byte has been met on the way to it */

    unsigned count;
    struct {
        uint64_t position;
        ridgez_status status;
        rdz_content content;
    } decoded[RDZ_MAX_LINKS];
} rdz_cursor;

/* The options may be NULL. */
void rdz_cursor_init(rdz_cursor *cursor, const ridgez_archive *archive,
                     const ridgez_options *options);
void rdz_cursor_free(rdz_cursor *cursor);

/* Decodes one image of the cursor's archive by this reference, which is NULL if it needs none. The
 * caller frees the content, even after a failure. */
ridgez_status rdz_decode_link(const rdz_cursor *cursor, const rdz_summary *link,
                              const ridgez_image *reference, rdz_content *content);

/* Makes an entry the present one, and decodes it if it holds an image. */
ridgez_status rdz_cursor_seek(rdz_cursor *cursor, const ridgez_entry *entry);
/* Of the present entry; NULL if it holds no image. */
rdz_content *rdz_cursor_content(rdz_cursor *cursor);
/* With a NULL sink it only verifies the file. */
ridgez_status rdz_cursor_read_file(rdz_cursor *cursor, ridgez_sink *sink, void *context);
/* Reads the image in a file that is kept as bytes. RIDGEZ_ERROR_FORMAT if there is none. */
ridgez_status rdz_cursor_parse_bytes(rdz_cursor *cursor, ridgez_image *image);

/* Copies that the caller frees, even after a failure. */
ridgez_status rdz_image_copy(const ridgez_image *image, ridgez_image *copy);
ridgez_status rdz_content_copy(const rdz_content *content, rdz_content *copy);

#endif
