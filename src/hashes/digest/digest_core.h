/* MD5, SHA-1 and SHA-256 behind one set of functions, in which `ways` independent blocks take turns
 * of a few steps each. Include dialect.cl or lanes.h first.
 *
 * A GPU keeps every way in registers, so there the turns are unrolled. A CPU overlaps one turn with
 * the next by itself, and there one copy of the code serves every factor. */
#ifndef WS_HASHES_DIGEST_CORE_H
#define WS_HASHES_DIGEST_CORE_H

#include "hashes/md5_core.h"
#include "hashes/sha1_core.h"
#include "hashes/sha256_core.h"

#ifdef LANES
#define MAX_WAYS 8
#define EACH_WAY \
    NO_UNROLL    \
    for (int way = 0; way < ways; way++)
#else
#define MAX_WAYS INTERLEAVE
#define EACH_WAY \
    UNROLL       \
    for (int way = 0; way < ways; way++)
#endif

/* An algorithm is known by the number of words in its digest. */
#define MD5_WORDS 4
#define SHA1_WORDS 5
#define SHA256_WORDS 8

DEVICE u32 digest_start(int words, int i)
{
    return words == MD5_WORDS    ? MD5_START[i]
           : words == SHA1_WORDS ? SHA1_START[i]
                                 : SHA256_START[i];
}

/* Between a little-endian word of text or digest, and the algorithm's own order. */
DEVICE word digest_order(int words, word x)
{
    return words == MD5_WORDS ? x : swap_bytes(x);
}

/* Where the last block has the length in bits, which for us fits in one word. */
DEVICE int digest_length_word(int words)
{
    return words == MD5_WORDS ? 14 : 15;
}

/* The blocks that end a message, with its padding. */
DEVICE u32 digest_padded_blocks(u32 bytes)
{
    return (bytes + 8) / 64 + 1;
}

DEVICE void md5_ways(word v[][8], word w[][16], int ways)
{
    UNROLL
    for (int first = 0; first < 64; first += 4) {
        EACH_WAY
        {
            UNROLL
            for (int k = 0, i = first; k < 4; k++, i++)
                md5_step(v[way], i, w[way][md5_word_index(i)] + MD5_K[i], false, 1);
        }
    }
}

DEVICE void sha1_ways(word v[][8], word w[][16], int ways)
{
    UNROLL
    for (int first = 0; first < 80; first += 5) {
        EACH_WAY
        {
            UNROLL
            for (int k = 0, i = first; k < 5; k++, i++) {
                if (i >= 16)
                    sha1_extend(w[way], i);
                sha1_step(v[way], i, w[way][i % 16] + sha1_constant(i), false, 1);
            }
        }
    }
}

DEVICE void sha256_ways(word v[][8], word w[][16], int ways)
{
    NO_UNROLL
    for (int round = 0; round < 64; round += 16) {
        UNROLL
        for (int first = 0; first < 16; first += 4) {
            EACH_WAY
            {
                UNROLL
                for (int k = 0, i = first; k < 4; k++, i++)
                    sha256_round(v[way], i, w[way][i] + SHA256_K[round + i], false, 1);
            }
        }
        if (round == 48)
            break;
        EACH_WAY
        {
            UNROLL
            for (int i = 0; i < 16; i++)
                sha256_extend(w[way], i, false, 1);
        }
    }
}

/* Absorbs a block into each state, and uses up w. A way whose `keep` is all ones, not zero,
 * stays as it was. keep may be NULL. */
DEVICE void digest_compress(word state[][8], word w[][16], const word *keep, int words, int ways)
{
    word v[MAX_WAYS][8];
    EACH_WAY
    {
        UNROLL
        for (int i = 0; i < words; i++)
            v[way][i] = state[way][i];
    }
    if (words == MD5_WORDS)
        md5_ways(v, w, ways);
    else if (words == SHA1_WORDS)
        sha1_ways(v, w, ways);
    else
        sha256_ways(v, w, ways);
    EACH_WAY
    {
        UNROLL
        for (int i = 0; i < words; i++)
            state[way][i] += keep ? v[way][i] & ~keep[way] : v[way][i];
    }
}

#endif
