/* SHA-256 (FIPS 180-4) on words, for kernels and CPU lanes alike.
 * Include dialect.cl or lanes.h first. */
#ifndef WS_HASHES_SHA256_CORE_H
#define WS_HASHES_SHA256_CORE_H

CONSTANT u32 SHA256_START[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

CONSTANT u32 SHA256_K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

/* The three rotations of each big sigma are nested, so that the last is next to an add, and NVIDIA
 * does both in one instruction. */
DEVICE word sha256_big_sigma0(word a)
{
    return rotate_right(a ^ rotate_right(a, 11) ^ rotate_right(a, 20), 2);
}

DEVICE word sha256_big_sigma1(word e)
{
    return rotate_right(e ^ rotate_right(e, 5) ^ rotate_right(e, 19), 6);
}

DEVICE word sha256_small_sigma0(word x)
{
    return rotate_right(x, 7) ^ rotate_right(x, 18) ^ x >> 3;
}

DEVICE word sha256_small_sigma1(word x)
{
    return rotate_right(x, 17) ^ rotate_right(x, 19) ^ x >> 10;
}

/* a + b, on the multiplier if the caller can spare it: see add_on_multiplier. */
DEVICE word sha256_add(word a, word b, bool move, u32 one)
{
    return move ? add_on_multiplier(a, b, one) : a + b;
}

/* Turns w[i % 16], the message word of round i - 16, into that of round i. */
DEVICE void sha256_extend(word w[16], int i, bool move, u32 one)
{
    word sum = sha256_add(w[i % 16], w[(i + 9) % 16], move, one);
    sum = sha256_add(sum, sha256_small_sigma0(w[(i + 1) % 16]), move, one);
    w[i % 16] = sha256_add(sum, sha256_small_sigma1(w[(i + 14) % 16]), move, one);
}

/* Round i, given its message word plus its constant. The variables stay put in v[] while their
 * names move, so after a multiple of eight rounds v[] is a to h again. */
DEVICE void sha256_round(word v[8], int i, word input, bool move, u32 one)
{
    word a = v[(64 - i) % 8], b = v[(65 - i) % 8], c = v[(66 - i) % 8], *d = &v[(67 - i) % 8];
    word e = v[(68 - i) % 8], f = v[(69 - i) % 8], g = v[(70 - i) % 8], *h = &v[(71 - i) % 8];
    word t = *h + input;
    t = sha256_add(t, g ^ (e & (f ^ g)), move, one) + sha256_big_sigma1(e);
    *d = sha256_add(*d, t, move, one);
    *h = sha256_add(t, (a & b) | (c & (a | b)), move, one) + sha256_big_sigma0(a);
}

DEVICE void sha256_start(word state[8])
{
    UNROLL
    for (int i = 0; i < 8; i++)
        state[i] = splat(SHA256_START[i]);
}

/* Ends a message that is `bytes` long in all, and whose last `used` words are in w. */
DEVICE void sha256_pad(word w[16], int used, u32 bytes)
{
    UNROLL
    for (int i = used; i < 16; i++)
        w[i] = splat(i == used ? 0x80000000 : i == 15 ? 8 * bytes : 0);
}

/* Absorbs one block, and uses up w. Compact rather than fast. */
DEVICE void sha256_compress(word state[8], word w[16])
{
    word v[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        v[i] = state[i];
    NO_UNROLL
    for (int first = 0; first < 64; first += 16) {
        UNROLL
        for (int i = 0; i < 16; i++)
            sha256_round(v, i, w[i] + SHA256_K[first + i], false, 1);
        if (first < 48) {
            UNROLL
            for (int i = 0; i < 16; i++)
                sha256_extend(w, i, false, 1);
        }
    }
    UNROLL
    for (int i = 0; i < 8; i++)
        state[i] += v[i];
}

#endif
