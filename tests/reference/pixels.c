/* THE PIXELS */
#include "adaptive.h"

/* What a pixel applies to the tables after its step. */
typedef struct {
    Int i, j, t, error;
    Choice choice;
} Update;

typedef struct {
    Code *code;
    Scene *scene;
    Flag stay[16][2], run[2][2], within[2][2], last[2][2];
    Int broken, near[16384], wide[32768], second_head[8][MOST_UNITS];
    Learner *learner;
    Mixer *mixer;
    Forecast *forecasts; /* of this row, oldest first, less those that were dropped */
    Int forecast_count;
} Walk;

static void fill_curve(Int *curve)
{
    uint64_t odds = 4228380000;
    for (Int k = 0; k < 1536; k++) {
        curve[k] = max(1, ((Int)odds * power(16) + power(31)) / (power(32) + (Int)odds));
        odds = (odds * 4162825044) >> 32;
    }
    require(curve[0] == 32512 && curve[100] == 2717 && curve[341] > 1 && curve[342] == 1,
            "the curve misses the values on the page");
}

static bool rows_above_are(const Scene *s, Int k, Int first, Int last)
{
    for (Int r = s->y - s->model.rows; r < s->y; r++)
        for (Int c = first; c <= last; c++)
            if (P(s, c, r) != k)
                return false;
    return true;
}

static bool is_blank(const Scene *s, Int x)
{
    const Model *m = &s->model;
    if (m->bare)
        return false;
    Int k = P(s, x - 1, s->y);
    for (Int c = x - m->radius; c < x; c++)
        if (P(s, c, s->y) != k)
            return false;
    return rows_above_are(s, k, x - m->radius, x + m->step + m->radius - 1);
}

static Int kind_of_blank(const Scene *s, Int x, Int k)
{
    bool left = !rows_above_are(s, k, x - 24, x - 1);
    bool right = !rows_above_are(s, k, x + s->model.step, x + s->model.step + 23);
    bool differs = false;
    for (Int r = s->y - 3; r <= s->y + 4; r++)
        if (s->model.channel && B(s, x, r) != k)
            differs = true;
    return k + 2 * left + 4 * right + 8 * differs;
}

static bool run_can_start(const Scene *s, Int x, Int k)
{
    return x % 32 == 0 && x + 32 <= s->page.width && rows_above_are(s, k, x - 12, x + 43);
}

static Int near_index(const Scene *s, Int f, Int c)
{
    Int i = 0;
    for (Int d = -2; d <= 2; d++)
        i = 2 * i + Q(s, f, c + d, 2);
    for (Int d = -2; d <= 3; d++)
        i = 2 * i + Q(s, f, c + d, 1);
    for (Int d = 3; d >= 1; d--)
        i = 2 * i + P(s, c - d, s->y) * (s->model.radius >= d);
    return i;
}

static Int wide_index(const Scene *s, Int f, Int c)
{
    Int h = 0, left = 0;
    for (Int r = 1; r <= 3; r++) {
        Int reach = r == 3 ? 2 : 3;
        for (Int d = -reach; d <= reach; d++)
            h += Q(s, f, c + d, r) * power(16 * r - 8 - d);
    }
    for (Int d = 4; d >= 1; d--)
        left = 2 * left + P(s, c - d, s->y);
    return (Int)(((uint64_t)h * 0x9E3779B97F4A7C15) >> 49) ^ left;
}

static Int rarer(const Scene *s, Int t)
{
    return s->curve[t >= 0 ? shift(t, 6) : -1 - shift(t, 6)];
}

Int error_at(const Scene *s, Int c, Int t)
{
    Int e = P(s, c, s->y) == (t >= 0) ? rarer(s, t) : 65536 - rarer(s, t);
    return P(s, c, s->y) ? e : -e;
}

static Update pixel(Walk *w, Int c, Int t)
{
    Scene *s = w->scene;
    Int f = w->forecasts[w->forecast_count - 1].x;
    Update update = {.i = near_index(s, f, c),
                     .j = wide_index(s, f, c),
                     .t = t,
                     .choice = choose_sets(s, f, c, t)};
    t += w->near[update.i] + w->wide[update.j];
    if (s->model.learns)
        t += learned(w->learner, s, update.choice);
    Int u = w->mixer ? mixed(w->mixer, s, c, t) : t;
    set_pixel(s->page, c, s->y, bit(w->code, 65536 - rarer(s, u)) ? u >= 0 : u < 0);
    update.error = error_at(s, c, t);
    if (w->mixer)
        update_mixer(w->mixer, s, c);
    if (s->model.learns && s->model.overlap)
        learn_from_pixel(w->learner, s, update.choice, update.error);
    return update;
}

static const Forecast *add_forecast(Walk *w, Int x)
{
    Forecast *forecast = &w->forecasts[w->forecast_count++];
    *forecast = make_forecast(w->scene, x);
    if (w->scene->model.learns)
        end_forecast(w->learner, w->scene, forecast);
    return forecast;
}

static Int logit_at(const Scene *s, const Forecast *forecast, Int c)
{
    Int node = 1;
    for (Int before = forecast->x; before < c; before++)
        node = 2 * node + P(s, before, s->y);
    return forecast->logit[node];
}

