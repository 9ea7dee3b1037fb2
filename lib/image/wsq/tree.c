/* Lays out WSQ's 64 subbands. */
#include "lib/image/wsq/tree.h"

/* The format's tree. */
static bool is_split(const rdz_wsq_node *node)
{
    switch (node->depth) {
    case 0: /* the image */
    case 1: /* and each of its quadrants */
        return true;
    case 2: /* three of the four parts of the lowest quadrant */
        return node->column + node->row < 2;
    case 3: /* all the parts of those */
        return true;
    case 4: /* the lowest part of all */
        return node->column + node->row == 0;
    default:
        return false;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): five splits deep */
static void grow(rdz_wsq_tree *tree, rdz_wsq_node node)
{
    if (!is_split(&node)) {
        tree->subbands[tree->subband_count++] = node;
        return;
    }
    const int index = tree->split_count++;
    tree->splits[index] = node;
    const rdz_wsq_region whole = node.region;
    const int left = rdz_wsq_first_length(whole.width, rdz_wsq_is_reversed(node.column));
    const int top = rdz_wsq_first_length(whole.height, rdz_wsq_is_reversed(node.row));
    for (int quadrant = 0; quadrant < 4; quadrant++) {
        const bool right = quadrant % 2;
        const bool bottom = quadrant / 2;
        rdz_wsq_region part = {whole.x, whole.y, left, top};
        if (right) {
            part.x += left;
            part.width = whole.width - left;
        }
        if (bottom) {
            part.y += top;
            part.height = whole.height - top;
        }
        grow(tree, (rdz_wsq_node){.region = part,
                                  .depth = node.depth + 1,
                                  .column = 2 * node.column + right,
                                  .row = 2 * node.row + bottom,
                                  .parent = index});
    }
}

void rdz_wsq_grow_tree(rdz_wsq_tree *tree, int width, int height)
{
    *tree = (rdz_wsq_tree){0};
    grow(tree, (rdz_wsq_node){.region = {0, 0, width, height}});
}

void rdz_wsq_subbands(int width, int height, rdz_wsq_region subbands[RDZ_WSQ_SUBBANDS])
{
    rdz_wsq_tree tree;
    rdz_wsq_grow_tree(&tree, width, height);
    for (int i = 0; i < RDZ_WSQ_SUBBANDS; i++)
        subbands[i] = tree.subbands[i].region;
}
