/* What reading and writing a descriptor share. */
#ifndef TOOLS_DESCRIPTOR_H
#define TOOLS_DESCRIPTOR_H

#include <errno.h>
#include <poll.h>
#include <stdbool.h>

/* Whether a read (POLLIN) or a write (POLLOUT) that failed is to be repeated. Another program may
 * have left a pipe or a terminal non-blocking, and then this waits for it. */
static inline bool should_repeat(int fd, short event)
{
    if (errno == EAGAIN && poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) > 0)
        return true;
    return errno == EINTR;
}

#endif
