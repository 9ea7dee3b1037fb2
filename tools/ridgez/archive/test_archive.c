/* What `ridgez test` does with an archive. */
#include "tools/ridgez/archive/test_archive.h"

#include "codec/archive/archive.h"
#include "codec/archive/scan.h"
#include "tools/common/message.h"
#include "tools/ridgez/archive/archive_messages.h"
#include "tools/ridgez/archive/retrieve.h"

#include <inttypes.h>

/* Bytes that no entry needs are no loss, but their damage tells of a failing disk. */
static bool check_unused_bytes(const retrieval *self)
{
    const ridgez_archive *archive = self->archive;
    rdz_extent committed = {archive->file.fd, archive->commit.end};
    uint64_t damaged;
    if (!check_status(self->path, rdz_scan(&committed, 0, NULL, &damaged)))
        return false;
    if (damaged)
        warning(self->path, "%" PRIu64 " damaged bytes belong to no present entry", damaged);
    if (archive->file.end > committed.end)
        warning(self->path,
                "ignored the last %" PRIu64 " bytes, which are from an add that has not finished",
                archive->file.end - committed.end);
    return true;
}

static bool test_entries(retrieval *self)
{
    bool sound = retrieval_select(self, "") && retrieval_run(self, "testing", NULL, NULL);
    ridgez_archive_health health = ridgez_archive_get_health(self->archive);
    if (health != RIDGEZ_ARCHIVE_SOUND)
        return fail(self->path, "%s" REPAIR_HINT, health_text(health));
    if (!sound || !check_unused_bytes(self))
        return false;
    detail(self->path, "OK, %zu entries", self->selected.count);
    return true;
}

bool test_archive(const char *path, const ridgez_options *options, int threads)
{
    retrieval self = {.path = path, .options = *options, .threads = threads};
    bool sound = retrieval_open(&self) && test_entries(&self);
    retrieval_close(&self);
    return sound;
}
