/* What reading and writing a descriptor share. */
#ifndef TOOLS_DESCRIPTOR_H
#define TOOLS_DESCRIPTOR_H

#include "lib/sys/io.h"

#include <errno.h>
#include <poll.h>

#define should_repeat rdz_should_repeat

#endif
