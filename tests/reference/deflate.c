/* DEFLATE IN RECIPES, but for the codes. */
#include "recipe.h"
#include <string.h>
#include <zlib.h>

typedef struct {
    Int length, distance;
} Token;

typedef struct {
    Int to;
    Token match; /* of distance 0 if nothing is deferred */
} Deferral;

typedef struct {
    Int ahead, chain, nice, good, lazy;
} Writer;

static const Writer writers[21] = {
    {0, 0, 258, 0, 258},     {0, 4, 8, 0, 4},         {0, 8, 16, 0, 5},      {0, 32, 32, 0, 6},
    {1, 16, 16, 4, 4},       {1, 32, 32, 8, 16},      {1, 128, 128, 8, 16},  {1, 256, 128, 8, 32},
    {1, 1024, 258, 32, 128}, {1, 4096, 258, 32, 258}, {0, 1, 258, 0, 258},   {0, 6, 10, 0, 258},
    {0, 12, 14, 0, 258},     {0, 16, 30, 0, 258},     {1, 16, 30, 0, 30},    {1, 35, 65, 0, 65},
    {1, 100, 130, 0, 130},   {2, 300, 258, 0, 258},   {2, 600, 258, 0, 258}, {0, 128, 128, 0, 256},
    {1, 256, 128, 8, 32}};

static const Token literal = {1, 0};

typedef struct {
    Code *code;
    Deflate *kept;
    const uint8_t *D;
    Int N, F, p, o, searched, row, reach, shortest, start, review;
    Writer w;
    bool libdeflate, ng, *left_out;
    Int *same_hash, *same_short_hash; /* the position before each that has it, or -1 */
    Deferral deferred, proposed;
    Huffman literals, distances;
} Piece;

static Int hash(const Piece *s, Int q, bool is_short)
{
    Int a = s->D[q], b = s->D[q + 1], c = s->D[q + 2];
    if (!s->libdeflate && !s->ng)
        return s->kept->writer & 64 ? (a << 12 ^ b << 6 ^ c) % power(16)
                                    : (a << 10 ^ b << 5 ^ c) % power(15);
    Int d = is_short ? 0 : s->D[q + 3];
    return (Int)((uint64_t)(a + (b << 8) + (c << 16) + (d << 24)) *
                     (uint64_t)(s->ng ? 0x9E3779B1 : 0x1E35A7BD) % (uint64_t)power(32) >>
                 (16 + is_short));
}

static Int *link_hashes(const Piece *s, bool is_short)
{
    Int *before = allocate(s->N, sizeof *before), *after_last = allocate(power(16), sizeof(Int));
    for (Int q = 0; q + 3 + (s->libdeflate || s->ng) <= s->N; q++) {
        before[q] = after_last[hash(s, q, is_short)] - 1;
        after_last[hash(s, q, is_short)] = q + 1;
    }
    return before;
}

/* The next place for q after `place`, or -1. */
static Int next_place(const Piece *s, const Int *before, Int q, Int place)
{
    do
        place = before[place];
    while (place >= 0 && s->left_out[place]);
    return q - place <= s->reach ? place : -1;
}

static Token search(Piece *s, Int q, Int least, Int chain, Int nice)
{
    Int most = min(258, s->N - q), place;
    Token best = literal;
    s->searched = max(s->searched, q);
    if (most < max(least, s->ng ? 4 : s->libdeflate ? 5 : 0))
        return best;
    if (s->libdeflate && least == 3) {
        least = 4;
        place = next_place(s, s->same_short_hash, q, q);
        if (place >= 0 && memcmp(s->D + place, s->D + q, 3) == 0)
            best = (Token){3, q - place};
    }
    for (place = q; chain-- > 0 && (place = next_place(s, s->same_hash, q, place)) >= 0;) {
        Int n = 0;
        while (n < most && s->D[place + n] == s->D[q + n])
            n++;
        if (n >= least) {
            best = (Token){n, q - place};
            least = n + 1;
            if (n >= nice)
                break;
        }
    }
    return best;
}

static void set_shortest(Piece *s, const Int counts[256], Int more_than)
{
    Int kinds = 0;
    for (Int i = 0; i < 256; i++)
        kinds += counts[i] > more_than;
    s->shortest = 9 - (kinds >= 6) - (kinds >= 8) - (kinds >= 10) - (kinds >= 16) - (kinds >= 45) -
                  (kinds >= 80);
    s->shortest = min(s->shortest, s->row == 11 ? 5 : s->row == 12 ? 7 : 9);
}

static void review(Piece *s)
{
    Int literals = 0;
    for (Int i = 0; i < 256; i++)
        literals += s->literals.count[i];
    set_shortest(s, s->literals.count, literals >> 10);
    s->review += s->p - s->start;
}

