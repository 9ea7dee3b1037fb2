/* Finds the friction ridge images of an ANSI/NIST-ITL transaction in the traditional encoding.
 *
 * A transaction is a sequence of records, each of which begins with its length. Most consist of
 * text fields, "TYPE.NUMBER:VALUE", of which number 999 is last and holds any bytes. Types 3 to 8
 * have a binary header that does not name the type; the first record lists them all. */
#include "lib/image/record/record.h"
#include "lib/sys/array.h"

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
    USER_DEFINED_TYPE,
    LAST_BINARY_TYPE,
    LATENT_TYPE = 13,
    FINGER_TYPE,
    PALM_TYPE,
    TESTING_TYPE,
    PLANTAR_TYPE = 19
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
    LENGTH_AND_NUMBER = 5,     /* bytes that every binary record starts with */
    BINARY_HEADER = 18,        /* bytes, in types 3 to 6 and in the FBI's type 7 */
    SIZE_AND_COMPRESSION = 5,  /* bytes that end that header */
    MAX_USER_HEADER = 256,     /* bytes that are searched for the image of a type 7 */
    MIN_GUESSED_SIDE = 16,     /* smaller numbers fit a record's length too easily */
    MAX_LISTED_RECORDS = 1000, /* the standard's count of records has three digits */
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
    bool has_low_resolution; /* a type 3 or 5 is listed */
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

/* Takes the next entry from a list of records. It is 0 at the list's end. */
static uint32_t take_listed_type(span *listed)
{
    span entry = take_until(listed, END_OF_SUBFIELD);
    return take_number(&entry);
}

static bool is_low_resolution(uint32_t type)
{
    return type == LOW_GREY_TYPE || type == LOW_BINARY_TYPE;
}

/* Type 7 is not among these, since it may hold anything. */
static bool is_image_type(uint32_t type)
{
    return (type >= LOW_GREY_TYPE && type <= HIGH_BINARY_TYPE) ||
           (type >= LATENT_TYPE && type <= TESTING_TYPE) || type == PLANTAR_TYPE;
}

static void read_transaction(parser *in, span text)
{
    span values[POSITION_FIELD + 1];
    split_fields(text, values);
    in->listed = values[CONTENT_FIELD];
    take_until(&in->listed, END_OF_SUBFIELD); /* this record, and the count */
    in->scanned_ppi = ppi_of(values[SCANNED_RESOLUTION_FIELD]);
    in->sent_ppi = ppi_of(values[SENT_RESOLUTION_FIELD]);
    for (span rest = in->listed; at_digit(&rest);)
        in->has_low_resolution |= is_low_resolution(take_listed_type(&rest));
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
    if (!image->size && !image->fault)
        return RIDGEZ_OK;
    bool added = ARRAY_APPEND(record->images, record->count, record->capacity, *image);
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

static ridgez_status add_fault(const parser *in, const char *fault)
{
    return add_image(in, &(rdz_record_image){.fault = fault});
}

static ridgez_status read_tagged_image(const parser *in, uint32_t type, span text)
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
    /* Users define what these two types hold. It need be no image, and has no field for a finger.
     */
    if (type == USER_DEFINED_TYPE || type == TESTING_TYPE) {
        bool claims_image = type == TESTING_TYPE && image.width && image.height;
        return claims_image || rdz_record_holds_image(&image) ? add_image(in, &image) : RIDGEZ_OK;
    }
    while (at_digit(&values[POSITION_FIELD])) {
        span position = take_until(&values[POSITION_FIELD], END_OF_SUBFIELD);
        add_position(&image, take_number(&position));
    }
    return add_image(in, &image);
}

/* A transaction states one resolution for all its binary records. Types 3 and 5 have half the
 * resolution of the others, so a high figure is halved for them. A low figure is doubled for the
 * others only if there is a type 3 or 5 that it was meant for. */
static uint32_t binary_ppi(const parser *in, uint32_t type, bool native)
{
    uint32_t ppi = in->sent_ppi;
    if (!ppi)
        ppi = native && in->scanned_ppi ? in->scanned_ppi : HIGH_PPI;
    bool stated_low = ppi < HIGH_PPI * 3 / 4;
    if (is_low_resolution(type))
        return stated_low ? ppi : ppi / 2;
    return stated_low && in->has_low_resolution ? ppi * 2 : ppi;
}

/* The image after a binary header of so many bytes, which ends in its size and its compression. */
static rdz_record_image image_after(span bytes, size_t header_size)
{
    rdz_reader fields = {.data = bytes.at + header_size - SIZE_AND_COMPRESSION,
                         .size = SIZE_AND_COMPRESSION};
    rdz_record_image image = {.data = bytes.at + header_size, .depth = 8};
    image.size = (size_t)(bytes.end - image.data);
    image.width = (uint32_t)rdz_get_uint(&fields, 2);
    image.height = (uint32_t)rdz_get_uint(&fields, 2);
    image.uncompressed = rdz_get_uint(&fields, 1) == 0;
    return image;
}

