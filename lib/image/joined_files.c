/* Finds where each of several joined files begins, and reads it. */
#include "lib/image/joined_files.h"

#include "lib/image/formats.h"
#include "lib/image/jpeg/jpeg.h"
#include "lib/image/jpeg2000/jpeg2000.h"
#include "lib/image/png/png.h"
#include "lib/image/pnm/pnm.h"
#include "lib/image/record/record.h"
#include "lib/image/signatures.h"
#include "lib/image/wsq/wsq.h"

enum {
    MAX_FAILED_FILES = 100
};

typedef struct {
    size_t at;
    bool adjacent;        /* only blanks and zeros lie between the last file and this place */
    ridgez_format failed; /* of the last file, if that failed and so its end is in doubt */
    unsigned failures;
} cursor;

/* PNM's signature is so short that it is looked for only where there is reason to expect a file. */
static ridgez_format signature_at(const uint8_t *data, size_t size, bool with_pnm)
{
    ridgez_format format = rdz_detect_except_pnm(data, size);
    if (!format && with_pnm && data[0] == 'P')
        return rdz_pnm_detect(data, size);
    return format;
}

/* Where a damaged JPEG or WSQ ends. The two are framed alike: a marker is 0xff and a code, and most
 * markers begin a segment with a length. Segments are skipped whole, since they may hold a
 * thumbnail.
 *
 * A signature amid the coded data suggests that the file was cut short. If the signature is a
 * marker, it cannot be chance, and the file ends there. Otherwise the result is the end of the last
 * segment, and the search for the next file goes on from that. */
static size_t end_by_markers(ridgez_format format, const uint8_t *data, size_t size)
{
    enum {
        MARKER_SIZE = 2,
        LENGTH_SIZE = 2
    };
    bool wsq = format == RIDGEZ_FORMAT_WSQ;
    uint8_t end_of_image = wsq ? RDZ_WSQ_END_OF_IMAGE : RDZ_JPEG_END_OF_IMAGE;
    size_t segment_end = MARKER_SIZE;
    size_t at = MARKER_SIZE;
    while (size - at >= MARKER_SIZE + LENGTH_SIZE) {
        bool is_marker = data[at] == 0xff;
        uint8_t code = data[at + 1];
        if (signature_at(data + at, size - at, true))
            return is_marker ? at : segment_end;
        if (is_marker && code == end_of_image)
            return at + MARKER_SIZE;
        bool has_length = wsq ? rdz_wsq_starts_segment(code) : rdz_jpeg_starts_segment(code);
        size_t length = (size_t)data[at + 2] << 8 | data[at + 3];
        if (is_marker && has_length && length <= size - at - MARKER_SIZE) {
            segment_end = at + MARKER_SIZE + length;
            at = segment_end;
        } else {
            at++;
        }
    }
    return size;
}

/* How many bytes surely belong to a file that failed. */
static size_t failed_size(ridgez_format format, const uint8_t *data, size_t size, size_t bytes_read)
{
    switch (format) {
    case RIDGEZ_FORMAT_JPEG:
    case RIDGEZ_FORMAT_WSQ:
        return end_by_markers(format, data, size);
    case RIDGEZ_FORMAT_PNG:
        return rdz_png_outline_of(data, size).end;
    case RIDGEZ_FORMAT_BMP: /* it has no framing to check its header against */
        return 0;
    default:
        return bytes_read;
    }
}

/* Whether a file of the outer format may have one of the inner format inside it. */
static bool may_contain(ridgez_format outer, ridgez_format inner)
{
    if (rdz_format_is_record(outer))
        return !rdz_format_is_record(inner);
    return outer == RIDGEZ_FORMAT_TIFF && inner == RIDGEZ_FORMAT_JPEG;
}

