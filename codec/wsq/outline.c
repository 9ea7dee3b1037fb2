/* Codes the outline of a WSQ image: its markers, and the contents of their segments. */
#include "codec/wsq/image.h"

#include <string.h>

/* The format fixes all these numbers. */
enum {
    MARKER_BITS = 5, /* of a code's distance from that of the start of an image */
    SLOT_BITS = 3,
    SIZE_BITS = 16,
    RESTART_CODES = RDZ_WSQ_LAST_RESTART - RDZ_WSQ_FIRST_RESTART + 1,
    USUAL_FILTERS_SIZE = 56,

    /* A small code must not make a decoder take much memory, so the outline's bytes are limited. */
    OUTLINE_ROOM = 1 << 14,
    OUTLINE_BYTES_A_CODE_BYTE = 64
};

/* As NBIS writes them. Other encoders mostly leave some out. */
static const uint8_t usual_markers[] = {
    RDZ_WSQ_COMMENT,        RDZ_WSQ_TRANSFORM_TABLE, RDZ_WSQ_QUANTIZATION_TABLE,
    RDZ_WSQ_START_OF_FRAME, RDZ_WSQ_HUFFMAN_TABLES,  RDZ_WSQ_START_OF_BLOCK,
    RDZ_WSQ_HUFFMAN_TABLES, RDZ_WSQ_START_OF_BLOCK,  RDZ_WSQ_START_OF_BLOCK,
    RDZ_WSQ_END_OF_IMAGE};

/* The FBI's filters of 9 and 7 taps, as NBIS and NIST's reference encoder round them. */
/* clang-format off */
static const uint8_t usual_filters[2][USUAL_FILTERS_SIZE] = {
    {0x09, 0x07,
     0x00, 0x09, 0x32, 0xd3, 0x25, 0xcd,
     0x00, 0x0a, 0xe0, 0xf3, 0x19, 0x9a,
     0x01, 0x0a, 0x41, 0xef, 0xf1, 0x9a,
     0x01, 0x0b, 0x8e, 0x27, 0x64, 0xcd,
     0x00, 0x0b, 0xe1, 0x79, 0xa3, 0x33,
     0x00, 0x09, 0x2e, 0xff, 0x56, 0x00,
     0x01, 0x0a, 0xf9, 0x33, 0xd3, 0x33,
     0x01, 0x0b, 0xf2, 0x87, 0x21, 0x9a,
     0x00, 0x0a, 0x26, 0x77, 0xda, 0x33},
    {0x09, 0x07,
     0x00, 0x09, 0x32, 0xd3, 0x26, 0x3c,
     0x00, 0x0a, 0xe0, 0xf3, 0x1a, 0x84,
     0x01, 0x0a, 0x41, 0xef, 0xf1, 0xbc,
     0x01, 0x0b, 0x8e, 0x27, 0x65, 0x3f,
     0x00, 0x0b, 0xe1, 0x79, 0xa4, 0xdd,
     0x00, 0x09, 0x2e, 0xff, 0x55, 0xd3,
     0x01, 0x0a, 0xf9, 0x33, 0xd1, 0xb6,
     0x01, 0x0b, 0xf2, 0x87, 0x1f, 0x37,
     0x00, 0x0a, 0x26, 0x77, 0xda, 0x0c},
};
/* clang-format on */

typedef struct {
    wsq_job *job;
    rdz_coder *coder;
    uint64_t bytes_left;
    size_t next_usual; /* an index in usual_markers */
    size_t blocks;
    unsigned restarts; /* in the current block */
    bool follows_scan;
    rdz_flag is_restart, is_usual_marker, has_no_fill, is_usual_slot;
} outline;

/* Moves on to after the marker in the usual order, unless it does not come there any more. */
static void follow_usual_order(outline *self, uint8_t marker)
{
    const uint8_t *next = usual_markers + self->next_usual;
    const uint8_t *found = memchr(next, marker, sizeof usual_markers - self->next_usual);
    if (found)
        self->next_usual = (size_t)(found - usual_markers) + 1;
}

