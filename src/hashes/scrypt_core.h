/* The arithmetic of scrypt (Percival, 2009; RFC 7914) with r = p = 1, for kernels and CPU lanes
 * alike. The block header is both password and salt:
 *
 *   X = PBKDF2(header, header, 128 bytes)                           expand
 *   for i < N:  V[i] = X;  X = mix(X)                               fill
 *   N times:    X = mix(X ^ V[X[16] mod N])                         look up
 *   hash = PBKDF2(header, X, 32 bytes)                              finish
 *
 * mix begins by xoring X's second half into its first. Here that is a step of its own, fold, and
 * the table holds folded entries: fold(X ^ V) = fold(X) ^ fold(V), which saves 16 xors a lookup. */
#ifndef WS_HASHES_SCRYPT_CORE_H
#define WS_HASHES_SCRYPT_CORE_H

#define SCRYPT_WORDS 32
#define SCRYPT_INDEX_WORD 16

DEVICE void salsa_quarter_round(word x[16], int a, int b, int c, int d)
{
    x[b] ^= rotate_left(x[a] + x[d], 7);
    x[c] ^= rotate_left(x[b] + x[a], 9);
    x[d] ^= rotate_left(x[c] + x[b], 13);
    x[a] ^= rotate_left(x[d] + x[c], 18);
}

DEVICE void salsa_double_round(word x[16])
{
    salsa_quarter_round(x, 0, 4, 8, 12);
    salsa_quarter_round(x, 5, 9, 13, 1);
    salsa_quarter_round(x, 10, 14, 2, 6);
    salsa_quarter_round(x, 15, 3, 7, 11);
    salsa_quarter_round(x, 0, 1, 2, 3);
    salsa_quarter_round(x, 5, 6, 7, 4);
    salsa_quarter_round(x, 10, 11, 8, 9);
    salsa_quarter_round(x, 15, 12, 13, 14);
}

DEVICE void salsa20_8(word block[16])
{
    word x[16];
    UNROLL
    for (int i = 0; i < 16; i++)
        x[i] = block[i];
    UNROLL
    for (int i = 0; i < 4; i++)
        salsa_double_round(x);
    UNROLL
    for (int i = 0; i < 16; i++)
        block[i] += x[i];
}

/* Its own inverse. */
DEVICE void scrypt_fold(word x[SCRYPT_WORDS])
{
    UNROLL
    for (int i = 0; i < 16; i++)
        x[i] ^= x[16 + i];
}

/* Takes a folded block and leaves a plain one. */
DEVICE void scrypt_mix_folded(word x[SCRYPT_WORDS])
{
    salsa20_8(x);
    UNROLL
    for (int i = 0; i < 16; i++)
        x[16 + i] ^= x[i];
    salsa20_8(x + 16);
}

#endif
