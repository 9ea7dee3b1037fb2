/* Walks through the records of an ANSI/NIST-ITL transaction, and lists its images of fingers, palms
 * and soles. Damage costs as few images as it can, and never changes the numbers of the others. */
#include "lib/image/record/ansi_nist.h"

#include "lib/sys/array.h"
#include <ridgez_image.h>

/* The fields of the first record. */
enum {
    CONTENT_FIELD = 3,
    SCANNED_RESOLUTION_FIELD = 11,
    SENT_RESOLUTION_FIELD = 12
};

enum {
    BINARY_LENGTH_SIZE = 4,
    MAX_LISTED_RECORDS = 1000 /* the standard's count of records has three digits */
};

typedef struct {
    rdz_record_contents *record;
    rdz_messages *messages;
    rdz_text_span rest; /* of the file */
    rdz_text_span
        listed; /* a subfield for each record that is yet to come, which starts with its type */
    rdz_nist_resolutions resolutions;
} parser;

static bool is_binary_type(uint32_t type)
{
    return type >= RDZ_NIST_LOW_GREY && type <= RDZ_NIST_SIGNATURE;
}

/* Type 7 is not among these, since it may hold anything. */
static bool is_print_type(uint32_t type)
{
    return (type >= RDZ_NIST_LOW_GREY && type <= RDZ_NIST_HIGH_BILEVEL) ||
           (type >= RDZ_NIST_LATENT && type <= RDZ_NIST_TESTING) || type == RDZ_NIST_PLANTAR;
}

static bool may_hold_print(uint32_t type)
{
    return is_print_type(type) || type == RDZ_NIST_USER_DEFINED;
}

/* Converts pixels a millimetre with two decimals, as in "19.69". Gives 0 if that is absurd. */
static uint32_t ppi_of(rdz_text_span text)
{
    const uint64_t tenths_of_mm_per_inch = 254;
    uint64_t hundredths = 100 * (uint64_t)rdz_nist_take_number(&text);
    if (rdz_take_byte(&text, '.') || rdz_take_byte(&text, ',')) {
        for (uint64_t place = 10; place && rdz_starts_with_digit(text); place /= 10) {
            hundredths += place * (uint64_t)(*text.at - '0');
            text.at++;
        }
    }
    uint64_t thousandths_of_ppi = hundredths * tenths_of_mm_per_inch;
    uint64_t ppi = (thousandths_of_ppi + 500) / 1000;
    return ppi <= UINT16_MAX ? (uint32_t)ppi : 0;
}

static void read_first_record(parser *in, rdz_text_span record)
{
    rdz_nist_fields fields = rdz_nist_split_fields(record);
    in->listed = fields.values[CONTENT_FIELD];
    rdz_nist_take_subfield(&in->listed); /* this record's own type, and the count */
    in->resolutions.scanned_ppi = ppi_of(fields.values[SCANNED_RESOLUTION_FIELD]);
    in->resolutions.sent_ppi = ppi_of(fields.values[SENT_RESOLUTION_FIELD]);
    for (rdz_text_span listed = in->listed; rdz_starts_with_digit(listed);)
        if (rdz_nist_is_low_resolution(rdz_nist_take_subfield(&listed)))
            in->resolutions.has_low_resolution = true;
}

