/* Calls into the library with each of its allocations failing in turn. */
#ifndef TEST_ATTEMPTS_H
#define TEST_ATTEMPTS_H

#include "tests/support/patterns.h"
#include <ridgez.h>

#include <criterion/criterion.h>

#define SAMPLE_TEXT "Description\0left thumb\0Author\0Zo\xc3\xab"
#define TEXT_OF(literal) ((ridgez_buffer){(uint8_t *)(literal), sizeof(literal)})

/* An attempt frees what it gets. It makes no assertion, since those allocate, and answers WRONG if
 * it finds a wrong result. */
#define WRONG RIDGEZ_ERROR_ARGUMENT

/* Every attempt must succeed or run out of memory, and leak nothing. */
void sweep(const char *name, ridgez_status (*attempt)(void));

/* The status of a call, if what it gave is as expected or, after a failure, empty. They free it. */
ridgez_status check_bytes(ridgez_status status, ridgez_buffer *found,
                          const ridgez_buffer *expected);
ridgez_status check_image(ridgez_status status, ridgez_image *found, const ridgez_image *expected);

/* Two impressions that are just large enough to code one by the other. */
void make_mates(ridgez_image mates[2]);

#endif
