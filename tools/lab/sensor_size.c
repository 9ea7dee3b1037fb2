/* The value of synth --size and of capacity --sensor. */
#include "lib/base/bitmap.h"
#include "tools/lab/commands.h"

#include <stdlib.h>

void parse_sensor_size(const option *spec, const char *value)
{
    char *end;
    unsigned long width = strtoul(value, &end, 10), height = width;
    if (*end == 'x' || *end == 'X')
        height = strtoul(end + 1, &end, 10);
    if (*end || rdz_check_size(width, height, 0))
        usage_error("--%s takes WxH or N, each 1 to %d and 256Mi pixels in all, not '%s'",
                    spec->name, RIDGEZ_MAX_SIDE, value);
    *(ridgez_bitmap *)spec->target = (ridgez_bitmap){(uint32_t)width, (uint32_t)height, NULL};
}
