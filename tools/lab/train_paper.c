/* ridgez-lab train --kind: makes one of the paper's models. */
#include "tools/lab/train.h"

#include "lib/base/bitmap.h"
#include "tools/common/destination.h"
#include "tools/common/message.h"
#include "tools/lab/paper/model.h"
#include "tools/lab/paper/view.h"
#include "tools/lab/train/prints.h"
#include <ridgez_print.h>

#include <stdio.h>
#include <stdlib.h>

/* The radius of a causal area of so many pixels; 0 for none. */
static int radius_of(int pixels, const char *option_name)
{
    for (int radius = 0; radius <= PAPER_MAX_RADIUS; radius++)
        if (context_pixels(radius) == pixels)
            return radius;
    usage_error("--%s must be 4, 12, 24, 40, 60, 84 or 112 pixels", option_name);
}

static recipe choose_recipe(const train_request *want)
{
    const paper_options *paper = &want->paper;
    int kind = want->kind - FIRST_PAPER_KIND;
    recipe model = {.kind = kind,
                    .map = paper->map || want->channel ? MAP_AT_PIXEL : MAP_NONE,
                    .turned = kind == KIND_LUT,
                    .channel = want->channel,
                    .pairs = paper->strangers ? PAIRS_STRANGERS : PAIRS_WHOLE};
    model.radius = radius_of(paper->context, "context");
    model.match_radius = radius_of(paper->match_area, "match-area");
    if (!model.radius)
        model.radius = kind == KIND_LUT ? PAPER_MAX_LUT_RADIUS : PAPER_RADIUS;
    return model;
}

void check_paper_options(const train_request *want)
{
    const recipe model = choose_recipe(want);
    if (model.channel && model.kind != KIND_NN)
        usage_error("the paper's channel model is a network: use --kind nn");
    if (model.kind == KIND_LUT && (model.map || model.radius > PAPER_MAX_LUT_RADIUS))
        usage_error("--kind lut takes no --omap, and only a --context of 4 or 12");
    if (!model.channel && (model.match_radius || want->paper.identity || want->paper.strangers))
        usage_error("--match-area, --pose and --strangers need --channel");
}

/* Copies the prints into the set, and finds their finger areas. */
static ridgez_status copy_prints(const collection *prints, paper_set *set)
{
    set->prints = calloc(prints->count, sizeof *set->prints);
    ridgez_status status = set->prints ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; !status && i < prints->count; i++) {
        const print_entry *entry = prints->entries + i;
        paper_print *print = set->prints + set->count++;
        *print = (paper_print){.finger = entry->finger_index,
                               .impression = i - prints->fingers[entry->finger_index].first,
                               .entry = i,
                               .file_checksum = entry->file_checksum,
                               .role = entry->held_out ? ROLE_VALIDATION : ROLE_TRAINING,
                               .ppi = 1};
        status = rdz_bitmap_copy(&print->bitmap, &entry->image.bitmap);
        if (!status)
            status = ridgez_finger_area(&print->bitmap, &print->area);
    }
    return status;
}

static bool make_set(const train_request *want, const recipe *design, const collection *prints,
                     paper_set *set)
{
    if (!check_status(NULL, copy_prints(prints, set)))
        return false;
    if (!design->channel)
        return true;
    if (!paper_set_pair(set))
        return false;
    paper_set_keep(set, design->pairs);
    return want->paper.identity ? true : paper_set_align(set, want->threads);
}

static bool fit_and_save(const train_request *want, const recipe *design, const paper_set *set,
                         paper_model *model)
{
    const fit_plan plan = {.seed = want->plan.seed, .brief = want->paper.brief};
    ridgez_status status = paper_fit(set, design, &plan, model);
    if (status == RIDGEZ_ERROR_NOT_FOUND)
        return fail(NULL, "no %s has room for a crop of %dx%d pixels that is all finger",
                    design->channel ? "aligned pair of training prints" : "training print",
                    TRAINING_SIDE, TRAINING_SIDE);
    if (!check_status(NULL, status))
        return false;
    printf("validation: %.5f bit/pixel on crops (an estimate), after %.0f examples\n",
           model->outcome.validation, model->outcome.examples);
    return output_save(want->output, &want->rules, model->file.data, model->file.size);
}

bool train_paper_model(const train_request *want, operands paths)
{
    if (!output_allowed(want->output, &want->rules))
        return false;
    const recipe design = choose_recipe(want);
    collection prints = {0};
    paper_set set = {0};
    paper_model model = {0};
    bool good = prints_gather(&prints, paths, &want->images, want->hold_out, want->plan.seed) &&
                make_set(want, &design, &prints, &set) && fit_and_save(want, &design, &set, &model);
    paper_model_free(&model);
    paper_set_free(&set);
    collection_free(&prints);
    return good;
}
