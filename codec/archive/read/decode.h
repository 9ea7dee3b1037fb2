/* Decoding entries with a cursor (decode.c), and getting their files back (extract.c).
 *
 * An image can be decoded only after its reference. So the cursor decodes an entry's chain from the
 * far end, beginning with the entry that stands alone. It keeps all those images. When it moves to
 * another entry, it decodes only the part of the chain that differs.
 *
 * A cursor belongs to one thread. Many cursors may share an archive. */
#ifndef RDZ_ARCHIVE_DECODE_H
#define RDZ_ARCHIVE_DECODE_H

#include "codec/archive/read/chain.h"
#include "codec/stream/content.h"

/* The warning for an entry that was read from a corrected record. */
#define RDZ_CORRECTED_TEXT "restored in spite of damage to the archive"

/* A list of open archives, which it does not own. Starts zeroed; free `at`. */
typedef struct {
    const ridgez_archive **at;
    size_t count, capacity;
} rdz_archives;

/* Appends the archive, unless it is the last one already. False if memory runs out. */
bool rdz_archives_add(rdz_archives *archives, const ridgez_archive *archive);

/* An entry that a cursor has decoded, or has failed to. */
typedef struct {
    uint64_t position;
    ridgez_status status;
    rdz_content content;
} rdz_decoded_entry;

typedef struct {
    const ridgez_archive *archive;
    ridgez_options options;
    /* Where else to find a sensor's pattern that the archive has lost. The caller may set it. */
    rdz_archives pattern_archives;

    rdz_chain chain; /* of the entry that the cursor is on */
    bool corrected;  /* damage was mended in that chain, or in the entry's chunks */

    /* The chain that was decoded last, in the order of decoding: the reverse of rdz_chain's. */
    rdz_decoded_entry decoded[RDZ_MAX_CHAIN];
    unsigned decoded_count;
} rdz_cursor;

/* The options may be NULL. Only their models, cache, monitor, threads and limit on pixels are used.
 */
void rdz_cursor_init(rdz_cursor *cursor, const ridgez_archive *archive,
                     const ridgez_options *options);
void rdz_cursor_free(rdz_cursor *cursor);

/* Moves the cursor to an entry, and decodes that if it holds an image. Damage is reported as by
 * rdz_chain_read. */
ridgez_status rdz_cursor_seek(rdz_cursor *cursor, const ridgez_entry *entry);

/* Decodes one stream of the cursor's archive by a reference that the caller supplies, or by NULL if
 * it stands alone. The cursor does not move. The caller frees the content, even after a failure. */
ridgez_status rdz_decode_entry(const rdz_cursor *cursor, const rdz_summary *entry,
                               const ridgez_image *reference, rdz_content *content);

/* Reads an entry's record again, for the data that its summary lacks. The caller frees the record's
 * bytes, even after a failure. */
ridgez_status rdz_read_entry_record(const ridgez_archive *archive, const rdz_summary *entry,
                                    rdz_record *record, rdz_entry_record *stored);

/* The next four are about the entry that the cursor is on, after a seek that has succeeded. */

static inline const rdz_summary *rdz_cursor_entry(const rdz_cursor *cursor)
{
    return rdz_chain_entry(&cursor->chain);
}

/* The decoded content, which the cursor owns. NULL for a folder, and for a file kept as bytes. */
rdz_content *rdz_cursor_content(rdz_cursor *cursor);

/* Passes the entry's file to the sink, in one piece or several. The bytes are right only if this
 * succeeds. With a NULL sink it only verifies the file. */
ridgez_status rdz_cursor_read_file(rdz_cursor *cursor, ridgez_sink *sink, void *context);

/* The result of looking for an image in an entry's file. */
typedef struct {
    enum {
        RDZ_IMAGE_ABSENT,     /* the entry is a folder, a symbolic link, or no image file */
        RDZ_IMAGE_UNREADABLE, /* the entry is sound, but its image file is bad or unsupported */
        RDZ_IMAGE_PARSED
    } outcome;
    ridgez_status cause; /* why it is unreadable */
    ridgez_image image;  /* if it is parsed; the caller frees it */
} rdz_parsed_file;

/* Parses the entry's file as an image file. This is how to get the pages that the entry does not
 * hold as pixels. `strict` is as for rdz_read_stored_file. The call itself fails only if the entry
 * is lost, or for a fatal cause. */
ridgez_status rdz_cursor_parse_file(rdz_cursor *cursor, bool strict, rdz_parsed_file *parsed);

/* compare.c: telling whether two images, or two entries, hold the same. */

/* Compares all pages as ridgez_image_equal does, but ignores whether a page was binarized, which a
 * stream of format version 1 does not record. */
bool rdz_same_images(const ridgez_image *stored, const ridgez_image *image);

/* Compares the pixels of all pages, and nothing else. */
bool rdz_same_page_pixels(const ridgez_image *a, const ridgez_image *b);

/* Whether the entries that two cursors are on are stored in the same way, and hold the same file,
 * or the same image if they have no file. Names and attributes are not compared. */
ridgez_status rdz_compare_entries(rdz_cursor *a, rdz_cursor *b, bool *same);

#endif
