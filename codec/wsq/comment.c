/* Codes a comment of a WSQ file, line by line.
 *
 * Most comments are NIST's, whose lines each hold a key and a value, in a fixed order. So a line
 * may name one of the usual lines that have not been passed yet, and then give only a value that
 * differs. Any other line is coded as text. */
#include "codec/wsq/image.h"
#include "lib/image/parsing.h"

#include <inttypes.h>
#include <stdio.h>

/* The format fixes the usual lines. */
enum {
    LINE_WIDTH = 1,
    LINE_HEIGHT = 2,
    FIRST_LAST_LINE = 8, /* a comment usually ends after this one or a later one */
    USUAL_LINES = 10,
    DIGIT_BITS = 4
};

static const struct {
    const char *key, *value;
} usual_lines[USUAL_LINES] = {{"NIST_COM ", "9"},
                              [LINE_WIDTH] = {"PIX_WIDTH ", NULL},
                              [LINE_HEIGHT] = {"PIX_HEIGHT ", NULL},
                              {"PIX_DEPTH ", "8"},
                              {"PPI ", "500"},
                              {"LOSSY ", "1"},
                              {"COLORSPACE ", "GRAY"},
                              {"COMPRESSION ", "WSQ"},
                              [FIRST_LAST_LINE] = {"WSQ_BITRATE ", "0.750000"},
                              {"WSQ_BITRATE ", "2.250000"}};

typedef struct {
    rdz_coder *coder;
    rdz_writer *content;
    size_t size; /* so far; a damaged code goes on only until that is too large */
    char width[sizeof "4294967295"], height[sizeof "4294967295"];
    unsigned next_line; /* of the usual ones */
    rdz_flag is_this_line, has_usual_value, has_more_lines[2], has_more_bytes, is_digit[2];
} comment;

static const char *usual_value(const comment *self, unsigned line)
{
    if (line == LINE_WIDTH)
        return self->width;
    return line == LINE_HEIGHT ? self->height : usual_lines[line].value;
}

static bool is_text(rdz_text_span span, const char *text)
{
    return rdz_take_text(&span, text) && span.at == span.end;
}

/* The usual line that equals the actual one, or else the first with its key, or USUAL_LINES. */
static unsigned choose_line(const comment *self, rdz_text_span actual)
{
    unsigned choice = USUAL_LINES;
    for (unsigned line = self->next_line; line < USUAL_LINES; line++) {
        rdz_text_span value = actual;
        if (!rdz_take_text(&value, usual_lines[line].key))
            continue;
        if (choice == USUAL_LINES || is_text(value, usual_value(self, line)))
            choice = line;
    }
    return choice;
}

static void put_text(comment *self, const char *text)
{
    rdz_put_bytes(self->content, text, strlen(text));
    self->size += strlen(text);
}

static bool has_room(const comment *self)
{
    return self->size <= WSQ_MAX_CONTENT;
}

/* The values are mostly numbers, so a digit takes only half a byte. */
static void code_text(comment *self, rdz_text_span actual)
{
    bool is_digit = true;
    while (has_room(self) &&
           rdz_code_flag(self->coder, &self->has_more_bytes, actual.at < actual.end)) {
        const bool is_actual_digit = rdz_starts_with_digit(actual);
        uint32_t byte = actual.at < actual.end ? *actual.at++ : 0;
        is_digit = rdz_code_flag(self->coder, &self->is_digit[is_digit], is_actual_digit);
        if (is_digit)
            byte = '0' + rdz_code_bits(self->coder, byte - '0', DIGIT_BITS);
        else
            byte = rdz_code_bits(self->coder, byte, 8);
        rdz_put_uint(self->content, byte, 1);
        self->size++;
    }
}

static void code_line(comment *self, rdz_text_span actual)
{
    const unsigned choice = choose_line(self, actual);
    unsigned line = self->next_line;
    while (line < USUAL_LINES && !rdz_code_flag(self->coder, &self->is_this_line, line == choice))
        line++;
    if (line == USUAL_LINES) {
        code_text(self, actual);
        return;
    }
    self->next_line = line + 1;
    put_text(self, usual_lines[line].key);
    rdz_take_text(&actual, usual_lines[line].key);
    const char *value = usual_value(self, line);
    if (rdz_code_flag(self->coder, &self->has_usual_value, is_text(actual, value)))
        put_text(self, value);
    else
        code_text(self, actual);
}

ridgez_status rdz_wsq_code_comment(wsq_job *job, rdz_reader actual)
{
    comment self = {.coder = &job->coder,
                    .content = &job->contents,
                    .is_this_line = wsq_likely_flag(),
                    .has_usual_value = wsq_likely_flag(),
                    .has_more_lines[0] = wsq_likely_flag()};
    snprintf(self.width, sizeof self.width, "%" PRIu32, job->width);
    snprintf(self.height, sizeof self.height, "%" PRIu32, job->height);
    const uint8_t *start = actual.size ? actual.data : (const uint8_t *)"";
    rdz_text_span rest = {start, start + actual.size};
    while (has_room(&self)) {
        const rdz_text_span line = rdz_take_until(&rest, '\n');
        code_line(&self, line);
        rdz_flag *has_more = &self.has_more_lines[self.next_line > FIRST_LAST_LINE];
        if (!rdz_code_flag(self.coder, has_more, line.end < rest.end))
            return RIDGEZ_OK;
        put_text(&self, "\n");
    }
    return RIDGEZ_ERROR_DAMAGED;
}
