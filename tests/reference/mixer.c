/* THE MIXER and COUNTS ALONE */
#include "adaptive.h"

static const uint64_t masks[12][4] = {{0, 0, 0, 0},
                                      {0x2001, 0, 0, 0},
                                      {0x380F803, 0, 0, 0},
                                      {0x807C1FC07, 0, 0, 0},
                                      {0x3E0FE1FC0F, 0, 0, 0},
                                      {0x1F07F1FF7FF3F, 0, 0, 0},
                                      {0x40000100208B, 0, 0x33, 0},
                                      {0x2001, 0, 0xFF, 0},
                                      {0x1007003, 0, 0, 0x1F},
                                      {0, 0x10, 0, 0},
                                      {0x7001, 0xBA, 0, 0},
                                      {0x1007003, 0x1FF, 0, 0}};

struct Mixer {
    int32_t pairs[12][65536][2];
    Int R[64], S[4][64], M[8][15], uses[8], uses_of_R;
    /* Of the current pixel. */
    Int sign[64], in[15], set, q, r, u;
    int32_t *pair[12];
};

Mixer *new_mixer(const Scene *s)
{
    Mixer *m = allocate(1, sizeof *m);
    for (Int set = 0; s->statistics && set < 8; set++)
        m->M[set][s->model.channel ? 12 : 4] = s->model.channel ? 65536 : 32768;
    return m;
}

static Int logarithm(Int n)
{
    Int k = 0;
    while (power(k + 1) <= n)
        k++;
    uint64_t a = (uint64_t)(n * power(31 - k));
    for (Int i = 0; i < 16; i++) {
        a = (a * a) >> 31;
        k *= 2;
        if (a >= (uint64_t)power(32)) {
            a >>= 1;
            k++;
        }
    }
    return shift(k * 45426, 24);
}

static Int limit(Int t)
{
    return clamp(t, -24576, 24576);
}

static Int contexts(const Scene *s)
{
    return s->model.channel ? 12 : 9;
}

static void find_pairs(Mixer *m, const Scene *s, Int c)
{
    const uint64_t K = 0x9E3779B97F4A7C15;
    Int near = 0, given = 0, place = 16 * mod(s->y, 16) + mod(c, 16);
    for (Int i = 0; i <= 7; i++)
        near += P(s, c - 1 - i, s->y) * power(i);
    for (Int r = 1; r <= 5; r++)
        for (Int d = -5; d <= 5; d++)
            near += P(s, c + d, s->y - r) * power(11 * r + 2 - d);
    for (Int r = -1; r <= 1; r++)
        for (Int d = -1; d <= 1; d++)
            given += B(s, c + d, s->y + r) * power(4 - 3 * d - r);
    uint64_t own = ((uint64_t)1 << 63) + (uint64_t)near;
    Int sum = 0;
    m->q = 2 * P(s, c, s->y - 1) + P(s, c - 1, s->y);
    for (Int i = 0; i < 64; i++) {
        m->sign[i] = 2 * (Int)(own >> i & 1) - 1;
        sum += (m->R[i] + m->S[m->q][i]) * m->sign[i];
    }
    m->r = limit(shift(wrap32(sum), 9));
    uint64_t lean = (uint64_t)clamp(shift(m->r, 10) + 16, 0, 31);
    for (Int k = 0; k < contexts(s); k++) {
        uint64_t h = ((own & masks[k][0]) + 1) * K;
        uint64_t rest = 1048576 * (lean & masks[k][3]) + 2048 * ((uint64_t)given & masks[k][1]) +
                        8 * ((uint64_t)place & masks[k][2]) + (uint64_t)s->awaiting;
        m->pair[k] = m->pairs[k][((h ^ (h >> 32) ^ rest) * K) >> 48];
    }
}

