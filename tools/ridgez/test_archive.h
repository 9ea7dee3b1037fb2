/* What `ridgez test` does with an archive. */
#ifndef TOOLS_RIDGEZ_TEST_ARCHIVE_H
#define TOOLS_RIDGEZ_TEST_ARCHIVE_H

#include "codec/ridgez.h"

/* Decodes every entry, names those that are lost, and returns an exit status. The options hold
 * --model and --max-pixels. No other jobs run meanwhile. */
int test_archive(const char *path, const ridgez_options *options, int threads);

#endif
