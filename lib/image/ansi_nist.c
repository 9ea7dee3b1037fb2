/* Finds the friction ridge images of an ANSI/NIST-ITL transaction in the traditional encoding.
 *
 * A transaction is a sequence of records, each of which begins with its length. Most consist of
 * text fields, "TYPE.NUMBER:VALUE", of which number 999 is last and holds any bytes. Types 3 to 8
 * have a binary header that does not name the type; the first record lists them all. */
#include "lib/image/record.h"
#include "lib/ridgez_support.h"

#include <stdio.h>

/* All fixed by the standard. */
enum {
    END_OF_RECORD = 0x1c,
    END_OF_FIELD,
    END_OF_SUBFIELD
};

enum {
    TRANSACTION_TYPE = 1,
    LOW_GREY_TYPE = 3,
    HIGH_GREY_TYPE,
    LOW_BINARY_TYPE,
    HIGH_BINARY_TYPE,
    LAST_BINARY_TYPE = 8,
    LATENT_TYPE = 13,
    PALM_TYPE = 15
};

enum {
    LENGTH_FIELD = 1,
    /* Of the transaction's record. */
    CONTENT_FIELD = 3,
    SCANNED_RESOLUTION_FIELD = 11,
    SENT_RESOLUTION_FIELD,
    /* Of an image's. */
    WIDTH_FIELD = 6,
    HEIGHT_FIELD,
    UNIT_FIELD,
    X_RESOLUTION_FIELD,
    Y_RESOLUTION_FIELD,
    COMPRESSION_FIELD,
    DEPTH_FIELD,
    POSITION_FIELD,
    DATA_FIELD = 999
};

enum {
    BINARY_POSITIONS = 6,
    NO_POSITION = 255,
    HIGH_PPI = 500, /* of types 4 and 6; types 3 and 5 have half */
    MAX_DIGITS = 9  /* of a tag's part */
};

typedef struct {
    const uint8_t *at, *end;
} span;

typedef struct {
    rdz_record *record;
    rdz_remark *remark;
    span listed; /* the types of the records that are yet to come */
    uint32_t scanned_ppi, sent_ppi;
} parser;

static ridgez_status damaged(const parser *in, const char *cause)
{
    return rdz_fail(in->remark, RIDGEZ_ERROR_DAMAGED, "damaged ANSI/NIST-ITL file: %s", cause);
}

static bool take(span *text, uint8_t byte)
{
    bool found = text->at < text->end && *text->at == byte;
    text->at += found;
    return found;
}

static bool at_digit(const span *text)
{
    return text->at < text->end && *text->at >= '0' && *text->at <= '9';
}

/* Saturates. */
static uint32_t take_number(span *text)
{
    uint64_t value = 0;
    while (take(text, ' '))
        continue;
    while (at_digit(text)) {
        value = value * 10 + (uint64_t)(*text->at++ - '0');
        value = value < UINT32_MAX ? value : UINT32_MAX;
    }
    return (uint32_t)value;
}

static span take_until(span *text, uint8_t separator)
{
    span part = {text->at, text->at};
    while (text->at < text->end && !take(text, separator))
        part.end = ++text->at;
    return part;
}

static bool take_tag_part(span *text, uint8_t separator, uint32_t *number)
{
    span digits = {text->at, text->end - text->at > MAX_DIGITS ? text->at + MAX_DIGITS : text->end};
    bool found = at_digit(&digits);
    *number = take_number(&digits);
    text->at = digits.at;
    return found && take(text, separator);
}

static bool take_tag(span *text, uint32_t *type, uint32_t *number)
{
    return take_tag_part(text, '.', type) && take_tag_part(text, ':', number);
}

/* Whether a record of text fields begins here, and then its type and length. */
static bool is_tagged(span text, uint32_t *type, uint32_t *length)
{
    uint32_t number;
    if (!take_tag(&text, type, &number) || number != LENGTH_FIELD || !at_digit(&text))
        return false;
    *length = take_number(&text);
    return true;
}

bool rdz_is_ansi_nist(const uint8_t *data, size_t size)
{
    span text = {data, data + size};
    uint32_t type, number;
    return size && *data == '1' && take_tag(&text, &type, &number) && type == TRANSACTION_TYPE &&
           number == LENGTH_FIELD && take_number(&text) && take(&text, END_OF_FIELD);
}

/* Keeps the values of the first fields by their number, and returns the data. */
static span split_fields(span text, span values[POSITION_FIELD + 1])
{
    text.end -= text.end[-1] == END_OF_RECORD;
    for (int i = 0; i <= POSITION_FIELD; i++)
        values[i] = (span){text.end, text.end};
    while (text.at < text.end) {
        uint32_t type, number;
        bool tagged = take_tag(&text, &type, &number);
        if (tagged && number == DATA_FIELD)
            break;
        span value = take_until(&text, END_OF_FIELD);
        if (tagged && number <= POSITION_FIELD)
            values[number] = value;
    }
    return text;
}

/* From pixels a millimetre with two decimals, as in "19.69". */
static uint32_t ppi_of(span text)
{
    uint64_t hundredths = 100 * (uint64_t)take_number(&text);
    if (take(&text, '.') || take(&text, ','))
        for (uint64_t place = 10; place && at_digit(&text); place /= 10)
            hundredths += place * (uint64_t)(*text.at++ - '0');
    uint64_t ppi = (hundredths * 254 + 500) / 1000;
    return ppi <= UINT16_MAX ? (uint32_t)ppi : 0;
}

