/* Softens examples by a teacher's predictions. */
#include "tools/lab/train/teacher.h"

/* Of the blend. The rest is the pixel, which corrects the teacher on prints unlike its own. */
static const float TEACHER_SHARE = 0.75F;

bool teacher_create(teacher *self, const network *net)
{
    *self = (teacher){0};
    return examples_create(&self->queue, &net->shape, 0, SLICE) &&
           backprop_create(&self->work, net);
}

void teacher_free(teacher *self)
{
    examples_free(&self->queue);
    backprop_free(&self->work);
}

static void soften_slice(teacher *self, const example_pool *pool, size_t first)
{
    backprop_forward(&self->work, self->work.net->parameters, &self->queue, 0, &(loss){0});
    for (size_t row = 0; row < SLICE; row++) {
        example *record = examples_get(pool, first + row);
        for (unsigned pixel = 0; pixel < record->count; pixel++)
            record->softening[pixel] = TEACHER_SHARE * backprop_error(&self->work, row, pixel);
    }
}

void teacher_predict(teacher *self, const example_pool *pool, size_t index, rdz_walk_cursor at)
{
    const size_t row = index % SLICE;
    examples_add(&self->queue, row, &self->walk, at, examples_get(pool, index)->pixels, NULL);
    if (row == SLICE - 1)
        soften_slice(self, pool, index - row);
}
