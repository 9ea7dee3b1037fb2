/* Telling from its stored bytes that an entry can be read, without decoding it.
 *
 * A writer decodes every stream before it stores it. So an entry still decodes if its record, its
 * chunks and its references are as they were written, and the records' CRCs show that. */
#ifndef RDZ_ARCHIVE_SOUND_H
#define RDZ_ARCHIVE_SOUND_H

#include "codec/archive/read/chain.h"
#include "codec/archive/task.h"

/* False does not mean that the entry is lost, but that only decoding can tell. That is so if any of
 * its bytes had to be corrected or could not be read, and if the task is cancelled. */
bool rdz_chain_is_sound(rdz_task *task, const ridgez_archive *archive, const rdz_chain *chain);

#endif