static void read_transaction(parser *in, span text)
{
    span values[POSITION_FIELD + 1];
    split_fields(text, values);
    in->listed = values[CONTENT_FIELD];
    take_until(&in->listed, END_OF_SUBFIELD); /* this record, and the count */
    in->scanned_ppi = ppi_of(values[SCANNED_RESOLUTION_FIELD]);
    in->sent_ppi = ppi_of(values[SENT_RESOLUTION_FIELD]);
}

static void add_position(rdz_record_image *image, uint32_t position)
{
    size_t used = strlen(image->position);
    if (position < NO_POSITION && used + sizeof " 254" <= sizeof image->position)
        snprintf(image->position + used, sizeof image->position - used, "%s%u", used ? " " : "",
                 position);
}

/* A record with no data stands for a finger that could not be taken. */
static ridgez_status add_image(const parser *in, const rdz_record_image *image)
{
    rdz_record *record = in->record;
    bool added =
        !image->size || ARRAY_APPEND(record->images, record->count, record->capacity, *image);
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

static ridgez_status read_tagged_image(const parser *in, span text)
{
    span values[POSITION_FIELD + 1], data = split_fields(text, values);
    span compression = values[COMPRESSION_FIELD];
    rdz_record_image image = {.data = data.at,
                              .size = (size_t)(data.end - data.at),
                              .width = take_number(&values[WIDTH_FIELD]),
                              .height = take_number(&values[HEIGHT_FIELD]),
                              .depth = take_number(&values[DEPTH_FIELD]),
                              .uncompressed = take(&compression, 'N') || take(&compression, 'n') ||
                                              take(&compression, '0'), /* "NONE" */
                              .resolution =
                                  rdz_record_resolution(take_number(&values[UNIT_FIELD]),
                                                        take_number(&values[X_RESOLUTION_FIELD]),
                                                        take_number(&values[Y_RESOLUTION_FIELD]))};
    while (at_digit(&values[POSITION_FIELD])) {
        span position = take_until(&values[POSITION_FIELD], END_OF_SUBFIELD);
        add_position(&image, take_number(&position));
    }
    return add_image(in, &image);
}

/* A transaction states one resolution, though it may mix the types of high and of low resolution.
 * A figure that is plainly meant for the other kind is doubled or halved. */
static uint32_t binary_ppi(const parser *in, bool low, bool native)
{
    uint32_t ppi = in->sent_ppi                ? in->sent_ppi
                   : native && in->scanned_ppi ? in->scanned_ppi
                                               : HIGH_PPI;
    bool stated_low = ppi < HIGH_PPI * 3 / 4;
    return low == stated_low ? ppi : low ? ppi / 2 : ppi * 2;
}

static ridgez_status read_binary_image(const parser *in, uint32_t type, span bytes)
{
    rdz_reader header = {.data = bytes.at, .size = (size_t)(bytes.end - bytes.at)};
    bool bilevel = type >= LOW_BINARY_TYPE;
    rdz_record_image image = {.depth = bilevel ? 1 : 8, .zero_is_white = bilevel};
    rdz_get_bytes(&header, 6); /* the length, the record's number and the kind of impression */
    for (int i = 0; i < BINARY_POSITIONS; i++)
        add_position(&image, (uint32_t)rdz_get_uint(&header, 1));
    uint32_t ppi =
        binary_ppi(in, type == LOW_GREY_TYPE || type == LOW_BINARY_TYPE, rdz_get_uint(&header, 1));
    image.resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
    image.width = (uint32_t)rdz_get_uint(&header, 2);
    image.height = (uint32_t)rdz_get_uint(&header, 2);
    image.uncompressed = rdz_get_uint(&header, 1) == 0;
    image.size = header.size - header.position;
    image.data = rdz_get_bytes(&header, image.size);
    return image.data ? add_image(in, &image) : damaged(in, "a record is shorter than its header");
}

static ridgez_status read_record(parser *in, span *file)
{
    span entry = take_until(&in->listed, END_OF_SUBFIELD);
    uint32_t listed_type = take_number(&entry), type, length;
    size_t rest = (size_t)(file->end - file->at);
    bool tagged = is_tagged(*file, &type, &length);
    if (!tagged) {
        type = listed_type;
        length = (uint32_t)rdz_get_uint(&(rdz_reader){.data = file->at, .size = rest}, 4);
    }
    if (!tagged && (type < LOW_GREY_TYPE || type > LAST_BINARY_TYPE))
        return damaged(in, "it is truncated, or has a record that is misplaced or not listed");
    if (length < 4 || length > rest)
        return damaged(in, "it is truncated, or a record's length is wrong");
    span record = {file->at, file->at + length};
    file->at = record.end;
    if (!tagged)
        return type <= HIGH_BINARY_TYPE ? read_binary_image(in, type, record) : RIDGEZ_OK;
    if (type == TRANSACTION_TYPE)
        read_transaction(in, record);
    return type >= LATENT_TYPE && type <= PALM_TYPE ? read_tagged_image(in, record) : RIDGEZ_OK;
}

/* Transfers add line ends, zeros or a ^Z. Anything else could be a record that is not listed. */
static bool is_finished(const parser *in, span *file)
{
    if (at_digit(&in->listed))
        return false;
    span rest = *file;
    while (rest.at < rest.end && *rest.at <= ' ')
        rest.at++;
    return rest.at == rest.end || ridgez_format_detect(rest.at, (size_t)(rest.end - rest.at));
}

ridgez_status rdz_ansi_nist_parse(const uint8_t *data, size_t size, rdz_record *record,
                                  rdz_remark *remark)
{
    parser in = {record, remark, .listed = {data, data}};
    span file = {data, data + size};
    ridgez_status status;
    do
        status = read_record(&in, &file);
    while (!status && !is_finished(&in, &file));
    record->size = (size_t)(file.at - data);
    return status;
}
