/* The first digest word of many stamps, for kernels and CPU lanes alike.
 *
 * A run changes only the state that enters the last block, and an ending only that block's words
 * (see stamp_layout.h). So all runs share one table of message schedules, a row for each ending,
 * and a run takes its first 13 steps once for all endings. That leaves a stamp 48 steps of MD5,
 * whose first word is settled three early, 67 of SHA-1 or 51 of SHA-256, with no schedule to
 * compute.
 *
 * `algorithm`, `balance` and `factor` must be constants once the functions are inlined. */
#ifndef WS_HASHES_STAMP_CORE_H
#define WS_HASHES_STAMP_CORE_H

#include "hashes/md5_core.h"
#include "hashes/sha1_core.h"
#include "hashes/sha256_core.h"
#include "hashes/stamp/stamp_layout.h"

/* A kernel keeps the table in shared memory and unrolls every step. A CPU's loops stay rolled, to
 * fit its cache of decoded instructions. */
#ifdef INTERLEAVE
#define STAMP_MAX_RUNS INTERLEAVE
#define STAMP_TABLE SHARED
#define STAMP_TURNS UNROLL
#define STAMP_LOADS_ARE_FREE 0
#else
#define STAMP_MAX_RUNS 8
#define STAMP_TABLE
#define STAMP_TURNS NO_UNROLL
#define STAMP_LOADS_ARE_FREE 1
#endif

typedef struct stamp_run {
    word v[8];   /* the variables as they reach the ending */
    word addend; /* the first word of the state that entered the last block */
} stamp_run;

/* Turns a big-endian word into the hash's order, or back. */
DEVICE word stamp_order(word x, int algorithm)
{
    return algorithm == STAMP_MD5 ? swap_bytes(x) : x;
}

/* What to add to "aaaa" so that it spells the low four nibbles of x. */
DEVICE word stamp_letters(word x)
{
    x = (x & 0xff) | (x & 0xff00) << 8;
    return (x | x << 4) & 0x0f0f0f0f;
}

DEVICE void stamp_compress(word state[8], word w[16], int algorithm)
{
    if (algorithm == STAMP_MD5)
        md5_compress(state, w);
    else if (algorithm == STAMP_SHA1)
        sha1_compress(state, w);
    else
        sha256_compress(state, w);
}

DEVICE void stamp_step(word v[8], int i, word input, int algorithm, int balance, u32 one)
{
    if (algorithm == STAMP_MD5)
        md5_step(v, i, input, balance != 0, one);
    else if (algorithm == STAMP_SHA1)
        sha1_step(v, i, input, balance != 0, one);
    else
        sha256_round(v, i, input, balance != 0, one);
}

/* `index` counts from the unit's first run. */
DEVICE void stamp_begin_run(stamp_run *run, const stamp_args *args, word index, int algorithm)
{
    const word low = index + args->run_low;
    const word high = ((word)(low < index) & 1) + args->run_high;
    word w[16];
    UNROLL
    for (int i = 0; i < 16; i++)
        w[i] = splat(args->run_block[i]);
    w[12] += stamp_order(stamp_letters(high >> 16), algorithm);
    w[13] += stamp_order(stamp_letters(high), algorithm);
    w[14] += stamp_order(stamp_letters(low >> 16), algorithm);
    w[15] += stamp_order(stamp_letters(low), algorithm);
    UNROLL
    for (int i = 0; i < 8; i++)
        run->v[i] = splat(args->midstate[i]);
    stamp_compress(run->v, w, algorithm);
    run->addend = run->v[0];
    UNROLL
    for (int i = 0; i < STAMP_ENDING_WORD; i++)
        stamp_step(run->v, i, splat(args->first_row[i]), algorithm, 0, 1);
}

/* How many items of that run lie in the unit. */
DEVICE u32 stamp_items_in_run(const stamp_args *args, u32 index)
{
    const u32 end = args->skipped + args->count, begin = index * STAMP_ENDINGS;
    if (begin >= end)
        return 0;
    return (end - begin < STAMP_ENDINGS ? end - begin : STAMP_ENDINGS) -
           (index == 0 ? args->skipped : 0);
}

