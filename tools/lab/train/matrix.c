/* Matrix products by OpenBLAS.
 *
 * When it is loaded, OpenBLAS starts a thread for each core. Each thread takes a large buffer, and
 * retries for ever if memory is short. So the library is loaded only to train, and with no
 * threads of its own. Under a limit on memory all products share one buffer, which is taken at the
 * start, where a failure can still be reported. */
#include "tools/lab/train/matrix.h"

#include "tools/common/message.h"

#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    BUFFER_ROOM = 144 << 20, /* OpenBLAS's buffer is 128 MiB at most on common CPUs */
    WARM_UP_SIDE = 128       /* a smaller product may do without the buffer */
};

static __typeof__(cblas_sgemm) *sgemm;
static __typeof__(openblas_set_num_threads) *set_threads;
static bool one_buffer;
static pthread_mutex_t buffer_lock = PTHREAD_MUTEX_INITIALIZER;

static bool load_library(void)
{
#ifdef OPENBLAS_SONAME
    if (setenv("OPENBLAS_NUM_THREADS", "1", 1) != 0)
        return fail_errno(NULL, NULL);
    void *library = dlopen(OPENBLAS_SONAME, RTLD_NOW);
    if (library)
        sgemm = (__typeof__(sgemm))dlsym(library, "cblas_sgemm");
    if (sgemm)
        set_threads = (__typeof__(set_threads))dlsym(library, "openblas_set_num_threads");
    if (!set_threads)
        return fail(NULL, "cannot load OpenBLAS: %s", dlerror());
#else
    sgemm = cblas_sgemm;
    set_threads = openblas_set_num_threads;
#endif
    return true;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* Checks that the buffer fits, and runs a product so that OpenBLAS allocates it. */
static bool take_buffer(void)
{
    const int side = WARM_UP_SIDE;
    const size_t size = (size_t)side * (size_t)side;
    float *matrices = calloc(2 * size, sizeof *matrices);
    void *volatile room = malloc(BUFFER_ROOM);
    bool fits = matrices && room;
    free(room);
    if (fits)
        matrix_multiply(AS_IS, AS_IS, side, side, side, 1, matrices, side, matrices, side, 0,
                        matrices + size, side);
    free(matrices);
    if (!fits)
        return fail(NULL, "out of memory: OpenBLAS needs %d MiB", BUFFER_ROOM >> 20);
    return true;
}

bool matrix_start(void)
{
    if (!load_library())
        return false;
    one_buffer = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
    set_threads(1);
    return one_buffer ? take_buffer() : true;
}

void matrix_multiply(matrix_form a_form, matrix_form b_form, int rows, int columns, int depth,
                     float scale, const float *a, int a_stride, const float *b, int b_stride,
                     float kept, float *c, int c_stride)
{
    if (one_buffer)
        pthread_mutex_lock(&buffer_lock);
    sgemm(CblasRowMajor, a_form == TRANSPOSED ? CblasTrans : CblasNoTrans,
          b_form == TRANSPOSED ? CblasTrans : CblasNoTrans, rows, columns, depth, scale, a,
          a_stride, b, b_stride, kept, c, c_stride);
    if (one_buffer)
        pthread_mutex_unlock(&buffer_lock);
}

VECTORIZED void vector_add_scaled(float *restrict sums, const float *values, size_t count,
                                  float scale)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += scale * values[i];
}
