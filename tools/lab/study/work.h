/* The models and measurements of a study. The figures are drawn up twice: the first time they only
 * ask for what they need, and once it is made they find it there. So no list can fall out of step.
 */
#ifndef STUDY_WORK_H
#define STUDY_WORK_H

#include "tools/lab/paper/model.h"
#include "tools/lab/study/probes.h"

typedef enum {
    BY_ESTIMATE, /* the paper's protocol */
    BY_STREAMS,  /* the same model, with everything paid */
    BY_RIDGEZ,   /* the built-in models; on pairs, what ridgez mi gives */
    METHODS
} method;

/* All are ints, so that two compare as memory. */
typedef struct {
    int set, binarizer;
    recipe model;
} model_spec;

typedef struct {
    model_spec trained;
    int method, crops, deform;
} measure_spec;

enum {
    NAME_SIZE = 96
};

typedef struct study_model {
    model_spec spec;
    char name[NAME_SIZE];
    bool made; /* false if there was too little to train on */
    paper_model model;
} study_model;

typedef enum {
    BITS,       /* for ridgez on a pair: those that Y saves */
    ALONE_BITS, /* for ridgez on a pair: those of X alone */
    MAP_BITS,
    HEADER_BITS,
    FIELDS
} sample_field;

enum {
    STREAM_ALONE,
    STREAM_GIVEN,
    STREAM_KINDS
};

/* What one crop gave. */
typedef struct {
    size_t finger;
    double pixels, sums[FIELDS];
    size_t stream_bytes[STREAM_KINDS];
} sample;

typedef struct {
    measure_spec spec;
    char name[NAME_SIZE];
    const study_model *model; /* NULL for the built-in ones */
    size_t count;
    sample *samples; /* one for each crop; the streams follow them in memory, if they are kept */
} measurement;

enum {
    MAX_PARTS_PER_SET = 256
};

typedef struct {
    study_options options;
    char *command;
    data_set *sets;
    int set_count;
    study_model *models; /* both have room for MAX_PARTS_PER_SET for each set */
    measurement *measurements;
    size_t model_count, measurement_count;
    probe_results probes;
} study;

const study_model *work_model(study *self, model_spec spec);
const measurement *work_measurement(study *self, measure_spec spec);

/* These make all that was asked for, or take it from the cache. */
bool work_train(study *self);
bool work_measure(study *self);
void work_free(study *self);

/* Measures every crop of a list, with the model or for BY_RIDGEZ at the level. The result holds the
 * samples and, with `keep`, the streams. */
ridgez_status measure_crops(const paper_set *prints, const crop_list *list,
                            const measure_spec *spec, const paper_model *model, ridgez_level level,
                            bool keep, ridgez_buffer *result);

#endif
