/* Committing a writer: the stages after the gathering, in order. writer.h has the overview. */
#include "codec/archive/plan/plan.h"
#include "codec/archive/write/dry_run.h"
#include "codec/archive/write/gather/gather.h"
#include "codec/archive/write/repair/repair.h"
#include "codec/archive/write/writer.h"
#include "lib/base/monitor.h"

#include <errno.h>
#include <string.h>

/* After this it is settled which members are present. */
static ridgez_status finish_gathering(ridgez_archive_writer *writer)
{
    /* A repair has put this check off, since a mirror could have brought the file's ends back. */
    ridgez_status status = rdz_check_recognized(writer);
    if (status)
        return status;
    bool any_lost;
    status = rdz_rescue_lost_entries(writer, &any_lost);
    if (status)
        return status;
    if (any_lost && !writer->task.options.repair)
        return RIDGEZ_ERROR_INCOMPLETE;
    if (writer->old)
        rdz_notify_missing(&writer->task, writer->old);
    if (writer->change == RDZ_CHANGE_NONE)
        return RIDGEZ_OK;
    return rdz_warn_of_remaining_copies(writer);
}

static bool needs_plan(ridgez_archive_writer *writer)
{
    if (writer->change == RDZ_CHANGE_NONE)
        return false;
    if (!writer->task.options.dry_run)
        return true;
    return rdz_may_meet_damage(writer, writer->change == RDZ_CHANGE_REWRITE);
}

ridgez_status ridgez_archive_commit(ridgez_archive_writer *writer)
{
    if (!writer)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = rdz_halt_status(writer);
    if (status)
        return status;

    status = finish_gathering(writer);
    if (!status && needs_plan(writer))
        status = rdz_plan_and_code(writer);
    if (!status)
        status = rdz_write_archive(writer);

    if (!status)
        writer->committed = !writer->task.options.dry_run; /* even with nothing to write */
    else if (writer->committed)
        rdz_report(writer->task.options.monitor, status,
                   "the change is in the archive, but may not outlast a power cut, since the last "
                   "sync failed: %s",
                   strerror(errno));
    rdz_halt(writer, RIDGEZ_ERROR_ARGUMENT); /* a writer commits only once */
    return status;
}

bool ridgez_archive_committed(const ridgez_archive_writer *writer)
{
    return writer && writer->committed;
}
