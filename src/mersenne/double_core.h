/* 2^p mod q in two doubles, for devices with fast FP64. docs/arithmetic.md has the bounds.
 *
 * A value is hi + lo, both signed, where hi is a multiple of 2^split. Adding a large constant to a
 * product rounds it to a known grid, and a second fused multiply-add recovers exactly what that
 * dropped. The quotient by q comes in two digits, each from one multiplication by 1 / q. Results
 * are congruent and about q / 2 in size at most, not fully reduced.
 *
 *   narrow   2^60 < q < 2^76, split 26. The low terms sum exactly in one double: 23 operations.
 *   wide     up to 2^94, split 49 below the top bit. The low terms are split too: 27 operations.
 *
 * A doubling costs one more. The compiler must neither contract nor reorder. */
#ifndef WS_MERSENNE_DOUBLE_CORE_H
#define WS_MERSENNE_DOUBLE_CORE_H

#include "mersenne/candidate_core.h"

#define ROUND_TO_INTEGER 0x1.8p52
#define BITS_OF_2_TO_52 ((u64)0x433 << 52)

typedef struct pair {
    real hi, lo;
} pair;

typedef struct double_modulus {
    real hi, lo, inverse;
    real rounder; /* round_quotient, plus what the offset takes from the quotient */
} double_modulus;

DEVICE real real_argument(u64 bits)
{
    return real_from_bits(splat_wide(bits));
}

DEVICE double_modulus make_double_modulus(candidate q, const power_args *args, bool is_wide)
{
    const u32 split = is_wide ? args->split : NARROW_SPLIT;
    const u64 half_unit = (u64)1 << (split - 1);
    const wide high = ((q.low >> (split - 1) | q.high << (65 - split)) + 1) >> 1;
    const wide low = (q.low + half_unit) & (2 * half_unit - 1);
    double_modulus m;
    m.hi = real_from_bits(high | args->high_magic) - real_argument(args->high_magic);
    m.lo = real_from_bits(low | BITS_OF_2_TO_52) - real_argument(args->low_magic);
    m.inverse = reciprocal(m.hi + m.lo);
    m.rounder = keep_real(
        fused(real_argument(args->offset), m.inverse, real_argument(args->round_quotient)));
    return m;
}

/* Reduces product + middle + rest + a * b. `product` carries minus the offset and `middle` plus it,
 * which keeps sums with either on one coarse grid. Without `has_rest`, rest, a and b are 0. */
DEVICE pair reduce_doubles(real product, real middle, real rest, real a, real b, bool has_rest,
                           const double_modulus *m, const power_args *args, bool is_wide)
{
    const real q_high =
        fused(product, m->inverse, m->rounder) - real_argument(args->round_quotient);
    const real left = fused(-q_high, m->hi, product);
    const real coarse = fused(-q_high, m->lo, left), fine = fused(-q_high, m->lo, left - coarse);
    middle += coarse;

    const real q_low = fused(middle, m->inverse, splat_real(ROUND_TO_INTEGER)) - ROUND_TO_INTEGER;
    const real upper = fused(-q_low, m->hi, middle), rounder = real_argument(args->round_high);
    pair x;
    if (is_wide) {
        const real base = upper + (has_rest ? rest + fine : fine) + rounder;
        const real first = has_rest ? fused(a, b, base) : base,
                   second = fused(-q_low, m->lo, first);
        x.hi = second - rounder;
        x.lo = fused(-q_low, m->lo, first - second);
        if (has_rest)
            x.lo += fused(a, b, base - first);
    } else {
        const real lower = fused(-q_low, m->lo, has_rest ? fused(a, b, rest) + fine : fine);
        const real carry = (lower + rounder) - rounder;
        x.hi = upper + carry;
        x.lo = lower - carry;
    }
    return x;
}

DEVICE pair square_doubles(pair x, bool doubles, const double_modulus *m, const power_args *args,
                           bool is_wide)
{
    const real twice_hi = x.hi + x.hi;
    const real hi = doubles ? twice_hi : x.hi, lo = doubles ? x.lo + x.lo : x.lo;
    const real product = fused(hi, x.hi, -real_argument(args->offset));
    const real error = fused(hi, x.hi, -product);
    const real middle = fused(twice_hi, lo, error), rest = fused(twice_hi, lo, error - middle);
    return reduce_doubles(product, middle, rest, lo, x.lo, true, m, args, is_wide);
}

/* `count` candidates at once, so that their chains of dependent operations interleave. */
DEVICE void power_in_doubles(residue *out, const candidate *q, int count, const power_args *args,
                             bool is_wide)
{
    const real zero = splat_real(0);
    double_modulus m[MAX_INTERLEAVE];
    pair x[MAX_INTERLEAVE];
    UNROLL
    for (int i = 0; i < count; i++) {
        m[i] = make_double_modulus(q[i], args, is_wide);
        x[i] = reduce_doubles(real_argument(args->start_product), real_argument(args->start_error),
                              zero, zero, zero, false, &m[i], args, is_wide);
    }
    /* The closing 1 ends the last run of plain squarings, so those need only one test each. */
    for (u64 doublings = args->doublings;;) {
        NO_UNROLL
        for (; !(doublings >> 63); doublings <<= 1) {
            UNROLL
            for (int i = 0; i < count; i++)
                x[i] = square_doubles(x[i], false, &m[i], args, is_wide);
        }
        doublings <<= 1;
        if (doublings == 0)
            break;
        UNROLL
        for (int i = 0; i < count; i++)
            x[i] = square_doubles(x[i], true, &m[i], args, is_wide);
    }
    UNROLL
    for (int i = 0; i < count; i++) {
        out[i].halves[0] = bits_of_real(x[i].lo);
        out[i].halves[1] = bits_of_real(x[i].hi);
        out[i].may_divide = (wide)(x[i].hi + x[i].lo == splat_real(args->target));
    }
}

#endif
