/* Reading standard input, which one reader may do after a look at its first bytes. */
#include "tools/common/input.h"

#include "lib/sys/io.h"
#include "tools/common/message.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* The lock guards the rest until the input is claimed. From then on they belong to its reader. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_claimed;
/* What the look has read. A tape refuses a read that is smaller than its block. */
static uint8_t ahead[RIDGEZ_TRANSFER_SIZE];
static size_t ahead_size, ahead_taken;

static bool read_once(uint8_t *data, size_t size, size_t *count)
{
    return rdz_read_some(STDIN_FILENO, data, size, count) == RIDGEZ_OK ||
           fail_errno(input_name("-"), "cannot read");
}

bool standard_input_is_archive(bool *is_archive)
{
    pthread_mutex_lock(&lock);
    bool done = true;
    bool may_read = !is_claimed && !isatty(STDIN_FILENO);
    while (may_read && ahead_size < ARCHIVE_SIGNATURE_SIZE) {
        size_t count = 0;
        done = read_once(ahead + ahead_size, sizeof ahead - ahead_size, &count);
        ahead_size += count;
        may_read = done && count > 0;
    }
    *is_archive = begins_like_archive(ahead, ahead_size);
    pthread_mutex_unlock(&lock);
    return done;
}

bool standard_input_claim(void)
{
    pthread_mutex_lock(&lock);
    bool was_claimed = is_claimed;
    is_claimed = true;
    pthread_mutex_unlock(&lock);
    return !was_claimed || fail(input_name("-"), "standard input can be read only once");
}

bool standard_input_read(uint8_t *data, size_t size, size_t *count)
{
    size_t left = ahead_size - ahead_taken;
    if (left == 0)
        return read_once(data, size, count);
    *count = left < size ? left : size;
    memcpy(data, ahead + ahead_taken, *count);
    ahead_taken += *count;
    return true;
}
