/* Mending a damaged archive from a mirror: another copy of its file, which may be damaged too. */
#ifndef RDZ_ARCHIVE_MIRROR_H
#define RDZ_ARCHIVE_MIRROR_H

#include "codec/archive/read/archive.h"
#include "codec/archive/task.h"

/* Whether the two end alike, or have a commit or a record at the same position. Copies of one file
 * do, even if one has been added to since. Their tables must be loaded. */
ridgez_status rdz_may_be_mirrors(const ridgez_archive *a, const ridgez_archive *b, bool *possible);

/* Writes the archive into an empty file, with each damaged record mended if the two copies hold all
 * of its bytes between them. If they prove to be different archives, `are_mirrors` is false and the
 * file is of no use. */
ridgez_status rdz_merge_mirrors(rdz_task *task, const ridgez_archive *archive,
                                const ridgez_archive *mirror, int fd, bool *are_mirrors);

#endif
