/* The images of members: getting one back, analysing it for the search for references, and holding
 * it in memory. Any thread may call, each for a member of its own.
 *
 * The first images that are analysed stay in memory, so that a small job decodes and analyses
 * nothing twice. Once they fill a fixed budget, later ones keep only their analyses, and are
 * loaded again when the plan comes to their group. */
#ifndef RDZ_ARCHIVE_IMAGES_H
#define RDZ_ARCHIVE_IMAGES_H

#include "codec/archive/write/writer.h"

/* The options for coding or decoding a member's image, without a reference. */
ridgez_options rdz_member_options(const ridgez_archive_writer *writer, const rdz_member *member,
                                  const ridgez_monitor *monitor);

/* Gets the image from memory, from the spool or from its archive. A new member must still stand
 * alone. RIDGEZ_ERROR_FORMAT if the member holds no image. Free the content even if this fails. */
ridgez_status rdz_member_content(ridgez_archive_writer *writer, const rdz_member *member,
                                 rdz_content *content);

/* Whether mates are worth their time for such an image at this level. Near copies always are. */
bool rdz_seeks_mates(const ridgez_archive_writer *writer, const ridgez_image *image,
                     ridgez_level level);

/* Gives the member an analysis, if its image takes part in the search for references. `level` is
 * that of the prints that may be coded with its help. */
ridgez_status rdz_member_analyse(ridgez_archive_writer *writer, rdz_member *member,
                                 const rdz_content *content, ridgez_level level);

/* Whether the budget has held every image so far. This depends only on the images, whereas the
 * threads decide which ones stay when not all can. Call it while no jobs run. */
bool rdz_all_images_loaded(const ridgez_archive_writer *writer);

/* Loads the image of a member that has an analysis, unless it is loaded. `content` is that image if
 * the caller has it at hand, and otherwise NULL. */
ridgez_status rdz_member_load(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content);

#endif