/* Takes `factor` states through turns * period steps from `first`. The variables' names, and the
 * steps' functions and rotations, must be the same in each turn. */
DEVICE void stamp_steps(word v[][8], const stamp_args *args, const STAMP_TABLE u32 *row, int first,
                        int turns, int period, int algorithm, int balance, int factor)
{
    /* With a variable alone for its bound, clang does not unroll a loop. */
    STAMP_TURNS
    for (int turn = 0; turn < 6; turn++) {
        if (turn == turns)
            break;
        UNROLL
        for (int k = 0; k < 8; k++) {
            if (k >= period)
                continue;
            const int i = first + turn * period + k;
            const bool is_fixed = !STAMP_LOADS_ARE_FREE && algorithm == STAMP_MD5 &&
                                  md5_word_index(i) != STAMP_ENDING_WORD;
            const word input = splat(is_fixed ? args->first_row[i] : row[i]);
            /* Most of the first step is the same for all endings, if the compiler can see it. */
            UNROLL
            for (int s = 0; s < STAMP_MAX_RUNS; s++)
                if (s < factor)
                    stamp_step(v[s], first + k, input, algorithm,
                               first + k == STAMP_ENDING_WORD ? 0 : balance, args->one);
        }
    }
}

/* The first digest word of each of `factor` runs, with the ending whose row is given. */
DEVICE void stamp_first_words(word *words, const stamp_run *runs, const stamp_args *args,
                              const STAMP_TABLE u32 *row, int algorithm, int balance, int factor)
{
    word v[STAMP_MAX_RUNS][8];
    UNROLL
    for (int i = 0; i < STAMP_MAX_RUNS * 8; i++)
        if (i / 8 < factor)
            v[i / 8][i % 8] = runs[i / 8].v[i % 8];
    if (algorithm == STAMP_MD5) {
        stamp_steps(v, args, row, 13, 1, 3, algorithm, balance, factor);
        stamp_steps(v, args, row, 16, 4, 4, algorithm, balance, factor);
        stamp_steps(v, args, row, 32, 4, 4, algorithm, balance, factor);
        stamp_steps(v, args, row, 48, 3, 4, algorithm, balance, factor);
        stamp_steps(v, args, row, 60, 1, 1, algorithm, balance, factor);
    } else if (algorithm == STAMP_SHA1) {
        stamp_steps(v, args, row, 13, 1, 7, algorithm, balance, factor);
        stamp_steps(v, args, row, 20, 4, 5, algorithm, balance, factor);
        stamp_steps(v, args, row, 40, 4, 5, algorithm, balance, factor);
        stamp_steps(v, args, row, 60, 4, 5, algorithm, balance, factor);
    } else {
        stamp_steps(v, args, row, 13, 1, 3, algorithm, balance, factor);
        stamp_steps(v, args, row, 16, 6, 8, algorithm, balance, factor);
    }
    UNROLL
    for (int s = 0; s < STAMP_MAX_RUNS; s++)
        if (s < factor)
            words[s] = v[s][0] + runs[s].addend;
}

#if !defined(LANES) || LANES == 1

DEVICE void stamp_fill_row(STAMP_TABLE u32 *row, const stamp_args *args, u32 ending, int algorithm)
{
    u32 w[16];
    UNROLL
    for (int i = 0; i < 16; i++)
        w[i] = args->last_block[i];
    w[STAMP_ENDING_WORD] += stamp_order(stamp_letters(ending) << 8, algorithm);
    UNROLL
    for (int i = 0; i < 80; i++) {
        if (algorithm == STAMP_SHA1) {
            if (i >= 16)
                sha1_extend(w, i);
            row[i] = w[i % 16] + sha1_constant(i);
        } else if (algorithm == STAMP_SHA256 && i < 64) {
            if (i >= 16)
                sha256_extend(w, i, false, 1);
            row[i] = w[i % 16] + SHA256_K[i];
        } else if (i < 64) {
            row[i] = w[md5_word_index(i)] + MD5_K[i];
        }
    }
}

#endif

#endif