static uint8_t code_marker(outline *self, uint8_t actual)
{
    const uint8_t restart = (uint8_t)(RDZ_WSQ_FIRST_RESTART + self->restarts % RESTART_CODES);
    if (self->follows_scan && rdz_code_flag(self->coder, &self->is_restart, actual == restart))
        return restart;
    const uint32_t first = RDZ_WSQ_START_OF_IMAGE;
    const uint32_t usual = usual_markers[self->next_usual];
    const uint32_t distance = rdz_correct(self->coder, &self->is_usual_marker, actual - first,
                                          usual - first, MARKER_BITS);
    return (uint8_t)(first + distance);
}

static void note_marker(outline *self, const rdz_wsq_segment *segment)
{
    follow_usual_order(self, segment->marker);
    self->follows_scan = rdz_wsq_has_scan(segment);
    if (rdz_wsq_is_restart(segment->marker))
        self->restarts++;
    if (segment->marker == RDZ_WSQ_START_OF_BLOCK) {
        self->blocks++;
        self->restarts = 0;
    }
}

/* Codes any content, and cheaply if most of its bytes are those of the usual one. */
static ridgez_status code_like(outline *self, rdz_reader actual, const uint8_t *usual,
                               size_t usual_size)
{
    rdz_flag holds = wsq_likely_flag();
    const uint32_t size =
        rdz_correct(self->coder, &holds, (uint32_t)actual.size, (uint32_t)usual_size, SIZE_BITS);
    for (size_t i = 0; i < size; i++) {
        uint32_t byte = (uint32_t)rdz_get_uint(&actual, 1);
        if (i < usual_size)
            byte = rdz_correct(self->coder, &holds, byte, usual[i], 8);
        else
            byte = rdz_code_bits(self->coder, byte, 8);
        rdz_put_uint(&self->job->contents, byte, 1);
    }
    return RIDGEZ_OK;
}

static ridgez_status code_frame_header(outline *self, rdz_reader actual)
{
    const uint32_t width = self->job->width;
    const uint32_t height = self->job->height;
    /* clang-format off */
    const uint8_t usual[] = {
        0, UINT8_MAX,                            /* the scanner's black and white */
        (uint8_t)(height >> 8), (uint8_t)height,
        (uint8_t)(width >> 8), (uint8_t)width,
        2, 0, 0,                                 /* the mean: only its places can be told */
        4, 0, 0,                                 /* and likewise the scale */
        2, 0, 0};                                /* the numbers of the encoder and its software */
    /* clang-format on */
    return code_like(self, actual, usual, sizeof usual);
}

/* The second of the usual filters also serves for any others. */
static ridgez_status code_filters(outline *self, rdz_reader actual)
{
    const bool is_first = actual.size == USUAL_FILTERS_SIZE &&
                          memcmp(actual.data, usual_filters[0], USUAL_FILTERS_SIZE) == 0;
    const uint32_t choice = rdz_code_bits(self->coder, !is_first, 1);
    return code_like(self, actual, usual_filters[choice], USUAL_FILTERS_SIZE);
}

/* The first block usually has the first table, and the others share the second. */
static ridgez_status code_block_header(outline *self, rdz_reader actual)
{
    const uint8_t usual_slot = self->blocks > 0;
    return code_like(self, actual, &usual_slot, 1);
}

/* The tables get only their slots for now. */
static ridgez_status code_slots(outline *self, size_t actual_count, size_t *count)
{
    const rdz_wsq_file *actual = self->job->actual;
    rdz_wsq_file *built = &self->job->built;
    *count = 1;
    if (rdz_code_rare(self->coder, actual_count != 1))
        *count = rdz_code_number(self->coder, (uint32_t)actual_count);
    if (*count > WSQ_MAX_TABLES - built->tables.count)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < *count && !status; i++) {
        const size_t index = built->tables.count;
        uint32_t slot = index < actual->tables.count ? actual->tables.items[index].slot : 0;
        const uint32_t usual = (uint32_t)index % RDZ_WSQ_SLOTS;
        slot = rdz_correct(self->coder, &self->is_usual_slot, slot, usual, SLOT_BITS);
        status = rdz_wsq_add_table(built, &(rdz_wsq_table){.slot = (uint8_t)slot});
    }
    return status;
}

