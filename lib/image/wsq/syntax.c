/* Parses a WSQ file: its tables, its frame header and its blocks of coded coefficients, which run
 * through the subbands in order. */
#include "lib/image/wsq/syntax.h"

#include "lib/image/parsing.h"
#include "lib/sys/array.h"

static const char too_short[] = "a segment is too short";
static const char malformed_table[] = "a Huffman table is malformed";

static ridgez_status damaged(rdz_wsq_file *file, const char *fault)
{
    file->fault = fault;
    return RIDGEZ_ERROR_DAMAGED;
}

ridgez_status rdz_wsq_add_table(rdz_wsq_file *file, const rdz_wsq_table *table)
{
    if (table->slot >= RDZ_WSQ_SLOTS)
        return damaged(file, malformed_table);
    if (!ARRAY_APPEND(file->tables.items, file->tables.count, file->tables.capacity, *table))
        return RIDGEZ_ERROR_MEMORY;
    file->table_numbers[table->slot] = file->tables.count;
    return RIDGEZ_OK;
}

static ridgez_status read_frame_header(rdz_wsq_file *file, rdz_reader *content)
{
    if (file->has_frame)
        return damaged(file, "it has two frames");
    file->has_frame = true;
    rdz_wsq_read_frame_header(content, &file->frame);
    return wsq_pixels(&file->frame) ? RIDGEZ_OK : damaged(file, "it has no pixels");
}

static ridgez_status read_filters(rdz_wsq_file *file, rdz_reader *content)
{
    rdz_wsq_read_filters(content, &file->frame);
    const unsigned low = file->frame.lowpass.length;
    const unsigned high = file->frame.highpass.length;
    const bool is_pair = low && high && low % 2 == high % 2;
    return is_pair ? RIDGEZ_OK : damaged(file, "its filters do not make a pair");
}

/* The table may be empty, if the block has no coefficients. */
static ridgez_status read_block_header(rdz_wsq_file *file, rdz_reader *content)
{
    file->has_block = true;
    file->block_slot = (size_t)rdz_get_uint(content, 1);
    if (file->block_slot >= RDZ_WSQ_SLOTS || !file->table_numbers[file->block_slot])
        return damaged(file, "a block has no Huffman table");
    return RIDGEZ_OK;
}

static ridgez_status read_content(rdz_wsq_file *file, unsigned marker, rdz_reader *content)
{
    switch (marker) {
    case RDZ_WSQ_START_OF_FRAME:
        return read_frame_header(file, content);
    case RDZ_WSQ_START_OF_BLOCK:
        return read_block_header(file, content);
    case RDZ_WSQ_TRANSFORM_TABLE:
        return read_filters(file, content);
    case RDZ_WSQ_QUANTIZATION_TABLE:
        file->has_quantizer = true;
        rdz_wsq_read_quantizer(content, &file->frame);
        return RIDGEZ_OK;
    default: /* the restart interval is not needed, since the markers show it */
        return RIDGEZ_OK;
    }
}

static bool is_known_marker(unsigned marker)
{
    return marker == RDZ_WSQ_END_OF_IMAGE || rdz_wsq_starts_segment(marker) ||
           rdz_wsq_is_restart(marker);
}

ridgez_status rdz_wsq_add_segment(rdz_wsq_file *file, rdz_wsq_segment segment)
{
    if (!is_known_marker(segment.marker))
        return damaged(file, "a marker is missing or unknown");
    rdz_reader content = {
        .data = file->bytes, .position = segment.start, .size = segment.start + segment.size};
    ridgez_status status = read_content(file, segment.marker, &content);
    if (status)
        return status;
    if (content.failed)
        return damaged(file, too_short);
    if (rdz_wsq_has_scan(&segment)) {
        if (!file->has_frame || !file->has_block)
            return damaged(file, "coded data comes before its header");
        segment.scan.table = file->table_numbers[file->block_slot] - 1;
    }
    if (!ARRAY_APPEND(file->segments.items, file->segments.count, file->segments.capacity, segment))
        return RIDGEZ_ERROR_MEMORY;
    return RIDGEZ_OK;
}

ridgez_status rdz_wsq_check_frame(rdz_wsq_file *file)
{
    if (!file->has_frame || !file->frame.lowpass.length || !file->has_quantizer)
        return damaged(file, "its frame header or a table is missing");
    return RIDGEZ_OK;
}

