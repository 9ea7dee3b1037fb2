/* GREY PAGES: Curves. */
#include "curves.h"
#include "fields.h"

static Int D[513], both_halves[1025], *const S = both_halves + 512, L[512];

void make_curves(void)
{
    for (Int i = 0, sum = 0; i <= 512; i++) {
        D[i] = i ? shift(D[i - 1] * 1040706261, 30) : power(30);
        S[-i] = D[i] * power(30) / (power(30) + D[i]);
        S[i] = power(30) - S[-i];
        if (i < 512)
            L[i] = shift(sum, 10);
        sum += power(21) / (1025 + 2 * i);
    }
}

Int decay(Int a)
{
    return D[min(shift(a, 5), 512)];
}

Int logarithm(Int a)
{
    Int e = length(a) - 1;
    require(e >= 0, "the logarithm of 0");
    return 710 * e + L[shift(512 * a, e) - 512];
}

Int logistic(Int z)
{
    Int i = shift(z, 11);
    return S[i] + shift((S[i + 1] - S[i]) * mod(z, 2048), 11);
}

Int logistic_entry(Int i)
{
    return S[i];
}
