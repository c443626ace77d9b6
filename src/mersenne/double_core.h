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

/* A number on its way to being reduced: upper + rest + fine + a * b - q_low * q.lo. */
typedef struct partial {
    real upper, q_low;
    real rest, fine; /* two parts of what rounding left out of `upper` */
    real a, b;
} partial;

/* Takes the high digit of the quotient out of product + *middle. The first carries minus the offset
 * and the second plus it, which keeps sums with either on one coarse grid. Leaves the coarse part
 * of what remains in *middle, and returns the fine. */
DEVICE real take_high_digit(real *middle, real product, const double_modulus *m,
                            const power_args *args)
{
    const real q_high =
        fused(product, m->inverse, m->rounder) - real_argument(args->round_quotient);
    const real left = fused(-q_high, m->hi, product), coarse = fused(-q_high, m->lo, left);
    *middle += coarse;
    return fused(-q_high, m->lo, left - coarse);
}

DEVICE void take_low_digit(partial *p, real middle, const double_modulus *m)
{
    p->q_low = fused(middle, m->inverse, splat_real(ROUND_TO_INTEGER)) - ROUND_TO_INTEGER;
    p->upper = fused(-p->q_low, m->hi, middle);
}

/* Sums the terms into hi and lo. Without `is_square`, rest, a and b are absent. */
DEVICE pair settle(const partial *p, bool is_square, const double_modulus *m,
                   const power_args *args, bool is_wide)
{
    const real rounder = real_argument(args->round_high);
    pair x;
    if (is_wide) {
        const real base = p->upper + (is_square ? p->rest + p->fine : p->fine) + rounder;
        const real first = is_square ? fused(p->a, p->b, base) : base;
        const real second = fused(-p->q_low, m->lo, first);
        x.hi = second - rounder;
        x.lo = fused(-p->q_low, m->lo, first - second);
        if (is_square)
            x.lo += fused(p->a, p->b, base - first);
    } else {
        const real small = is_square ? fused(p->a, p->b, p->rest) + p->fine : p->fine;
        const real lower = fused(-p->q_low, m->lo, small), carry = (lower + rounder) - rounder;
        x.hi = p->upper + carry;
        x.lo = lower - carry;
    }
    return x;
}

DEVICE partial begin_square(pair x, bool doubles, const double_modulus *m, const power_args *args)
{
    const real twice_hi = x.hi + x.hi, hi = doubles ? twice_hi : x.hi;
    const real product = fused(hi, x.hi, -real_argument(args->offset));
    const real error = fused(hi, x.hi, -product);
    partial p;
    p.a = doubles ? x.lo + x.lo : x.lo;
    p.b = x.lo;
    real middle = fused(twice_hi, p.a, error);
    p.rest = fused(twice_hi, p.a, error - middle);
    p.fine = take_high_digit(&middle, product, m, args);
    take_low_digit(&p, middle, m);
    return p;
}

DEVICE pair square_doubles(pair x, bool doubles, const double_modulus *m, const power_args *args,
                           bool is_wide)
{
    const partial p = begin_square(x, doubles, m, args);
    return settle(&p, true, m, args, is_wide);
}

DEVICE pair start_doubles(const double_modulus *m, const power_args *args, bool is_wide)
{
    real middle = real_argument(args->start_middle);
    partial p;
    p.fine = splat_real(0);
    if (args->start_has_high_digit)
        p.fine = take_high_digit(&middle, real_argument(args->start_product), m, args);
    take_low_digit(&p, middle, m);
    return settle(&p, false, m, args, is_wide);
}

/* A last squaring that leaves `upper` large cannot leave 1 or -1, and is dropped half done. */
DEVICE void finish_doubles(residue *out, pair x, const double_modulus *m, const power_args *args,
                           bool is_wide)
{
    out->may_divide = splat_wide(0);
    if (args->ends_with_doubling) {
        const partial p = begin_square(x, true, m, args);
        const wide is_small =
            (wide)((bits_of_real(p.upper) >> 32 & 0x7fffffff) <= args->most_unsettled >> 32);
        if (!any_lane(is_small | out->is_wanted))
            return;
        x = settle(&p, true, m, args, is_wide);
    }
    out->halves[0] = bits_of_real(x.lo);
    out->halves[1] = bits_of_real(x.hi);
    out->may_divide = (wide)(x.hi + x.lo == splat_real(args->target));
}

/* `count` candidates at once, so that their chains of dependent operations interleave. */
DEVICE void power_in_doubles(residue *out, const candidate *q, int count, const power_args *args,
                             bool is_wide)
{
    double_modulus m[MAX_INTERLEAVE];
    pair x[MAX_INTERLEAVE];
    UNROLL
    for (int i = 0; i < count; i++) {
        m[i] = make_double_modulus(q[i], args, is_wide);
        x[i] = start_doubles(&m[i], args, is_wide);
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
    for (int i = 0; i < count; i++)
        finish_doubles(&out[i], x[i], &m[i], args, is_wide);
}

#endif
