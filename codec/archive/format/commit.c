/* Writing and parsing a commit. Since one opens the file, it also holds the file's signature. */
#include "codec/archive/format/format.h"

#include <string.h>

static const uint8_t signature[] = {0x8a, 'R', 'Z', 'A', '\r', '\n', 0x1a};

enum {
    /* This much of the signature identifies an archive. A transfer in text mode changes the rest,
     * and the file should then be called damaged, and not foreign. */
    IDENTIFYING_SIZE = 4,
    VERSION_SIZE = 1,
    POSITION_SIZE = 6,
    COUNT_SIZE = 4
};

bool ridgez_is_archive(const uint8_t *data, size_t size)
{
    return data && size >= IDENTIFYING_SIZE && memcmp(data, signature, IDENTIFYING_SIZE) == 0;
}

bool rdz_contains_archive(const uint8_t *data, size_t size)
{
    return size > 0 && memmem(data, size, signature, sizeof signature) != NULL;
}

void rdz_put_commit(rdz_writer *out, const rdz_commit *commit)
{
    size_t start = out->size;
    rdz_put_bytes(out, signature, sizeof signature);
    rdz_put_uint(out, commit->version, VERSION_SIZE);
    rdz_put_uint(out, commit->end, POSITION_SIZE);
    rdz_put_uint(out, commit->root, POSITION_SIZE);
    rdz_put_uint(out, commit->entries, COUNT_SIZE);
    rdz_put_check(out, start, RDZ_CRC_SIZE);
}

ridgez_status rdz_parse_commit(const uint8_t *data, size_t size, rdz_commit *commit)
{
    /* An archive that is cut off within its signature is a damaged archive too. */
    size_t compared = size < IDENTIFYING_SIZE ? size : IDENTIFYING_SIZE;
    if (size == 0 || memcmp(data, signature, compared) != 0)
        return RIDGEZ_ERROR_FORMAT;

    rdz_reader in = {.data = data, .size = size};
    rdz_get_bytes(&in, sizeof signature);
    commit->version = (unsigned)rdz_get_uint(&in, VERSION_SIZE);
    commit->end = rdz_get_uint(&in, POSITION_SIZE);
    commit->root = rdz_get_uint(&in, POSITION_SIZE);
    commit->entries = rdz_get_uint(&in, COUNT_SIZE);
    if (!rdz_get_check(&in, RDZ_CRC_SIZE) || memcmp(data, signature, sizeof signature) != 0)
        return RIDGEZ_ERROR_DAMAGED;
    if (commit->version == 0 || commit->version > RDZ_ARCHIVE_VERSION)
        return RIDGEZ_ERROR_UNSUPPORTED;

    /* The root lies between the commit that opens the file and the one that closes the batch. */
    if (commit->root < RDZ_COMMIT_SIZE || commit->root + RDZ_COMMIT_SIZE >= commit->end)
        return RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}
