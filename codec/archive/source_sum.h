/* The source sum: a 64-bit checksum that an entry keeps of the file that it came from. If a file
 * gives an entry's sum, then comparing the two would find them the same, and nothing need be
 * decoded. So the sum covers all that such a comparison depends on:
 *
 *  - For an entry that holds its file, that is the file's bytes.
 *  - For one that holds only an image, it is also the options by which the image was made.
 *  - With `strip`, the image without its text stands for the file's bytes. A sum of those bytes
 *    would let anybody who has the entry test guesses at the text that was dropped.
 *
 * The greys that binarizing drops are far too many to guess, so the sum may cover them. The size of
 * a file that is not kept is never stored. */
#ifndef RDZ_ARCHIVE_SOURCE_SUM_H
#define RDZ_ARCHIVE_SOURCE_SUM_H

#include "codec/archive/source.h"

/* Gives the sum for an entry that holds only the image of the input's file. `unbinarized` is as
 * rdz_input_unbinarized gives it, and is needed only with `strip`. The sum for an entry that holds
 * its file is rdz_input_sum. */
ridgez_status rdz_image_source_sum(rdz_input *input, const ridgez_image *unbinarized,
                                   uint64_t *sum);

/* What can be told of a source and an entry without decoding. */
typedef enum {
    RDZ_SUM_UNDECIDED,
    RDZ_SUM_SAME,
    RDZ_SUM_DIFFERENT
} rdz_sum_verdict;

/* Compares the input with the entry of the chain. The verdict is undecided if the entry has no sum,
 * if its stored bytes are not sound, and after any failure: the full comparison that must follow
 * meets that failure again, and reports it. */
rdz_sum_verdict rdz_compare_by_sum(rdz_input *input, const ridgez_archive *archive,
                                   const rdz_chain *chain);

#endif
