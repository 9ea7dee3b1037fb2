/* Converts between the tokens of a WSQ image and its coefficients.
 *
 * The usual encoder makes each run of zeros as long as it can, and uses an escape only where no
 * symbol would do. Its tokens follow from the coefficients, and cost nothing. For any other encoder
 * each token is predicted, and corrected.
 *
 * A token must stand for at least one coefficient. So the tokens can overwrite the coefficients,
 * without ever reaching one that is still needed. */
#include "codec/wsq/image.h"

#include <stdlib.h>

enum {
    MAX_RUN = UINT16_MAX,
    SYMBOL_BITS = 8,
    RUN_BITS = 16
};

static inline rdz_wsq_token token_for_run(int32_t run)
{
    if (__builtin_expect(run <= RDZ_WSQ_LONGEST_SHORT_RUN, 1))
        return run;
    return rdz_wsq_token_of(run <= UINT8_MAX ? RDZ_WSQ_RUN_8 : RDZ_WSQ_RUN_16, run);
}

static inline rdz_wsq_token token_for_value(int32_t value)
{
    const int32_t symbol = RDZ_WSQ_SYMBOL_OF_ZERO + value;
    if (__builtin_expect(symbol >= RDZ_WSQ_FIRST_VALUE && symbol <= RDZ_WSQ_LAST_SYMBOL, 1))
        return symbol;
    const int32_t size = abs(value);
    if (size <= UINT8_MAX)
        return rdz_wsq_token_of(value < 0 ? RDZ_WSQ_NEGATIVE_8 : RDZ_WSQ_POSITIVE_8, size);
    return rdz_wsq_token_of(value < 0 ? RDZ_WSQ_NEGATIVE_16 : RDZ_WSQ_POSITIVE_16, size);
}

static rdz_wsq_token usual_token(rdz_wsq_stretch stretch)
{
    return stretch.value ? token_for_value(stretch.value) : token_for_run((int32_t)stretch.count);
}

/* The coefficients start zeroed, with room for one more. Returns whether the tokens are usual. */
static bool expand_scan(const rdz_wsq_token *tokens, size_t count, int32_t *coefficients)
{
    bool is_unusual = false;
    bool run_could_go_on = false;
    for (size_t i = 0; i < count; i++) {
        const int32_t symbol = rdz_wsq_symbol(tokens[i]);
        const rdz_wsq_stretch stretch = rdz_wsq_stretch_of(tokens[i]);
        *coefficients = stretch.value;
        coefficients += stretch.count;
        if (rdz_wsq_is_escape(symbol) || symbol == RDZ_WSQ_SYMBOL_OF_ZERO)
            is_unusual |= tokens[i] != usual_token(stretch);
        const bool is_run = stretch.value == 0;
        is_unusual |= is_run & run_could_go_on;
        run_could_go_on = is_run & (stretch.count < MAX_RUN);
    }
    return !is_unusual;
}

ridgez_status rdz_wsq_expand_tokens(const rdz_wsq_file *file, int32_t **coefficients,
                                    bool *are_usual)
{
    *are_usual = true;
    *coefficients = calloc((size_t)file->tokens.coefficient_count + 1, sizeof **coefficients);
    if (!*coefficients)
        return RIDGEZ_ERROR_MEMORY;
    const rdz_wsq_token *tokens = file->tokens.items;
    int32_t *next = *coefficients;
    for (size_t i = 0; i < file->segments.count; i++) {
        const rdz_wsq_scan *scan = &file->segments.items[i].scan;
        if (!scan->token_count)
            continue;
        *are_usual &= expand_scan(tokens, scan->token_count, next);
        tokens += scan->token_count;
        next += scan->coefficient_count;
    }
    return RIDGEZ_OK;
}

/* Returns the number of tokens. Zeros and other values alternate at random, so this writes both
 * tokens for every coefficient, and keeps them by moving on, which takes no branch. */
static size_t make_usual_tokens(const int32_t *coefficients, size_t count, rdz_wsq_token *tokens)
{
    size_t made = 0;
    int32_t run = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t value = coefficients[i];
        const bool is_zero = value == 0;
        if (__builtin_expect(run == MAX_RUN, 0)) {
            tokens[made++] = token_for_run(run);
            run = 0;
        }
        tokens[made] = token_for_run(run);
        made += !is_zero & (run > 0);
        tokens[made] = token_for_value(value);
        made += !is_zero;
        run = (run + 1) * is_zero;
    }
    if (run)
        tokens[made++] = token_for_run(run);
    return made;
}

