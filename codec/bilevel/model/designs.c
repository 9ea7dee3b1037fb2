/* Maps the fields of a model file to a design.
 *
 * The file has three learning rates, for the stages of format version 1. Version 2 brought new
 * stages but left the file as it was, so ridgez(5) derives them from those rates and the shape,
 * under "Model numbers". This is the only code that does so. The format fixes every rule here. */
#include "codec/bilevel/model/designs.h"

#include "codec/bilevel/model/model.h"

enum {
    SEVERAL_BANKS = 4
};

static rdz_design network_and_near_table(const ridgez_model *model)
{
    rdz_design design = {
        .shape = model->shape, .layer_count = model->layer_count, .near_rate = model->rates.near};
    for (unsigned i = 0; i < model->layer_count; i++)
        design.units[i] = model->layers[i].units;
    return design;
}

/* A table or head whose rate is 0 would stay at zero, so the design leaves it out. */
static void add_v1_stages(rdz_design *design, const rdz_rates *rates)
{
    if (rates->wide > 0) {
        design->v1.wide_table = true;
        design->v1.wide_rate = rates->wide;
    }
    if (rates->head > 0 && design->shape.flags & RDZ_SHAPE_OVERLAP) {
        design->v1.second_head = true;
        design->v1.head_rate = rates->head;
    }
}

/* The slower the network, the more time there is for these stages. */
static void add_learner_and_mixer(rdz_design *design)
{
    const bool channel = rdz_shape_is_channel(&design->shape);
    const bool overlap = design->shape.flags & RDZ_SHAPE_OVERLAP;
    design->learner.used = true;
    design->learner.banks = 1;
    if (channel || overlap) {
        design->learner.banks = SEVERAL_BANKS;
        design->learner.confidence = true;
        design->near_rate /= 2; /* several banks take over half the work of the near table */
    }
    if (channel && overlap) { /* DEEP, in ridgez(5) */
        design->learner.banks = RDZ_MAX_BANKS;
        design->learner.all_layers = true;
        design->learner.tracker = true;
    }
    /* A given map serves to measure, where a tighter bound is worth the mixer's time. */
    if (overlap || rdz_shape_needs_map(&design->shape))
        design->mixer = RDZ_MIXER_FROM_NETWORK;
}

rdz_design rdz_design_of_model(const ridgez_model *model)
{
    /* The paper's models and frozen ones do not adapt: they exist to measure a network alone. */
    const bool adapts =
        model->rates.near > 0 && model->layer_count > 0 && !(model->shape.flags & RDZ_SHAPE_BARE);
    const bool learns = adapts && model->rates.wide > 0;

    rdz_design design = network_and_near_table(model);
    /* The learner replaces the stages of version 1. A file that has their rates and does not get
     * the learner keeps them, though the trainer writes no such file. */
    if (learns)
        add_learner_and_mixer(&design);
    else
        add_v1_stages(&design, &model->rates);

    /* A plain model that has no time for the learner has none for the mixer either. */
    const bool has_time_to_mix = learns || rdz_shape_is_channel(&model->shape);
    if (adapts)
        design.statistics = has_time_to_mix ? RDZ_STATISTICS_BY_MIXER : RDZ_STATISTICS_BY_COUNTS;
    return design;
}

rdz_design rdz_v1_design_of_model(const ridgez_model *model)
{
    rdz_design design = network_and_near_table(model);
    add_v1_stages(&design, &model->rates);
    design.v1.simple_blanks = true;
    return design;
}