static Int log_of(Int d)
{
    return d > 1 ? 1 + log_of(d / 2) : 0;
}

static Int fed(const Piece *s, Int q)
{
    return min(s->N, (q + 261 + s->F) / s->F * s->F);
}

static Token medium(Piece *s, Token m)
{
    Int p = s->p;
    s->proposed = (Deferral){0};
    if (fed(s, s->o) - s->o > 262 && fed(s, s->o) - p < 262) {
        m = search(s, p, s->shortest, 1, s->w.nice);
        if (m.distance != 1)
            return literal;
    } else if (!m.distance) {
        m = search(s, p, s->shortest, s->w.chain, s->w.nice);
    }
    while (m.distance && m.length <= 256 && fed(s, p) - p > 262) {
        Int q = p + m.length, start = q;
        Token n = search(s, q, s->shortest, s->w.chain, s->w.nice), g = n;
        if (!n.distance)
            break;
        for (; start > p && g.length < 256 && start - g.distance > 1 &&
               s->D[start - 1] == s->D[start - 1 - g.distance];
             start--)
            g.length++;
        if (start > p) {
            s->proposed = start > p + 1 ? (Deferral){q, n} : (Deferral){start, g};
            return start > p + 1 ? m : literal;
        }
        m = g;
    }
    return m;
}

static Token predict(Piece *s)
{
    Writer w = s->w;
    Token m = s->deferred.match;
    s->proposed = s->deferred;
    if (m.distance && s->deferred.to > s->p)
        return literal;
    if (s->row == 19)
        return medium(s, m);
    if (!m.distance) {
        if (s->libdeflate && w.ahead > 0 && s->p >= s->review)
            review(s);
        m = search(s, s->p, s->shortest, w.chain, w.nice);
        Int far = s->libdeflate ? (w.ahead ? 8192 : 4096) : (w.ahead ? 4096 : 32768);
        if (m.length == 3 && m.distance > far)
            m = literal;
    }
    for (Int k = 1; m.distance && m.length < w.lazy && k <= w.ahead; k++) {
        Token n = s->libdeflate ? search(s, s->p + k, m.length, w.chain >> k, w.nice)
                                : search(s, s->p + 1, m.length + 1,
                                         m.length >= w.good ? w.chain / 4 : w.chain, w.nice);
        Int gain = 4 * (n.length - m.length) + log_of(m.distance) - log_of(n.distance);
        if (n.distance && (!s->libdeflate || gain > 4 * k - 2)) {
            s->proposed = (Deferral){s->p + k, n};
            return literal;
        }
    }
    s->proposed = (Deferral){0};
    return m;
}

static Token correct(Piece *s, Token t)
{
    Deflate *kept = s->kept;
    if (t.distance && flag(s->code, &kept->LITERAL))
        return literal;
    if (!t.distance || !flag(s->code, &kept->SAME_LENGTH)) {
        Int i = 1;
        while (i < 256)
            i = 2 * i + flag(s->code, &kept->LENGTH[i]);
        t.length = i - 253;
    }
    Token m = search(s, s->p, t.length, s->libdeflate && t.length == 3 ? 0 : 4096, t.length);
    t.distance = m.distance && flag(s->code, &kept->NEAREST) ? m.distance : 1 + bits(s->code, 15);
    return t;
}

/* A symbol of RFC 1951, with its extra bits. */
typedef struct {
    Int symbol, extra, n;
} Symbol;

static Symbol length_symbol(Int length)
{
    Symbol s = {257, length - 3, 0};
    for (; s.extra >= power(s.n); s.n = max(0, (s.symbol - 261) / 4)) {
        s.extra -= power(s.n);
        s.symbol++;
    }
    return length == 258 ? (Symbol){285, 0, 0} : s;
}

static Symbol distance_symbol(Int distance)
{
    Symbol s = {0, distance - 1, 0};
    for (; s.extra >= power(s.n); s.n = max(0, s.symbol / 2 - 1)) {
        s.extra -= power(s.n);
        s.symbol++;
    }
    return s;
}

static Int read_tokens(Piece *s, Token *tokens)
{
    Deflate *kept = s->kept;
    s->literals = (Huffman){.size = 288, .count[256] = 1};
    s->distances = (Huffman){.size = 32};
    Int count = 0, seen[256] = {0};
    for (Int q = s->p; q < min(s->N, s->p + 4096); q++)
        seen[s->D[q]] = 1;
    if (s->libdeflate)
        set_shortest(s, seen, 0);
    s->start = s->p;
    s->review = s->p + 10000;
    while (s->p < s->N && !flag(s->code, &kept->END[count == kept->usual])) {
        Token guess = predict(s), t = guess;
        if (!flag(s->code, &kept->HIT[clamp(guess.length - 2, 0, 3)]))
            t = correct(s, guess);
        bool hit = t.length == guess.length && t.distance == guess.distance;
        s->deferred = hit ? s->proposed : (Deferral){0};
        require(s->p + t.length <= s->N, "a match passes the end");
        for (Int q = s->p; s->w.ahead == 0 && t.length > s->w.lazy && q < s->p + t.length - s->ng;
             q++)
            s->left_out[q] |= q > s->searched;
        s->literals.count[t.distance ? length_symbol(t.length).symbol : s->D[s->p]]++;
        if (t.distance)
            s->distances.count[distance_symbol(t.distance).symbol]++;
        tokens[count++] = t;
        s->o = s->p;
        s->p += t.length;
    }
    return count;
}

