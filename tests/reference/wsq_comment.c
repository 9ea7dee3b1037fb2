/* WSQ FILES: The comment. */
#include "wsq.h"
#include <stdio.h>
#include <string.h>

typedef struct {
    Flag BYTES, DIGIT[2];
} TextFlags;

static void text(Code *code, TextFlags *flags, Output *out)
{
    for (Int d = 1; flag(code, &flags->BYTES);) {
        d = flag(code, &flags->DIGIT[d]);
        put(out, d ? 48 + bits(code, 4) : bits(code, 8), 8);
        require(out->bits / 8 <= MAX_CONTENT, "a comment is too long");
    }
}

static void append(Output *out, const char *string)
{
    put_bytes(out, (const uint8_t *)string, (Int)strlen(string));
}

Bytes read_comment(Code *code, Int W, Int H)
{
    char width[12], height[12];
    snprintf(width, sizeof width, "%d", (int)W);
    snprintf(height, sizeof height, "%d", (int)H);
    const struct {
        const char *key, *value;
    } lines[10] = {
        {"NIST_COM ", "9"},          {"PIX_WIDTH ", width},   {"PIX_HEIGHT ", height},
        {"PIX_DEPTH ", "8"},         {"PPI ", "500"},         {"LOSSY ", "1"},
        {"COLORSPACE ", "GRAY"},     {"COMPRESSION ", "WSQ"}, {"WSQ_BITRATE ", "0.750000"},
        {"WSQ_BITRATE ", "2.250000"}};
    Flag LINE = likely, VALUE = likely, LINES[2] = {likely};
    TextFlags flags = {0};
    Output out = {0};
    for (Int next = 0;;) {
        Int i = next;
        while (i < 10 && !flag(code, &LINE))
            i++;
        if (i == 10) {
            text(code, &flags, &out);
        } else {
            next = i + 1;
            append(&out, lines[i].key);
            if (flag(code, &VALUE))
                append(&out, lines[i].value);
            else
                text(code, &flags, &out);
        }
        if (!flag(code, &LINES[next > 8]))
            return bytes_of(out);
        put(&out, 0x0A, 8);
        require(out.bits / 8 <= MAX_CONTENT, "a comment is too long");
    }
}
