/* The library's version. */
#include "codec/ridgez.h"

const char *ridgez_version(void)
{
    return PACKAGE_VERSION;
}
