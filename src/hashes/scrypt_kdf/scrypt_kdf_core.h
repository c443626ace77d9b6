/* scrypt's ROMix for any r (RFC 7914), as kernels and CPU lanes share it: which entries each mix
 * reads and writes, and Salsa20/8 on a block that is spread over four lanes.
 *
 * Lane l holds words 5l, 5l + 4, 5l + 8 and 5l + 12 (mod 16), which are one quarter of a column
 * round (Bernstein, 2005). Passing three of them round the lanes gives a quarter of a row round.
 *
 * Define first:
 *   QUAD_TURN(x, by)   the x of the lane so many further on
 *   QUAD_PARAMETER     any parameter that it needs, after a comma
 *   UNROLL_ROUNDS      UNROLL or NO_UNROLL */
#ifndef WS_HASHES_SCRYPT_KDF_CORE_H
#define WS_HASHES_SCRYPT_KDF_CORE_H

#include "hashes/scrypt_core.h"
#include "hashes/scrypt_kdf/scrypt_kdf_layout.h"

#define KDF_MAX_WAYS 8
#define KDF_NO_ENTRY 0xffffffffu

/* Where V[i] is made. V[n] is the first X. */
DEVICE u32 kdf_filled_entry(u32 i, u32 n, u32 gap)
{
    return i % gap == 0 && i < n ? KDF_SPARE_ENTRIES(gap) + i / gap : i % 2;
}

/* A mix puts its even blocks first, and then its odd ones. */
DEVICE u32 kdf_mixed_block(u32 block, u32 r)
{
    return block / 2 + block % 2 * r;
}

/* Each way has four words in `blocks`. */
DEVICE void salsa_in_quads(word *blocks, int ways QUAD_PARAMETER)
{
    word x[4 * KDF_MAX_WAYS];
    UNROLL
    for (int i = 0; i < 4 * ways; i++)
        x[i] = blocks[i];
    UNROLL_ROUNDS
    for (int round = 0; round < 8; round++) {
        UNROLL
        for (int i = 0; i < 4 * ways; i += 4) {
            salsa_quarter_round(x, i, i + 1, i + 2, i + 3);
            const word second = QUAD_TURN(x[i + 1], 3);
            x[i + 2] = QUAD_TURN(x[i + 2], 2);
            x[i + 1] = QUAD_TURN(x[i + 3], 1);
            x[i + 3] = second;
        }
    }
    UNROLL
    for (int i = 0; i < 4 * ways; i++)
        blocks[i] += x[i];
}

#endif
