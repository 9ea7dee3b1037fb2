/* What the commands say of an archive or an entry that they cannot read. */
#include "tools/ridgez/archive/archive_messages.h"

#include "tools/common/message.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool check_opened(const char *path, ridgez_status status)
{
    struct stat file;
    if (status == RIDGEZ_ERROR_FORMAT)
        return fail(path, !stat(path, &file) && S_ISREG(file.st_mode) && !file.st_size
                              ? "the file is empty"
                              : "not a ridgez archive");
    if (status == RIDGEZ_ERROR_IO && errno == ESPIPE)
        return fail(path, "an archive cannot be read from a pipe; name its file");
    return check_status(path, status);
}

bool check_entry(const char *path, const char *name, ridgez_status status)
{
    switch (status) {
    case RIDGEZ_OK:
        return true;
    case RIDGEZ_ERROR_DAMAGED:
        return fail(path, "%s: lost: the entry is damaged", name);
    case RIDGEZ_ERROR_NEED_REFERENCE:
        return fail(path, "%s: lost: it depends on a damaged entry", name);
    case RIDGEZ_ERROR_LIMIT:
        return fail(path, "%s: over the size limit; --max-pixels raises it", name);
    case RIDGEZ_ERROR_IO:
        return fail(path, "%s: %s", name, strerror(errno));
    default:
        return fail(path, "%s: %s", name, ridgez_status_text(status));
    }
}

const char *health_text(ridgez_archive_health health)
{
    return health == RIDGEZ_ARCHIVE_MENDED
               ? "the index is damaged, and was rebuilt with every entry"
               : "damaged or truncated: entries may be missing, or be older ones of their names";
}