/* For a record of at least BINARY_HEADER bytes. */
static rdz_record_image standard_image(const parser *in, uint32_t type, span bytes, bool bilevel)
{
    rdz_record_image image = image_after(bytes, BINARY_HEADER);
    image.depth = bilevel ? 1 : 8;
    image.zero_is_white = bilevel;
    rdz_reader header = {.data = bytes.at, .size = BINARY_HEADER};
    rdz_get_bytes(&header, LENGTH_AND_NUMBER + 1); /* and the kind of impression */
    for (int i = 0; i < BINARY_POSITIONS; i++)
        add_position(&image, (uint32_t)rdz_get_uint(&header, 1));
    uint32_t ppi = binary_ppi(in, type, rdz_get_uint(&header, 1));
    image.resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
    return image;
}

static ridgez_status read_binary_image(const parser *in, uint32_t type, span bytes)
{
    if (bytes.end - bytes.at < BINARY_HEADER)
        return add_fault(in, "its record is shorter than its header");
    rdz_record_image image = standard_image(in, type, bytes, type >= LOW_BINARY_TYPE);
    return add_image(in, &image);
}

/* The standard fixes only the length and number of a type 7. The FBI gives it the header of type 4,
 * and other agencies use headers of other sizes. So its image is taken to start at the first place
 * where there is a known signature, or a width and a height that account for all the rest. */
static ridgez_status read_user_defined(const parser *in, span bytes)
{
    size_t size = (size_t)(bytes.end - bytes.at);
    for (size_t header = LENGTH_AND_NUMBER; header < size && header <= MAX_USER_HEADER; header++) {
        if (header == BINARY_HEADER) {
            rdz_record_image grey = standard_image(in, USER_DEFINED_TYPE, bytes, false);
            rdz_record_image bits = standard_image(in, USER_DEFINED_TYPE, bytes, true);
            if (rdz_record_holds_image(&grey))
                return add_image(in, &grey);
            if (bits.uncompressed && rdz_record_holds_image(&bits))
                return add_image(in, &bits);
        }
        rdz_record_image image = image_after(bytes, header);
        bool raw = image.uncompressed && image.width >= MIN_GUESSED_SIDE &&
                   image.height >= MIN_GUESSED_SIDE &&
                   (uint64_t)image.width * image.height == image.size;
        if (raw || (rdz_detect_binary(image.data, image.size) && rdz_record_holds_image(&image)))
            return add_image(in, &image);
    }
    return RIDGEZ_OK;
}

/* Whether a whole record of text fields and of this type begins here. */
static bool starts_record(span text, uint32_t wanted_type)
{
    uint32_t type, length;
    return is_tagged(text, &type, &length) && type == wanted_type && length &&
           length <= (size_t)(text.end - text.at) && text.at[length - 1] == END_OF_RECORD;
}

/* If a record of text fields has a false length, and the next record has text fields too, then the
 * tag of that one shows where this one ends. NULL if the length is right, or nothing shows it. */
static const uint8_t *find_true_end(const parser *in, span file, uint32_t length)
{
    span listed = in->listed;
    uint32_t next_type = take_listed_type(&listed), type, next_length;
    if (!next_type || (next_type >= LOW_GREY_TYPE && next_type <= LAST_BINARY_TYPE))
        return NULL;
    if (length && length <= (size_t)(file.end - file.at) &&
        is_tagged((span){file.at + length, file.end}, &type, &next_length))
        return NULL;
    while (file.at < file.end) {
        take_until(&file, END_OF_RECORD);
        if (starts_record(file, next_type))
            return file.at;
    }
    return NULL;
}

/* Nothing can be found past the damage. Each image that is listed from here on keeps its number,
 * and the error stands for the last of them. */
static ridgez_status lose_the_rest(parser *in, uint32_t type, const char *cause)
{
    unsigned lost = is_image_type(type);
    while (at_digit(&in->listed) && lost < MAX_LISTED_RECORDS)
        lost += is_image_type(take_listed_type(&in->listed));
    for (; lost > 1; lost--)
        if (add_fault(in, cause))
            return RIDGEZ_ERROR_MEMORY;
    return damaged(in, cause);
}

static ridgez_status read_record(parser *in, span *file)
{
    uint32_t listed_type = take_listed_type(&in->listed), type, length;
    size_t rest = (size_t)(file->end - file->at);
    bool tagged = is_tagged(*file, &type, &length);
    if (!tagged) {
        type = listed_type;
        length = (uint32_t)rdz_get_uint(&(rdz_reader){.data = file->at, .size = rest}, 4);
    }
    if (!tagged && (type < LOW_GREY_TYPE || type > LAST_BINARY_TYPE))
        return lose_the_rest(
            in, type, "the file is truncated, or has a record that is misplaced or not listed");
    const uint8_t *true_end = tagged ? find_true_end(in, *file, length) : NULL;
    if (true_end) {
        file->at = true_end;
        bool may_be_image = is_image_type(type) || type == USER_DEFINED_TYPE;
        return may_be_image ? add_fault(in, "its record's length is wrong") : RIDGEZ_OK;
    }
    if (length < 4 || length > rest)
        return lose_the_rest(in, type, "the file is truncated, or a record's length is wrong");
    span record = {file->at, file->at + length};
    file->at = record.end;
    if (type == TRANSACTION_TYPE)
        read_transaction(in, record);
    if (!is_image_type(type) && type != USER_DEFINED_TYPE)
        return RIDGEZ_OK;
    if (tagged)
        return type > HIGH_BINARY_TYPE ? read_tagged_image(in, type, record) : RIDGEZ_OK;
    return type == USER_DEFINED_TYPE ? read_user_defined(in, record)
                                     : read_binary_image(in, type, record);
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
