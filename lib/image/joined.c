/* Reads a file and the files that are joined to it, as by cat.
 *
 * A reader that succeeds says where its file ends. After one that fails, the end is found from the
 * file's framing, as far as that is sound, and the next file is searched for from there. */
#include "lib/image/formats.h"
#include "lib/image/gaps.h"

#include <string.h>

enum {
    /* Each attempt may scan all the remaining bytes, so their number must be bounded. */
    MAX_FAILED_FILES = 100
};

ridgez_status rdz_read_format(ridgez_format format, const uint8_t *data, size_t size,
                              rdz_sink *sink)
{
    const rdz_format_entry *entry = rdz_format_entry_of(format);
    if (sink->skip_lossy && rdz_format_is_lossy(format)) {
        sink->bytes_read = size;
        return rdz_skip_lossy_image(sink);
    }
    sink->bytes_read = 0;
    return entry->read ? entry->read(data, size, sink) : rdz_fail_unbuilt(entry, sink->remark);
}

/* The end of the last chunk, or 0 if the chunks do not lead there. */
static size_t png_end(const uint8_t *data, size_t size)
{
    enum {
        SIGNATURE_SIZE = 8,
        CRC_SIZE = 4
    };
    rdz_reader file = {.data = data, .size = size};
    rdz_get_bytes(&file, SIGNATURE_SIZE);
    for (;;) {
        uint64_t length = rdz_get_uint(&file, 4);
        const uint8_t *type = rdz_get_bytes(&file, 4);
        rdz_get_bytes(&file, length + CRC_SIZE);
        if (file.failed)
            return 0;
        if (memcmp(type, "IEND", 4) == 0)
            return file.position;
    }
}

/* PNM's signature is so short that it is looked for only where there is reason to expect a file. */
static ridgez_format signature_at(const uint8_t *data, size_t size, bool with_pnm)
{
    ridgez_format format = rdz_detect_binary(data, size);
    return !format && with_pnm && *data == 'P' ? rdz_pnm_detect(data, size) : format;
}

static bool starts_segment(ridgez_format format, uint8_t code)
{
    if (format == RIDGEZ_FORMAT_WSQ)
        return code >= 0xa2 && code <= 0xa8;
    return (code >= 0xc0 && code <= 0xcf) || (code >= 0xda && code <= 0xfe);
}

/* JPEG and WSQ are framed alike. A marker is 0xff and a code, and the code that ends a file is one
 * above its first. Segments have a length, and are skipped whole since they may hold a thumbnail.
 * A signature amid coded data suggests that the file was cut short. Then the result is the end of
 * the last segment, unless the signature is a marker, which coded data cannot hold by chance. */
static size_t marked_end(ridgez_format format, const uint8_t *data, size_t size)
{
    const uint8_t end_of_image = (uint8_t)(data[1] + 1);
    size_t segment_end = 2;
    for (size_t at = 2; size - at >= 4; at++) {
        bool is_marker = data[at] == 0xff;
        if (signature_at(data + at, size - at, true))
            return is_marker ? at : segment_end;
        if (is_marker && data[at + 1] == end_of_image)
            return at + 2;
        size_t length = (size_t)data[at + 2] << 8 | data[at + 3];
        if (is_marker && starts_segment(format, data[at + 1]) && length <= size - at - 2) {
            segment_end = at + 2 + length;
            at = segment_end - 1;
        }
    }
    return size;
}

/* How many bytes surely belong to a file that failed. */
static size_t failed_size(ridgez_format format, const uint8_t *data, size_t size, size_t bytes_read)
{
    if (format == RIDGEZ_FORMAT_JPEG || format == RIDGEZ_FORMAT_WSQ)
        return marked_end(format, data, size);
    if (format == RIDGEZ_FORMAT_PNG)
        return png_end(data, size);
    return format == RIDGEZ_FORMAT_BMP ? 0 : bytes_read;
}

/* Whether a file of the first format may have one of the second inside it. */
static bool may_contain(ridgez_format outer, ridgez_format inner)
{
    if (rdz_format_is_record(outer))
        return !rdz_format_is_record(inner);
    return outer == RIDGEZ_FORMAT_TIFF && inner == RIDGEZ_FORMAT_JPEG;
}

