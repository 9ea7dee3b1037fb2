/* TIFF files with altered tags or strips. */
#include "tests/lib/image/files.h"

enum {
    WIDTH = 256,
    HEIGHT = 257,
    COMPRESSION = 259,
    PHOTOMETRIC = 262,
    THRESHOLDING = 263,
    ORIENTATION = 274,
    SAMPLES_PER_PIXEL = 277,
    PLANAR_CONFIGURATION = 284,
    EXTRA_SAMPLES = 338,
    SAMPLE_FORMAT = 339
};

static ridgez_buffer tiff_of(ridgez_image image)
{
    ridgez_buffer file = write_file(&image, RIDGEZ_FORMAT_TIFF);
    ridgez_image_free(&image);
    return file;
}

/* Turns the first page's entry for one tag into another. ridgez writes the low byte first. */
static void replace_tag(ridgez_buffer file, uint16_t old, uint16_t tag, uint16_t value)
{
    uint8_t *entry = file.data + file.data[4] + (file.data[5] << 8) + 2;
    while ((entry[0] | entry[1] << 8) != old)
        entry += 12;
    memcpy(entry, (uint8_t[]){tag, tag >> 8, 3, 0, 1, 0, 0, 0, value, value >> 8}, 10);
}

Test(tiff, the_orientation_tag_is_applied)
{
    const char *upright[] = {"##./...",  ".##/...",  ".../.##",  ".../##.",
                             "#./#./..", ".#/.#/..", "../.#/.#", "../#./#."};
    for (size_t i = 0; i < RDZ_COUNT(upright); i++) {
        ridgez_buffer file = tiff_of(read_file(FILE_OF("P1 3 2 110 000")));
        replace_tag(file, SAMPLES_PER_PIXEL, ORIENTATION, (uint16_t)(i + 1));
        expect_pixels(file, upright[i]);
        ridgez_buffer_free(&file);
    }
}

Test(tiff, a_missing_polarity_is_the_usual_one)
{
    ridgez_buffer bits = tiff_of(read_file(FILE_OF("P1 2 1 10")));
    ridgez_buffer greys = tiff_of(read_file(FILE_OF("P2 2 1 255 10 200")));
    replace_tag(bits, PHOTOMETRIC, THRESHOLDING, 1);
    replace_tag(greys, PHOTOMETRIC, THRESHOLDING, 1);
    expect_pixels(bits, "#.");
    ridgez_image image = read_file(greys);
    cr_assert(image.bitmap.bits[0] == 0x80 && image.palette.ink[0] == 10);
    ridgez_image_free(&image);
    ridgez_buffer_free(&bits);
    ridgez_buffer_free(&greys);
}

Test(tiff, samples_of_no_stated_kind_are_unsigned)
{
    ridgez_buffer file = tiff_of(read_file(FILE_OF("P1 2 1 10")));
    replace_tag(file, PLANAR_CONFIGURATION, SAMPLE_FORMAT, 4);
    expect_pixels(file, "#.");
    replace_tag(file, SAMPLE_FORMAT, SAMPLE_FORMAT, 2);
    expect_refusal(file, RIDGEZ_ERROR_UNSUPPORTED, "signed");
    ridgez_buffer_free(&file);
}

Test(tiff, premultiplied_alpha_does_not_change_its_meaning_in_silence)
{
    ridgez_buffer file = tiff_of((ridgez_image){
        .bitmap = noise_bitmap(9, 9, 0.5F, 1), .palette = {255, {99, 99, 99, 99}, {0, 0, 0, 255}}});
    replace_tag(file, EXTRA_SAMPLES, EXTRA_SAMPLES, 1);
    expect_warning(file, "premultiplied");
    ridgez_buffer_free(&file);
}

Test(tiff, a_strip_that_decodes_with_errors_is_damage)
{
    ridgez_buffer file = tiff_of((ridgez_image){.bitmap = ridge_bitmap(100, 100, 1)});
    memset(file.data + 200, 0, 8);
    expect_refusal(file, RIDGEZ_ERROR_DAMAGED, "damaged TIFF");
    ridgez_buffer_free(&file);
}

Test(tiff, faults_are_named)
{
    ridgez_buffer file = tiff_of(read_file(FILE_OF("P1 3 2 110 000")));
    replace_tag(file, WIDTH, WIDTH, 60000);
    replace_tag(file, HEIGHT, HEIGHT, 60000);
    expect_refusal(file, RIDGEZ_ERROR_LIMIT, "60000x60000");
    replace_tag(file, PHOTOMETRIC, PHOTOMETRIC, 5);
    expect_refusal(file, RIDGEZ_ERROR_UNSUPPORTED, "CMYK");
    replace_tag(file, COMPRESSION, COMPRESSION, 34712);
    expect_refusal(file, RIDGEZ_ERROR_UNSUPPORTED, "compression");
    ridgez_buffer_free(&file);
}

Test(tiff, text_has_its_own_tags_or_joins_the_description)
{
    ridgez_image image = {.bitmap = {1, 1, (uint8_t[]){0}},
                          .text = FILE_OF("Author\0me\0Comment\0left\0Subject\0x7\0")};
    ridgez_image back = round_trip(&image, RIDGEZ_FORMAT_TIFF);
    expect_text(&back, FILE_OF("Description\0left\nSubject: x7\0Author\0me\0"));
    ridgez_image_free(&back);
}

Test(tiff, a_creation_time_takes_the_fixed_form_and_its_own_words_are_kept)
{
    const ridgez_buffer cases[][2] = {
        {FILE_OF("Creation Time\0"
                 "2009:07:28 12:00:05\0"),
         FILE_OF("Creation Time\0"
                 "2009:07:28 12:00:05\0")},
        {FILE_OF("Creation Time\0Tue, 28 Jul 2009 12:00:05 +0200\0"),
         FILE_OF("Description\0Creation Time: Tue, 28 Jul 2009 12:00:05 +0200\0Creation Time\0"
                 "2009:07:28 12:00:05\0")},
        {FILE_OF("Creation Time\0"
                 "2009-07-28T12:00:05Z\0"),
         FILE_OF("Description\0Creation Time: 2009-07-28T12:00:05Z\0Creation Time\0"
                 "2009:07:28 12:00:05\0")},
        {FILE_OF("Creation Time\0last summer\0"),
         FILE_OF("Description\0Creation Time: last summer\0")}};
    for (size_t i = 0; i < RDZ_COUNT(cases); i++) {
        ridgez_image back =
            round_trip(&(ridgez_image){.bitmap = {1, 1, (uint8_t[]){0}}, .text = cases[i][0]},
                       RIDGEZ_FORMAT_TIFF);
        expect_text(&back, cases[i][1]);
        ridgez_image_free(&back);
    }
}
