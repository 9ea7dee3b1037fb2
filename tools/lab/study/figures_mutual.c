/* The figures on the mutual information of pairs. */
#include "tools/lab/study/figures.h"

#include <math.h>

static quantity saved_on(study *run, int set, recipe channel, method by, crop_choice crops,
                         int deform)
{
    const recipe plain = {.kind = channel.kind, .radius = channel.radius, .map = channel.map};
    quantity alone = entropy_of(run, (model_spec){set, 0, plain}, by, crops);
    if (by == BY_RIDGEZ)
        return alone;
    if (!deform)
        channel.match_radius = 0;
    const measure_spec given = {{set, 0, channel}, (int)by, (int)crops, deform};
    return quantity_add(alone, -1, mean_of(work_measurement(run, given), BITS));
}

quantity mutual_of(study *run, int set, recipe channel, method by, int deform)
{
    return saved_on(run, set, channel, by, (crop_choice)(CROPS_MATES + channel.pairs), deform);
}

static quantity searched(study *run, int set, method by, int deform)
{
    return mutual_of(run, set, CHANNEL_MODEL(PAPER_MAX_RADIUS), by, deform);
}

void mutual_columns(study *run, int set, reading columns[MUTUAL_COLUMN_COUNT])
{
    for (int deform = 0; deform <= PAPER_DEFORM; deform += PAPER_DEFORM)
        for (method by = BY_ESTIMATE; by < (deform ? METHODS : BY_RIDGEZ); by++)
            *columns++ = quantity_read(searched(run, set, by, deform));
}

static void put_with_entropy(table *rows, study *run, int set, double scale)
{
    reading columns[MUTUAL_COLUMN_COUNT];
    mutual_columns(run, set, columns);
    put_text(rows, "%s", run->sets[set].name);
    for (int i = 0; i < MUTUAL_COLUMN_COUNT; i++)
        put_reading(rows, reading_scale(columns[i], scale));
    for (method by = BY_ESTIMATE; by < METHODS; by += BY_RIDGEZ) {
        const measure_spec spec = {{set, 0, BEST_MODEL}, (int)by, CROPS_MATES, 0};
        quantity alone = mean_of(work_measurement(run, spec), by == BY_RIDGEZ ? ALONE_BITS : BITS);
        put_quantity(rows, quantity_add((quantity){0}, scale, alone));
    }
    put_trained_on(rows, run->sets + set);
}

#define WITH_ENTROPY_COLUMNS(decimals)                                                             \
    SET_COLUMN, MUTUAL_COLUMNS(decimals), {"h_estimate", "H(X|O) estimate", INTERVAL, decimals},   \
        {"h_ridgez", "H(X): ridgez", INTERVAL, decimals}, TRAINED_ON_COLUMN

static void fill_mutual(table *rows, study *run, int set)
{
    put_with_entropy(rows, run, set, 1);
}

const figure mutual_figure = {
    "mutual",
    "Mutual information per pixel",
    "Bits for each pixel of the overlap. X is a crop of a test finger's first impression that has "
    "room for one, and Y each other impression that aligned with it, whole. An estimate has the "
    "map O of X free, so it is I(X;Y|O). The paper's channel sees Y turned and shifted, without or "
    "with the deformation search (R = 3, matching 112 pixels). An operational figure is the "
    "difference of two streams' sizes, with the pose and Y's checksum paid. ridgez aligns the crop "
    "afresh, fits the skin's stretch and pays for it, as ridgez mi --force does. Every figure here "
    "is a "
    "difference of two upper bounds: an estimate, and not a bound.",
    fill_mutual,
    .columns = {WITH_ENTROPY_COLUMNS(4)},
    .charts = {{MI_AXIS, "set", .y = MUTUAL_KEYS, .from_zero = true}}};

static void fill_mutual_area(table *rows, study *run, int set)
{
    put_with_entropy(rows, run, set, scale_pixels_per_mm2(&run->sets[set].scale));
}

const figure mutual_area_figure = {"mutual_mm2", "Mutual information per mm²",
                                   "The same in bit/mm², at each set's resolution.",
                                   fill_mutual_area, .columns = {WITH_ENTROPY_COLUMNS(2)}};

#define MI_COLUMNS                                                                                 \
    {"estimate", "I(X;Y|O) estimate", INTERVAL, 4}, {"operational", "Operational", INTERVAL, 4},   \
    {                                                                                              \
        "ridgez", "ridgez: I(X;Y)", INTERVAL, 4                                                    \
    }

static void fill_control(table *rows, study *run, int set)
{
    const recipe usual = CHANNEL_MODEL(PAPER_MAX_RADIUS);
    recipe control = usual;
    control.pairs = PAIRS_STRANGERS;
    put_text(rows, "%s", run->sets[set].name);
    for (method by = BY_ESTIMATE; by < METHODS; by++)
        put_quantity(rows, mutual_of(run, set, control, by, PAPER_DEFORM));
    put_quantity(rows, saved_on(run, set, usual, BY_ESTIMATE, CROPS_STRANGERS, PAPER_DEFORM));
    put_quantity(rows, saved_on(run, set, usual, BY_RIDGEZ, CROPS_STRANGERS_AT_IDENTITY, 0));
}

