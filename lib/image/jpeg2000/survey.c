/* Checks the framing of a JPEG 2000 file.
 *
 * A JP2 file is nested boxes, one of which holds the codestream. That is a main header, then the
 * tile-parts, then an end marker. A tile-part is a header with its length, and coded data. */
#include "lib/image/jpeg2000/jpeg2000.h"

#include "lib/image/parsing.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The standard's markers. */
enum {
    FIRST_BARE_MARKER = 0xff30, /* these have no length */
    LAST_BARE_MARKER = 0xff3f,
    START_OF_CODESTREAM = 0xff4f,
    IMAGE_AND_TILE_SIZE = 0xff51,
    CODING_STYLE = 0xff52,
    COMPONENT_CODING_STYLE = 0xff53,
    MAIN_PACKET_HEADERS = 0xff60,
    TILE_PACKET_HEADERS = 0xff61,
    START_OF_TILE_PART = 0xff90,
    END_OF_PACKET_HEADER = 0xff92,
    START_OF_DATA = 0xff93,
    END_OF_CODESTREAM = 0xffd9
};

enum {
    MARKER_SIZE = 2,
    LENGTH_SIZE = 2,          /* of a segment */
    EXTENDED_BOX_LENGTH = 1,  /* a box of this length has a second one, of eight bytes */
    MAX_DECOMPOSITIONS = 32,  /* of the wavelet transform */
    HAS_PRECINCTS = 1,        /* a flag of the coding style */
    LARGEST_PRECINCT = 0xff,  /* the exponents of its height and width, four bits each */
    EMPTY_TILE_PART_SIZE = 12 /* just its first segment */
};

/* OpenJPEG takes about 10 kB for a tile, 1 kB for a precinct, and time for each packet. Any image
 * may have the free number of each. Beyond that, it may have one more tile or precinct for so many
 * pixels, and one more packet for each pixel. */
enum {
    FREE_TILES = 4096,
    PIXELS_A_TILE = 1024,
    FREE_PRECINCTS = 1 << 15,
    PIXELS_A_PRECINCT = 64,
    FREE_PACKETS = 1 << 22
};

typedef struct {
    unsigned parts;
    unsigned stated_parts; /* 0 if no part states how many there are */
    bool has_packets;
} tile;

typedef struct {
    rdz_reader file;
    const rdz_sink *sink;
    rdz_jpeg2000_survey *survey;
    uint64_t width, height;
    uint64_t tile_count;
    uint64_t layers, precincts; /* the most that any coding style asks for */
    bool has_packed_headers;    /* packet headers lie apart, so a tile may have no coded data */
} walk;

static ridgez_status damaged(const walk *in, const char *cause)
{
    return rdz_fail(in->sink->messages, RIDGEZ_ERROR_DAMAGED, "damaged JPEG 2000: %s",
                    in->file.failed ? "the file is truncated" : cause);
}

ridgez_status rdz_jpeg2000_unsupported(const rdz_sink *sink, const char *feature)
{
    return rdz_fail(sink->messages, RIDGEZ_ERROR_UNSUPPORTED,
                    "a JPEG 2000 with %s, which ridgez does not read; convert it to PNG", feature);
}

static ridgez_status too_many(const walk *in, uint64_t count, const char *parts)
{
    return rdz_fail(in->sink->messages, RIDGEZ_ERROR_LIMIT,
                    "a JPEG 2000 with %" PRIu64 " %s is over the limit for its size", count, parts);
}

/* The content of the first box of a type, or nothing. Writers give false lengths to the last box,
 * so a box that overruns its parent ends with it. */