static ridgez_status add_image(const parser *in, rdz_record_image image)
{
    rdz_record_contents *record = in->record;
    if (rdz_record_image_is_absent(&image))
        return RIDGEZ_OK;
    bool added = ARRAY_APPEND(record->images, record->count, record->capacity, image);
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

static ridgez_status add_fault(const parser *in, const char *fault)
{
    return add_image(in, (rdz_record_image){.fault = fault});
}

/* Whether a whole tagged record of this type begins here. */
static bool starts_tagged_record(rdz_text_span text, uint32_t type)
{
    rdz_nist_header header;
    if (!rdz_nist_tagged_header(text, &header) || header.type != type)
        return false;
    return header.length && header.length <= rdz_span_size(text) &&
           text.at[header.length - 1] == RDZ_NIST_END_OF_RECORD;
}

/* If a tagged record states a false length, and the next record is tagged too, then the tag of that
 * one shows where this one ends. NULL if the length is right, or if nothing shows the end. */
static const uint8_t *find_true_end(const parser *in, uint32_t length)
{
    rdz_text_span listed = in->listed;
    uint32_t next_type = rdz_nist_take_subfield(&listed);
    if (!next_type || is_binary_type(next_type))
        return NULL;
    rdz_text_span rest = in->rest;
    rdz_nist_header next;
    if (length && length <= rdz_span_size(rest) &&
        rdz_nist_tagged_header((rdz_text_span){rest.at + length, rest.end}, &next))
        return NULL;
    while (rest.at < rest.end) {
        rdz_take_until(&rest, RDZ_NIST_END_OF_RECORD);
        if (starts_tagged_record(rest, next_type))
            return rest.at;
    }
    return NULL;
}

/* Fails at a record of this type, past which nothing can be found. Each print that is listed from
 * here on keeps its number: the failure stands for the last of them, and the others are faults. */
static ridgez_status lose_the_rest(parser *in, uint32_t type, const char *cause)
{
    unsigned lost = is_print_type(type);
    while (rdz_starts_with_digit(in->listed) && lost < MAX_LISTED_RECORDS)
        lost += is_print_type(rdz_nist_take_subfield(&in->listed));
    for (; lost > 1; lost--)
        if (add_fault(in, cause))
            return RIDGEZ_ERROR_MEMORY;
    return rdz_fail(in->messages, RIDGEZ_ERROR_DAMAGED, "damaged ANSI/NIST-ITL file: %s", cause);
}

/* Gives the bytes of the next record, and moves past them. */
static ridgez_status take_record(parser *in, rdz_nist_header header, rdz_text_span *record)
{
    *record = (rdz_text_span){in->rest.at, in->rest.at};
    if (header.length < BINARY_LENGTH_SIZE || header.length > rdz_span_size(in->rest))
        return lose_the_rest(in, header.type,
                             "the file is truncated, or a record's length is wrong");
    record->end += header.length;
    in->rest.at = record->end;
    return RIDGEZ_OK;
}

static ridgez_status read_tagged_record(parser *in, rdz_nist_header header)
{
    const uint8_t *true_end = find_true_end(in, header.length);
    if (true_end) {
        in->rest.at = true_end;
        if (!may_hold_print(header.type))
            return RIDGEZ_OK;
        return add_fault(in, "its record's length is wrong");
    }
    rdz_text_span record;
    ridgez_status status = take_record(in, header, &record);
    if (status)
        return status;
    if (header.type == RDZ_NIST_TRANSACTION)
        read_first_record(in, record);
    if (!may_hold_print(header.type))
        return RIDGEZ_OK;
    return add_image(in, rdz_nist_tagged_image(header.type, record));
}

static ridgez_status read_binary_record(parser *in, uint32_t type)
{
    rdz_reader start = {.data = in->rest.at, .size = rdz_span_size(in->rest)};
    rdz_nist_header header = {type, (uint32_t)rdz_get_uint(&start, BINARY_LENGTH_SIZE)};
    rdz_text_span record;
    ridgez_status status = take_record(in, header, &record);
    if (status || !may_hold_print(type))
        return status;
    return add_image(in, rdz_nist_binary_image(type, record, &in->resolutions));
}

/* A tagged record names its own type, which counts for more than the list. */
static ridgez_status read_record(parser *in)
{
    uint32_t listed_type = rdz_nist_take_subfield(&in->listed);
    rdz_nist_header header;
    if (rdz_nist_tagged_header(in->rest, &header))
        return read_tagged_record(in, header);
    if (is_binary_type(listed_type))
        return read_binary_record(in, listed_type);
    return lose_the_rest(in, listed_type,
                         "the file is truncated, or has a record that is misplaced or not listed");
}

/* After the listed records, transfers add line ends, zeros or a ^Z, and another file may follow.
 * Anything else could be a record that is not listed. */
static bool is_finished(const parser *in)
{
    if (rdz_starts_with_digit(in->listed))
        return false;
    rdz_text_span rest = in->rest;
    while (rest.at < rest.end && *rest.at <= ' ')
        rest.at++;
    return rest.at == rest.end || ridgez_format_detect(rest.at, rdz_span_size(rest));
}

ridgez_status rdz_ansi_nist_parse(const uint8_t *data, size_t size, rdz_record_contents *record,
                                  rdz_messages *messages)
{
    parser in = {record, messages, .rest = {data, data + size}, .listed = {data, data}};
    ridgez_status status = read_record(&in);
    while (!status && !is_finished(&in))
        status = read_record(&in);
    record->size = (size_t)(in.rest.at - data);
    return status;
}
