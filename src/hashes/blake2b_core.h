/* BLAKE2b (RFC 7693) without a key, on single words, for kernels and the host alike. It runs a few
 * dozen times for each Argon2 hash, so it is compact rather than fast. */
#ifndef WS_HASHES_BLAKE2B_CORE_H
#define WS_HASHES_BLAKE2B_CORE_H

#define rotate_right_64(x, bits) ((x) >> (bits) | (x) << (64 - (bits)))

CONSTANT u64 BLAKE2B_START[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                 0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

/* The order in which each round takes the message words, a digit each, from the right. */
CONSTANT u64 BLAKE2B_ORDERS[10] = {0xfedcba9876543210, 0x357b20c16df984ae, 0x491763eadf250c8b,
                                   0x8f04a562ebcd1397, 0xd386cb1efa427509, 0x91ef57d438b0a6c2,
                                   0xb8293670a4def15c, 0xa2684f05931ce7bd, 0x5a417d2c803b9ef6,
                                   0x0dc3e9bf5167482a};

DEVICE void blake2b_start(u64 state[8], u32 digest_bytes)
{
    UNROLL
    for (int i = 0; i < 8; i++)
        state[i] = BLAKE2B_START[i];
    state[0] ^= 0x01010000 | digest_bytes;
}

/* Mix i of a round's eight takes a column of the 4 by 4 words, and from i = 4 on a diagonal. This
 * is its word in that row. */
#define mixed_word(i, row) (4 * (row) + ((i) + (i) / 4 * (row)) % 4)

/* `bytes` counts the message up to the end of this block. */
DEVICE void blake2b_compress(u64 state[8], const u64 block[16], u32 bytes, bool is_last)
{
    u64 v[16];
    UNROLL
    for (int i = 0; i < 8; i++) {
        v[i] = state[i];
        v[8 + i] = BLAKE2B_START[i];
    }
    v[12] ^= bytes;
    v[14] ^= is_last ? ~(u64)0 : 0;
    NO_UNROLL
    for (int round = 0; round < 12; round++) {
        u64 order = BLAKE2B_ORDERS[round % 10];
        UNROLL
        for (int i = 0; i < 8; i++, order >>= 8) {
            u64 *a = &v[mixed_word(i, 0)], *b = &v[mixed_word(i, 1)];
            u64 *c = &v[mixed_word(i, 2)], *d = &v[mixed_word(i, 3)];
            *a += *b + block[order & 15];
            *d = rotate_right_64(*d ^ *a, 32);
            *c += *d;
            *b = rotate_right_64(*b ^ *c, 24);
            *a += *b + block[order >> 4 & 15];
            *d = rotate_right_64(*d ^ *a, 16);
            *c += *d;
            *b = rotate_right_64(*b ^ *c, 63);
        }
    }
    UNROLL
    for (int i = 0; i < 8; i++)
        state[i] ^= v[i] ^ v[8 + i];
}

#endif