static void fix_codes(Piece *s)
{
    for (Int i = 0; i < 288; i++) {
        s->literals.length[i] = i < 144 || i >= 280 ? 8 : i < 256 ? 9 : 7;
        s->distances.length[i] = 5;
    }
    assign_words(&s->literals);
    assign_words(&s->distances);
}

/* All of a block of type 1 or 2 after its first three bits. */
static Output read_block(Piece *s, Token *tokens)
{
    Output out = {0};
    Int q = s->p, count = read_tokens(s, tokens);
    if (s->kept->type == 2)
        read_codes(s->code, &s->kept->codes, s->libdeflate, &s->literals, &s->distances, &out);
    else
        fix_codes(s);
    if (s->p < s->N)
        s->kept->usual = count;
    for (Int i = 0; i < count; q += tokens[i++].length) {
        if (!tokens[i].distance) {
            put_symbol(&out, &s->literals, s->D[q]);
            continue;
        }
        Symbol length = length_symbol(tokens[i].length);
        Symbol distance = distance_symbol(tokens[i].distance);
        put_symbol(&out, &s->literals, length.symbol);
        put_low(&out, length.extra, length.n);
        put_symbol(&out, &s->distances, distance.symbol);
        put_low(&out, distance.extra, distance.n);
    }
    put_symbol(&out, &s->literals, 256);
    return out;
}

static Output read_stored(Piece *s)
{
    Output out = {0};
    Int n = fix(s->code, &s->kept->STORED, min(s->N - s->p, 65535), 16);
    require(s->p + n <= s->N, "a stored block passes the end");
    put_low(&out, n, 16);
    put_low(&out, 65535 - n, 16);
    put_bytes(&out, s->D + s->p, n);
    s->o = s->p += n;
    s->deferred = (Deferral){0};
    return out;
}

static Piece *start_piece(Code *code, Deflate *kept, Data data)
{
    Piece *s = allocate(1, sizeof *s);
    *s = (Piece){.code = code, .kept = kept, .D = data.D, .N = data.N, .row = kept->writer % 32};
    require(s->row <= 20, "unknown writer");
    s->w = writers[s->row];
    s->ng = s->row >= 19;
    s->libdeflate = s->row >= 11 && !s->ng;
    s->F = kept->writer & 64 ? data.N : data.S;
    Int window = power(8 + (kept->header >> 12));
    window = window > 32768 || s->N <= window ? 32768 : window;
    s->reach = s->libdeflate ? 32767 : s->row == 10 ? 1 : window - 263;
    s->shortest = kept->writer & 32 ? 6 : 3 + s->ng;
    s->left_out = allocate(s->N, sizeof *s->left_out);
    s->left_out[0] = !s->libdeflate || s->N < 4 || bits_at(s->D, 0, 32) != 0;
    s->same_hash = link_hashes(s, false);
    s->same_short_hash = link_hashes(s, true);
    return s;
}

void pack_deflate(Code *code, Deflate *kept, Data data, Output *out)
{
    if (!kept->started)
        *kept = (Deflate){.started = true, .header = 0x789C, .type = 2};
    kept->header = fix(code, &kept->HEADER, kept->header, 16);
    put(out, kept->header, 16);
    kept->writer = fix(code, &kept->WRITER, kept->writer, 7);
    Piece *s = start_piece(code, kept, data);
    Token *tokens = allocate(data.N, sizeof *tokens);
    for (bool last = false; !last;) {
        kept->type = fix(code, &kept->TYPE, kept->type, 2);
        require(kept->type <= 2, "bad type of a block");
        Output block = kept->type == 0 ? read_stored(s) : read_block(s, tokens);
        last = s->p == s->N && flag(code, &kept->LAST);
        put_low(out, last + 2 * kept->type, 3);
        put_low(out, 0, kept->type == 0 ? mod(-out->bits, 8) : 0);
        for (Int i = 0; i < block.bits; i++)
            put_low(out, block.data[i / 8] >> i % 8, 1);
    }
    put_low(out, 0, mod(-out->bits, 8));
    put(out, (Int)adler32_z(1, data.D, (size_t)data.N), 32);
}
