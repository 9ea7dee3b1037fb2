/* The list of the fuzz targets, and what they share. */
#include "tests/fuzz/targets.h"

#include "lib/base/bitmap.h"
#include "lib/base/random.h"
#include "lib/sys/io.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const fuzz_target *const targets[] = {
    &fuzz_archive, &fuzz_image,  &fuzz_manifest,  &fuzz_model,
    &fuzz_stream,  &fuzz_wsq,    &fuzz_ansi_nist, &fuzz_iso_19794,
    &fuzz_pieces,  &fuzz_recipe, &fuzz_grey,      &fuzz_wsq_codec,
    NULL};

const fuzz_target *fuzz_target_named(const char *name)
{
    const fuzz_target *const *target = targets;
    while (*target && strcmp(name, (*target)->name) != 0)
        target++;
    return *target;
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    printf("%s:%d: not %s\n", file, line, condition);
    fflush(stdout);
    abort();
}

static char scratch_path[PATH_MAX];

static void remove_scratch(void)
{
    unlink(scratch_path);
}

fuzz_file fuzz_file_of(const uint8_t *data, size_t size)
{
    static int fd = -1;
    if (fd < 0) {
        const char *folder = getenv("TMPDIR");
        snprintf(scratch_path, sizeof scratch_path, "%s/ridgez-XXXXXX", folder ? folder : "/tmp");
        fd = mkstemp(scratch_path);
        REQUIRE(fd >= 0 && !atexit(remove_scratch));
    }
    REQUIRE(!rdz_write_at(fd, 0, data, size) && !ftruncate(fd, (off_t)size));
    return (fuzz_file){fd, scratch_path};
}

ridgez_bitmap fuzz_print(uint32_t width, uint32_t height, unsigned variant)
{
    ridgez_bitmap bitmap;
    rdz_random random = {variant};
    REQUIRE(!rdz_bitmap_create(&bitmap, width, height));
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            rdz_bitmap_set(&bitmap, x, y,
                           x < 40 && (2 * x + y + !rdz_random_below(&random, 8)) % 18 < 8);
    return bitmap;
}
