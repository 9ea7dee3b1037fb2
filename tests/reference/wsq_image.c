/* WSQ FILES: The code of an image, and Writing the image. */
#include "wsq.h"

Frame read_size(Code *code)
{
    Int W = signed_number(code, 9);
    Int H = signed_number(code, 9);
    require(W >= 1 && W <= 65535 && H >= 1 && H <= 65535 && W * H <= power(30),
            "a WSQ image's size is out of range");
    return (Frame){.W = W, .H = H};
}

static void put_scan(Output *out, const Scan *scan)
{
    Output string = {0};
    for (const Token *token = scan->tokens; token < scan->tokens + scan->token_count; token++) {
        put_code(&string, scan->table, token->symbol);
        put(&string, token->m, bits_of_m(token->symbol));
    }
    Int lacking = mod(-string.bits, 8);
    if (lacking > 0)
        put(&string, scan->padding, lacking);
    else if (scan->spare)
        put(&string, scan->padding, 8);
    for (Int i = 0; i < string.bits / 8; i++) {
        put(out, string.data[i], 8);
        if (string.data[i] == 0xFF)
            put(out, 0, 8);
    }
}

static Bytes bytes_of_tables(const Table *tables, Int count)
{
    Output out = {0};
    for (const Table *table = tables; table < tables + count; table++) {
        put(&out, table->slot, 8);
        for (Int i = 1; i <= 16; i++)
            put(&out, table->N[i], 8);
        for (Int i = 0; i < table->size; i++)
            put(&out, table->list[i], 8);
    }
    return bytes_of(out);
}

static Bytes write_image(const Outline *outline)
{
    Output out = {0};
    put(&out, 0xFF, 8);
    put(&out, START_OF_IMAGE, 8);
    for (const Marker *marker = outline->markers; marker; marker = marker->next) {
        for (Int i = 0; i <= marker->fill; i++)
            put(&out, 0xFF, 8);
        put(&out, marker->code, 8);
        if (marker->code >= FRAME_HEADER && marker->code <= COMMENT) {
            Bytes segment = marker->content;
            if (marker->code == HUFFMAN_TABLES)
                segment = bytes_of_tables(outline->table + marker->first_table, marker->tables);
            put(&out, 2 + segment.size, 16);
            put_bytes(&out, segment.data, segment.size);
        }
        if (marker->scan)
            put_scan(&out, marker->scan);
    }
    return bytes_of(out);
}

Bytes decode_wsq_image(Bytes coded, Int model, const char *weights)
{
    Code code = start_code(coded);
    Outline *outline = allocate(1, sizeof *outline);
    outline->frame = read_size(&code);
    read_outline(&code, outline);
    Int S[SUBBANDS + 1];
    count_coefficients(&outline->frame, S);
    read_scans(&code, outline, S);
    Int *coefficients = allocate(S[SUBBANDS], sizeof *coefficients);
    if (S[SUBBANDS] > 0)
        decode_coefficients(&code, &outline->frame, model, weights, coefficients);
    read_tokens(&code, outline, coefficients);
    read_tables(&code, outline);
    finish_code(&code);
    return write_image(outline);
}