static ridgez_status code_content(outline *self, const rdz_wsq_segment *actual,
                                  rdz_wsq_segment *segment)
{
    rdz_reader content = {.size = actual->size};
    if (actual->size)
        content.data = self->job->actual->bytes + actual->start;
    switch (segment->marker) {
    case RDZ_WSQ_START_OF_FRAME:
        return code_frame_header(self, content);
    case RDZ_WSQ_START_OF_BLOCK:
        return code_block_header(self, content);
    case RDZ_WSQ_TRANSFORM_TABLE:
        return code_filters(self, content);
    case RDZ_WSQ_QUANTIZATION_TABLE:
        if (rdz_code_rare(self->coder, content.size != WSQ_QUANTIZER_SIZE))
            return code_like(self, content, NULL, 0);
        return rdz_wsq_code_quantizer(self->job, content);
    case RDZ_WSQ_HUFFMAN_TABLES:
        return code_slots(self, actual->table_count, &segment->table_count);
    case RDZ_WSQ_RESTART_INTERVAL:
        return code_like(self, content, (const uint8_t[]){0, 0}, 2);
    case RDZ_WSQ_COMMENT:
        return rdz_wsq_code_comment(self->job, content);
    default: /* the other markers have none */
        return RIDGEZ_OK;
    }
}

static ridgez_status code_segment(outline *self, rdz_wsq_segment *segment)
{
    wsq_job *job = self->job;
    const rdz_wsq_segment actual = wsq_actual_segment(job, job->built.segments.count);
    *segment = (rdz_wsq_segment){.start = job->contents.size};
    segment->marker = code_marker(self, actual.marker);
    segment->fill = rdz_correct_number(self->coder, &self->has_no_fill, (uint32_t)actual.fill, 0);
    ridgez_status status = code_content(self, &actual, segment);
    if (job->contents.failed)
        return RIDGEZ_ERROR_MEMORY;
    if (status)
        return status;

    segment->size = job->contents.size - segment->start;
    const uint64_t bytes = (uint64_t)segment->fill + RDZ_WSQ_MARKER_SIZE + segment->size;
    if (segment->size > WSQ_MAX_CONTENT || bytes > self->bytes_left)
        return RIDGEZ_ERROR_DAMAGED;
    self->bytes_left -= bytes;
    note_marker(self, segment);
    job->built.bytes = job->contents.data;
    return rdz_wsq_add_segment(&job->built, *segment);
}

/* An encoder cannot know the size of its code yet, and leaves the limit to its proof. */
static uint64_t outline_limit(const rdz_coder *coder)
{
    if (rdz_coder_encodes(coder))
        return UINT64_MAX;
    return OUTLINE_ROOM + (uint64_t)OUTLINE_BYTES_A_CODE_BYTE * coder->size;
}

ridgez_status rdz_wsq_code_outline(wsq_job *job)
{
    outline self = {.job = job,
                    .coder = &job->coder,
                    .bytes_left = outline_limit(&job->coder),
                    .is_usual_marker = wsq_likely_flag(),
                    .has_no_fill = wsq_likely_flag(),
                    .is_usual_slot = wsq_likely_flag()};
    rdz_wsq_segment segment;
    do {
        ridgez_status status = code_segment(&self, &segment);
        if (status)
            return status;
    } while (segment.marker != RDZ_WSQ_END_OF_IMAGE);

    wsq_frame *frame = &job->built.frame;
    const bool has_all = rdz_code_rare(self.coder, job->actual->frame.subbands == RDZ_WSQ_SUBBANDS);
    frame->subbands = has_all ? RDZ_WSQ_SUBBANDS : RDZ_WSQ_USUAL_SUBBANDS;
    if (frame->width != job->width || frame->height != job->height)
        return RIDGEZ_ERROR_DAMAGED;
    return rdz_wsq_check_frame(&job->built);
}
