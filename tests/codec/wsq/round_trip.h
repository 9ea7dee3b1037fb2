/* What the tests of WSQ recompression share. Each test has a process, and so a file, of its own. */
#ifndef TEST_WSQ_ROUND_TRIP_H
#define TEST_WSQ_ROUND_TRIP_H

#include "tests/support/records.h"
#include <ridgez.h>

#include <criterion/criterion.h>

enum {
    MAX_GROWTH = 64 /* of any file */
};

/* The file under test, and what the latest round trip made of it. */
extern rdz_writer file;
extern ridgez_buffer stream;
extern unsigned warnings;

void free_file_and_stream(void);

/* Compresses the file at the fast level, and checks that it comes back and has hardly grown. */
ridgez_info round_trip(void);
ridgez_info round_trip_with(ridgez_options options);

/* Decodes the stream. Any bytes but those of the file fail the test. */
ridgez_status decode_with(ridgez_options options);

#endif
