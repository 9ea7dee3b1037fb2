/* Calls into the library with each of its allocations failing in turn. */
#include "tests/faults/attempts.h"

#include "lib/base/bitmap.h"
#include "tests/faults/fault.h"
#include "tools/common/load.h"
#include <ridgez_types.h>

#include <string.h>

enum {
    MATE_SIDE = 64
};

void sweep(const char *name, ridgez_status (*attempt)(void))
{
    cr_assert_eq(attempt(), RIDGEZ_OK, "%s", name);
    fault_plan outcome = {.chances = 1};
    unsigned long failures = 0;
    for (unsigned long spared = 0; fault_struck(&outcome); spared++) {
        fault = (fault_plan){NO_MEMORY, spared};
        ridgez_status status = attempt();
        outcome = fault;
        fault.kind = NO_FAULT;
        failures += status != RIDGEZ_OK;
        if (outcome.blocks ||
            (status && (status != RIDGEZ_ERROR_MEMORY || !fault_struck(&outcome))))
            cr_expect_fail("%s, allocation %lu: %s, and %ld blocks leak", name, spared + 1,
                           status == WRONG ? "a wrong result" : ridgez_status_text(status),
                           outcome.blocks);
    }
    cr_assert_gt(failures, 0, "%s", name);
    cr_log_info("%s: %lu allocations", name, outcome.chances);
}

ridgez_status check_bytes(ridgez_status status, ridgez_buffer *found, const ridgez_buffer *expected)
{
    bool right = status ? !found->data && !found->size
                        : found->size == expected->size &&
                              !memcmp(found->data, expected->data, expected->size);
    ridgez_buffer_free(found);
    return right ? status : WRONG;
}

ridgez_status check_image(ridgez_status status, ridgez_image *found, const ridgez_image *expected)
{
    bool right = status ? !found->bitmap.bits && !found->text.data && !found->next
                        : ridgez_image_equal(found, expected);
    ridgez_image_free(found);
    return right ? status : WRONG;
}

void make_mates(ridgez_image mates[2])
{
    ridgez_image print;
    cr_assert(load_print(SOURCE_DIR "/corpus/prints/101_1.png", &(image_settings){0}, &print));
    for (uint32_t i = 0; i < 2; i++) {
        mates[i] = (ridgez_image){.bitmap = blank_bitmap(MATE_SIDE, MATE_SIDE)};
        for (uint32_t y = 0; y < MATE_SIDE; y++)
            for (uint32_t x = 0; x < MATE_SIDE; x++)
                rdz_bitmap_set(&mates[i].bitmap, x, y,
                               ridgez_bitmap_get(&print.bitmap, 101 + x + 2 * i, 143 + y + i));
    }
    ridgez_image_free(&print);
}
