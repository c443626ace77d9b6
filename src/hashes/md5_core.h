/* MD5 (RFC 1321) on words, for kernels and CPU lanes alike. Its words are little-endian.
 * Include dialect.cl or lanes.h first. */
#ifndef WS_HASHES_MD5_CORE_H
#define WS_HASHES_MD5_CORE_H

CONSTANT u32 MD5_START[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};

CONSTANT u32 MD5_K[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

/* Which message word step i takes. */
DEVICE int md5_word_index(int i)
{
    return (i < 16 ? i : i < 32 ? 5 * i + 1 : i < 48 ? 3 * i + 5 : 7 * i) % 16;
}

/* Each sixteen steps cycle through four rotations, which are here a byte each. */
DEVICE int md5_rotation(int i)
{
    const int four = i < 16 ? 0x16110c07 : i < 32 ? 0x140e0905 : i < 48 ? 0x17100b04 : 0x150f0a06;
    return four >> i % 4 * 8 & 31;
}

DEVICE word md5_mix(int i, word b, word c, word d)
{
    return i < 16   ? d ^ (b & (c ^ d))
           : i < 32 ? c ^ (d & (b ^ c))
           : i < 48 ? b ^ (c ^ d)
                    : c ^ (b | ~d);
}

/* Step i, given its message word plus its constant. The variables stay put in v[] while their names
 * move, so after a multiple of four steps v[] is a to d again. `move` puts two of the adds on the
 * multiplier (see add_on_multiplier), which leaves NVIDIA two instructions on each pipe. */
DEVICE void md5_step(word v[4], int i, word input, bool move, u32 one)
{
    word *a = &v[(64 - i) % 4], b = v[(65 - i) % 4], c = v[(66 - i) % 4], d = v[(67 - i) % 4];
    const word mix = md5_mix(i, b, c, d);
    const word sum =
        move ? add_on_multiplier(mix, add_on_multiplier(*a, input, one), one) : *a + input + mix;
    *a = b + rotate_left(sum, md5_rotation(i));
}

DEVICE void md5_start(word state[4])
{
    UNROLL
    for (int i = 0; i < 4; i++)
        state[i] = splat(MD5_START[i]);
}

/* Absorbs one block. */
DEVICE void md5_compress(word state[4], const word w[16])
{
    word v[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        v[i] = state[i];
    UNROLL
    for (int i = 0; i < 64; i++)
        md5_step(v, i, w[md5_word_index(i)] + MD5_K[i], false, 1);
    UNROLL
    for (int i = 0; i < 4; i++)
        state[i] += v[i];
}

#endif