static rdz_reader find_box(rdz_reader parent, const char *wanted)
{
    for (;;) {
        size_t start = parent.position;
        uint64_t length = rdz_get_uint(&parent, 4);
        const uint8_t *type = rdz_get_bytes(&parent, 4);
        if (length == EXTENDED_BOX_LENGTH)
            length = rdz_get_uint(&parent, 8);
        if (parent.failed)
            return (rdz_reader){0};
        size_t header = parent.position - start;
        size_t size = parent.size - parent.position;
        if (length >= header && length - header < size)
            size = (size_t)(length - header);
        const uint8_t *content = rdz_get_bytes(&parent, size);
        if (memcmp(type, wanted, 4) == 0)
            return (rdz_reader){.data = content, .size = size};
    }
}

static double read_fraction(rdz_reader *box)
{
    double numerator = (double)rdz_get_uint(box, 2);
    double denominator = (double)rdz_get_uint(box, 2);
    return numerator / denominator;
}

/* Reads a power of ten, and multiplies the fraction by it. Gives 0 if that makes no resolution. */
static uint32_t apply_exponent(rdz_reader *box, double fraction)
{
    int8_t exponent = (int8_t)rdz_get_uint(box, 1);
    double per_metre = round(fraction * pow(10, exponent));
    return per_metre >= 1 && per_metre <= INT32_MAX ? (uint32_t)per_metre : 0;
}

/* OpenJPEG does not report the resolution. That of the capture is preferred to that for display. */
static ridgez_resolution read_resolution(rdz_reader file)
{
    rdz_reader both = find_box(find_box(file, "jp2h"), "res ");
    rdz_reader box = find_box(both, "resc");
    if (!box.size)
        box = find_box(both, "resd");
    double y_fraction = read_fraction(&box);
    double x_fraction = read_fraction(&box);
    uint32_t y = apply_exponent(&box, y_fraction);
    uint32_t x = apply_exponent(&box, x_fraction);
    if (!x || !y)
        return (ridgez_resolution){0};
    return (ridgez_resolution){RIDGEZ_UNIT_METRE, {x, 1}, {y, 1}};
}

