/* Warns of a fine map that does not follow its print's ridges.
 *
 * Tools differ in which way their angles run, and in whether they give the direction along the
 * ridges or across them. A map in another convention still codes without loss, but it costs bytes,
 * and nothing else would tell the user why. So the map is compared with the coarse one, which is
 * quick to estimate, under each convention. */
#include "lib/print/omap.h"

#include "lib/base/integer.h"
#include "lib/base/monitor.h"

enum {
    LEAST_CELLS = 32, /* of the coarse map; fewer could agree or disagree by chance */
    /* The agreement is the mean cosine of twice the angle between the maps, in percent. A real
     * print's own map has 80 or more. */
    LEAST_AGREEMENT = 65
};

/* A convention changes the signs of the two parts of an rdz_direction. */
static const struct {
    int sign_x, sign_y;
    const char *remedy;
} conventions[] = {
    {1, -1, "its angles seem to run clockwise, and should run anticlockwise"},
    {-1, -1,
     "its angles seem to be a quarter turn off; they should be along the ridges, from the "
     "horizontal"},
    {-1, 1,
     "its angles seem to run clockwise and to be a quarter turn off; they should be along "
     "the ridges, anticlockwise from the horizontal"},
};

/* The sums of the products of the two maps' directions, part by part. */
typedef struct {
    int64_t x, y, cells;
} comparison;

static comparison compare(const rdz_omap *fine, const rdz_omap *coarse)
{
    const int32_t ratio = 1 << (coarse->cell_bits - fine->cell_bits);
    comparison sums = {0};
    for (int32_t row = ratio / 2; row < fine->rows; row += ratio) {
        for (int32_t column = ratio / 2; column < fine->columns; column += ratio) {
            const unsigned given = fine->angles[row * fine->columns + column];
            const unsigned found = coarse->angles[row / ratio * coarse->columns + column / ratio];
            if (given == RDZ_OMAP_FLAT || found == RDZ_OMAP_FLAT)
                continue;
            const rdz_direction a = rdz_omap_direction(given);
            const rdz_direction b = rdz_omap_direction(found);
            sums.x += (int64_t)a.x * b.x;
            sums.y += (int64_t)a.y * b.y;
            sums.cells++;
        }
    }
    return sums;
}

static int64_t agreement(comparison sums, int sign_x, int sign_y)
{
    const int64_t perfect = sums.cells * RDZ_OMAP_LENGTH * RDZ_OMAP_LENGTH;
    return 100 * (sign_x * sums.x + sign_y * sums.y) / perfect;
}

/* NULL if the map fits. */
static const char *find_fault(comparison sums)
{
    if (sums.cells < LEAST_CELLS)
        return NULL;
    const int64_t as_given = agreement(sums, 1, 1);
    const char *fault = NULL;
    if (as_given < LEAST_AGREEMENT)
        fault = "it may be of another print, or not in degrees";
    int64_t best = as_given > LEAST_AGREEMENT ? as_given : LEAST_AGREEMENT;
    for (size_t i = 0; i < RDZ_COUNT(conventions); i++) {
        const int64_t changed = agreement(sums, conventions[i].sign_x, conventions[i].sign_y);
        if (changed > best) {
            best = changed;
            fault = conventions[i].remedy;
        }
    }
    return fault;
}

ridgez_status rdz_omap_warn_of_misfit(const rdz_omap *map, const ridgez_bitmap *print,
                                      const ridgez_monitor *monitor)
{
    if (!monitor || !monitor->message)
        return RIDGEZ_OK;
    rdz_omap coarse;
    ridgez_status status = rdz_omap_estimate(&coarse, print, RDZ_OMAP_FINEST);
    const char *fault = status ? NULL : find_fault(compare(map, &coarse));
    if (fault)
        rdz_report(monitor, RIDGEZ_OK, "the orientation map does not follow the ridges: %s", fault);
    rdz_omap_free(&coarse);
    return status;
}
