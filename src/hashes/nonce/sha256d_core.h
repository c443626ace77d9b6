/* SHA-256 of SHA-256 of a block header, as far as its top word, for kernels and CPU lanes alike.
 *
 * The host has done all that comes before the nonce, the unrolled loops let the compiler fold the
 * padding, and the top word is settled three rounds before the end. That leaves 60 + 61 rounds. */
#ifndef WS_HASHES_SHA256D_CORE_H
#define WS_HASHES_SHA256D_CORE_H

#include "hashes/nonce/nonce_layout.h"
#include "hashes/sha256_core.h"

/* Bit i is set if message word i depends on the nonce. */
#define FIRST_HASH_VARYING (~(u64)0x3fff7)
#define SECOND_HASH_VARYING (~(u64)0xff00)

/* Rounds first .. end - 1, where w holds the message up to word `known`. Only sums of varying words
 * are moved to the multiplier, since the compiler cannot fold a moved sum. */
DEVICE void sha256d_rounds(word v[8], word w[16], int first, int end, int known, u64 varying,
                           bool move, u32 one)
{
    UNROLL
    for (int i = 0; i < 64; i++) {
        if (i < first || i >= end) /* with these as its bounds, clang does not unroll the loop */
            continue;
        if (i >= known) {
            const bool all_vary =
                varying >> (i - 16) & varying >> (i - 15) & varying >> (i - 7) & 1;
            sha256_extend(w, i, move && all_vary, one);
        }
        const word k = splat(SHA256_K[i]);
        const word input =
            move && varying >> i & 1 ? add_literal_on_multiplier(k, w[i % 16], one) : k + w[i % 16];
        sha256_round(v, i, input, move && i >= first + 4, one);
    }
}

DEVICE word sha256d_top_word(const nonce_args *args, word nonce, bool move)
{
    word v[8], w[16];
    w[0] = splat(args->extended[0]);
    w[1] = splat(args->extended[1]);
    w[2] = splat(args->header[18]);
    w[3] = swap_bytes(nonce);
    sha256_pad(w, 4, 80);
    /* Round 3 adds its message word to the two variables that it changes. */
    UNROLL
    for (int i = 0; i < 8; i++)
        v[i] = i % 4 == 0 ? w[3] + args->early[i] : splat(args->early[i]);
    sha256d_rounds(v, w, 4, 64, 18, FIRST_HASH_VARYING, move, args->one);

    UNROLL
    for (int i = 0; i < 8; i++)
        w[i] = v[i] + args->midstate[i];
    sha256_pad(w, 8, 32);
    sha256_start(v);
    sha256d_rounds(v, w, 0, 61, 16, SECOND_HASH_VARYING, move, args->one);
    return swap_bytes(v[7] + SHA256_START[7]);
}

#endif
