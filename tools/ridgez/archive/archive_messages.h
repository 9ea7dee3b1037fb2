/* What the commands say of an archive or an entry that they cannot read. */
#ifndef TOOLS_RIDGEZ_ARCHIVE_MESSAGES_H
#define TOOLS_RIDGEZ_ARCHIVE_MESSAGES_H

#include "codec/ridgez_archive.h"

#include <stdbool.h>

/* Of an archive that is not sound. */
const char *health_text(ridgez_archive_health health);
#define REPAIR_HINT "; ridgez add --repair saves the new index"

/* Report any failure to open an archive, or to read one of its entries. */
bool check_opened(const char *path, ridgez_status status);
bool check_entry(const char *path, const char *name, ridgez_status status);

#endif