static Int mean_logit(const Walk *w, Int c)
{
    Int sum = 0, number = 0;
    for (Int k = 0; k < w->forecast_count; k++)
        if (w->forecasts[k].x > c - w->scene->model.step) {
            sum += logit_at(w->scene, &w->forecasts[k], c);
            number++;
        }
    require(number > 0, "no forecast reaches a pixel");
    return sum / number;
}

static Update fresh_pixel(Walk *w, Int c)
{
    const Scene *s = w->scene;
    const Values *activations = &add_forecast(w, c)->activations;
    Int *L = w->second_head[4 * Q(s, c, c, 1) + 2 * Q(s, c, c + 1, 1) + P(s, c - 1, s->y)];
    Int sum = 0;
    for (Int i = 0; i < activations->count; i++)
        sum += L[i] * activations->value[i];
    Update update = pixel(w, c, clamp16(mean_logit(w, c) + shift(sum, 21)));
    Int g = rounded(update.error * s->model.head_rate, 9);
    for (Int i = 0; i < activations->count; i++)
        L[i] = wrap32(L[i] + g * activations->value[i]);
    return update;
}

static void step(Walk *w, Int x, Int n)
{
    const Scene *s = w->scene;
    const Model *m = &s->model;
    Update updates[4];
    if (m->overlap) {
        for (Int k = 0; k < n; k++)
            if (k == 0 || !is_blank(s, x + k))
                updates[k] = fresh_pixel(w, x + k);
            else
                updates[k] = pixel(w, x + k, mean_logit(w, x + k));
    } else {
        const Forecast *forecast = add_forecast(w, x);
        for (Int k = 0; k < n; k++)
            updates[k] = pixel(w, x + k, logit_at(s, forecast, x + k));
    }
    Int sum = 0;
    for (Int k = 0; k < n; k++) {
        Update l = updates[k];
        sum += l.error * l.t;
        if (m->learns && !m->overlap)
            learn_from_pixel(w->learner, s, l.choice, l.error);
        w->near[l.i] = wrap16(w->near[l.i] + rounded(l.error * m->near_rate, 15));
        w->wide[l.j] = wrap16(w->wide[l.j] + rounded(l.error * m->wide_rate, 15));
    }
    learn_from_step(w->learner, sum);
}

static Int paint(Scene *s, Int x, Int n, Int k)
{
    for (Int c = x; c < x + n; c++)
        set_pixel(s->page, c, s->y, k);
    return n;
}

static bool breaks(const Scene *s, Int x, Int n, Int k)
{
    for (Int c = x; s->model.revised && s->model.channel && c < x + n; c++)
        if (B(s, c, s->y) != k)
            return true;
    return false;
}

static void start_flags(Walk *w)
{
    for (Int kind = 0; kind < 16; kind++)
        for (Int b = 0; b < 2; b++) {
            Int k = kind % 2;
            w->stay[kind][b] = w->run[k][b] = (Flag){{0, k || b ? 8 : 48}};
            w->within[k][b] = (Flag){{4, 16}};
            w->last[k][b] = (Flag){{32, 0}};
        }
}

/* Returns the number of pixels that it decoded from x on. */
static Int advance(Walk *w, Int x)
{
    Scene *s = w->scene;
    Int n = min(s->model.step, s->page.width - x);
    if (is_blank(s, x)) {
        Int k = P(s, x - 1, s->y);
        w->forecast_count = 0;
        if (run_can_start(s, x, k)) {
            if (flag(w->code, &w->run[k][breaks(s, x, 32, k)]))
                return paint(s, x, 32, k);
            if (s->model.revised)
                w->broken = x + 32;
        }
        Flag *f = x >= w->broken       ? w->stay[kind_of_blank(s, x, k)]
                  : x + n == w->broken ? w->last[k]
                                       : w->within[k];
        if (flag(w->code, &f[breaks(s, x, n, k)]))
            return paint(s, x, n, k);
        w->broken = 0;
        s->awaiting = 1;
        s->awaited = 1 - k;
    }
    step(w, x, n);
    return n;
}

void decode_pixels(Code *code, Scene *s)
{
    Walk *w = allocate(1, sizeof *w);
    w->code = code;
    w->scene = s;
    w->forecasts = allocate(s->page.width, sizeof *w->forecasts);
    w->learner = new_learner(s);
    w->mixer = s->statistics || (s->model.learns && (s->model.overlap || s->model.given_map))
                   ? new_mixer(s)
                   : NULL;
    if (s->model.revised)
        start_flags(w);
    fill_curve(s->curve);
    for (Int i = 0; i < 16384; i++)
        w->near[i] = s->model.table[i];
    s->block_counts = allocate((s->page.width + 7) / 8, sizeof *s->block_counts);
    for (s->y = 0; s->y < s->page.height; s->y++) {
        w->forecast_count = w->broken = 0;
        for (Int x = 0; x < s->page.width;)
            x += advance(w, x);
        s->finished++;
        learn_from_row(w->learner, s);
        if (!s->model.bare)
            count_finished_row(s);
    }
}