typedef struct {
    size_t at;
    bool adjacent;        /* only blanks and zeros lie between the last file and this one */
    ridgez_format failed; /* of the last file, if its end is in doubt */
} cursor;

/* Moves to the next file, or to the end. Padding, a colour profile or a program's own data may lie
 * before it. */
static void find_next_file(const uint8_t *data, size_t size, cursor *next)
{
    for (; next->at < size; next->at++) {
        const uint8_t *start = data + next->at;
        ridgez_format format = signature_at(start, size - next->at, next->adjacent || next->failed);
        if (format && (next->adjacent || !may_contain(next->failed, format)))
            return;
        next->adjacent = next->adjacent && *start <= ' ';
    }
}

/* Whether the file's framing shows that its signature is no chance, even if no image can be read.
 */
static bool is_surely_a_file(ridgez_format format, const uint8_t *data, size_t size,
                             ridgez_status outcome)
{
    if (format == RIDGEZ_FORMAT_PNG)
        return png_end(data, size) != 0;
    if (format == RIDGEZ_FORMAT_JPEG2000)
        return data[0] != 0xff; /* a JP2 file, whose signature is long */
    return rdz_format_is_record(format) && !outcome;
}

/* Amid other data a signature may be chance, or belong to Exif, which has the form of a TIFF. So
 * a doubtful file counts only if one of its images can be read, or is refused for its size. */
static bool is_false_start(const rdz_sink *sink, const ridgez_image *last_page, size_t first_gap)
{
    const rdz_gaps *gaps = sink->remark->gaps;
    for (size_t i = first_gap; i < gaps->count; i++)
        if (gaps->items[i].status == RIDGEZ_ERROR_LIMIT ||
            gaps->items[i].status == RIDGEZ_ERROR_NOT_FOUND)
            return false;
    return sink->last == last_page && gaps->count > first_gap;
}

/* Reads the file at the cursor, moves past it, and counts it if it failed. */
static ridgez_status read_file(const uint8_t *data, size_t size, cursor *next, rdz_sink *sink,
                               unsigned *failures)
{
    data += next->at;
    size -= next->at;
    rdz_gaps *gaps = sink->remark->gaps;
    const ridgez_image *last_page = sink->last;
    size_t first_gap = gaps->count;
    ridgez_format format = ridgez_format_detect(data, size);
    ridgez_status outcome = rdz_read_format(format, data, size, sink);
    ridgez_status status = rdz_end_image(sink, outcome);
    if (status)
        return status;

    bool doubtful = !next->adjacent && !is_surely_a_file(format, data, size, outcome);
    bool false_start = doubtful && is_false_start(sink, last_page, first_gap);
    if (false_start && !next->failed)
        rdz_report(sink->remark->monitor, RIDGEZ_OK, "data after the image is not read (%s)",
                   gaps->items[first_gap].cause);
    if (false_start)
        rdz_gaps_truncate(gaps, first_gap);
    if (outcome || false_start)
        ++*failures;

    size_t used = outcome ? failed_size(format, data, size, sink->bytes_read) : sink->bytes_read;
    next->at += used ? used : 1;
    bool inside_record = outcome && rdz_format_is_record(format);
    next->adjacent = !false_start && !inside_record;
    if (!false_start || !next->failed)
        next->failed = outcome ? format : RIDGEZ_FORMAT_UNKNOWN;
    return RIDGEZ_OK;
}

ridgez_status rdz_read_joined(const uint8_t *data, size_t size, rdz_sink *sink)
{
    unsigned failures = 0;
    cursor next = {.adjacent = true};
    while (next.at < size && failures < MAX_FAILED_FILES) {
        ridgez_status status = read_file(data, size, &next, sink, &failures);
        if (status)
            return status;
        find_next_file(data, size, &next);
    }
    if (next.at >= size)
        return RIDGEZ_OK;
    return rdz_end_image(sink, rdz_fail(sink->remark, RIDGEZ_ERROR_LIMIT,
                                        "the rest is not read, after %d joined files that failed",
                                        MAX_FAILED_FILES));
}
