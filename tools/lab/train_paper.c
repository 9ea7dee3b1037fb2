/* ridgez-lab train --kind: makes one of the paper's models. */
#include "tools/lab/train_paper.h"

#include "lib/base/bitmap.h"
#include "tools/common/message.h"
#include "tools/lab/paper/draw.h"
#include <ridgez_print.h>

#include <stdio.h>
#include <stdlib.h>

static int radius_of(int pixels, const char *name)
{
    for (int radius = 0; radius <= PAPER_MAX_RADIUS; radius++)
        if (context_pixels(radius) == pixels)
            return radius;
    usage_error("--%s is 4, 12, 24, 40, 60, 84 or 112 pixels", name);
}

recipe paper_recipe(const paper_request *want, bool channel)
{
    recipe model = {.kind = want->kind - 1,
                    .radius = radius_of(want->context, "context"),
                    .map = want->map || channel ? MAP_AT_PIXEL : MAP_NONE,
                    .turned = want->kind - 1 == KIND_LUT,
                    .channel = channel,
                    .pairs = want->strangers ? PAIRS_STRANGERS : PAIRS_WHOLE,
                    .match_radius = radius_of(want->match_area, "match-area")};
    if (!model.radius)
        model.radius = model.kind == KIND_LUT ? PAPER_MAX_LUT_RADIUS : PAPER_RADIUS;
    if (channel && model.kind != KIND_NN)
        usage_error("the paper's channel is a network: use --kind nn");
    if (model.kind == KIND_LUT && (model.map || model.radius > PAPER_MAX_LUT_RADIUS))
        usage_error("a look-up table has no OMAP, and a --context of 4 or 12");
    if (!channel && (model.match_radius || want->identity || want->strangers))
        usage_error("--match-area, --pose and --strangers go with --channel");
    return model;
}

static ridgez_status gather(const collection *prints, paper_set *set)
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

bool paper_train(const paper_request *want, const recipe *model, const collection *prints,
                 uint64_t seed, int threads, ridgez_buffer *file)
{
    paper_set set = {0};
    paper_model made = {0};
    bool good =
        check_status(NULL, gather(prints, &set)) && (!model->channel || paper_set_pair(&set));
    paper_set_keep(&set, model->pairs);
    good = good && (!model->channel || want->identity || paper_set_align(&set, threads));
    ridgez_status status =
        good ? paper_fit(&set, model, &(fit_plan){seed, want->brief}, &made) : RIDGEZ_OK;
    fit_outcome outcome = made.outcome;
    *file = made.file;
    network_free(&made.net);
    paper_set_free(&set);
    if (status == RIDGEZ_ERROR_NOT_FOUND)
        return fail(NULL, "no %s has room for a crop of %dx%d pixels that is all finger",
                    model->channel ? "aligned pair of training prints" : "training print",
                    TRAINING_SIDE, TRAINING_SIDE);
    if (good && !status)
        printf("validation: %.5f bit/pixel on crops (an estimate), after %.0f examples\n",
               outcome.validation, outcome.examples);
    return good && check_status(NULL, status);
}
