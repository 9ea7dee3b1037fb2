/* Analyses and binarizes a page once, for all the threads and pairs that use it. */
#include "tools/ridgez/shared_page.h"

#include <pthread.h>
#include <stdlib.h>

struct shared_page {
    const ridgez_image *page;
    pthread_mutex_t mutex;
    /* Each analysis is null until it is made. After that, what goes with it never changes. */
    ridgez_print *analysis;
    ridgez_binarizer binarizer;
    ridgez_image drawn;
    ridgez_print *drawn_analysis;
};

ridgez_status shared_page_create(const ridgez_image *page, const ridgez_binarizer *binarizer,
                                 shared_page **shared)
{
    *shared = NULL;
    shared_page *made = calloc(1, sizeof *made);
    if (!made || pthread_mutex_init(&made->mutex, NULL) != 0) {
        free(made);
        return RIDGEZ_ERROR_MEMORY;
    }
    made->page = page;
    made->binarizer = *binarizer;
    *shared = made;
    return RIDGEZ_OK;
}

void shared_page_free(shared_page *shared)
{
    if (!shared)
        return;
    ridgez_print_free(shared->analysis);
    ridgez_print_free(shared->drawn_analysis);
    ridgez_image_free(&shared->drawn);
    pthread_mutex_destroy(&shared->mutex);
    free(shared);
}

ridgez_status shared_page_analyse(shared_page *shared, const ridgez_print **analysis)
{
    ridgez_image pixels = *shared->page;
    pixels.resolution = (ridgez_resolution){0};
    ridgez_status status = RIDGEZ_OK;
    pthread_mutex_lock(&shared->mutex);
    if (!shared->analysis)
        status = ridgez_print_create(&pixels, &shared->analysis);
    *analysis = shared->analysis;
    pthread_mutex_unlock(&shared->mutex);
    return status;
}

static ridgez_status draw_and_analyse(shared_page *shared)
{
    const ridgez_image *page = shared->page;
    ridgez_status status = RIDGEZ_OK;
    if (!shared->binarizer.scale)
        status = ridgez_binarizer_choose(page, NULL, &shared->binarizer);
    shared->drawn.lossy = page->lossy;
    if (!status)
        status = ridgez_binarizer_draw(page, &shared->binarizer, NULL, &shared->drawn.bitmap);
    if (!status)
        status = ridgez_print_create(&shared->drawn, &shared->drawn_analysis);
    if (status)
        ridgez_image_free(&shared->drawn);
    return status;
}

static ridgez_status give_drawn(shared_page *shared, ridgez_options *options)
{
    pthread_mutex_lock(&shared->mutex);
    ridgez_status status = shared->drawn_analysis ? RIDGEZ_OK : draw_and_analyse(shared);
    pthread_mutex_unlock(&shared->mutex);
    if (status)
        return status;
    options->given_page = &shared->drawn;
    options->given_print = shared->drawn_analysis;
    options->binarizer = shared->binarizer;
    return RIDGEZ_OK;
}

ridgez_status shared_page_give(shared_page *shared, ridgez_kind kind, ridgez_options *options)
{
    if (kind == RIDGEZ_KIND_BILEVEL && shared->page->kind != RIDGEZ_KIND_BILEVEL) {
        ridgez_status status = give_drawn(shared, options);
        /* A page without a finger is given as it is, since the library knows what that means. */
        if (status != RIDGEZ_ERROR_NO_FINGER)
            return status;
    }
    options->given_page = shared->page;
    return shared_page_analyse(shared, &options->given_print);
}