/* Any number of 0xff may come before a marker. Its code is 0 if there is none. */
static rdz_wsq_segment parse_marker(rdz_reader *in)
{
    rdz_wsq_segment segment = {0};
    if (in->position < in->size && in->data[in->position] != 0xff)
        return segment;
    const size_t start = in->position;
    do
        segment.marker = (uint8_t)rdz_get_uint(in, 1);
    while (segment.marker == 0xff);
    segment.fill = in->position - start - RDZ_WSQ_MARKER_SIZE;
    return segment;
}

static ridgez_status parse_tables(rdz_wsq_file *file, rdz_reader content, rdz_wsq_segment *segment)
{
    ridgez_status status = RIDGEZ_OK;
    for (; content.position < content.size && !status; segment->table_count++) {
        rdz_wsq_table table;
        if (!rdz_wsq_read_table(&content, &table))
            return damaged(file, malformed_table);
        status = rdz_wsq_add_table(file, &table);
    }
    return status;
}

static ridgez_status parse_content(rdz_wsq_file *file, rdz_reader *in, rdz_wsq_segment *segment)
{
    const rdz_reader content = rdz_get_segment(in, RDZ_WSQ_LENGTH_SIZE);
    if (content.failed)
        return damaged(file, too_short);
    segment->start = in->position - content.size;
    segment->size = content.size;
    if (segment->marker == RDZ_WSQ_HUFFMAN_TABLES)
        return parse_tables(file, content, segment);
    return RIDGEZ_OK;
}

/* Reads the scan of the segment that was added last. */
static ridgez_status parse_scan(rdz_wsq_file *file, rdz_reader *in)
{
    rdz_wsq_scan *scan = &file->segments.items[file->segments.count - 1].scan;
    const rdz_wsq_table *table = &file->tables.items[scan->table];
    ridgez_status status =
        rdz_wsq_read_scan(in, table, wsq_pixels(&file->frame), &file->tokens, scan);
    return status == RIDGEZ_ERROR_DAMAGED ? damaged(file, "its coded data is corrupt") : status;
}

static ridgez_status parse_segments(rdz_wsq_file *file, rdz_reader *in)
{
    for (;;) {
        rdz_wsq_segment segment = parse_marker(in);
        ridgez_status status = RIDGEZ_OK;
        if (rdz_wsq_starts_segment(segment.marker))
            status = parse_content(file, in, &segment);
        if (!status)
            status = rdz_wsq_add_segment(file, segment);
        if (!status && rdz_wsq_has_scan(&segment))
            status = parse_scan(file, in);
        if (status || segment.marker == RDZ_WSQ_END_OF_IMAGE)
            return status;
    }
}

/* Only the number of coefficients tells whether the finest subbands are coded. */
static ridgez_status count_subbands(rdz_wsq_file *file)
{
    uint32_t starts[RDZ_WSQ_SUBBANDS + 1];
    file->frame.subbands = RDZ_WSQ_SUBBANDS;
    rdz_wsq_subband_starts(&file->frame, starts);
    if (file->tokens.coefficient_count == starts[RDZ_WSQ_USUAL_SUBBANDS])
        file->frame.subbands = RDZ_WSQ_USUAL_SUBBANDS;
    else if (file->tokens.coefficient_count != starts[RDZ_WSQ_SUBBANDS])
        return damaged(file, "its coded data does not match its size");
    return RIDGEZ_OK;
}

ridgez_status rdz_wsq_parse(const uint8_t *data, size_t size, rdz_wsq_file *file)
{
    *file = (rdz_wsq_file){.bytes = data};
    rdz_reader in = {.data = data, .size = size, .position = RDZ_WSQ_MARKER_SIZE};
    ridgez_status status = parse_segments(file, &in);
    file->size = in.position;
    /* Coded data that is cut short leaves one byte, which is too little for a marker. */
    if (status == RIDGEZ_ERROR_DAMAGED && (in.failed || in.position + 1 == size))
        return damaged(file, "the file is truncated");
    if (!status)
        status = rdz_wsq_check_frame(file);
    return status ? status : count_subbands(file);
}

void rdz_wsq_file_free(rdz_wsq_file *file)
{
    free(file->segments.items);
    free(file->tables.items);
    free(file->tokens.items);
    *file = (rdz_wsq_file){0};
}
