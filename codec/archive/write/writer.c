/* The few operations on a writer that several stages need. writer.h has the overview. */
#include "codec/archive/write/writer.h"

#include "lib/base/monitor.h"

void rdz_require_change(ridgez_archive_writer *writer, rdz_change change)
{
    if (change > writer->change)
        writer->change = change;
}

ridgez_status rdz_install_member(ridgez_archive_writer *writer, rdz_member *member)
{
    rdz_member *replaced = rdz_member_find(&writer->members, member->name);
    ridgez_status status = rdz_imply_folders(&writer->members, member->name);
    if (status) {
        rdz_member_free(member);
        return status;
    }
    status = rdz_member_enter(&writer->members, member);
    if (status)
        return status;
    member->presence = RDZ_MEMBER_PRESENT;
    if (!replaced)
        return RIDGEZ_OK;
    replaced->presence = RDZ_MEMBER_ABSENT;
    /* A replaced file must be erased. A folder's earlier time and permissions are no secret, so its
     * old record may stay. */
    if (!rdz_is_folder_name(replaced->name))
        rdz_require_change(writer, RDZ_CHANGE_REWRITE);
    return RIDGEZ_OK;
}

bool rdz_stays_in_place(const ridgez_archive_writer *writer, const rdz_member *member)
{
    return writer->change != RDZ_CHANGE_REWRITE && rdz_is_carried_from(member, writer->old);
}

ridgez_status rdz_check_recognized(const ridgez_archive_writer *writer)
{
    if (!writer->old || writer->old->recognized)
        return RIDGEZ_OK;
    return rdz_report(writer->task.options.monitor, RIDGEZ_ERROR_FORMAT,
                      "is damaged at both its start and its end, or is not an archive; "
                      "copy its entries to a new one");
}

ridgez_status rdz_halt(ridgez_archive_writer *writer, ridgez_status status)
{
    rdz_note_failure(&writer->task, &writer->failure, status);
    return status;
}

ridgez_status rdz_halt_status(ridgez_archive_writer *writer)
{
    pthread_mutex_lock(&writer->task.lock);
    rdz_failure failure = writer->failure;
    pthread_mutex_unlock(&writer->task.lock);
    return rdz_failure_status(&failure);
}
