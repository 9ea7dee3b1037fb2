/* Trains the weights that a learning network (lib/learn) starts from.
 *
 * Such a codec learns as it codes, so training needs no code of its own for that. It takes the
 * codec's walk over many crops at once, a row of each in turn, all with one network and a falling
 * rate. So the network cannot settle on any one print or sensor. Each of those walks is a LANE. */
#ifndef TRAIN_ONLINE_H
#define TRAIN_ONLINE_H

#include "lib/base/random.h"
#include "lib/learn/network.h"
#include "tools/common/collection.h"

enum {
    ONLINE_LANES = 48
};

typedef struct {
    ridgez_level level;
    uint64_t seed;
    uint64_t pixels;   /* to walk over */
    int32_t peak_rate; /* of learning, as learn_rate has it */
    /* Is called after each tenth of the run, when the weights are up to date. It gets the pixels so
     * far, and the bits a pixel in that tenth. Returning false cancels the run. */
    bool (*report)(void *context, uint64_t pixels, double bits);
    void *context;
} online_training;

/* A built-in model. */
typedef struct {
    const learn_design *network;
    unsigned main_inputs; /* any later ones are seldom used, and start with small weights */
    const uint8_t *weights;
} online_model;

/* A codec that can be trained. Throughout, `weights` is the bytes of a file of weights. */
typedef struct {
    const char *name;
    online_model (*model_at)(ridgez_level level);
    /* Starts from the weights and updates them, on the entries that are not held out. All entries
     * are loaded and grey. */
    ridgez_status (*train)(const online_training *training, const collection *set,
                           uint8_t *weights);
    /* The bytes of a print's code under these weights, without any header. */
    ridgez_status (*code_size)(ridgez_level level, const uint8_t *weights,
                               const ridgez_raster *print, size_t *size);
} online_codec;

extern const online_codec online_grey, online_wsq;

void online_random_weights(const online_model *model, uint64_t seed, uint8_t *weights);

/* The rest is for a codec's own `train`. */

/* What the lanes share, and what they have done so far. */
typedef struct {
    learn_network network;
    rdz_random random;
    double pixels;
    int64_t loss; /* in nats, with LEARN_ONE_BITS */
} online_run;

/* Trains on the next row of a lane, and adds to the run's pixels and loss. */
typedef ridgez_status online_step(void *lanes, size_t lane, online_run *run);

ridgez_status online_train(const online_training *training, const learn_design *design,
                           online_step *step, void *lanes, uint8_t *weights);

#endif
