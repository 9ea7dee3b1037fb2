/* Opening and closing an archive.
 *
 * A crash or damage may have spoiled either end of the file, so opening looks for a commit at both.
 * It follows the three rules of "Opening and recovery" in ridgez(5). For a sound archive it reads
 * only those commits and the root, however many entries there are. */
#include "codec/archive/read/archive.h"

#include "codec/archive/parity/parity.h"
#include "codec/archive/read/scan.h"
#include "codec/archive/read/summary.h"
#include "codec/archive/read/v2/patterns.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A file with no sign of a commit is scanned only if a record lies this near to one of its
     * ends. So a huge file that is no archive is refused quickly. */
    PROBE_SIZE = 1 << 20,
    /* Without a first commit, the last is sought before at most so many zeros: a tape's block. */
    MAX_PADDING = 8 << 20,
    READ_SIZE = 1 << 15
};

/* What lies at a position where a commit should. */
typedef struct {
    enum {
        COMMIT_ABSENT,  /* not even an archive's signature */
        COMMIT_DAMAGED, /* the signature, but no valid commit */
        COMMIT_REFUSED, /* the disk does not read it */
        COMMIT_VALID
    } state;
    rdz_commit commit; /* if it is valid */
} commit_slot;

/* Reads the commit that ends at `end`. Fails for a commit of a newer version. */
static ridgez_status read_slot(const rdz_extent *file, uint64_t end, commit_slot *slot)
{
    uint8_t bytes[RDZ_COMMIT_SIZE] = {0};
    uint64_t start = end > sizeof bytes ? end - sizeof bytes : 0;
    size_t size = (size_t)(end - start);
    rdz_extent up_to_end = rdz_extent_up_to(file, end);
    /* If the file is too short, the bytes that it has are judged all the same. */
    if (rdz_extent_read(&up_to_end, start, bytes, size) == RIDGEZ_ERROR_IO) {
        slot->state = COMMIT_REFUSED;
        return RIDGEZ_OK;
    }

    ridgez_status status = rdz_parse_commit(bytes, size, &slot->commit);
    if (status == RIDGEZ_OK)
        slot->state = COMMIT_VALID;
    else if (status == RIDGEZ_ERROR_DAMAGED)
        slot->state = COMMIT_DAMAGED;
    else if (status == RIDGEZ_ERROR_FORMAT)
        slot->state = COMMIT_ABSENT;
    else
        return status;
    return RIDGEZ_OK;
}

/* Gives the position at which the zeros that end the file begin, but at least `least`. */
static ridgez_status find_closing_zeros(const rdz_extent *file, uint64_t least, uint64_t *start)
{
    uint8_t bytes[READ_SIZE];
    size_t left = 0; /* the bytes before `start` that have been read */
    for (*start = file->end; *start > least; --*start) {
        if (left == 0) {
            left = *start - least < sizeof bytes ? (size_t)(*start - least) : sizeof bytes;
            if (rdz_extent_read(file, *start - left, bytes, left) == RIDGEZ_ERROR_IO)
                return RIDGEZ_ERROR_IO;
        }
        if (bytes[--left] != 0)
            break;
    }
    return RIDGEZ_OK;
}

/* A tape fills up its last block with zeros. If the file has only zeros after a commit that is no
 * older than the first, this takes it to end there. The commit's CRC may end with zeros too. */
static ridgez_status drop_padding(rdz_extent *file, const commit_slot *first, commit_slot *last)
{
    uint64_t least = file->end > MAX_PADDING ? file->end - MAX_PADDING : 0;
    if (first->state == COMMIT_VALID)
        least = first->commit.end;
    uint64_t zeros;
    ridgez_status status = find_closing_zeros(file, least, &zeros);
    for (uint64_t end = zeros; end <= zeros + RDZ_CRC_SIZE && end < file->end && !status; end++) {
        commit_slot slot;
        status = read_slot(file, end, &slot);
        if (!status && slot.state == COMMIT_VALID && slot.commit.end == end) {
            *last = slot;
            file->end = end;
        }
    }
    /* The commit there may be damaged, but then the first one tells where it ends. */
    if (!status && first->state == COMMIT_VALID && zeros == least && least < file->end)
        file->end = least;
    return status;
}

