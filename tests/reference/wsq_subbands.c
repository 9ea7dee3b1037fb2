/* WSQ COEFFICIENTS: the models, the loop over the subbands, and The planes. */
#include "wsq_model.h"
#include <stdio.h>

static const WsqDesign designs[] = {
    {"fast", 8, 8, 8, false, false, {512, 1448}, 1, {2, {16, 16}, 32, 8, 500, 0}},
    {"default", 16, 16, 16, true, true, {26, 26}, 2, {3, {64, 32, 24}, 64, 1, 500, 0}}};

static bool uses_picture(const WsqModel *model, Int k)
{
    return k < 52 || model->design->has_full_picture;
}

/* L or U, for which `wanted` is the region to the left or above. */
static Plane magnitudes_of(const WsqModel *model, const Subband *subband, Region wanted)
{
    Int j = 0;
    for (Int candidate = 1; candidate < subband->k; candidate++) {
        Region region = model->region[candidate];
        if (!model->q[candidate].values || region.d != wanted.d)
            continue;
        j = candidate;
        if (region.c == wanted.c && region.r == wanted.r)
            break;
    }
    if (j == 0)
        return subband->Y;
    Plane plane = plane_of(model->frame, subband->region);
    const Int step = step_of(model->frame, j);
    for (Int y = 0; y < plane.height; y++)
        for (Int x = 0; x < plane.width; x++) {
            Int q = at(model->q[j], x, y);
            set(plane, x, y, min(shift(min(magnitude(q), 2047) * step, 4), 32767));
        }
    return plane;
}

static Subband make_planes(const WsqModel *model, Int k)
{
    const Frame *frame = model->frame;
    const Picture *picture = &model->picture;
    const Region region = model->region[k];
    Subband subband = {.k = k, .step = step_of(frame, k), .region = region};
    subband.V = plane_of(frame, region);
    subband.E = plane_of(frame, region);
    subband.R = new_plane(subband.V.width, model->design->G);
    for (Int view = 0; view <= model->design->G - 7; view++)
        if (k > 0 && uses_picture(model, k))
            subband.view[view] =
                analyse(frame, make_view(frame, picture, view), picture->region, region);
        else
            subband.view[view] = plane_of(frame, region);
    subband.Y = plane_of(frame, region);
    for (Int y = 0; y < subband.Y.height; y++)
        for (Int x = 0; x < subband.Y.width; x++)
            set(subband.Y, x, y, at_cell(model->history, region, x, y));
    subband.L = magnitudes_of(model, &subband, (Region){region.d, region.c - 1, region.r});
    subband.U = magnitudes_of(model, &subband, (Region){region.d, region.c, region.r - 1});
    return subband;
}

static void add_to_history(Plane history, Plane V)
{
    for (Int y = 0; y < V.height; y++)
        for (Int x = 0; x < V.width; x++) {
            Int before = at(history, x, y);
            set(history, x, y, before + shift(magnitude(at(V, x, y)) - before, 3));
        }
}

static void visit(Code *code, WsqModel *model, Int k)
{
    if (k >= 52 && model->design->has_full_picture && model->picture.g == 2)
        enlarge_picture(model->frame, &model->picture);
    /* The planes of all subbands together would take hundreds of bytes for each pixel. */
    const void *before_planes = latest_allocation();
    if (model->design->has_cells && k < 52 && k % 4 == 3)
        find_cell_features(model->frame, &model->picture, model->feature);
    const Subband subband = make_planes(model, k);
    for (Int y = 0; y < subband.V.height; y++)
        for (Int x = 0; x < subband.V.width; x++)
            set(model->q[k], x, y, decode_coefficient(code, model, &subband, x, y));
    if (subband.region.d == 4)
        add_to_history(model->history, subband.V);
    if (uses_picture(model, k))
        add_to_picture(model->frame, &model->picture, &subband);
    free_since(before_planes);
}

static void start(WsqModel *model, const char *weights)
{
    const WsqDesign *d = model->design;
    const Region cells = {4, 0, 0};
    char path[4096];
    snprintf(path, sizeof path, "%s/../../wsq/model/weights/%s.rdzw", weights, d->name);
    model->network =
        read_network(path, d->network, 2 * d->G + d->M + d->C + (d->has_cells ? FEATURES : 0));
    make_curves();
    list_subbands(model->region);
    model->picture = new_picture(model->frame);
    model->history = plane_of(model->frame, cells);
    for (Int f = 0; f < FEATURES; f++)
        model->feature[f] = plane_of(model->frame, cells);
}

void decode_coefficients(Code *code, const Frame *frame, Int model_number, const char *weights,
                         Int *coefficients)
{
    WsqModel model = {.design = &designs[model_number - 2], .frame = frame};
    model.A = signed_number(code, 8);
    require(model.A >= 0 && model.A <= 65535, "the largest magnitude is out of range");
    if (model.A == 0)
        return;
    start(&model, weights);
    for (Int k = 0; k < SUBBANDS; k++) {
        Plane shape = shape_of(frame, model.region[k]);
        if (!is_coded(frame, k) || shape.width * shape.height == 0)
            continue;
        model.q[k] = (Plane){shape.width, shape.height, coefficients};
        coefficients += shape.width * shape.height;
        visit(code, &model, k);
    }
}
