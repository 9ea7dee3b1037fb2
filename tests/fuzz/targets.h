/* The fuzz targets: one for each parser that is our own. */
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include <ridgez.h>

/* Small, so that a run is quick. The limit itself is then easy to reach. */
#define FUZZ_MAX_PIXELS 2048

typedef void fuzz_seed_taker(const uint8_t *data, size_t size, void *context);

typedef struct {
    const char *name;
    /* Aborts if the parser breaks a promise, and otherwise gives its verdict. */
    ridgez_status (*run)(const uint8_t *data, size_t size);
    /* Makes valid inputs to start from, so that they follow the models and formats. */
    void (*seed)(fuzz_seed_taker *take, void *context);
} fuzz_target;

extern const fuzz_target fuzz_archive, fuzz_image, fuzz_manifest, fuzz_model, fuzz_stream;
extern const fuzz_target fuzz_wsq, fuzz_ansi_nist, fuzz_iso_19794;
extern const fuzz_target fuzz_pieces, fuzz_recipe, fuzz_grey, fuzz_wsq_codec;

/* NULL if there is none of that name. */
const fuzz_target *fuzz_target_named(const char *name);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

typedef struct {
    int fd;
    const char *path;
} fuzz_file;

/* The one scratch file of the process, which then holds just these bytes. */
fuzz_file fuzz_file_of(const uint8_t *data, size_t size);

/* Slanted ridges with some noise, and paper from column 40 on. The caller frees them. */
ridgez_bitmap fuzz_print(uint32_t width, uint32_t height, unsigned variant);

#endif
