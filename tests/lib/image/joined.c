/* Files that are joined, as by cat, when one of them is bad. */
#include "tests/lib/image/files.h"
#include "tests/support/records.h"

enum {
    WIDTH = 21,
    HEIGHT = 10,
    MAX_SAMPLES = 8
};

/* A good file of each format that this build reads. */
static ridgez_buffer samples[MAX_SAMPLES];
static size_t sample_count;
static rdz_writer file;

static void keep_sample(void)
{
    cr_assert(!rdz_writer_finish(&file, &samples[sample_count++]));
}

static void make_samples(void)
{
    put_wsq(&file, WIDTH, HEIGHT, wavelet_pairs[0], 0);
    keep_sample();
    ridgez_image page = read_file(samples[0]);
    samples[sample_count++] = write_file(&page, RIDGEZ_FORMAT_PNG);
    samples[sample_count++] = write_file(&page, RIDGEZ_FORMAT_PGM);
    samples[sample_count++] = write_file(&page, RIDGEZ_FORMAT_BMP);
#ifdef HAVE_TIFF
    samples[sample_count++] = write_file(&page, RIDGEZ_FORMAT_TIFF);
#endif
#ifdef HAVE_JPEG
    put_jpeg(&file);
    keep_sample();
#endif
#ifdef HAVE_JPEG2000
    put_jpeg2000(&file, (sample_jpeg2000){16, 8, .boxed = true});
    keep_sample();
#endif
    ridgez_image_free(&page);
}

static void free_samples(void)
{
    while (sample_count)
        ridgez_buffer_free(&samples[--sample_count]);
    rdz_writer_free(&file);
}

TestSuite(joined, .init = make_samples, .fini = free_samples);

static ridgez_buffer append(ridgez_buffer bytes)
{
    rdz_put_bytes(&file, bytes.data, bytes.size);
    return (ridgez_buffer){file.data, file.size};
}

/* Puts the bad file, so many times, between two good ones of each format. */
static void expect_no_blocking(ridgez_buffer bad, int times, const char *letters)
{
    for (size_t i = 0; i < sample_count; i++) {
        file.size = 0;
        append(samples[i]);
        for (int time = 0; time < times; time++)
            append(bad);
        ridgez_buffer bytes = append(samples[i]);
        ridgez_image_list list = read_list(bytes, (ridgez_read_options){0}, letters);
        ridgez_image alone = read_file(samples[i]);
        cr_assert(ridgez_image_equal(&list.images[0].page, &alone));
        cr_assert(ridgez_image_equal(&list.images[list.count - 1].page, &alone));
        expect_refusal(bytes, list.images[1].status, "image 2: ");
        ridgez_image_free(&alone);
        ridgez_image_list_free(&list);
    }
}

Test(joined, a_damaged_file_blocks_no_other)
{
    ridgez_buffer bad;
    cr_assert(!rdz_buffer_copy(&bad, samples[0].data, samples[0].size));
    find_bytes(bad, FILE_OF("\xff\xa2\0\x11"))[7]--; /* the height of a WSQ */
    expect_no_blocking(bad, 2, "rddr");
    ridgez_buffer_free(&bad);
    cr_assert(!rdz_buffer_copy(&bad, samples[1].data, samples[1].size));
    find_bytes(bad, FILE_OF("IDAT"))[20] ^= 1;
    expect_no_blocking(bad, 2, "rddr");
    ridgez_buffer_free(&bad);
    expect_no_blocking(FILE_OF("P5 2 1 9\n\1\x7f"), 1, "rdr");
}

Test(joined, a_file_that_was_cut_short_blocks_no_other)
{
    expect_no_blocking((ridgez_buffer){samples[0].data, samples[0].size - 50}, 1, "rdr");
    expect_no_blocking((ridgez_buffer){samples[1].data, samples[1].size - 50}, 1, "rdr");
    expect_no_blocking((ridgez_buffer){samples[2].data, samples[2].size - 20}, 1, "rdr");
}

Test(joined, a_page_with_more_pixels_than_its_header_states_is_not_given)
{
    expect_list(FILE_OF("P5 2 1 255\nabcdef"), "d");
}

Test(joined, what_a_bad_file_contains_is_not_taken_for_the_next_file)
{
    rdz_writer bad = {0};
    rdz_put_bytes(&bad, "\xff\xd8\xff\xe2", 4); /* a JPEG with a thumbnail, and no image */
    rdz_put_uint(&bad, samples[1].size + 2, 2);
    rdz_put_bytes(&bad, samples[1].data, samples[1].size);
    rdz_put_bytes(&bad, "\xff\xd9", 2);
#ifdef HAVE_JPEG
    expect_no_blocking((ridgez_buffer){bad.data, bad.size}, 1, "rdr");
#else
    expect_no_blocking((ridgez_buffer){bad.data, bad.size}, 1, "rur");
#endif
    rdz_writer_free(&bad);

    const sample_image print = {4, WIDTH, HEIGHT, 8, 1, true, samples[0].data, samples[0].size};
    file.size = 0;
    put_ansi_nist(&file, &print, 1);
    *(find_bytes(append(FILE_OF("")), FILE_OF("\xff\xa0")) - 18) = 1; /* the record's length */
    put_iso_19794(&file, ISO_2011, &print, 1);
    expect_list(append(FILE_OF("")), "dr");
}

Test(joined, a_damaged_file_amid_other_data_counts_unless_it_could_be_chance)
{
    append(samples[0]);
    ridgez_buffer bytes = append(FILE_OF("other data \xff\xa0\xff\xa8 and more"));
    expect_warning(bytes, "data after the image is not read");
    bytes = append(samples[1]);
    expect_list(bytes, "rr");
    find_bytes(bytes, FILE_OF("IDAT"))[20] ^= 1;
    expect_list(bytes, "rd");
}

Test(joined, the_search_ends_after_many_files_that_failed)
{
    for (int i = 0; i < 120; i++)
        append(FILE_OF("\xff\xa0\xff\xa8\0\2\xff\xa1"));
    char letters[102] = "";
    memset(letters, 'd', 100);
    letters[100] = 'l';
    expect_list(append(samples[1]), letters);
}
