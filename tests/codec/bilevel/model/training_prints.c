/* Recognising training prints. No real print may be in the repository, so these tests make a page
 * that has a listed checksum. */
#include "codec/bilevel/model/training_prints.h"

#include "codec/bilevel/model/model.h"
#include "lib/base/integer.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>
#include <zlib.h>

static const uint32_t listed[] = {
#include "codec/bilevel/weights/training_prints.list"
};

/* Undoes the 32 steps in which a CRC-32 takes in its last four bytes. */
static uint32_t rewind_crc(uint32_t crc)
{
    const uint32_t polynomial = 0xedb88320;
    for (int i = 0; i < 32; i++)
        crc = crc >> 31 ? (crc ^ polynomial) << 1 | 1 : crc << 1;
    return crc;
}

Test(training_prints, every_listed_page_is_known_and_no_neighbour)
{
    uint8_t bits[4] = {0};
    const ridgez_image page = {.bitmap = {32, 1, bits}};
    uint32_t blank = rdz_training_checksum(&page);
    for (size_t i = 0; i < RDZ_COUNT(listed); i++) {
        uint32_t pixels = rewind_crc(listed[i] ^ blank);
        for (int byte = 0; byte < 4; byte++)
            bits[byte] = (uint8_t)(pixels >> 8 * byte);
        cr_assert(ridgez_seen_in_training(&page), "%08x", listed[i]);
        bits[0] ^= 1;
        cr_assert_not(ridgez_seen_in_training(&page));
    }
    cr_expect_not(ridgez_seen_in_training(NULL));
    cr_expect_not(ridgez_seen_in_training(&(ridgez_image){.kind = RIDGEZ_KIND_GREY}));
}

static const uint8_t version_1_file[] = {
#include "codec/bilevel/weights/fast_plain.inc"
};

/* The weights of that file, in one of today's version with this record. */
static ridgez_model *model_with_record(unsigned flags, uint32_t *checksums, size_t count)
{
    rdz_writer file = {0};
    rdz_put_bytes(&file, version_1_file, sizeof version_1_file - 4);
    file.data[4] = RDZ_MODEL_VERSION;
    rdz_training_record_write(&file, flags, checksums, count);
    rdz_put_uint(&file, crc32_z(0, file.data, file.size), 4);
    ridgez_model *model;
    cr_assert_eq(ridgez_model_load(file.data, file.size, &model), RIDGEZ_OK);
    rdz_writer_free(&file);
    return model;
}

Test(training_prints, a_model_file_answers_by_its_record)
{
    uint8_t bits[4] = {0};
    const ridgez_image built_in = {.bitmap = {32, 1, bits}};
    uint32_t pixels = rewind_crc(listed[0] ^ rdz_training_checksum(&built_in));
    for (int byte = 0; byte < 4; byte++)
        bits[byte] = (uint8_t)(pixels >> 8 * byte);
    ridgez_image own = {.bitmap = ridge_bitmap(40, 40, 1)};
    ridgez_image other = {.bitmap = ridge_bitmap(40, 40, 2)};
    const ridgez_image both = {.bitmap = other.bitmap, .next = &own};
    const struct {
        unsigned flags;
        ridgez_recognition built_in, other;
    } cases[] = {
        {0, RIDGEZ_NOT_RECOGNISED, RIDGEZ_NOT_RECOGNISED},
        {RDZ_TRAINING_BUILT_IN, RIDGEZ_RECOGNISED, RIDGEZ_NOT_RECOGNISED},
        {RDZ_TRAINING_INCOMPLETE, RIDGEZ_NOT_RECORDED, RIDGEZ_NOT_RECORDED},
        {RDZ_TRAINING_BUILT_IN | RDZ_TRAINING_INCOMPLETE, RIDGEZ_RECOGNISED, RIDGEZ_NOT_RECORDED}};
    for (size_t i = 0; i < RDZ_COUNT(cases); i++) {
        uint32_t checksums[] = {UINT32_MAX, rdz_training_checksum(&own), 0, UINT32_MAX};
        ridgez_model *model = model_with_record(cases[i].flags, checksums, RDZ_COUNT(checksums));
        cr_expect_eq(model->training.count, 3);
        cr_expect_eq(ridgez_model_recognises(model, &own), RIDGEZ_RECOGNISED);
        cr_expect_eq(ridgez_model_recognises(model, &both), RIDGEZ_RECOGNISED);
        cr_expect_eq(ridgez_model_recognises(model, &built_in), cases[i].built_in, "case %zu", i);
        cr_expect_eq(ridgez_model_recognises(model, &other), cases[i].other, "case %zu", i);
        ridgez_model_free(model);
    }
    cr_expect_eq(ridgez_model_recognises(NULL, &built_in), RIDGEZ_RECOGNISED);
    cr_expect_eq(ridgez_model_recognises(NULL, &own), RIDGEZ_NOT_RECOGNISED);
    ridgez_image_free(&own);
    ridgez_image_free(&other);
}

Test(training_prints, a_model_file_of_version_1_records_nothing)
{
    ridgez_model *model;
    ridgez_image page = {.bitmap = ridge_bitmap(40, 40, 1)};
    cr_assert_eq(ridgez_model_load(version_1_file, sizeof version_1_file, &model), RIDGEZ_OK);
    cr_expect_eq(ridgez_model_recognises(model, &page), RIDGEZ_NOT_RECORDED);
    ridgez_model_free(model);
    ridgez_image_free(&page);
}
