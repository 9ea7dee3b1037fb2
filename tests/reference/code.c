/* THE ARITHMETIC CODE */
#include "code.h"

static Int next_byte(Code *code)
{
    Int at = code->payload.at++;
    return at < code->payload.size ? code->payload.data[at] : 0;
}

Code start_code(Bytes payload)
{
    Code code = {payload, power(32) - 1, 0};
    for (int i = 0; i < 4; i++)
        code.value = 256 * code.value + next_byte(&code);
    return code;
}

void finish_code(const Code *code)
{
    require(code->payload.at == code->payload.size + 3 && code->value < power(24),
            "the arithmetic code has the wrong length");
}

void widen(Code *code)
{
    while (code->range < power(24)) {
        code->range *= 256;
        code->value = mod(256 * code->value + next_byte(code), power(32));
    }
}

Int bit(Code *code, Int chance)
{
    Int split = shift(code->range * chance, 16);
    Int b = code->value < split;
    if (b) {
        code->range = split;
    } else {
        code->range -= split;
        code->value -= split;
    }
    widen(code);
    return b;
}

Int bits(Code *code, Int n)
{
    Int number = 0;
    for (Int i = 0; i < n; i++)
        number = 2 * number + bit(code, 32768);
    return number;
}

Int rare(Code *code)
{
    return bit(code, 4096);
}

Int signed_number(Code *code, Int k)
{
    Int m = 0;
    for (; k < 25 && bits(code, 1); k++)
        m += power(k);
    m += bits(code, k);
    return m > 0 && bits(code, 1) ? -m : m;
}

Int flag(Code *code, Flag *counts)
{
    Int *n = counts->n;
    Int b = bit(code, max(1, (2 * n[1] + 1) * 32768 / (n[0] + n[1] + 1)));
    n[b]++;
    if (n[b] == 32768) {
        n[0] /= 2;
        n[1] /= 2;
    }
    return b;
}
