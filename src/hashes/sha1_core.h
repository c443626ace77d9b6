/* SHA-1 (FIPS 180-4) on words, for kernels and CPU lanes alike.
 * Include dialect.cl or lanes.h first. */
#ifndef WS_HASHES_SHA1_CORE_H
#define WS_HASHES_SHA1_CORE_H

CONSTANT u32 SHA1_START[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};

DEVICE u32 sha1_constant(int i)
{
    return i < 20 ? 0x5a827999 : i < 40 ? 0x6ed9eba1 : i < 60 ? 0x8f1bbcdc : 0xca62c1d6;
}

DEVICE word sha1_mix(int i, word b, word c, word d)
{
    return i < 20 ? d ^ (b & (c ^ d)) : i >= 40 && i < 60 ? (b & c) | (d & (b | c)) : b ^ c ^ d;
}

/* Turns w[i % 16], the message word of step i - 16, into that of step i. */
DEVICE void sha1_extend(word w[16], int i)
{
    w[i % 16] = rotate_left(w[i % 16] ^ w[(i + 2) % 16] ^ w[(i + 8) % 16] ^ w[(i + 13) % 16], 1);
}

/* Step i, given its message word plus its constant. The variables stay put in v[] while their names
 * move, so after a multiple of five steps v[] is a to e again. `move` puts two of the adds on the
 * multiplier: see add_on_multiplier. */
DEVICE void sha1_step(word v[5], int i, word input, bool move, u32 one)
{
    word a = v[(80 - i) % 5], *b = &v[(81 - i) % 5], c = v[(82 - i) % 5], d = v[(83 - i) % 5];
    word *e = &v[(84 - i) % 5];
    const word mix = sha1_mix(i, *b, c, d);
    const word sum =
        move ? add_on_multiplier(mix, add_on_multiplier(*e, input, one), one) : *e + input + mix;
    *e = sum + rotate_left(a, 5);
    *b = rotate_left(*b, 30);
}

DEVICE void sha1_start(word state[5])
{
    UNROLL
    for (int i = 0; i < 5; i++)
        state[i] = splat(SHA1_START[i]);
}

/* Absorbs one block, and uses up w. */
DEVICE void sha1_compress(word state[5], word w[16])
{
    word v[5];
    UNROLL
    for (int i = 0; i < 5; i++)
        v[i] = state[i];
    /* Two loops, since lanes.h has gcc unroll 64 turns at most. */
    UNROLL
    for (int i = 0; i < 16; i++)
        sha1_step(v, i, w[i] + sha1_constant(i), false, 1);
    UNROLL
    for (int i = 16; i < 80; i++) {
        sha1_extend(w, i);
        sha1_step(v, i, w[i % 16] + sha1_constant(i), false, 1);
    }
    UNROLL
    for (int i = 0; i < 5; i++)
        state[i] += v[i];
}

#endif
