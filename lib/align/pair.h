/* Two prints being aligned: X cut into blocks, and the comparing of a block with Y. */
#ifndef RDZ_PAIR_H
#define RDZ_PAIR_H

#include "lib/align/basis.h"
#include "lib/align/print.h"

enum {
    RDZ_STRETCH_TERMS = RIDGEZ_STRETCH_TERMS / 2,
    RDZ_BLOCK_SAMPLES = 4, /* along a side */
    RDZ_MAX_RIDGE_BLOCKS = 1536
};

/* An elastic map from X's window to Y's: the weights of the basis for each of Y's axes. */
typedef struct {
    float weights[2][RDZ_STRETCH_TERMS];
} rdz_stretch;

/* The terms of the basis at a point of X, and their derivatives. */
typedef struct {
    float value[RDZ_STRETCH_TERMS], by_x[RDZ_STRETCH_TERMS], by_y[RDZ_STRETCH_TERMS];
} rdz_terms;

/* Where a point of X lies in Y, and where steps of one pixel lead from there. */
typedef struct {
    rdz_point at, by_x, by_y;
} rdz_place;

typedef struct {
    bool on_finger;
    rdz_point centre;
    rdz_point wave; /* the gradient of the phase, in radians a pixel */
    uint8_t normal; /* its direction, with which the samples' normals agree */
    rdz_ridge_point samples[RDZ_BLOCK_SAMPLES][RDZ_BLOCK_SAMPLES];
    rdz_terms terms;
} rdz_ridge_block;

typedef struct {
    const ridgez_print *x, *y;
    rdz_basis basis;
    float prior[RDZ_STRETCH_TERMS]; /* the variance of each weight */
    int spacing;                    /* of the samples */
    int columns, rows;
    rdz_ridge_block *blocks;
    rdz_circle circle;
} rdz_pair;

/* Both prints must be usable. */
ridgez_status rdz_pair_init(rdz_pair *pair, const ridgez_print *x, const ridgez_print *y);
void rdz_pair_free(rdz_pair *pair);

/* The basis of every stretch from this X. */
rdz_basis rdz_stretch_basis(const ridgez_print *x);
rdz_stretch rdz_pose_stretch(const rdz_basis *basis, const ridgez_pose *pose);
rdz_terms rdz_terms_at(const rdz_basis *basis, rdz_point at);
rdz_place rdz_stretch_place(const rdz_stretch *stretch, const rdz_terms *terms);
/* Where an offset from the point of X leads. */
static inline rdz_point rdz_place_offset(const rdz_place *place, float x, float y)
{
    return (rdz_point){place->at.x + x * place->by_x.x + y * place->by_y.x,
                       place->at.y + x * place->by_x.y + y * place->by_y.y};
}

/* Means over a block's samples, each weighted by the product of the two qualities. */
typedef struct {
    float weight;                          /* from 0 to 1 */
    float cosine, sine;                    /* of X's phase less Y's */
    float detail_xy, detail_xx, detail_yy; /* sums of products, not means */
    rdz_point wave;                        /* the block's, as it would lie in Y */
} rdz_comparison;

rdz_comparison rdz_compare_block(const rdz_pair *pair, const rdz_ridge_block *block,
                                 const rdz_place *place);

/* The minutia of Y that one of X falls upon, or -1. */
int rdz_partner(const rdz_pair *pair, const rdz_minutia *minutia, const rdz_place *place);

#endif