/* Reads both ends of the file, and sets its size.
 *
 * A writer may be at work. It changes the start of the file last, so the start is read first, even
 * before the size. Otherwise it could point past the end, and the file would seem truncated. */
static ridgez_status read_ends(rdz_extent *file, commit_slot *first, commit_slot *last)
{
    ridgez_status status = read_slot(file, RDZ_COMMIT_SIZE, first);
    if (status)
        return status;
    struct stat facts;
    if (fstat(file->fd, &facts) != 0)
        return RIDGEZ_ERROR_IO;
    file->end = (uint64_t)facts.st_size;
    status = read_slot(file, file->end, last);
    if (!status && file->end < RDZ_COMMIT_SIZE)
        *first = *last; /* they are the same few bytes, and only `last` knew how few */
    if (!status && (last->state == COMMIT_ABSENT || last->state == COMMIT_DAMAGED))
        status = drop_padding(file, first, last);
    /* A valid commit stands in for one in a bad block. */
    bool has_valid = first->state == COMMIT_VALID || last->state == COMMIT_VALID;
    bool has_refused = first->state == COMMIT_REFUSED || last->state == COMMIT_REFUSED;
    if (!status && has_refused && !has_valid)
        return RIDGEZ_ERROR_IO;
    return status;
}

/* Whether the commit, which was read at the start of the file, also closes its batch. */
static bool closes_its_batch(const rdz_extent *file, const rdz_commit *commit)
{
    commit_slot closing;
    if (read_slot(file, commit->end, &closing) != RIDGEZ_OK)
        return false;
    return closing.state == COMMIT_VALID && rdz_same_commit(commit, &closing.commit);
}

/* Sets the archive's commit and what follows from it. Returns false if the file must be scanned. */
static bool choose_commit(ridgez_archive *archive, const commit_slot *first,
                          const commit_slot *last)
{
    uint64_t size = archive->file.end;
    bool first_is_valid = first->state == COMMIT_VALID;
    bool last_is_valid = last->state == COMMIT_VALID;
    bool is_truncated = first_is_valid && first->commit.end > size;
    archive->recognized = first->state != COMMIT_ABSENT;
    archive->uncommitted_from = size;

    /* Rule 1: the file ends with a commit. The copy at the start may be older, if a writer died
     * before it rewrote that. */
    if (last_is_valid && last->commit.end == size && !is_truncated) {
        archive->commit = last->commit;
        archive->recognized = true;
        if (!first_is_valid)
            archive->health = RIDGEZ_ARCHIVE_MENDED;
        return true;
    }

    /* Rule 2: the file ends with an unfinished batch, or with a damaged commit. */
    if (first_is_valid && !last_is_valid && !is_truncated) {
        archive->commit = first->commit;
        archive->uncommitted_from = first->commit.end;
        if (!closes_its_batch(&archive->file, &first->commit))
            archive->health = RIDGEZ_ARCHIVE_MENDED;
        return true;
    }

    /* Rule 3: both ends are damaged, or bytes were inserted, removed or cut off. A valid commit
     * still tells how many entries the scan should find. */
    if (first_is_valid)
        archive->commit = first->commit;
    else if (last_is_valid)
        archive->commit = last->commit;
    return false;
}

