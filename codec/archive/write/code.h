/* The code stage: making the data of new members, and putting it into the spool.
 *
 * A print's reference is known only once all prints have been seen. Until then its pixels must wait
 * somewhere: not in memory, which would grow with the collection, and not bare on the disk. So such
 * a print is coded in two rounds.
 *
 *   First, when it is gathered, it gets a *provisional* stream of the fast level. That takes little
 *   time, and its size tells roughly what the print costs alone.
 *   Then, when the plan has chosen, it gets its final stream: by a reference, as a copy, or alone.
 *   To see whether a reference pays, this round may encode it both ways: three encodes in all.
 *
 * An image that seeks no mates gets its final stream at once, and so does any image at the fast
 * level. The plan may still replace that stream by a smaller one, as for a near copy.
 *
 * Each final stream is decoded, and compared with the content it was made from. WSQ images were
 * coded and proven with that content, and no round codes them again. Any thread may call, each for
 * a member of its own. */
#ifndef RDZ_ARCHIVE_CODE_H
#define RDZ_ARCHIVE_CODE_H

#include "codec/archive/write/writer.h"

/* ---- The first coding. The caller has set the member's level. */

/* Gives the member this image, and analyses it for the search for references. If the image's file
 * is smaller as plain bytes, this sets `smaller_as_bytes` and leaves the member as it was. */
ridgez_status rdz_code_new_image(ridgez_archive_writer *writer, rdz_member *member,
                                 const rdz_content *content, const ridgez_monitor *monitor,
                                 bool *smaller_as_bytes);

/* Turns a carried member into a new one with this image. It stays an image in any case, since other
 * entries may have it as their reference. */
ridgez_status rdz_recode_image(ridgez_archive_writer *writer, rdz_member *member,
                               const rdz_content *content, const ridgez_monitor *monitor);

/* Keeps the content's file as bytes, in a stream that has its WSQ images recompressed. */
ridgez_status rdz_code_wsq_file(ridgez_archive_writer *writer, rdz_member *member,
                                const rdz_content *content);

/* Adds the next chunk to a member that is kept as bytes. */
ridgez_status rdz_code_chunk(ridgez_archive_writer *writer, rdz_member *member, const uint8_t *data,
                             size_t size);

/* ---- The final coding of a new member. */

/* Codes the member by the reference if that saves bytes, and otherwise alone. A bi-level member is
 * not coded alone for the comparison if the reference brings it far enough below its provisional
 * stream (least_share_alone in code.c). Both members must be loaded. In the alignment, the member
 * is X and the reference is Y. */
ridgez_status rdz_code_by_reference(ridgez_archive_writer *writer, rdz_member *member,
                                    rdz_member *reference, const ridgez_alignment *alignment);

/* Makes the member a copy of the original, which has the same pixels. `content` is the member's,
 * and is overwritten: each page becomes 1x1. */
ridgez_status rdz_code_as_copy(ridgez_archive_writer *writer, rdz_member *member,
                               rdz_member *original, rdz_content *content);

/* Replaces a provisional stream by a final one without a reference. It ignores other members. */
ridgez_status rdz_code_alone(ridgez_archive_writer *writer, rdz_member *member);

#endif
