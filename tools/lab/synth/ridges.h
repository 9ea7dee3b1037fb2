/* Growing ridges along a flow. */
#ifndef SYNTH_RIDGES_H
#define SYNTH_RIDGES_H

#include "lib/base/plane.h"
#include "tools/lab/synth/pattern.h"

/* Makes a relief of at least the given size, about 1 on ridges and -1 in valleys. */
ridgez_status synth_grow_ridges(rdz_plane *relief, int width, int height,
                                const synth_pattern *pattern, rdz_random *random);

#endif
