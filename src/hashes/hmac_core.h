/* The parts of HMAC-SHA-256 (RFC 2104) that scrypt's nonce search and key derivation share. */
#ifndef WS_HASHES_HMAC_CORE_H
#define WS_HASHES_HMAC_CORE_H

#include "hashes/sha256_core.h"

/* HMAC's key, absorbed: SHA-256's state after the inner pad, then after the outer pad. */
#define HMAC_WORDS 16

DEVICE void copy_words(word *to, const word *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

DEVICE void hmac_absorb_key(word state[8], const word key[8], u32 pad)
{
    word w[16];
    UNROLL
    for (int i = 0; i < 16; i++)
        w[i] = i < 8 ? key[i] ^ pad : splat(pad);
    sha256_start(state);
    sha256_compress(state, w);
}

/* Turns the finished inner hash into the HMAC. */
DEVICE void hmac_wrap(word digest[8], const word hmac[HMAC_WORDS])
{
    word w[16];
    copy_words(w, digest, 8);
    sha256_pad(w, 8, 64 + 32);
    copy_words(digest, hmac + 8, 8);
    sha256_compress(digest, w);
}

#endif
