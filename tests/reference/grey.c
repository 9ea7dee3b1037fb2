/* GREY PAGES: the payload, the mate and the pattern, the designs, and the loop over the pixels. */
#include "grey.h"
#include <stdio.h>

/* clang-format off */
static const Design fast_16 = {
    "fast", 12, 8, 16, 2, 1, 1, {{8, 8, 3}}, {0, 0, 0},
    1, 17, 12000, 1, {2, {32, 8}, 32, 8, 800, 2400}};
static const Design fast_19 = {
    "fast", 12, 8, 16, 2, 1, 1, {{8, 16, 4}}, {0, 0, 0},
    2, 17, 12000, 1, {2, {32, 8}, 32, 9, 1200, 2000}};
static const Design default_17 = {
    "default", 32, 16, 32, 3, 2, 1, {{16, 4, 4}}, {16, 4, 6},
    3, 17, 12000, 1, {3, {64, 32, 8}, 64, 1, 300, 1200}};
static const Design default_20 = {
    "default", 32, 16, 32, 3, 2, 1, {{16, 8, 4}}, {16, 8, 5},
    5, 17, 2500, 8, {3, {64, 32, 8}, 64, 11, 1100, 0}};
static const Design best = {
    "best", 48, 24, 32, 5, 3, 3, {{32, 4, 6}, {16, 2, 4}, {8, 1, 3}}, {16, 4, 6},
    12, 21, 12000, 1, {4, {192, 96, 48, 16}, 64, 1, 200, 800}};
/* clang-format on */

static const Design *const designs[] = {&fast_16, &default_17, &best, &fast_19, &default_20, &best};

static Bitmap decode_raw(Bytes payload, Bitmap page, const Bitmap *given)
{
    if (given) {
        require(payload.size == 1 && payload.data[0] == 0 && given->width == page.width &&
                    given->height == page.height && given->maxval == page.maxval,
                "bad copy of the given print");
        return *given;
    }
    Int depth = length(page.maxval), count = page.width * page.height * depth;
    require(payload.size == (count + 7) / 8, "bad size of a stored payload");
    for (Int i = 0; i < 8 * payload.size; i++) {
        Int b = (payload.data[i / 8] >> (7 - i % 8)) & 1;
        if (i < count)
            page.pixels[i / depth] = (uint16_t)(2 * page.pixels[i / depth] + b);
        require(i < count ? page.pixels[i / depth] <= page.maxval : b == 0, "bad raw samples");
    }
    return page;
}

static Int *read_plane(Bytes *in, const Grey *g, Supplies supplies)
{
    Int *plane = allocate(g->W * g->H, sizeof *plane), step = take_unsigned(in, 16);
    if (step == 0)
        return plane;
    Int model = take_unsigned(in, 8);
    Bitmap page = new_bitmap(g->W, g->H);
    page.maxval = 255;
    supplies.pattern = NULL;
    decode_grey(take(in, take_varint_in(in, 0, in->size)), model, page, NULL, supplies);
    for (Int i = 0; i < g->W * g->H; i++)
        plane[i] = limit((page.pixels[i] - 128) * step, 8192);
    return plane;
}

static void read_pattern(Grey *g, Supplies supplies)
{
    require(supplies.pattern != NULL, "a pattern is needed");
    Bytes in = *supplies.pattern;
    require(take_unsigned(&in, 16) == g->W && take_unsigned(&in, 16) == g->H,
            "the pattern has another size");
    g->bias = read_plane(&in, g, supplies);
    g->spread = read_plane(&in, g, supplies);
    require(in.at == in.size, "bytes follow a pattern");
}

static Int *decode_samples(Code *code, Grey *g, Int M)
{
    Int *sample = allocate(M + 1, sizeof *sample), last = 1;
    Int low = bits(code, length(M));
    Int high = bits(code, length(M));
    require(low <= high && high <= M, "bad range of samples");
    Flag used[2] = {{{0, 0}}};
    sample[0] = low;
    for (Int s = low + 1; s <= high; s++) {
        Int gap = s - sample[g->top];
        if (s == high || flag(code, &used[gap == last])) {
            sample[++g->top] = s;
            last = gap;
        }
    }
    return sample;
}

static Int value_of(const Grey *g, const Int *sample, Int s)
{
    Int v = 0;
    for (Int step = power(15); step > 0; step /= 2)
        if (v + step <= g->top && sample[v + step] <= s)
            v += step;
    return 16 * v;
}