typedef enum {
    SIGN_ZERO,
    SIGN_POSITIVE,
    SIGN_NEGATIVE,
    SIGNS
} sign;

static sign sign_of(int32_t value)
{
    if (!value)
        return SIGN_ZERO;
    return value > 0 ? SIGN_POSITIVE : SIGN_NEGATIVE;
}

typedef struct {
    rdz_coder *coder;
    const rdz_wsq_tokens *actual;
    rdz_wsq_tokens *built;
    /* An encoder tends to avoid the same symbols throughout, so each has a flag of its own. */
    rdz_flag is_usual[RDZ_WSQ_SYMBOLS];
    rdz_flag repeats_symbol, has_whole_run;
    uint32_t latest_symbols[SIGNS]; /* of the corrections to each kind of coefficient */
} corrections;

/* `longest` is the most that a token can stand for here. */
static rdz_wsq_token code_token(corrections *self, rdz_wsq_stretch longest)
{
    const size_t index = self->built->count;
    const rdz_wsq_token actual = index < self->actual->count ? self->actual->items[index] : 0;
    const rdz_wsq_token usual = usual_token(longest);
    if (rdz_code_flag(self->coder, &self->is_usual[rdz_wsq_symbol(usual)], actual == usual))
        return usual;
    uint32_t *latest = &self->latest_symbols[sign_of(longest.value)];
    *latest = rdz_correct(self->coder, &self->repeats_symbol, (uint32_t)rdz_wsq_symbol(actual),
                          *latest, SYMBOL_BITS);
    const int32_t symbol = (int32_t)*latest;
    if (!rdz_wsq_is_run_escape(symbol))
        return rdz_wsq_token_of(symbol, rdz_wsq_is_escape(symbol) ? abs(longest.value) : 0);
    const uint32_t run = rdz_correct(self->coder, &self->has_whole_run,
                                     (uint32_t)rdz_wsq_number(actual), longest.count, RUN_BITS);
    return rdz_wsq_token_of(symbol, (int32_t)run);
}

static bool is_possible(rdz_wsq_token token, rdz_wsq_stretch longest)
{
    const int32_t symbol = rdz_wsq_symbol(token);
    if (!rdz_wsq_is_symbol(symbol) || rdz_wsq_number(token) >> rdz_wsq_number_bits(symbol))
        return false;
    const rdz_wsq_stretch stretch = rdz_wsq_stretch_of(token);
    return stretch.value == longest.value && stretch.count >= 1 && stretch.count <= longest.count;
}

static ridgez_status correct_scan(corrections *self, const int32_t *coefficients, uint32_t count)
{
    uint32_t run_end = 0; /* is kept, so that a run in many pieces is measured only once */
    for (uint32_t at = 0; at < count;) {
        if (run_end < at)
            run_end = at;
        while (run_end < count && run_end - at < MAX_RUN && !coefficients[run_end])
            run_end++;
        const rdz_wsq_stretch longest = {run_end > at ? run_end - at : 1, coefficients[at]};
        const rdz_wsq_token token = code_token(self, longest);
        if (!is_possible(token, longest))
            return RIDGEZ_ERROR_DAMAGED;
        self->built->items[self->built->count++] = token;
        at += rdz_wsq_stretch_of(token).count;
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_wsq_code_tokens(wsq_job *job)
{
    rdz_wsq_tokens *tokens = &job->built.tokens;
    corrections self = {.coder = &job->coder,
                        .actual = &job->actual->tokens,
                        .built = tokens,
                        .latest_symbols = {RDZ_WSQ_RUN_8, RDZ_WSQ_POSITIVE_8, RDZ_WSQ_NEGATIVE_8}};
    for (size_t symbol = 0; symbol < RDZ_WSQ_SYMBOLS; symbol++)
        self.is_usual[symbol] = wsq_likely_flag();
    const bool is_corrected = rdz_code_rare(self.coder, self.actual->count > 0);

    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < job->built.segments.count && !status; i++) {
        rdz_wsq_scan *scan = &job->built.segments.items[i].scan;
        if (!scan->coefficient_count)
            continue;
        const int32_t *coefficients = tokens->items + tokens->coefficient_count;
        const size_t first = tokens->count;
        if (is_corrected)
            status = correct_scan(&self, coefficients, scan->coefficient_count);
        else
            tokens->count +=
                make_usual_tokens(coefficients, scan->coefficient_count, tokens->items + first);
        scan->token_count = tokens->count - first;
        tokens->coefficient_count += scan->coefficient_count;
    }
    return status;
}