/* Moves the cursor to the next file, or to the end of the data. */
static void find_next_file(const uint8_t *data, size_t size, cursor *next)
{
    for (; next->at < size; next->at++) {
        const uint8_t *start = data + next->at;
        bool file_expected = next->adjacent || next->failed;
        ridgez_format format = signature_at(start, size - next->at, file_expected);
        if (format && (next->adjacent || !may_contain(next->failed, format)))
            return;
        if (*start > ' ')
            next->adjacent = false;
    }
}

/* Whether the framing shows that a signature is no chance, even if no image can be read. */
static bool has_sound_framing(ridgez_format format, const uint8_t *data, size_t size, bool failed)
{
    if (format == RIDGEZ_FORMAT_PNG)
        return rdz_png_outline_of(data, size).end != 0;
    if (format == RIDGEZ_FORMAT_JPEG2000)
        return rdz_jpeg2000_has_boxes(data); /* the signature of a JP2 file is long */
    return rdz_format_is_record(format) && !failed;
}

/* Whether all the images that came after these counts are damaged or unsupported. An image that is
 * skipped, or refused for its size, suggests a real file as much as one that is read. */
static bool gave_only_failures(const rdz_sink *sink, size_t pages_before, size_t gaps_before)
{
    const rdz_gaps *gaps = &sink->gaps;
    for (size_t i = gaps_before; i < gaps->count; i++) {
        ridgez_status status = gaps->items[i].status;
        if (status == RIDGEZ_ERROR_LIMIT || status == RIDGEZ_ERROR_NOT_FOUND)
            return false;
    }
    return sink->page_count == pages_before && gaps->count > gaps_before;
}

static ridgez_status read_any_format(ridgez_format format, const uint8_t *data, size_t size,
                                     rdz_sink *sink)
{
    if (rdz_format_is_record(format))
        return rdz_record_read(data, size, sink);
    return rdz_read_format(format, data, size, sink);
}

/* Reads the file at the cursor, where `data` points, and moves the cursor past it. */
static ridgez_status read_file(const uint8_t *data, size_t size, cursor *next, rdz_sink *sink)
{
    size_t pages_before = sink->page_count;
    size_t gaps_before = sink->gaps.count;
    ridgez_format format = ridgez_format_detect(data, size);
    ridgez_status status = read_any_format(format, data, size, sink);
    bool failed = status != RIDGEZ_OK;
    status = rdz_end_image(sink, status);
    if (status)
        return status;

    /* Amid other data a signature may be chance, or belong to Exif, which has the form of a TIFF.
     * Such a false start gets no image number. */
    bool false_start = !next->adjacent && !has_sound_framing(format, data, size, failed) &&
                       gave_only_failures(sink, pages_before, gaps_before);
    bool inside_failed_file = false_start && next->failed;
    if (false_start) {
        if (!inside_failed_file)
            rdz_report(sink->messages->monitor, RIDGEZ_OK, "data after the image is not read (%s)",
                       sink->gaps.items[gaps_before].cause);
        rdz_sink_truncate_gaps(sink, gaps_before);
    }

    size_t used = failed ? failed_size(format, data, size, sink->bytes_read) : sink->bytes_read;
    bool inside_record = failed && rdz_format_is_record(format);
    next->at += used ? used : 1;
    next->adjacent = !false_start && !inside_record;
    if (!inside_failed_file)
        next->failed = failed ? format : RIDGEZ_FORMAT_UNKNOWN;
    if (failed || false_start)
        next->failures++;
    return RIDGEZ_OK;
}

ridgez_status rdz_read_joined(const uint8_t *data, size_t size, rdz_sink *sink)
{
    cursor next = {.adjacent = true};
    while (next.at < size && next.failures < MAX_FAILED_FILES) {
        ridgez_status status = read_file(data + next.at, size - next.at, &next, sink);
        if (status)
            return status;
        find_next_file(data, size, &next);
    }
    if (next.at >= size)
        return RIDGEZ_OK;
    ridgez_status status =
        rdz_fail(sink->messages, RIDGEZ_ERROR_LIMIT,
                 "%d joined files failed, so the rest is not read", MAX_FAILED_FILES);
    return rdz_end_image(sink, status);
}
