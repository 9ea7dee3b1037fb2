/* Judging who may read the added files, and closing the archive to everybody else. */
#include "codec/archive/write/privacy.h"

#include "lib/base/monitor.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    OTHER_READERS = S_IRGRP | S_IROTH /* all but the owner */
};

rdz_reach *rdz_reach_for_sources(const ridgez_archive_writer *writer)
{
    const rdz_access *archive = &writer->place.access;
    bool has_acl = writer->before && archive->grant_count;
    /* An archive that is sent away lies in no folder, so none protects it. */
    const char *beside = writer->sink ? NULL : writer->place.path;
    return rdz_reach_create(beside, has_acl ? archive : NULL);
}

static unsigned other_readers(unsigned mode, unsigned hidden)
{
    return mode & ~hidden & OTHER_READERS;
}

unsigned rdz_hidden_from_new_group(unsigned mode, unsigned hidden)
{
    unsigned readers = other_readers(mode, hidden);
    if (readers == OTHER_READERS)
        return hidden;
    /* The file's group alone was kept out, and its users would now count among the others. */
    if (readers == S_IROTH)
        return hidden | RDZ_GROUP | RDZ_OTHERS;
    return hidden | RDZ_GROUP;
}

rdz_privacy rdz_judge_privacy(const ridgez_archive_writer *writer, const rdz_access *file,
                              rdz_reach_verdict folders)
{
    const rdz_access *archive = &writer->place.access;
    unsigned mode = rdz_access_least(file);
    rdz_privacy privacy = {.hidden = folders.hidden};
    if (file->group != writer->group)
        privacy.hidden = rdz_hidden_from_new_group(mode, folders.hidden);
    privacy.readers = other_readers(mode, privacy.hidden);

    /* The archive's owner may be in any group. So that user counts as kept out only from a file
     * that is another's, and is for that other alone. */
    bool is_for_owner_alone = !other_readers(mode, folders.hidden);
    bool has_other_owner = writer->before && file->owner != archive->owner;
    if (!(is_for_owner_alone && has_other_owner))
        privacy.readers |= S_IRUSR;

    /* In a shared folder, the files and the archive may all have one access control list. */
    if (folders.admits_audience && rdz_access_admits(file, S_IROTH, archive))
        privacy.readers = RDZ_ALL_READERS;
    return privacy;
}

static bool has_wrong_owner(const ridgez_archive_writer *writer)
{
    return !(writer->readers & S_IRUSR) && writer->place.access.owner != geteuid();
}

static bool must_be_closed(const ridgez_archive_writer *writer)
{
    bool is_too_open = rdz_access_most(&writer->place.access) & OTHER_READERS & ~writer->readers;
    return is_too_open || has_wrong_owner(writer);
}

/* If the archive could not be closed, errno tells why. */
static ridgez_status report_closing(const ridgez_archive_writer *writer, bool is_closed)
{
    const ridgez_monitor *monitor = writer->task.options.monitor;
    bool is_dry_run = writer->task.options.dry_run;
    if (!is_closed)
        return rdz_report(monitor, RIDGEZ_ERROR_IO,
                          "cannot be made as private as the files to add: %s", strerror(errno));
    if (has_wrong_owner(writer))
        return rdz_report(monitor, RIDGEZ_OK,
                          "%s yours alone, since its owner may not read the new files",
                          is_dry_run ? "would be" : "is now");
    return rdz_report(monitor, RIDGEZ_OK,
                      "%s be read only by its owner, since not everyone may read the new files",
                      is_dry_run ? "could then" : "can now");
}

ridgez_status rdz_keep_private(const ridgez_archive_writer *writer, int fd)
{
    if (!must_be_closed(writer))
        return RIDGEZ_OK;
    int result = has_wrong_owner(writer) ? fchown(fd, geteuid(), (gid_t)-1) : 0;
    if (result == 0)
        result = fchmod(fd, rdz_access_most(&writer->place.access) & S_IRWXU);
    return report_closing(writer, result == 0);
}

/* Only root and a file's owner may change its permissions. A rewrite makes a file of our own. */
ridgez_status rdz_foretell_privacy(const ridgez_archive_writer *writer)
{
    if (!must_be_closed(writer))
        return RIDGEZ_OK;
    bool is_ours = writer->change == RDZ_CHANGE_REWRITE || writer->place.access.owner == geteuid();
    errno = EPERM;
    return report_closing(writer, is_ours || geteuid() == 0);
}
