/* The figures that set ours beside the paper's, and try what may explain the gap. */
#include "lib/base/integer.h"
#include "tools/lab/study/figures.h"

enum {
    SMALL_MATCH_RADIUS = 3,  /* 24 pixels */
    CENTRED_MATCH_RADIUS = 5 /* 121 pixels, the square nearest to the paper's 112 */
};

/* The costlier trials are for the first set, and those for which the paper has figures. */
static bool is_examined(const data_set *set)
{
    return set->in_depth || set->published;
}

static void put_published(table *rows, const published_set *paper, double value)
{
    if (paper)
        put_number(rows, value);
    else
        put_dash(rows);
}

static void fill_beside(table *rows, study *run, int set)
{
    const published_set none = {0}, *paper = run->sets[set].published;
    const published_set *theirs = paper ? paper : &none;
    recipe no_map = PAPER_CHANNEL;
    no_map.map = MAP_NONE;
    put_text(rows, "%s", run->sets[set].name);
    put_published(rows, paper, theirs->entropy);
    put_quantity(rows,
                 entropy_of(run, (model_spec){set, 0, BEST_MODEL}, BY_ESTIMATE, CROPS_CROPPED));
    put_published(rows, paper, theirs->rigid);
    put_quantity(rows, mutual_of(run, set, PAPER_CHANNEL, BY_ESTIMATE, 0));
    put_published(rows, paper, theirs->searched);
    put_quantity(rows, mutual_of(run, set, PAPER_CHANNEL, BY_ESTIMATE, PAPER_DEFORM));
    put_quantity(rows, mutual_of(run, set, no_map, BY_ESTIMATE, PAPER_DEFORM));
    put_quantity(rows, mutual_of(run, set, CHANNEL_MODEL(0), BY_RIDGEZ, 0));
}

const figure beside_figure = {
    "beside_the_paper",
    "Beside the paper",
    "Bit/pixel of the overlap. Ours are estimates by the paper's protocol: both prints are "
    "cropped, the crops are aligned, and the orientation map O of X is free to both models. That "
    "makes the figure I(X;Y|O): what Y tells beyond the map. Without the map it is I(X;Y), and so "
    "is the figure of ridgez, which pays for all that it uses. The paper's figures are for its "
    "sets of 100 fingers, and stand here if a set's name or path speaks of the same FVC database.",
    fill_beside,
    .columns = {SET_COLUMN,
                {"paper_h", "H(X): paper", NUMBER, 3},
                {"h", "H(X|O): ours", INTERVAL, 3},
                {"paper_rigid", "No search: paper", NUMBER, 4},
                {"rigid", "No search: I(X;Y|O)", INTERVAL, 4},
                {"paper_searched", "Search: paper", NUMBER, 3},
                {"searched", "Search: I(X;Y|O)", INTERVAL, 4},
                {"no_map", "Search: I(X;Y)", INTERVAL, 4},
                {"ridgez", "ridgez: I(X;Y)", INTERVAL, 4}},
    .charts = {{MI_AXIS, "set", .y = {"paper_searched", "searched", "no_map", "ridgez"},
                .from_zero = true}}};

static void fill_published(table *rows, study *run, int set)
{
    (void)run;
    (void)set;
    for (const published_set *paper = published_sets; paper->name; paper++) {
        put_text(rows, "%s", paper->name);
        put_text(rows, "%s", paper->sensor);
        put_number(rows, paper->entropy);
        put_number(rows, paper->rigid);
        put_number(rows, paper->searched);
    }
}

const figure published_figure = {"published",
                                 "The paper's figures",
                                 "Bit/pixel of the overlap, as Yankov et al. give them.",
                                 fill_published,
                                 .scope = FOR_NO_SET,
                                 .columns = {SET_COLUMN,
                                             {"sensor", "Sensor", TEXT, 0},
                                             {"h", "H(X)", NUMBER, 3},
                                             {"rigid", "MI, no search", NUMBER, 4},
                                             {"searched", "MI, search", NUMBER, 3}}};

static quantity control_of(study *run, int set, recipe channel, int deform)
{
    channel.pairs = PAIRS_STRANGERS;
    return mutual_of(run, set, channel, BY_ESTIMATE, deform);
}

