/* The packing of plain PNM: each sample in decimal, after a separator.
 *
 * The writer chooses only the separators. A separator is all that lies between two samples: blanks,
 * line breaks, comments, and the next sample's leading zeros. It is predicted to repeat the last
 * one of its kind, so what remains is to predict where the lines break. Writers break a line at the
 * end of a row, after so many samples, or before it grows too long. */
#include "codec/recipe/packings/packing.h"

/* The format fixes both. */
enum {
    SEPARATOR_SIZE_BITS = 7,
    MAX_DIGITS = 5
};

typedef struct {
    uint8_t size;
    uint8_t bytes[(1 << SEPARATOR_SIZE_BITS) - 1];
} separator;

typedef enum {
    WITHIN_LINE,
    BREAK_IN_ROW,
    BREAK_BEFORE_ROW,
    SEPARATOR_KINDS
} separator_kind;

typedef struct {
    /* Writers that align their columns pad a sample by its number of digits. */
    separator last[SEPARATOR_KINDS][MAX_DIGITS];
    rdz_flag repeats[SEPARATOR_KINDS];
    rdz_flag breaks[2][2][2]; /* by whether a row starts, the line is full, and the line is long */
    /* These two describe the lines that ended within a row. */
    uint32_t full_count;   /* the samples on the last */
    uint32_t longest_line; /* in bytes */
} decimal_model;

typedef struct {
    uint32_t samples;
    uint64_t start; /* the offset of its first digit */
} text_line;

typedef struct {
    size_t start, end; /* of its digits, without leading zeros; equal if the text has no more */
    uint32_t value;
} text_sample;

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

/* Gives the offset of the next digit that is not in a comment, or else the size. */
static size_t skip_to_digit(const uint8_t *text, size_t size, size_t at)
{
    bool in_comment = false;
    for (; at < size && (in_comment || !is_digit(text[at])); at++) {
        if (text[at] == '#')
            in_comment = true;
        else if (text[at] == '\n' || text[at] == '\r')
            in_comment = false;
    }
    return at;
}

static text_sample scan_sample(const uint8_t *text, size_t size, size_t at, unsigned depth)
{
    at = skip_to_digit(text, size, at);
    text_sample sample = {.start = at};
    /* The samples of a bitmap are single digits, which need no separator. */
    size_t limit = depth == 1 && at < size ? at + 1 : size;
    for (; at < limit && is_digit(text[at]); at++) {
        if (!sample.value)
            sample.start = at;
        sample.value = (10 * sample.value + text[at] - '0') & ((1U << depth) - 1);
    }
    sample.end = at;
    return sample;
}

/* Puts a sample of up to 16 bits into a zeroed row. */
static void set_sample(uint8_t *row, size_t first_bit, uint32_t value, unsigned depth)
{
    size_t end_bit = first_bit + depth;
    value <<= rdz_bits_to_byte(end_bit);
    for (size_t i = (end_bit + 7) / 8; i-- > first_bit / 8;) {
        row[i] |= (uint8_t)value;
        value >>= 8;
    }
}

static ridgez_status unpack(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    size_t at = 0;
    for (uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride)
        for (size_t bit = 0; bit < rows->row_bits; bit += rows->depth) {
            text_sample sample = scan_sample(packed, size, at, rows->depth);
            if (sample.end == sample.start)
                return RIDGEZ_ERROR_DAMAGED;
            set_sample(row, bit, sample.value, rows->depth);
            at = sample.end;
        }
    return RIDGEZ_OK;
}

/* Reads the separator that the file has next. One that is too long for the format is cut short, and
 * the recipe then fails its proof. */
static void read_separator(const rdz_packer *packer, unsigned depth, separator *actual)
{
    actual->size = 0;
    size_t at = (size_t)packer->size;
    if (at >= packer->actual_size)
        return;
    size_t end = scan_sample(packer->actual, packer->actual_size, at, depth).start;
    while (at < end && actual->size < sizeof actual->bytes)
        actual->bytes[actual->size++] = packer->actual[at++];
}

static bool has_line_break(const separator *text)
{
    for (size_t i = 0; i < text->size; i++)
        if (text->bytes[i] == '\n' || text->bytes[i] == '\r')
            return true;
    return false;
}

/* Makes `last` the actual separator, and emits it. */
static void code_separator(rdz_packer *packer, rdz_flag *repeats, separator *last,
                           const separator *actual)
{
    rdz_coder *coder = packer->coder;
    bool same = actual->size == last->size && memcmp(actual->bytes, last->bytes, last->size) == 0;
    if (!rdz_code_flag(coder, repeats, same)) {
        last->size = (uint8_t)rdz_code_bits(coder, actual->size, SEPARATOR_SIZE_BITS);
        for (size_t i = 0; i < last->size; i++) {
            uint8_t byte = i < actual->size ? actual->bytes[i] : 0;
            last->bytes[i] = (uint8_t)rdz_code_bits(coder, byte, 8);
        }
    }
    for (size_t i = 0; i < last->size; i++)
        rdz_emit_byte(packer, last->bytes[i]);
}

/* Codes and emits what comes before a sample of so many digits. */
static void code_gap(rdz_packer *packer, decimal_model *model, text_line *line, unsigned depth,
                     bool starts_row, unsigned digits)
{
    separator actual;
    read_separator(packer, depth, &actual);
    uint32_t length = (uint32_t)(packer->size - line->start);
    bool is_full = line->samples == model->full_count;
    bool is_long = length + digits >= model->longest_line;
    bool breaks = rdz_code_flag(packer->coder, &model->breaks[starts_row][is_full][is_long],
                                has_line_break(&actual));
    separator_kind kind = WITHIN_LINE;
    if (breaks)
        kind = starts_row ? BREAK_BEFORE_ROW : BREAK_IN_ROW;
    code_separator(packer, &model->repeats[kind], &model->last[kind][digits - 1], &actual);

    if (kind == BREAK_IN_ROW) {
        model->full_count = line->samples;
        if (length > model->longest_line)
            model->longest_line = length;
    }
    if (breaks)
        *line = (text_line){.start = packer->size};
    line->samples++;
}

/* Writes the digits of a value, the last one first, and gives their number. */
static unsigned to_digits(uint32_t value, uint8_t digits[MAX_DIGITS])
{
    unsigned count = 0;
    do {
        digits[count++] = (uint8_t)('0' + value % 10);
        value /= 10;
    } while (value);
    return count;
}

static ridgez_status pack(rdz_packer *packer, const rdz_rows *rows, void *model)
{
    text_line line = {0};
    for (const uint8_t *row = rows->data; row < rows->data + rows->size; row += rows->stride)
        for (size_t bit = 0; bit < rows->row_bits; bit += rows->depth) {
            uint8_t digits[MAX_DIGITS];
            unsigned count = to_digits(rdz_peek_bits(row, rows->stride, bit, rows->depth), digits);
            code_gap(packer, model, &line, rows->depth, bit == 0, count);
            while (count > 0)
                rdz_emit_byte(packer, digits[--count]);
            if (rdz_packer_overflows(packer))
                return RIDGEZ_ERROR_DAMAGED;
        }
    return RIDGEZ_OK;
}

/* At worst, one digit stands for a row that is padded to four bytes. */
const rdz_packing rdz_decimal_packing = {
    .unpack = unpack, .pack = pack, .model_size = sizeof(decimal_model), .max_ratio = 4};
