/* What `ridgez test` does with an archive. */
#include "tools/ridgez/test_archive.h"

#include "tools/common/message.h"

int test_archive(const char *path, const ridgez_options *options, int threads)
{
    (void)options;
    (void)threads;
    return !fail(path, "not implemented");
}
