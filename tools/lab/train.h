/* The options of ridgez-lab train, and the two trainers of bi-level models that it hands them to.
 */
#ifndef TOOLS_LAB_TRAIN_H
#define TOOLS_LAB_TRAIN_H

#include "tools/common/collection.h"
#include "tools/common/output.h"
#include "tools/lab/train/trainer.h"

#define MODEL_KINDS "ridgez|lut|lr|nn"

enum {
    CODEC_KIND,      /* a model like the built-in ones */
    FIRST_PAPER_KIND /* the paper's follow, in the order of recipe.h */
};

enum {
    MAX_NAMED_MODELS = 2, /* a plain model and a channel */
    NO_LEVEL = -1
};

/* The numbers of --window. */
enum {
    WINDOW_ABOVE,
    WINDOW_BELOW,
    WINDOW_SIDE,
    WINDOW_NUMBERS
};

typedef struct {
    const char *names[MAX_NAMED_MODELS];
    int count;
} name_list;

typedef struct {
    int values[RDZ_MAX_LAYERS];
    int count;
} number_list;

/* Zero is the default of every member. */
typedef struct {
    int context, match_area; /* in pixels */
    int identity;            /* the pairs are aligned already */
    bool map, strangers, brief;
} paper_options;

typedef struct {
    const char *output;
    output_rules rules;
    const char *list; /* a file that names the prints */
    image_settings images;
    const char *hold_out;
    int kind; /* an index into MODEL_KINDS */
    bool channel;
    int threads;   /* for the paper's models they only align pairs, as in the study */
    schedule plan; /* the paper's models use only its seed; a rate of 0 is the default */
    paper_options paper;

    /* The rest are for the codec's models. */
    name_list start_names, teacher_names;
    int level;              /* an index into LEVEL_NAMES, or NO_LEVEL */
    int step, rows, radius; /* 0 takes the design's */
    number_list hidden;     /* empty takes the design's */
    number_list window;     /* empty takes the usual one */
    int pairs;              /* references for each print */
    bool frozen;
    bool given_map;
} train_request;

/* Each loads the prints, trains, saves the model and prints how it did. Call matrix_start first. */
bool train_codec_model(const train_request *want, operands paths);
bool train_paper_model(const train_request *want, operands paths);

/* Exits on options that make no model of the paper's. */
void check_paper_options(const train_request *want);

#endif