Int mixed(Mixer *m, const Scene *s, Int c, Int t)
{
    find_pairs(m, s, c);
    t = limit(t);
    Int z = shift(t, 3), sum = 0, seen = 0;
    m->in[0] = z;
    m->in[1] = 77;
    m->in[2] = shift(m->r, 3) - z;
    for (Int k = 0; k < contexts(s); k++) {
        Int n0 = m->pair[k][0], n1 = m->pair[k][1], n = n0 + n1;
        Int d = logarithm(3 * n1 + 1) - logarithm(3 * n0 + 1) - z;
        m->in[3 + k] = shift(d * (512 * n / (2 * n + 3)), 8);
        seen += k >= 3 && k <= 5 && n >= 3;
    }
    m->set = s->awaiting > 0 ? 3 + s->awaiting : seen;
    for (Int i = 0; i < 15; i++)
        sum += m->M[m->set][i] * m->in[i];
    m->u = limit(t + shift(sum, 13));
    return m->u;
}

void update_mixer(Mixer *m, Scene *s, Int c)
{
    Int *uses = &m->uses[m->set], *M = m->M[m->set], pixel = P(s, c, s->y);
    Int extra = 64000 * power(s->statistics);
    *uses = min(*uses + 1, extra);
    Int g = rounded(error_at(s, c, m->u) * (8 * power(s->statistics) + extra / (1000 + *uses)), 8);
    for (Int i = 0; i < 15; i++)
        M[i] = clamp(M[i] + rounded(g * m->in[i], 15), -power(18), power(18));
    m->uses_of_R = min(m->uses_of_R + 1, 240000);
    g = rounded(error_at(s, c, m->r) * (16 + 240000 / (3000 + m->uses_of_R)), 8);
    for (Int i = 0; i < 64; i++) {
        m->R[i] = wrap32(m->R[i] + g * m->sign[i]);
        m->S[m->q][i] = wrap32(m->S[m->q][i] + shift(g, 1) * m->sign[i]);
    }
    for (Int k = 0; k < contexts(s); k++) {
        int32_t *n = m->pair[k];
        n[pixel]++;
        if (n[0] + n[1] > 2047) {
            n[0] /= 2;
            n[1] /= 2;
        }
    }
    s->awaiting = s->awaiting > 0 && pixel != s->awaited ? s->awaiting % 4 + 1 : 0;
}

typedef struct {
    Int lean, n;
} Entry;

/* Appends columns first..last of a row as binary digits. */
static Int digits(Int number, Bitmap page, Int first, Int last, Int row)
{
    for (Int c = first; c <= last; c++)
        number = 2 * number + pixel_at(page, c, row);
    return number;
}

static void move_entry(Entry *entry, Int goal)
{
    entry->lean += shift((goal - entry->lean) * (power(17) / (2 * entry->n + 3)), 16);
    entry->n = min(entry->n + 1, 63);
}

void decode_by_counts(Code *code, Bitmap page)
{
    Entry *small = allocate(256, sizeof *small), *large = allocate(65536, sizeof *large);
    for (Int y = 0; y < page.height; y++)
        for (Int x = 0; x < page.width; x++) {
            Int i = digits(pixel_at(page, x, y - 2), page, x - 2, x + 2, y - 1);
            Int j = digits(2 * pixel_at(page, x, y - 4) + pixel_at(page, x, y - 3), page, x - 2,
                           x + 2, y - 2);
            j = digits(j, page, x - 2, x + 2, y - 1);
            Entry *s = &small[digits(i, page, x - 2, x - 1, y)],
                  *l = &large[digits(j, page, x - 4, x - 1, y)];
            Int t = s->lean + shift((l->lean - s->lean) * (65536 * l->n / (l->n + 6)), 16);
            Int pixel = 1 - bit(code, 32767 - 2 * shift(t, 7));
            set_pixel(page, x, y, pixel);
            move_entry(s, pixel ? power(21) - 1 : -power(21));
            move_entry(l, pixel ? power(21) - 1 : -power(21));
        }
}
