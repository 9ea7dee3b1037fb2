/* What `ridgez test` does with an archive. */
#ifndef TOOLS_RIDGEZ_TEST_ARCHIVE_H
#define TOOLS_RIDGEZ_TEST_ARCHIVE_H

#include "codec/ridgez.h"

/* Decodes every entry, and names those that are lost. Whether the archive is sound. */
bool test_archive(const char *path, const ridgez_options *options, int threads);

#endif
