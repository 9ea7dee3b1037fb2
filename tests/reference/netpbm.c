/* Just enough of Netpbm to read a given print and to write the golden images byte for byte. */
#include "stream.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAM_HEADER                                                                                 \
    "P7\nWIDTH %" PRId64 "\nHEIGHT %" PRId64 "\nDEPTH 2\nMAXVAL %" PRId64                          \
    "\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n"

static Int number_after(Bytes in, const char *word)
{
    const char *found = strstr((const char *)in.data, word);
    require(found != NULL, "a PAM's header lacks a line");
    return strtol(found + strlen(word), NULL, 10);
}

/* Only one of greys with alpha, whose samples end the file. */
static Bitmap read_pam(Bytes in)
{
    Bitmap page = new_bitmap(number_after(in, "WIDTH"), number_after(in, "HEIGHT"));
    page.maxval = number_after(in, "MAXVAL");
    require(number_after(in, "DEPTH") == 2, "the PAM is not of greys with alpha");
    Int pixels = page.width * page.height, bits = page.maxval > 255 ? 16 : 8;
    page.alpha = allocate(pixels, sizeof *page.alpha);
    in.at = in.size - 2 * pixels * bits / 8;
    for (Int i = 0; i < pixels; i++) {
        page.pixels[i] = (uint16_t)take_unsigned(&in, bits);
        page.alpha[i] = (uint16_t)take_unsigned(&in, bits);
    }
    return page;
}

Bitmap read_netpbm(const char *path)
{
    Bytes in = read_file(path);
    Int kind = take_unsigned(&in, 16) - (Int)'P' * 256;
    if (kind == '7')
        return read_pam(in);
    require(kind == '4' || kind == '5', "the given print is no raw PBM, PGM or PAM");
    char *end;
    Int width = strtol((const char *)in.data + in.at, &end, 10);
    Int height = strtol(end, &end, 10);
    Bitmap bitmap = new_bitmap(width, height);
    bitmap.maxval = kind == '5' ? strtol(end, &end, 10) : 0;
    in.at = end + 1 - (const char *)in.data;
    for (Int i = 0; kind == '5' && i < width * height; i++)
        bitmap.pixels[i] = (uint16_t)take_unsigned(&in, bitmap.maxval > 255 ? 16 : 8);
    for (Int y = 0; kind == '4' && y < height; y++) {
        Bytes row = take(&in, (width + 7) / 8);
        for (Int x = 0; x < width; x++)
            set_pixel(bitmap, x, y, (row.data[x / 8] >> (7 - x % 8)) & 1);
    }
    return bitmap;
}

/* Each line of each value. The keywords have no place in the file. */
static void write_comments(FILE *out, Bytes text)
{
    bool in_value = false, in_line = false;
    for (Int i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (in_value) {
            fprintf(out, "%s%c", in_line ? "" : "# ", byte ? byte : '\n');
            in_line = byte != 0 && byte != '\n';
        }
        if (byte == 0)
            in_value = !in_value;
    }
}

static void write_sample(FILE *out, Int sample, Int maxval)
{
    if (maxval > 255)
        fputc((int)(sample / 256), out);
    fputc((int)(sample % 256), out);
}

static void write_pam(FILE *out, Bitmap page)
{
    fprintf(out, PAM_HEADER, page.width, page.height, page.maxval);
    for (Int i = 0; i < page.width * page.height; i++) {
        write_sample(out, page.pixels[i], page.maxval);
        write_sample(out, page.alpha[i], page.maxval);
    }
}

/* A page with greys or a palette becomes a PPM if it came from one, and else a PGM of its reds. */
static void write_page(FILE *out, const Page *page)
{
    Bitmap bitmap = page->bitmap;
    Int maxval = bitmap.maxval ? bitmap.maxval : page->maxval;
    Int channels = page->source == 8 ? 3 : 1;
    fputs(!maxval ? "P4\n" : channels == 1 ? "P5\n" : "P6\n", out);
    write_comments(out, page->text);
    fprintf(out, "%" PRId64 " %" PRId64 "\n", bitmap.width, bitmap.height);
    if (!maxval) {
        Bytes rows = packed_rows(bitmap);
        fwrite(rows.data, 1, (size_t)rows.size, out);
        return;
    }
    fprintf(out, "%" PRId64 "\n", maxval);
    for (Int i = 0; i < bitmap.width * bitmap.height * channels; i++) {
        int pixel = bitmap.pixels[i / channels];
        int sample = bitmap.maxval ? pixel : (int)page->colours[i % channels][pixel];
        write_sample(out, sample, maxval);
    }
}

void write_netpbm(const char *path, const Page *pages)
{
    FILE *out = fopen(path, "wb");
    require(out != NULL, "cannot create a file");
    for (const Page *page = pages; page; page = page->next)
        if (page->bitmap.alpha)
            write_pam(out, page->bitmap);
        else
            write_page(out, page);
    require(!ferror(out) && fclose(out) == 0, "cannot write a file");
}