static void start(Grey *g, const char *weights)
{
    const Design *d = g->design;
    char path[4096];
    snprintf(path, sizeof path, "%s/../../grey/weights/%s.rdzg", weights, d->name);
    g->network = read_network(path, d->network, d->window + d->errors + d->hints + 24);
    g->network.run = d->run;
    make_curves();
    for (Int f = 0; f < d->fits; f++)
        g->fit[f] = new_fit(d->fit[f], g->W);
    if (d->row_fit.taps)
        g->row_fit = new_fit(d->row_fit, 1);
    g->side_fit = new_fit((FitDesign){8, 4, 6}, g->W);
    g->E = allocate(g->W * g->H, sizeof *g->E);
    g->column = allocate(g->W, sizeof *g->column);
    g->row = allocate(g->H, sizeof *g->row);
    g->column_error = (Int *)allocate(g->W + 2, sizeof(Int)) + 1;
    g->uses = allocate(g->top + 1, sizeof *g->uses);
    g->rare_y = -1;
    g->offset = allocate(power(d->slot_bits), sizeof *g->offset);
    g->evidence = allocate(power(d->slot_bits), sizeof *g->evidence);
    for (Int depth = 0; depth < 16; depth++)
        for (Int c = 0; c < d->C; c++)
            g->blend[depth][c] = 65536 / d->C;
}

static Int calm(const Grey *g, Int c, Int y)
{
    for (Int i = 0; i < 10; i++)
        if (plane_at(g, g->V, y, c + i % 5 - 2, y - 1 - i / 5) != plane_at(g, g->V, y, c, y - 1))
            return 0;
    return 1;
}

static void decode_modelled(Code *code, Grey *g, GreyPixel *p)
{
    Int input[MAX_UNITS], delta[MAX_UNITS] = {0};
    find_features(g, p, input);
    const Int *o = run_network(&g->network, input);
    p->mixture = (Mixture){.K = g->design->K,
                           .F = g->design->F,
                           .top = g->top,
                           .u = p->u,
                           .centre = p->centre,
                           .anchor = p->twin,
                           .left = p->n[0],
                           .o = o};
    mix(&p->mixture);
    Int v = p->copied ? g->mate[p->y * g->W + p->x] / 16 : decode_level(code, g, p);
    note_level(g, p, v);
    find_deltas(&p->mixture, v, delta);
    learn(&g->network, delta);
}

static Int copied_at(const Grey *g, const Int *copied, Int c, Int r)
{
    return c < 0 || c >= g->W || r < 0 ? 1 : copied[r * g->W + c];
}

static void decode_levels(Code *code, Grey *g)
{
    Flag same[8] = {{{0, 0}}};
    Flag change = {{0, 0}};
    Flag copy[16] = {{{0, 0}}};
    Int flat_value = 0, *copied = allocate(g->W * g->H, sizeof *copied);
    for (Int i = 0; i < g->W * g->H; i++) {
        Int x = i % g->W, y = i / g->W, above = plane_at(g, g->V, y, x, y - 1);
        GreyPixel p = {.x = x, .y = y};
        if (x == 0 && g->model >= 19 && flag(code, &change)) {
            g->refined = bits(code, 5);
            require(g->refined <= 16, "too many refined bits");
        }
        if (g->near_copy) {
            Int j = 8 * copied_at(g, copied, x - 1, y) + 4 * copied_at(g, copied, x - 1, y - 1) +
                    2 * copied_at(g, copied, x, y - 1) + copied_at(g, copied, x + 1, y - 1);
            p.copied = copied[i] = flag(code, &copy[j]);
        }
        p.flat = calm(g, x, y) && plane_at(g, g->V, y, x - 1, y) == above &&
                 plane_at(g, g->V, y, x - 2, y) == above;
        Int context = 4 * (above == flat_value) + 2 * calm(g, x - 2, y) + calm(g, x + 3, y);
        if (p.flat && (p.copied ? g->mate[i] == above : flag(code, &same[context]))) {
            g->V[i] = flat_value = above;
            continue;
        }
        decode_modelled(code, g, &p);
    }
}

Bitmap decode_grey(Bytes payload, Int model, Bitmap page, const Bitmap *given, Supplies supplies)
{
    if (model == 0)
        return decode_raw(payload, page, given);
    require(model >= 16 && model <= 21, "unknown model number");
    Grey g = {.design = designs[model - 16], .model = model, .W = page.width, .H = page.height};
    Code code = start_code(payload);
    if (bits(&code, 1))
        read_pattern(&g, supplies);
    Bitmap G = given ? decode_warp(&code, true, *given, page) : page;
    const Int *sample = decode_samples(&code, &g, page.maxval);
    if (given) {
        g.mate = allocate(g.W * g.H, sizeof *g.mate);
        g.outside_mate = value_of(&g, sample, page.maxval);
        for (Int i = 0; i < g.W * g.H; i++)
            g.mate[i] = value_of(&g, sample, G.pixels[i] * page.maxval / given->maxval);
    }
    g.V = allocate(g.W * g.H, sizeof *g.V);
    if (g.top > 0) {
        g.first = bits(&code, length(g.top));
        require(g.first <= g.top, "bad first level");
        g.refined = 16 * bits(&code, 1);
        g.near_copy = given && model >= 19 && rare(&code);
        start(&g, supplies.weights);
        decode_levels(&code, &g);
    }
    finish_code(&code);
    for (Int i = 0; i < g.W * g.H; i++)
        page.pixels[i] = (uint16_t)sample[g.V[i] / 16];
    return page;
}
