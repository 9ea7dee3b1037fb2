/* Finding the records of an archive without its index. */
#include "codec/archive/scan.h"

#include "codec/archive/file.h"

/* Crafted heads could make every byte cost a CRC of the whole file. So reading records that turn
 * out bad is paid from a credit, which starts at the file's size and grows by this much a byte. */
enum {
    CREDIT_PER_BYTE = 16
};

typedef struct {
    const rdz_extent *file;
    rdz_table *table;
    uint64_t position, credit;
    uint64_t window_start, window_end;
    uint8_t window[4096];
} scanner;

/* Makes the window hold a commit's worth of bytes from the position on, or all that is left. */
static ridgez_status slide_window(scanner *s)
{
    if (s->position + RDZ_COMMIT_SIZE <= s->window_end || s->window_end == s->file->end)
        return RIDGEZ_OK;
    uint64_t left = s->file->end - s->position;
    size_t size = left < sizeof s->window ? (size_t)left : sizeof s->window;
    s->window_start = s->position;
    s->window_end = s->position + size;
    return rdz_read_at(s->file->fd, s->position, s->window, size);
}

static ridgez_status take_record(scanner *s)
{
    rdz_record record;
    rdz_stored stored;
    ridgez_status status = rdz_read_record(s->file, s->position, &record);
    if (!status && record.kind <= RDZ_COPY)
        status = rdz_parse_entry(&record, &stored);
    if (!status && record.kind <= RDZ_COPY && s->table)
        status = rdz_table_add(s->table, &stored.entry);
    ridgez_buffer_free(&record.bytes);
    return status;
}

/* Gives the size of what begins at the position, or says that nothing whole does. */
static ridgez_status take(scanner *s, uint64_t *size)
{
    const uint8_t *bytes = s->window + (s->position - s->window_start);
    size_t available = (size_t)(s->window_end - s->position);
    rdz_commit commit;
    *size = RDZ_COMMIT_SIZE;
    if (rdz_parse_commit(bytes, available, &commit) == RIDGEZ_OK)
        return RIDGEZ_OK;
    *size = rdz_record_size(bytes, available);
    if (!*size || *size > s->credit || *size > s->file->end - s->position)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status status = take_record(s);
    if (status)
        s->credit -= *size;
    return status;
}

ridgez_status rdz_scan(const rdz_extent *file, uint64_t start, rdz_table *table,
                       uint64_t *damaged_bytes)
{
    scanner s = {.file = file, .table = table, .position = start, .credit = file->end};
    *damaged_bytes = 0;
    while (s.position < file->end) {
        ridgez_status status = slide_window(&s);
        if (status)
            return status;
        uint64_t size;
        status = take(&s, &size);
        if (status == RIDGEZ_ERROR_DAMAGED) {
            size = 1;
            ++*damaged_bytes;
        } else if (status) {
            return status;
        }
        s.position += size;
        s.credit += CREDIT_PER_BYTE * size;
    }
    return RIDGEZ_OK;
}