static void fill_protocols(table *rows, study *run, int set)
{
    static const struct {
        const char *name;
        int pairs, map, match;
    } protocols[] = {{"Whole prints aligned", PAIRS_WHOLE, MAP_AT_PIXEL, MATCH_CAUSAL},
                     {"Crops aligned", PAIRS_CROPPED, MAP_AT_PIXEL, MATCH_CAUSAL},
                     {"Map at every pixel", PAIRS_CROPPED, MAP_IN_CONTEXT, MATCH_CAUSAL},
                     {"No map", PAIRS_CROPPED, MAP_NONE, MATCH_CAUSAL},
                     {OWN_PIXEL_PROTOCOL, PAIRS_CROPPED, MAP_AT_PIXEL, MATCH_WITH_PIXEL},
                     {"Undecodable: centred", PAIRS_CROPPED, MAP_NONE, MATCH_CENTRED}};
    const data_set *own = run->sets + set;
    for (size_t i = 0; i < RDZ_COUNT(protocols); i++) {
        recipe channel = PAPER_CHANNEL;
        channel.pairs = protocols[i].pairs;
        channel.map = protocols[i].map;
        channel.match = protocols[i].match;
        if (channel.match == MATCH_CENTRED)
            channel.match_radius = CENTRED_MATCH_RADIUS;
        if (!recipe_has_file(&channel) && !is_examined(own))
            continue;
        bool causal = channel.match == MATCH_CAUSAL;
        put_text(rows, "%s", own->name);
        put_text(rows, "%s", protocols[i].name);
        put_text(rows, !causal ? "neither" : channel.map ? "I(X;Y|O)" : "I(X;Y)");
        if (causal)
            put_quantity(rows, mutual_of(run, set, channel, BY_ESTIMATE, 0));
        else
            put_dash(rows);
        put_quantity(rows, mutual_of(run, set, channel, BY_ESTIMATE, PAPER_DEFORM));
        put_quantity(rows, control_of(run, set, channel, PAPER_DEFORM));
        put_published(rows, own->published, own->published ? own->published->searched : 0);
    }
}

const figure protocols_figure = {
    "protocols",
    "Mutual information against the protocol",
    "Bit/pixel, each from a plain model and a channel that were trained for it. The first row "
    "aligns whole prints, and the others align crops, as the paper does. The map is given once, or "
    "as in the paper in degrees at every pixel of the context, or not at all. <b>The undecodable "
    "rows measure no information:</b> their search also compares pixels that are not yet coded, so "
    "the shift gives the answer away. One adds the pixel being predicted to the 112 of the paper's "
    "search, with the map; the other compares the 11x11 around it, without. The control trains and "
    "measures the same search on different fingers.",
    fill_protocols,
    .columns = {SET_COLUMN,
                {"protocol", "Protocol", TEXT, 0},
                {"measures", "Measures", TEXT, 0},
                {"rigid", "No search", INTERVAL, 4},
                {"searched", "Search, R = 3", INTERVAL, 4},
                {"strangers", "Search, different fingers", INTERVAL, 4},
                {"paper", "The paper, search", NUMBER, 3}},
    .charts = {
        {"With the search (bit/pixel)",
         "set",
         "protocol",
         {"searched"},
         .level = "paper",
         .from_zero = true},
        {"Different fingers (bit/pixel)", "set", "protocol", {"strangers"}, .from_zero = true}}};

static quantity small_area_mutual(study *run, int set, int match, int deform)
{
    recipe channel = PAPER_CHANNEL;
    channel.match_radius = SMALL_MATCH_RADIUS;
    channel.match = match;
    return mutual_of(run, set, channel, BY_ESTIMATE, deform);
}

static void fill_small_area(table *rows, study *run, int set)
{
    recipe peeking = PAPER_CHANNEL;
    peeking.match_radius = SMALL_MATCH_RADIUS;
    peeking.match = MATCH_WITH_PIXEL;
    for (int deform = 1; is_examined(run->sets + set) && deform <= PAPER_MAX_DEFORM; deform += 2) {
        put_text(rows, "%s", run->sets[set].name);
        put_number(rows, deform);
        put_quantity(rows, small_area_mutual(run, set, MATCH_CAUSAL, deform));
        put_quantity(rows, small_area_mutual(run, set, MATCH_WITH_PIXEL, deform));
        put_quantity(rows, control_of(run, set, peeking, deform));
    }
}

const figure small_area_figure = {
    "small_area",
    "A small match area, with and without the pixel being predicted",
    "Bit/pixel with the map free, on crops that were aligned, matching 24 pixels. In the paper, MI "
    "keeps rising with R for such an area. Its search is causal by its equation. The undecodable "
    "one is a control: it also compares the pixel being predicted, and so finds \"information\" in "
    "another finger too.",
    fill_small_area,
    .columns = {SET_COLUMN,
                REACH_COLUMN,
                {"causal", "Causal: I(X;Y|O)", INTERVAL, 4},
                {"undecodable", "Undecodable", INTERVAL, 4},
                {"undecodable_strangers", "Undecodable, different fingers", INTERVAL, 4}},
    .charts = {
        {"Causal search (bit/pixel)", "radius", "set", {"causal"}, .from_zero = true},
        {"Undecodable search (bit/pixel)", "radius", "set", {"undecodable"}, .from_zero = true},
        {"Undecodable, different fingers (bit/pixel)",
         "radius",
         "set",
         {"undecodable_strangers"},
         .from_zero = true}}};
