/* Finds the scale of a grey picture, from its resolution or from the period of its ridges.
 *
 * A survey sees periods of only about 4 to 16 pixels, so the picture is surveyed at full size, half
 * size and so on. Each of those is an octave. In each, the cells that lie among evenly spaced lines
 * vote for their period. The octave whose votes cover the most of the picture wins, with its
 * median. */
#include "lib/binarize/steps.h"

#include <stdlib.h>

/* The format fixes them all. */
enum {
    USUAL_PPI = 500,
    USUAL_PERIOD = 9, /* in pixels at that resolution */
    /* Tags outside this range, such as 72 and 96, are a program's default and no sensor's. */
    MIN_PPI = 250,
    MAX_PPI = 4000,

    OCTAVES = 4,
    VOTER_SPACING = 2, /* only every second cell of every second row may vote */
    MIN_COHERENCE = RDZ_COHERENT / 2,
    MIN_VOTES = 24,

    /* A vote is for a span, which is the length of several periods in pixels of the octave. */
    PERIODS = 4,
    MIN_SPAN = 14,
    MAX_SPAN = 64,
    MAX_WALK = MAX_SPAN + MAX_SPAN / PERIODS /* it may take one period to reach the first ridge */
};

enum {
    UNIT_PARTS = 10000
};

/* The length of an inch, in UNIT_PARTS of a unit; 0 if the unit is no length. */
static uint64_t inch_in(ridgez_unit unit)
{
    switch (unit) {
    case RIDGEZ_UNIT_INCH:
        return UNIT_PARTS;
    case RIDGEZ_UNIT_CENTIMETRE:
        return 25400;
    case RIDGEZ_UNIT_METRE:
        return 254;
    default:
        return 0;
    }
}

/* Gives the pixels per inch, rounded, or 0 if the resolution does not tell. */
static uint64_t ppi_of(ridgez_unit unit, ridgez_ratio pixels_per_unit)
{
    uint64_t divisor = (uint64_t)UNIT_PARTS * pixels_per_unit.denominator;
    if (!divisor)
        return 0;
    return (inch_in(unit) * pixels_per_unit.numerator + divisor / 2) / divisor;
}

int rdz_scale_of(const ridgez_resolution *resolution)
{
    uint64_t x = ppi_of(resolution->unit, resolution->x);
    uint64_t y = ppi_of(resolution->unit, resolution->y);
    if (x < MIN_PPI || y < MIN_PPI || x > MAX_PPI || y > MAX_PPI)
        return 0;
    return (rdz_square_root(x * y) * RDZ_UNIT + USUAL_PPI / 2) / USUAL_PPI;
}

/* Walks across the lines from a cell's corner, and notes at which steps the next ridges start.
 * Returns false if it meets too few. */
static bool find_ridge_starts(const rdz_survey *survey, int column, int row,
                              int starts[PERIODS + 1])
{
    const rdz_step step = rdz_step_towards(rdz_field_row(&survey->normal, row)[column]);
    const int x = column * RDZ_SURVEY_CELL * RDZ_UNIT;
    const int y = row * RDZ_SURVEY_CELL * RDZ_UNIT;
    int found = 0;
    bool was_on_ridge = true; /* a ridge under the corner has no known start */
    for (int i = 0; i <= MAX_WALK && found <= PERIODS; i++) {
        bool on_ridge = rdz_field_sample(&survey->relief, x + i * step.x, y + i * step.y) < 0;
        if (on_ridge && !was_on_ridge)
            starts[found++] = i;
        was_on_ridge = on_ridge;
    }
    return found > PERIODS;
}

/* Gives the span that a cell votes for, or 0. It does not vote if its periods are uneven, as they
 * are in noise, in writing and at the edge of a finger. */
static int vote_of(const rdz_survey *survey, int column, int row)
{
    if (rdz_field_row(&survey->coherence, row)[column] < MIN_COHERENCE)
        return 0;
    int starts[PERIODS + 1];
    if (!find_ridge_starts(survey, column, row, starts))
        return 0;
    int span = starts[PERIODS] - starts[0];
    for (int i = 0; i < PERIODS; i++) {
        int period = starts[i + 1] - starts[i];
        if (4 * abs(PERIODS * period - span) > span) /* it is over a quarter off the mean */
            return 0;
    }
    return span >= MIN_SPAN && span <= MAX_SPAN ? span : 0;
}

typedef struct {
    size_t votes;
    int median_span;
} poll_result;

static poll_result take_poll(const rdz_survey *survey)
{
    poll_result result = {0};
    size_t votes_for[MAX_SPAN + 1] = {0};
    for (int row = 0; row < survey->normal.height; row += VOTER_SPACING)
        for (int column = 0; column < survey->normal.width; column += VOTER_SPACING) {
            int span = vote_of(survey, column, row);
            if (span) {
                votes_for[span]++;
                result.votes++;
            }
        }
    size_t up_to_median = 0;
    while (2 * up_to_median < result.votes) {
        result.median_span++;
        up_to_median += votes_for[result.median_span];
    }
    return result;
}

ridgez_status rdz_check_scale(const rdz_field *grey, int *scale)
{
    size_t best_area = 0;
    int measured = *scale;
    for (int octave = 0; octave < OCTAVES; octave++) {
        rdz_survey survey;
        poll_result result = {0};
        ridgez_status status = rdz_survey_create(&survey, grey, RDZ_UNIT << octave);
        if (!status)
            result = take_poll(&survey);
        rdz_survey_free(&survey);
        if (status)
            return status;
        size_t area = result.votes << (2 * octave);
        if (result.votes >= MIN_VOTES && area > best_area) {
            best_area = area;
            measured = (result.median_span << octave) * RDZ_UNIT / (PERIODS * USUAL_PERIOD);
        }
    }
    /* People's ridges differ, so a scale counts as wrong only if it is out by a factor
     * above 1.5. */
    if (2 * measured > 3 * *scale || 3 * measured < 2 * *scale)
        *scale = rdz_max(measured, MIN_PPI * RDZ_UNIT / USUAL_PPI);
    return RIDGEZ_OK;
}
