/* The library's version. */
#include <ridgez.h>

const char *ridgez_version(void)
{
    return PACKAGE_VERSION;
}
