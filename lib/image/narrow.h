/* Gives a page that has been read the narrowest kind that holds what it shows.
 *
 * Prints often come in files that could hold colour: with a transparent border, or through a
 * tinted palette. They are grey pages all the same, with alpha or with tints. */
#ifndef RDZ_NARROW_H
#define RDZ_NARROW_H

#include "lib/image/sink.h"

/* Makes a colour page grey with alpha, if none of its visible pixels has a colour. */
ridgez_status rdz_narrow_colours(ridgez_image *page);

/* The page's samples are indexes of the layout's palette. This makes it a grey page if the entries
 * in use are greys, a tinted one if they form one ramp from dark to light, and otherwise a colour
 * page; or, with no_colour, gives RIDGEZ_ERROR_NOT_BILEVEL. */
ridgez_status rdz_narrow_indexes(ridgez_image *page, const rdz_layout *layout, bool no_colour);

#endif
