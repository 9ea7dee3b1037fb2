/* The packing of plain PNM: each sample in decimal, after a separator.
 *
 * Writers break a line at the end of a row, after so many samples, or before it grows too long.
 * Those three signs predict the breaks. Leading zeros count as part of the separator. */
#include "codec/recipe/packing.h"

enum {
    SEPARATOR_SIZE_BITS = 7, /* of the format */
    MAX_DIGITS = 5
};

typedef struct {
    uint8_t size, bytes[(1 << SEPARATOR_SIZE_BITS) - 1];
} separator;

typedef struct {
    separator last[3][MAX_DIGITS]; /* within a line, at a break, before a row; by the next width */
    rdz_flag breaks[2][2][2], same[3];
    uint32_t usual_count, longest_line;
} decimal_model;

/* Passes a separator and a sample, and gives where its digits begin. `at` is 0 if there is none. */
static size_t scan(const uint8_t *text, size_t size, size_t *at, unsigned depth, uint32_t *value)
{
    size_t i = *at;
    for (bool comment = false; i < size && (comment || text[i] < '0' || text[i] > '9'); i++)
        comment = text[i] == '#' || (comment && text[i] != '\n' && text[i] != '\r');
    size_t end = depth == 1 && i < size ? i + 1 : size, start = i; /* bits need no separator */
    for (*value = 0; i < end && text[i] >= '0' && text[i] <= '9'; i++) {
        start = *value ? start : i;
        *value = (10 * *value + text[i] - '0') & ((1U << depth) - 1);
    }
    *at = i > start ? i : 0;
    return start;
}

static ridgez_status unpack(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    size_t at = 0;
    for (uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride)
        for (size_t bit = 0; bit < rows->row_bits; bit += rows->depth) {
            uint32_t value;
            scan(packed, size, &at, rows->depth, &value);
            if (!at)
                return RIDGEZ_ERROR_DAMAGED;
            rdz_set_bits(row, bit, value, rows->depth);
        }
    return RIDGEZ_OK;
}

static separator actual_separator(const rdz_packer *packer, unsigned depth)
{
    separator actual;
    actual.size = 0;
    size_t from = (size_t)packer->size, at = from;
    uint32_t value;
    if (from < packer->actual_size) {
        size_t size = scan(packer->actual, packer->actual_size, &at, depth, &value) - from;
        while (actual.size < size && actual.size < sizeof actual.bytes)
            actual.bytes[actual.size++] = packer->actual[from++];
    }
    return actual;
}

static void code_separator(rdz_packer *packer, rdz_flag *same, separator *last,
                           const separator *actual)
{
    rdz_coder *coder = packer->coder;
    if (!rdz_code_flag(coder, same,
                       actual->size == last->size &&
                           !memcmp(actual->bytes, last->bytes, last->size))) {
        last->size = (uint8_t)rdz_code_bits(coder, actual->size, SEPARATOR_SIZE_BITS);
        for (size_t i = 0; i < last->size; i++)
            last->bytes[i] =
                (uint8_t)rdz_code_bits(coder, i < actual->size ? actual->bytes[i] : 0, 8);
    }
    for (size_t i = 0; i < last->size; i++)
        rdz_emit_byte(packer, last->bytes[i]);
}

static ridgez_status pack(rdz_packer *packer, const rdz_rows *rows, void *state)
{
    decimal_model *model = state;
    uint32_t count = 0; /* of the samples on this line */
    uint64_t start = 0; /* of its first digit */
    for (const uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride)
        for (size_t bit = 0; bit < rows->row_bits; bit += rows->depth) {
            uint8_t digits[MAX_DIGITS];
            unsigned width = 0;
            uint32_t value = rdz_peek_bits(row, rows->stride, bit, rows->depth);
            do
                digits[MAX_DIGITS - ++width] = (uint8_t)('0' + value % 10);
            while (value /= 10);

            separator actual = actual_separator(packer, rows->depth);
            uint32_t length = (uint32_t)(packer->size - start);
            bool breaks = actual.size && (memchr(actual.bytes, '\n', actual.size) ||
                                          memchr(actual.bytes, '\r', actual.size));
            bool full = count == model->usual_count,
                 long_line = length + width >= model->longest_line;
            breaks =
                rdz_code_flag(packer->coder, &model->breaks[bit == 0][full][long_line], breaks);
            unsigned kind = breaks ? 1U + (bit == 0) : 0;
            code_separator(packer, &model->same[kind], &model->last[kind][width - 1], &actual);
            if (kind == 1) {
                model->usual_count = count;
                model->longest_line = length > model->longest_line ? length : model->longest_line;
            }
            if (breaks) {
                count = 0;
                start = packer->size;
            }
            count++;
            for (unsigned i = MAX_DIGITS - width; i < MAX_DIGITS; i++)
                rdz_emit_byte(packer, digits[i]);
            if (rdz_packer_overflows(packer))
                return RIDGEZ_ERROR_DAMAGED;
        }
    return RIDGEZ_OK;
}

/* At worst a digit stands for a row that is padded to four bytes. */
const rdz_packing rdz_decimal_packing = {unpack, pack, sizeof(decimal_model), 4};
