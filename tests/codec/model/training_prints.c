/* The list of training prints. No real print may be here, so a page is made to a listed checksum.
 */
#include "codec/model/training_prints.h"

#include "lib/base/integer.h"

#include <criterion/criterion.h>

static const uint32_t listed[] = {
#include "codec/weights/training_prints.list"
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
