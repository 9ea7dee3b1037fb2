/* Reads a file together with the files that are joined to it, as by cat.
 *
 * A reader that succeeds says where its file ends, and the next signature is searched for from
 * there. Two things make this hard:
 *  - A reader that fails cannot say where its file ends. The end is then found from the file's
 *    framing, as far as that is sound, so that a thumbnail inside is not taken for the next file.
 *  - Padding, a colour profile or a program's own data may follow a file, and hold a signature by
 *    chance. So a file that is found amid other data counts only if something confirms it.
 *
 * Each failed attempt may scan all the remaining bytes, so the number of failures is limited. */
#ifndef RDZ_JOINED_FILES_H
#define RDZ_JOINED_FILES_H

#include "lib/image/page_sink.h"

/* The data must begin with a known signature. An image that fails becomes a gap in the sink, so
 * the call fails only for what ends the whole reading. */
ridgez_status rdz_read_joined(const uint8_t *data, size_t size, rdz_sink *sink);

#endif
