/* Parses the text fields of ANSI/NIST-ITL's tagged records. */
#include "lib/image/record/ansi_nist.h"

enum {
    LENGTH_FIELD = 1,
    DATA_FIELD = 999,
    MAX_TAG_DIGITS = 9 /* before the dot, and after it */
};

uint32_t rdz_nist_take_number(rdz_text_span *text)
{
    while (rdz_take_byte(text, ' '))
        continue;
    return rdz_take_decimal(text);
}

uint32_t rdz_nist_take_subfield(rdz_text_span *field)
{
    rdz_text_span subfield = rdz_take_until(field, RDZ_NIST_END_OF_SUBFIELD);
    return rdz_nist_take_number(&subfield);
}

/* The digits are limited so that a search through a long run of them takes linear time. */
static bool take_tag_part(rdz_text_span *text, uint8_t separator, uint32_t *number)
{
    if (!rdz_starts_with_digit(*text))
        return false;
    rdz_text_span digits = *text;
    if (rdz_span_size(digits) > MAX_TAG_DIGITS)
        digits.end = digits.at + MAX_TAG_DIGITS;
    *number = rdz_take_decimal(&digits);
    text->at = digits.at;
    return rdz_take_byte(text, separator);
}

static bool take_tag(rdz_text_span *text, uint32_t *type, uint32_t *field)
{
    return take_tag_part(text, '.', type) && take_tag_part(text, ':', field);
}

static bool take_length_tag(rdz_text_span *text, uint32_t *type)
{
    uint32_t field;
    return take_tag(text, type, &field) && field == LENGTH_FIELD;
}

bool rdz_nist_starts_transaction(const uint8_t *data, size_t size)
{
    rdz_text_span text = {data, data + size};
    uint32_t type;
    if (!take_length_tag(&text, &type) || type != RDZ_NIST_TRANSACTION)
        return false;
    uint32_t length = rdz_nist_take_number(&text);
    return length && rdz_take_byte(&text, RDZ_NIST_END_OF_FIELD);
}

bool rdz_nist_tagged_header(rdz_text_span text, rdz_nist_header *header)
{
    if (!take_length_tag(&text, &header->type) || !rdz_starts_with_digit(text))
        return false;
    header->length = rdz_take_decimal(&text);
    return true;
}

rdz_nist_fields rdz_nist_split_fields(rdz_text_span record)
{
    if (record.end[-1] == RDZ_NIST_END_OF_RECORD)
        record.end--;
    rdz_nist_fields fields;
    for (size_t i = 0; i < RDZ_COUNT(fields.values); i++)
        fields.values[i] = (rdz_text_span){record.end, record.end};
    while (record.at < record.end) {
        uint32_t type;
        uint32_t field;
        bool tagged = take_tag(&record, &type, &field);
        if (tagged && field == DATA_FIELD)
            break;
        rdz_text_span value = rdz_take_until(&record, RDZ_NIST_END_OF_FIELD);
        if (tagged && field <= RDZ_NIST_LAST_KEPT_FIELD)
            fields.values[field] = value;
    }
    fields.data = record;
    return fields;
}