const figure control_figure = {
    "control",
    "The control: different fingers",
    "Bit/pixel with Y from another finger, at the best pose found however poor. The paper's "
    "channel, with the search, is trained anew on such pairs. A figure above 0 shows how far the "
    "method inflates mutual information. Figures fall below 0 where the pose is paid for, and far "
    "below for the channel that has met only true pairs, since it trusts Y. The last column leaves "
    "Y where the sensor saw it. Only there do different fingers share a sensor's pattern, which "
    "raises that column. No figure is clamped at 0, for mates or for the control.",
    fill_control,
    .columns = {SET_COLUMN,
                MI_COLUMNS,
                {"trusting", "Estimate, trained on true pairs", INTERVAL, 4},
                {"ridgez_at_identity", "ridgez, identity pose", INTERVAL, 4}},
    .charts = {{MI_AXIS, "set", .y = METHOD_KEYS, .from_zero = true}}};

static void fill_match_area(table *rows, study *run, int set)
{
    for (int match_radius = 3; match_radius <= PAPER_MAX_RADIUS; match_radius += 2)
        for (int deform = 0; deform <= PAPER_MAX_DEFORM; deform++) {
            put_text(rows, "%d pixels matched", context_pixels(match_radius));
            put_number(rows, deform);
            for (method by = BY_ESTIMATE; by < METHODS; by++)
                if (by == BY_STREAMS && deform % PAPER_DEFORM)
                    put_dash(rows);
                else
                    put_quantity(rows,
                                 mutual_of(run, set, CHANNEL_MODEL(match_radius), by, deform));
        }
}

const figure match_area_figure = {
    "match_area",
    "Mutual information against search radius, by match area",
    "Bit/pixel. Each match area has its own model, which met every R from 1 to 5 equally often in "
    "training. R = 0 is the model without a search. Streams are made for R = 0 and 3. ridgez keeps "
    "its own search throughout.",
    fill_match_area,
    .scope = FOR_FIRST_SET,
    .columns = {{"area", "Match area", TEXT, 0}, REACH_COLUMN, MI_COLUMNS},
    .charts = {
        {"I(X;Y|O) estimate (bit/pixel)", "radius", "area", .y = {"estimate"}, .from_zero = true},
        {"MI, operational (bit/pixel)",
         "radius",
         "area",
         {"operational"},
         .level = "ridgez",
         .from_zero = true}}};

static void fill_reach(table *rows, study *run, int set)
{
    for (int deform = 0; deform <= PAPER_MAX_DEFORM; deform++) {
        put_text(rows, "%s", run->sets[set].name);
        put_number(rows, deform);
        put_quantity(rows, quantity_add((quantity){0}, scale_pixels_per_mm2(&run->sets[set].scale),
                                        searched(run, set, BY_ESTIMATE, deform)));
    }
}

const figure reach_figure = {
    "search_radius",
    "Mutual information against search radius, by sensor",
    "Bit/mm², matching 112 pixels. The table of mutual information per mm² has the streams' "
    "figures for R = 0 and 3.",
    fill_reach,
    .columns = {SET_COLUMN, REACH_COLUMN, {"estimate", "I(X;Y|O) estimate", INTERVAL, 2}},
    .charts = {
        {"I(X;Y|O) estimate (bit/mm²)", "radius", "set", .y = {"estimate"}, .from_zero = true}}};

static reading over_first(quantity sum, size_t count)
{
    for (int i = 0; i < sum.count; i++)
        sum.terms[i].count = sum.terms[i].count < count ? sum.terms[i].count : count;
    return quantity_read(sum);
}

/* Whether the first crops show enough fingers for an interval that does not dwarf the chart. */
static bool shows_fingers(const data_set *set, size_t count)
{
    enum {
        ENOUGH = 4
    };
    const crop_list *list = set->lists + CROPS_MATES;
    size_t seen[ENOUGH], found = 0;
    for (size_t i = 0; i < count && found < ENOUGH; i++) {
        size_t finger = set->prints->prints[list->crops[i].x].finger, at = 0;
        while (at < found && seen[at] != finger)
            at++;
        if (at == found)
            seen[found++] = finger;
    }
    return found == ENOUGH || 2 * count >= list->count;
}

static void fill_convergence(table *rows, study *run, int set)
{
    const size_t points = 16, crops = run->sets[set].lists[CROPS_MATES].count;
    quantity alone = entropy_of(run, (model_spec){set, 0, BEST_MODEL}, BY_ESTIMATE, CROPS_MATES);
    for (size_t point = 1; point <= points; point++) {
        size_t count = crops * point / points;
        reading entropy = over_first(alone, count);
        if (isnan(entropy.value) || count == crops * (point - 1) / points ||
            !shows_fingers(run->sets + set, count))
            continue;
        put_number(rows, entropy.pixels / 1e6);
        put_number(rows, (double)count);
        put_reading(rows, entropy);
        for (method by = BY_ESTIMATE; by < METHODS; by++)
            put_reading(rows, over_first(searched(run, set, by, PAPER_DEFORM), count));
    }
}

const figure convergence_figure = {
    "convergence",
    "Convergence",
    "The running figures in bit/pixel, as the pairs' crops come in random order: H(X|O), and the "
    "mutual information with the search. More crops of the same few fingers settle the figure, but "
    "only more fingers narrow its interval.",
    fill_convergence,
    .scope = FOR_FIRST_SET,
    .columns = {{"megapixels", "Overlap used (million pixels)", NUMBER, 2},
                {"crops", "Crops", NUMBER, 0},
                {"h_estimate", "H(X|O) estimate", INTERVAL, 4},
                MI_COLUMNS},
    .charts = {{MI_AXIS, "megapixels", .y = METHOD_KEYS, .from_zero = true},
               {"Entropy (bit/pixel)", "megapixels", .y = {"h_estimate"}}}};