static uint64_t divide_up(uint64_t number, uint64_t divisor)
{
    return (number + divisor - 1) / divisor;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* One axis of the codestream's grid. */
typedef struct {
    uint64_t start, end; /* of the image */
    uint64_t tile_start, tile_size;
    uint64_t step; /* between two samples of the first component */
} axis;

static bool is_sound(const axis *grid)
{
    return grid->step && grid->tile_size && grid->start < grid->end && grid->tile_start < grid->end;
}

static uint64_t samples_along(const axis *grid)
{
    return divide_up(grid->end, grid->step) - divide_up(grid->start, grid->step);
}

static uint64_t tiles_along(const axis *grid)
{
    return divide_up(grid->end - grid->tile_start, grid->tile_size);
}

static ridgez_status read_sizes(walk *in, rdz_reader *segment)
{
    axis x;
    axis y;
    rdz_get_uint(segment, 2); /* the capabilities */
    x.end = rdz_get_uint(segment, 4);
    y.end = rdz_get_uint(segment, 4);
    x.start = rdz_get_uint(segment, 4);
    y.start = rdz_get_uint(segment, 4);
    x.tile_size = rdz_get_uint(segment, 4);
    y.tile_size = rdz_get_uint(segment, 4);
    x.tile_start = rdz_get_uint(segment, 4);
    y.tile_start = rdz_get_uint(segment, 4);
    uint64_t components = rdz_get_uint(segment, 2);
    rdz_get_uint(segment, 1); /* the first component's depth */
    x.step = rdz_get_uint(segment, 1);
    y.step = rdz_get_uint(segment, 1);
    if (!is_sound(&x) || !is_sound(&y))
        return damaged(in, "its sizes are malformed");

    in->width = samples_along(&x);
    in->height = samples_along(&y);
    in->tile_count = tiles_along(&x) * tiles_along(&y);
    ridgez_status status = rdz_sink_check_size(in->sink, in->width, in->height);
    if (status)
        return status;
    if (components > RDZ_JPEG2000_MAX_COMPONENTS)
        return rdz_jpeg2000_unsupported(in->sink, "channels other than grey or RGB");
    if (in->tile_count > FREE_TILES + in->width * in->height / PIXELS_A_TILE)
        return too_many(in, in->tile_count, "tiles");
    return RIDGEZ_OK;
}

/* Sums the precincts of all resolutions. If the style states their sizes, those are read here. */
static uint64_t count_precincts(const walk *in, rdz_reader *segment, uint64_t decompositions,
                                bool has_sizes)
{
    uint64_t precincts = 0;
    for (uint64_t resolution = 0; resolution <= decompositions; resolution++) {
        uint64_t exponents = has_sizes ? rdz_get_uint(segment, 1) : LARGEST_PRECINCT;
        uint64_t pixels_a_sample = UINT64_C(1) << (decompositions - resolution);
        uint64_t width = pixels_a_sample << (exponents & 0xf);
        uint64_t height = pixels_a_sample << (exponents >> 4);
        precincts += divide_up(in->width, width) * divide_up(in->height, height);
    }
    return precincts;
}

/* A style may hold for just one tile or component. It is counted as if it held for all. */
static ridgez_status read_coding_style(walk *in, uint64_t marker, rdz_reader *segment)
{
    if (marker == COMPONENT_CODING_STYLE)
        rdz_get_uint(segment, 1); /* the component */
    bool has_precincts = rdz_get_uint(segment, 1) & HAS_PRECINCTS;
    if (marker == CODING_STYLE) {
        rdz_get_uint(segment, 1); /* the order of packets */
        in->layers = larger(in->layers, rdz_get_uint(segment, 2));
        rdz_get_uint(segment, 1); /* the colour transform */
    }
    uint64_t decompositions = rdz_get_uint(segment, 1);
    rdz_get_bytes(segment, 4); /* the size and style of code-blocks, and the wavelet */
    if (decompositions > MAX_DECOMPOSITIONS)
        return damaged(in, "its coding style is malformed");
    uint64_t precincts = count_precincts(in, segment, decompositions, has_precincts);
    if (segment->failed)
        return damaged(in, "its coding style is malformed");
    uint64_t pixels = in->width * in->height;
    if (precincts > FREE_PRECINCTS + pixels / PIXELS_A_PRECINCT)
        return too_many(in, precincts, "precincts");
    /* However large the precincts are, each tile has one at each resolution. */
    precincts = larger(precincts, in->tile_count * (decompositions + 1));
    in->precincts = larger(in->precincts, precincts);
    uint64_t packets = in->precincts * in->layers;
    return packets > FREE_PACKETS + pixels ? too_many(in, packets, "packets") : RIDGEZ_OK;
}

/* Reads the segments of a header, and the marker that ends it. */
static ridgez_status read_header(walk *in, uint64_t last_marker)
{
    ridgez_status status = RIDGEZ_OK;
    while (!status) {
        uint64_t marker = rdz_get_uint(&in->file, MARKER_SIZE);
        if (marker == last_marker)
            break;
        if (marker < FIRST_BARE_MARKER)
            return damaged(in, "a marker is missing");
        if (marker <= LAST_BARE_MARKER)
            continue;
        rdz_reader segment = rdz_get_segment(&in->file, LENGTH_SIZE);
        if (marker == CODING_STYLE || marker == COMPONENT_CODING_STYLE)
            status = read_coding_style(in, marker, &segment);
        if (marker == MAIN_PACKET_HEADERS || marker == TILE_PACKET_HEADERS)
            in->has_packed_headers = true;
        if (marker == IMAGE_AND_TILE_SIZE)
            status = damaged(in, "it states its size twice");
    }
    return status;
}

/* Searches coded data, which cannot hold a marker by chance. Gives `end` if there is none. */
static size_t find_marker(const rdz_reader *file, size_t end, unsigned marker)
{
    for (size_t at = file->position; at + 1 < end; at++)
        if (file->data[at] == marker >> 8 && file->data[at + 1] == (marker & 0xff))
            return at;
    return end;
}

/* Starts after the tile-part's first marker, and moves past its coded data. */
static ridgez_status read_tile_part(walk *in, tile *tiles)
{
    size_t start = in->file.position - MARKER_SIZE;
    rdz_reader segment = rdz_get_segment(&in->file, LENGTH_SIZE);
    uint64_t number = rdz_get_uint(&segment, 2);
    uint64_t length = rdz_get_uint(&segment, 4); /* of the whole tile-part */
    rdz_get_uint(&segment, 1);                   /* the number of this part */
    unsigned stated_parts = (unsigned)rdz_get_uint(&segment, 1);
    if (segment.failed || number >= in->tile_count)
        return damaged(in, "a tile's header is malformed");
    tile *found = &tiles[number];
    found->parts++;
    if (stated_parts)
        found->stated_parts = stated_parts;
    if (length != EMPTY_TILE_PART_SIZE) {
        ridgez_status status = read_header(in, START_OF_DATA);
        if (status)
            return status;
    }
    in->survey->end = in->file.position;
    if (!length) /* the last part may leave its length open */
        length = find_marker(&in->file, in->file.size, END_OF_CODESTREAM) - start;
    if (length < in->file.position - start || length > in->file.size - start)
        return damaged(in, "it is truncated, or a tile's length is wrong");
    size_t end = start + (size_t)length;
    found->has_packets |= end > in->file.position || in->has_packed_headers;
    if (!in->survey->has_eph)
        in->survey->has_eph = find_marker(&in->file, end, END_OF_PACKET_HEADER) < end;
    in->file.position = end;
    return RIDGEZ_OK;
}

static ridgez_status read_tiles(walk *in, tile *tiles)
{
    uint64_t marker = START_OF_TILE_PART;
    while (marker == START_OF_TILE_PART) {
        ridgez_status status = read_tile_part(in, tiles);
        if (status)
            return status;
        marker = rdz_get_uint(&in->file, MARKER_SIZE);
    }
    if (marker == END_OF_CODESTREAM)
        in->survey->end = in->file.position;
    for (size_t i = 0; i < in->tile_count; i++)
        if (!tiles[i].has_packets || tiles[i].parts < tiles[i].stated_parts)
            return damaged(in, "a tile, or a part of one, is missing");
    return RIDGEZ_OK;
}

ridgez_status rdz_survey_jpeg2000(const uint8_t *data, size_t size, const rdz_sink *sink,
                                  rdz_jpeg2000_survey *survey)
{
    *survey = (rdz_jpeg2000_survey){0};
    walk in = {.file = {.data = data, .size = size}, .sink = sink, .survey = survey};
    if (rdz_jpeg2000_has_boxes(data)) {
        survey->resolution = read_resolution(in.file);
        const uint8_t *codestream = find_box(in.file, "jp2c").data;
        if (!codestream)
            return damaged(&in, "it is truncated, or has no codestream");
        in.file.position = (size_t)(codestream - data);
    }
    uint64_t first = rdz_get_uint(&in.file, MARKER_SIZE);
    uint64_t second = rdz_get_uint(&in.file, MARKER_SIZE);
    survey->end = in.file.position;
    if (first != START_OF_CODESTREAM || second != IMAGE_AND_TILE_SIZE)
        return damaged(&in, "its header is malformed");
    rdz_reader segment = rdz_get_segment(&in.file, LENGTH_SIZE);
    ridgez_status status = read_sizes(&in, &segment);
    if (!status)
        status = read_header(&in, START_OF_TILE_PART);
    if (status)
        return status;
    tile *tiles = calloc((size_t)in.tile_count, sizeof *tiles);
    status = tiles ? read_tiles(&in, tiles) : RIDGEZ_ERROR_MEMORY;
    free(tiles);
    return status;
}
