/* Times the aligning of pairs, features of both prints included, beside libjbig's encoding of X. */
#include "lib/align/align.h"
#include "tools/bench/timing.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/lab/match/curve.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    JBIG,
    ALIGNING,
    RATIO,
    COLUMNS
};

static ridgez_status align_images(const ridgez_image *x, const ridgez_image *y)
{
    ridgez_print *of_x = NULL, *of_y = NULL;
    ridgez_alignment alignment;
    ridgez_status status = ridgez_print_create(x, &of_x);
    if (!status)
        status = ridgez_print_create(y, &of_y);
    if (!status)
        status = ridgez_align(of_x, of_y, NULL, &alignment);
    ridgez_print_free(of_x);
    ridgez_print_free(of_y);
    return status;
}

static bool time_pair(char **paths, double *row, size_t stride)
{
    ridgez_image x = {0}, y = {0};
    ridgez_buffer stream = {0};
    const image_settings settings = {.strip = true};
    bool done = load_print(paths[0], &settings, &x) && load_print(paths[1], &settings, &y);
    double start = cpu_seconds();
    done = done && (encode_jbig(&x, &stream) || fail_status(paths[0], RIDGEZ_ERROR_MEMORY));
    double middle = cpu_seconds();
    done = done && check_status(paths[0], align_images(&x, &y));
    row[ALIGNING * stride] = 1000 * (cpu_seconds() - middle);
    row[JBIG * stride] = 1000 * (middle - start);
    row[RATIO * stride] = row[ALIGNING * stride] / row[JBIG * stride];
    ridgez_buffer_free(&stream);
    ridgez_image_free(&x);
    ridgez_image_free(&y);
    return done;
}

bool time_aligning(char **paths, size_t pairs)
{
    static const char *const names[] = {"libjbig encoding X, ms", "aligning, ms", "ratio"};
    double *columns = calloc(pairs, COLUMNS * sizeof *columns);
    if (!columns)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    bool done = true;
    for (size_t i = 0; done && i < pairs; i++)
        done = time_pair(paths + 2 * i, columns + i, pairs);
    if (done)
        printf("| CPU time of %zu pairs | Median | Greatest |\n|---|--:|--:|\n", pairs);
    for (size_t i = 0; done && i < COLUMNS; i++) {
        double *column = columns + i * pairs;
        sort_scores(column, pairs);
        printf("| %s | %.1f | %.1f |\n", names[i],
               (column[(pairs - 1) / 2] + column[pairs / 2]) / 2, column[pairs - 1]);
    }
    free(columns);
    return done;
}
