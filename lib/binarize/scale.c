/* The scale of a grey picture, from its resolution or from the period of its ridges.
 *
 * A survey sees periods of about 4 to 16 pixels, so the picture is surveyed at full size, half
 * size and so on. Each cell that lies among evenly spaced lines votes for their period. */
#include "lib/binarize/scale.h"

#include "lib/binarize/survey.h"

#include <stdlib.h>

/* The format fixes them all. */
enum {
    USUAL_PPI = 500,
    USUAL_PERIOD = 9, /* in pixels at that resolution */
    /* Tags outside this range, such as 72 and 96, are a program's default and no sensor's. */
    LEAST_PPI = 250,
    MOST_PPI = 4000,
    OCTAVES = 4,
    PERIODS = 4,    /* that a vote rests on */
    MOST_SPAN = 64, /* of those together, in pixels of the octave */
    LEAST_SPAN = 14,
    LEAST_COHERENCE = RDZ_COHERENT / 2,
    LEAST_VOTES = 24
};

/* Rounded; 0 if the resolution does not tell. */
static uint64_t ppi_of(ridgez_unit unit, ridgez_ratio ratio)
{
    const uint64_t parts = 10000;
    uint64_t inch = unit == RIDGEZ_UNIT_INCH         ? parts
                    : unit == RIDGEZ_UNIT_CENTIMETRE ? 25400
                    : unit == RIDGEZ_UNIT_METRE      ? 254
                                                     : 0;
    uint64_t divisor = parts * ratio.denominator;
    return divisor ? (inch * ratio.numerator + divisor / 2) / divisor : 0;
}

int rdz_scale_of(const ridgez_resolution *resolution)
{
    uint64_t x = ppi_of(resolution->unit, resolution->x),
             y = ppi_of(resolution->unit, resolution->y);
    if (x < LEAST_PPI || y < LEAST_PPI || x > MOST_PPI || y > MOST_PPI)
        return 0;
    return (rdz_square_root(x * y) * RDZ_UNIT + USUAL_PPI / 2) / USUAL_PPI;
}

/* Walks across the lines from a cell's corner, and gives the length of the next few periods. It is
 * 0 if they are uneven, as they are in noise, in writing and at the edge of a finger. */
static int span_at(const rdz_survey *survey, int column, int row)
{
    rdz_step step = rdz_step_towards(rdz_field_row(&survey->normal, row)[column]);
    int x = column * RDZ_SURVEY_CELL * RDZ_UNIT, y = row * RDZ_SURVEY_CELL * RDZ_UNIT;
    int starts[PERIODS + 1], found = 0;
    bool on_ridge = true;
    for (int i = 0; i <= MOST_SPAN + MOST_SPAN / PERIODS && found <= PERIODS; i++) {
        bool was_on_ridge = on_ridge;
        on_ridge = rdz_field_sample(&survey->relief, x + i * step.x, y + i * step.y) < 0;
        if (on_ridge && !was_on_ridge)
            starts[found++] = i;
    }
    if (found <= PERIODS)
        return 0;
    int span = starts[PERIODS] - starts[0];
    for (int i = 0; i < PERIODS; i++) /* each within a quarter of the mean */
        if (4 * abs(PERIODS * (starts[i + 1] - starts[i]) - span) > span)
            return 0;
    return span >= LEAST_SPAN && span <= MOST_SPAN ? span : 0;
}

/* Gives the number of votes, and their median. */
static size_t poll(const rdz_survey *survey, int *median)
{
    size_t votes[MOST_SPAN + 1] = {0}, total = 0;
    for (int row = 0; row < survey->normal.height; row += 2)
        for (int column = 0; column < survey->normal.width; column += 2)
            if (rdz_field_row(&survey->coherence, row)[column] >= LEAST_COHERENCE) {
                int span = span_at(survey, column, row);
                votes[span] += span > 0;
                total += span > 0;
            }
    *median = 0;
    for (size_t below = 0; 2 * below < total;)
        below += votes[++*median];
    return total;
}

ridgez_status rdz_check_scale(const rdz_field *grey, int *scale)
{
    size_t most = 0;
    int measured = *scale;
    for (int octave = 0; octave < OCTAVES; octave++) {
        rdz_survey survey;
        ridgez_status status = rdz_survey_create(&survey, grey, RDZ_UNIT << octave);
        int span = 0;
        size_t votes = status ? 0 : poll(&survey, &span);
        rdz_survey_free(&survey);
        if (status)
            return status;
        /* The octave wins whose votes cover the most of the picture. */
        if (votes >= LEAST_VOTES && votes << 2 * octave > most) {
            most = votes << 2 * octave;
            measured = (span << octave) * RDZ_UNIT / (PERIODS * USUAL_PERIOD);
        }
    }
    /* People's ridges differ, so only what is out by over a half counts as wrong. */
    if (2 * measured > 3 * *scale || 3 * measured < 2 * *scale)
        *scale = rdz_max(measured, LEAST_PPI * RDZ_UNIT / USUAL_PPI);
    return RIDGEZ_OK;
}
