/* Lists the minutiae of an analysed print for the library's callers, in the pixels of its bitmap.
 */
#include "lib/align/print.h"

#include <ridgez_omap.h>
#include <stdlib.h>

/* The analysis measures angles towards +y, which is clockwise on the screen. */
static ridgez_minutia public_minutia(const rdz_minutia *minutia, const rdz_affine *to_bitmap)
{
    const rdz_point at = rdz_affine_apply(to_bitmap, minutia->at);
    const int anticlockwise = (RDZ_TURN - minutia->direction) % RDZ_TURN;
    return (ridgez_minutia){.x = at.x,
                            .y = at.y,
                            .angle = anticlockwise * (2 * M_PI / RDZ_TURN),
                            .quality = (double)minutia->quality / UINT8_MAX,
                            .bifurcation = minutia->bifurcation};
}

ridgez_status ridgez_print_minutiae(const ridgez_print *print, ridgez_minutia_list *list)
{
    if (list)
        *list = (ridgez_minutia_list){0};
    if (!print || !list)
        return RIDGEZ_ERROR_ARGUMENT;
    const size_t count = (size_t)print->minutiae.count;
    if (count == 0)
        return RIDGEZ_OK;
    ridgez_minutia *minutiae = calloc(count, sizeof *minutiae);
    if (!minutiae)
        return RIDGEZ_ERROR_MEMORY;
    const rdz_affine to_bitmap = rdz_window_to_bitmap(print);
    for (size_t i = 0; i < count; i++)
        minutiae[i] = public_minutia(&print->minutiae.list[i], &to_bitmap);
    *list = (ridgez_minutia_list){minutiae, count};
    return RIDGEZ_OK;
}

void ridgez_minutia_list_free(ridgez_minutia_list *list)
{
    if (!list)
        return;
    free(list->minutiae);
    *list = (ridgez_minutia_list){0};
}
