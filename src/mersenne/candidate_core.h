/* From a row of a tile to its candidate, in a GPU thread or in CPU lanes. */
#ifndef WS_MERSENNE_CANDIDATE_CORE_H
#define WS_MERSENNE_CANDIDATE_CORE_H

#include "mersenne/factor_layout.h"

/* Two 96-bit numbers: the first candidate, and the step to the next. */
typedef struct progression {
    u32 first[3], step[3];
} progression;

typedef struct candidate {
    wide low, high; /* 64 bits, and 32 */
} candidate;

/* What a test leaves. `may_divide` is not 0 for every factor, and for few others. */
typedef struct residue {
    wide halves[2], may_divide;
} residue;

/* 2ab + c, modulo 2^96. */
DEVICE void twice_product(u32 out[3], u64 a, u64 b, u32 c)
{
    const u64 low = a * b;
    out[0] = (u32)low << 1 | c;
    out[1] = (u32)(low >> 31);
    out[2] = (u32)(multiply_high_u64(a, b) << 1 | low >> 63);
}

DEVICE progression make_progression(u64 exponent, u64 k)
{
    progression made;
    twice_product(made.first, exponent, k, 1);
    twice_product(made.step, exponent, CLASS_MODULUS, 0);
    return made;
}

DEVICE candidate candidate_at(const progression *from, limb row)
{
    const wide first = multiply_wide(row, splat_limb(from->step[0])) + from->first[0];
    const wide second =
        multiply_wide(row, splat_limb(from->step[1])) + from->first[1] + (first >> 32);
    candidate q;
    q.low = (first & 0xffffffff) | second << 32;
    q.high = (multiply_low(row, splat_limb(from->step[2])) + from->first[2] + (second >> 32)) &
             0xffffffff;
    return q;
}

/* The 64 bits of q from bit `from` up, where 0 <= from < 96. */
DEVICE wide candidate_bits(candidate q, u32 from)
{
    if (from == 0)
        return q.low;
    if (from < 64)
        return q.low >> from | q.high << (64 - from);
    return q.high >> (from - 64);
}

#endif
