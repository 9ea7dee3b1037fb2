/* ridgez-lab capacity: from mutual information to people told apart, and back. */
#include "lib/base/bitmap.h"
#include "tools/common/json.h"
#include "tools/lab/commands.h"
#include "tools/lab/study/published.h"
#include <ridgez.h>

#include <float.h>
#include <stdlib.h>

#define NOTE                                                                                       \
    "this is for the average probe, so about half of all probes fall short; `ridgez-lab study` "   \
    "measures their spread"

void parse_sensor_size(const option *spec, const char *value)
{
    char *end;
    unsigned long width = strtoul(value, &end, 10), height = width;
    if (*end == 'x' || *end == 'X')
        height = strtoul(end + 1, &end, 10);
    if (*end || rdz_check_size(width, height, 0))
        usage_error(
            "--%s takes WxH or N, with sides from 1 to %d and at most 256Mi pixels, not '%s'",
            spec->name, RIDGEZ_MAX_SIDE, value);
    *(ridgez_bitmap *)spec->target = (ridgez_bitmap){(uint32_t)width, (uint32_t)height, NULL};
}

static void print_capacity(double bits)
{
    double exponent = floor(bits * log10(2)), mantissa = pow(10, bits * log10(2) - exponent);
    if (mantissa >= 9.995) {
        mantissa = 1;
        exponent++;
    }
    if (exponent < 6)
        printf("%.2f bits: about 2^%.1f = %.0f fingers\n", bits, bits, floor(exp2(bits)));
    else
        printf("%.2f bits: about 2^%.1f = %.2fe%.0f fingers\n", bits, bits, mantissa, exponent);
}

int capacity_command(int argc, char **argv)
{
    double mi = NAN, population = 0, pose_bits = USUAL_POSE_BITS;
    ridgez_bitmap sensor = {0};
    bool as_json = false;
    const option table[] = {
        OPTION_REAL(0, "mi", "BITS", &mi, 0, 1, "mutual information in bit/pixel (required)"),
        OPTION_CUSTOM(0, "sensor", "WxH", parse_sensor_size, &sensor,
                      "print how many fingers this sensor tells apart"),
        OPTION_REAL(0, "population", "N", &population, 1, 1e300,
                    "print the smallest sensor that tells N fingers apart"),
        OPTION_REAL(0, "pose-bits", "BITS", &pose_bits, 0, 1e6,
                    "what finding the pose costs (default 60; the\npaper's formula has 0)"),
        OPTION_JSON(&as_json),
        OPTIONS_END,
    };
    options_parse(argc, argv, table, 0, 0);
    if (!(mi >= 1e-12))
        usage_error("give the mutual information with --mi; it must be above 0");
    bool by_sensor = sensor.width > 0;
    if (by_sensor == (population > 0))
        usage_error("give either --sensor or --population");
    double pixels = by_sensor ? (double)sensor.width * sensor.height
                              : capacity_pixels(mi, population, pose_bits);
    double bits = capacity_bits(mi, pixels, pose_bits), side = sqrt(pixels);
    double whole_side = fmax(1, ceil(side * (1 - 4 * DBL_EPSILON)));
    if (as_json) {
        json_writer json = {.stream = stdout};
        json_begin_object(&json, NULL);
        json_string(&json, "version", ridgez_version());
        json_real(&json, "mi", mi);
        json_real(&json, "pose_bits", pose_bits);
        json_real(&json, "pixels", pixels);
        json_real(&json, "side", side);
        json_real(&json, "bits", bits);
        json_real(&json, "population", by_sensor ? exp2(bits) : population);
        json_string(&json, "note", NOTE);
        json_end_object(&json);
        return EXIT_SUCCESS;
    }
    if (by_sensor) {
        print_capacity(bits);
    } else {
        printf("%.2f bits need %.0f pixels: about %.0fx%.0f (%.2f a side; rounded up, %.0fx%.0f)\n",
               bits, pixels, side, side, side, whole_side, whole_side);
    }
    printf("The pose costs %g bits more, and those are counted.\nNote: %s.\n", pose_bits, NOTE);
    return EXIT_SUCCESS;
}
