/* The figures on identification capacity. */
#include "lib/base/integer.h"
#include "tools/lab/study/figures.h"
#include "tools/lab/study/published.h"

static reading capacity_of(reading mi, double pixels)
{
    return (reading){capacity_bits(mi.value, pixels, USUAL_POSE_BITS),
                     capacity_bits(mi.low, pixels, USUAL_POSE_BITS),
                     capacity_bits(mi.high, pixels, USUAL_POSE_BITS), mi.pixels};
}

static double side_for(double mi, double population)
{
    return sqrt(capacity_pixels(mi, population, USUAL_POSE_BITS));
}

static void fill_capacity(table *rows, study *run, int set)
{
    static const int sides[] = {20, 40, 52, 80, 120, 160};
    reading mutual[MUTUAL_COLUMN_COUNT];
    mutual_columns(run, set, mutual);
    for (size_t i = 0; i < RDZ_COUNT(sides); i++) {
        put_text(rows, "%s", run->sets[set].name);
        put_number(rows, sides[i]);
        for (const reading *mi = mutual; mi < mutual + MUTUAL_COLUMN_COUNT; mi++)
            put_reading(rows, capacity_of(*mi, sides[i] * sides[i]));
    }
}

const figure capacity_figure = {
    "capacity",
    "Capacity against sensor size",
    "Bits: the average probe from a sensor of this size tells apart about 2 to the power of this "
    "many fingers. It is the area times the mutual information, less 60 bits for the pose, and at "
    "least 0. That extrapolates from large crops, and hides the spread that the probes above show.",
    fill_capacity,
    .columns = {SET_COLUMN, {"side", "Sensor (pixels a side)", NUMBER, 0}, MUTUAL_COLUMNS(1)},
    .charts = {{"Capacity by the estimate, with the search (bits)", "side", "set",
                .y = {"estimate"}, .from_zero = true},
               {"Capacity by ridgez (bits)", "side", "set", .y = {"ridgez"}, .from_zero = true}}};

static void fill_smallest_sensor(table *rows, study *run, int set)
{
    static const double populations[] = {1e6, 8e9, PAPER_POPULATION};
    reading mutual[MUTUAL_COLUMN_COUNT];
    mutual_columns(run, set, mutual);
    for (size_t i = 0; i < RDZ_COUNT(populations); i++) {
        double people = populations[i];
        put_text(rows, "%s", run->sets[set].name);
        put_number(rows, people);
        for (const reading *mi = mutual; mi < mutual + MUTUAL_COLUMN_COUNT; mi++)
            put_reading(rows, (reading){side_for(mi->value, people), side_for(mi->high, people),
                                        side_for(mi->low, people), mi->pixels});
    }
}

const figure smallest_sensor_figure = {
    "smallest_sensor", "The smallest sensor for a population",
    "The side of a square sensor in pixels, for the average probe and on the same terms. There is "
    "none where the mutual information is not above 0.",
    fill_smallest_sensor,
    .columns = {SET_COLUMN, {"population", "Population", NUMBER, 0}, MUTUAL_COLUMNS(1)}};