/* A damaged root is no failure: it leaves `has_root` false. */
static ridgez_status read_root(ridgez_archive *archive)
{
    uint64_t commit_position = archive->commit.end - RDZ_COMMIT_SIZE;
    rdz_extent before_commit = rdz_extent_up_to(&archive->file, commit_position);
    ridgez_status status = rdz_read_root(&before_commit, archive->commit.root, &archive->root);
    archive->has_root = status == RIDGEZ_OK;
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

static ridgez_status has_record_near_an_end(const rdz_extent *file, bool *has_record)
{
    size_t reach = rdz_extent_available(file, 0, PROBE_SIZE);
    rdz_extent front = rdz_extent_up_to(file, reach);
    rdz_scan_result found = {0};
    ridgez_status status = rdz_scan(&front, 0, &found);
    if (!status && file->end > reach)
        status = rdz_scan(file, file->end - reach, &found);
    *has_record = found.records > 0;
    return status;
}

/* For a file without a usable root. Gives RIDGEZ_ERROR_FORMAT if it is no archive at all. */
static ridgez_status open_by_scan(ridgez_archive *archive)
{
    if (!archive->recognized) {
        bool has_record;
        const rdz_extent unmended = rdz_extent_unmended(&archive->file);
        ridgez_status status = has_record_near_an_end(&unmended, &has_record);
        if (status)
            return status;
        if (!has_record)
            return RIDGEZ_ERROR_FORMAT;
    }
    ridgez_status status = rdz_archive_load_table(archive);
    if (!status && !archive->recognized && archive->table.count == 0)
        return RIDGEZ_ERROR_FORMAT;
    return status;
}

static ridgez_status create_caches(ridgez_archive *archive)
{
    ridgez_status status = rdz_summaries_create(&archive->file, &archive->summaries);
    if (!status)
        status = rdz_patterns_create(&archive->file, &archive->root.patterns, &archive->lock,
                                     &archive->patterns);
    if (!status)
        status = ridgez_cache_create(&archive->models);
    return status;
}

static ridgez_status open_file(ridgez_archive *archive)
{
    commit_slot first, last;
    ridgez_status status = read_ends(&archive->file, &first, &last);
    if (status)
        return status;
    bool has_usable_commit = choose_commit(archive, &first, &last);
    archive->healing.mend = rdz_mend_by_parity;
    archive->healing.end = has_usable_commit ? archive->commit.end : archive->file.end;
    archive->file.healing = &archive->healing;
    if (has_usable_commit)
        status = read_root(archive);
    archive->healing.lacks_parity = archive->has_root && archive->root.parity <= 0;
    if (!status && !archive->has_root)
        status = open_by_scan(archive);
    if (!status)
        status = create_caches(archive);
    return status;
}

static bool create_locks(ridgez_archive *archive)
{
    if (pthread_mutex_init(&archive->lock, NULL) != 0)
        return false;
    if (pthread_mutex_init(&archive->healing.lock, NULL) == 0)
        return true;
    pthread_mutex_destroy(&archive->lock);
    return false;
}

ridgez_status rdz_archive_adopt(int fd, const char *path, ridgez_archive **archive)
{
    *archive = NULL;
    if (fd < 0)
        return RIDGEZ_ERROR_IO;
    size_t path_size = strlen(path) + 1;
    ridgez_archive *opened = calloc(1, sizeof *opened + path_size);
    if (!opened || !create_locks(opened)) {
        free(opened);
        close(fd);
        return RIDGEZ_ERROR_MEMORY;
    }
    opened->file.fd = fd;
    memcpy(opened->path, path, path_size);

    ridgez_status status = open_file(opened);
    if (status)
        ridgez_archive_close(opened);
    else
        *archive = opened;
    return status;
}

ridgez_status ridgez_archive_open(const char *path, ridgez_archive **archive)
{
    if (archive)
        *archive = NULL;
    if (!path || !archive)
        return RIDGEZ_ERROR_ARGUMENT;
    /* Without O_NONBLOCK a FIFO would hang here, instead of failing at the first read. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    return rdz_archive_adopt(fd, path, archive);
}

void ridgez_archive_close(ridgez_archive *archive)
{
    if (!archive)
        return;
    int cause = errno; /* it may tell why the call before this one failed */
    close(archive->file.fd);
    rdz_table_free(&archive->table);
    rdz_summaries_free(archive->summaries);
    rdz_patterns_free(archive->patterns);
    ridgez_cache_free(archive->models);
    rdz_mending_free(&archive->healing.mending);
    pthread_mutex_destroy(&archive->healing.lock);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
    errno = cause;
}

uint64_t ridgez_archive_size(const ridgez_archive *archive)
{
    return archive ? archive->file.end : 0;
}
