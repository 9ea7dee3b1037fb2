/* A Reed-Solomon code over the field of 256 elements, with the polynomial 0x11d.
 *
 * A CODEWORD is up to 255 bytes: data, and then a few CHECK bytes. Read as a polynomial, with its
 * first byte highest, it is a multiple of the generator, whose roots are the first powers of 2.
 * With m checks, the code mends e ERASURES, which are wrong bytes at known places, and t wrong
 * bytes elsewhere, as long as e + 2t <= m.
 *
 * There are at most eight checks, so that all those of a codeword fit in one word. Dividing by the
 * generator then takes one look-up for each byte. */
#ifndef RDZ_ARCHIVE_REED_SOLOMON_H
#define RDZ_ARCHIVE_REED_SOLOMON_H

#include <stdbool.h>
#include <stdint.h>

enum {
    RDZ_RS_MAX_LENGTH = 255,
    RDZ_RS_MAX_CHECKS = 8
};

/* The checks of some data, with the first in the highest byte. For no data it is 0, and zeros
 * before the data do not change it. */
typedef uint64_t rdz_rs_checks;

typedef struct {
    unsigned checks;
    rdz_rs_checks multiples[256]; /* of the generator, without its leading 1 */
    uint8_t powers[2 * RDZ_RS_MAX_LENGTH];
    uint8_t logs[256];
} rdz_rs_code;

void rdz_rs_init(rdz_rs_code *code, unsigned checks);

/* Gives the checks of the data with one more byte. */
static inline rdz_rs_checks rdz_rs_add(const rdz_rs_code *code, rdz_rs_checks checks, uint8_t byte)
{
    return checks << 8 ^ code->multiples[checks >> 56 ^ byte];
}

static inline unsigned rdz_rs_shift_of(unsigned check)
{
    return 8 * (RDZ_RS_MAX_CHECKS - 1 - check);
}

/* Some places in a codeword. A place counts from the codeword's last byte, which is at 0. */
typedef struct {
    unsigned count;
    uint8_t at[RDZ_RS_MAX_LENGTH];
} rdz_rs_places;

typedef struct {
    unsigned count;
    uint8_t places[RDZ_RS_MAX_CHECKS];
    uint8_t values[RDZ_RS_MAX_CHECKS]; /* to XOR with the bytes there; an erasure's may be 0 */
} rdz_rs_errors;

/* Finds the errors of a codeword. `difference` is the XOR of the checks of its data and the checks
 * that it has. Errors lie only among the suspects, which include the erasures. False if there are
 * too many, though that can also pass for other errors. */
bool rdz_rs_find_errors(const rdz_rs_code *code, rdz_rs_checks difference,
                        const rdz_rs_places *suspects, const rdz_rs_places *erasures,
                        rdz_rs_errors *errors);

#endif
