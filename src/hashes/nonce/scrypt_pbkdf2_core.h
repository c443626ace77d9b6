/* The two ends of scrypt: PBKDF2 with HMAC-SHA-256 and one iteration (RFC 8018, RFC 2104), keyed by
 * the block header. Sixteen compressions in all, about 1% of the work at N = 1024. */
#ifndef WS_HASHES_SCRYPT_PBKDF2_CORE_H
#define WS_HASHES_SCRYPT_PBKDF2_CORE_H

#include "hashes/hmac_core.h"
#include "hashes/nonce/nonce_layout.h"
#include "hashes/scrypt_core.h"

DEVICE void put_header_tail(word w[16], const nonce_args *args, word nonce)
{
    UNROLL
    for (int i = 0; i < 3; i++)
        w[i] = splat(args->header[16 + i]);
    w[3] = swap_bytes(nonce);
}

DEVICE void scrypt_expand(word x[SCRYPT_WORDS], word hmac[HMAC_WORDS], const nonce_args *args,
                          word nonce)
{
    /* A key longer than a block is hashed first. */
    word key[8], salted[8], w[16];
    UNROLL
    for (int i = 0; i < 8; i++)
        key[i] = splat(args->midstate[i]);
    put_header_tail(w, args, nonce);
    sha256_pad(w, 4, 80);
    sha256_compress(key, w);
    hmac_absorb_key(hmac, key, 0x36363636);
    hmac_absorb_key(hmac + 8, key, 0x5c5c5c5c);

    copy_words(salted, hmac, 8);
    UNROLL
    for (int i = 0; i < 16; i++)
        w[i] = splat(args->header[i]);
    sha256_compress(salted, w);

    /* Each piece enters at the top of x and moves down, so that no index is a variable. */
    UNROLL
    for (int i = 0; i < SCRYPT_WORDS; i++)
        x[i] = splat(0);
    NO_UNROLL
    for (u32 piece = 1; piece <= 4; piece++) {
        word digest[8];
        copy_words(digest, salted, 8);
        put_header_tail(w, args, nonce);
        w[4] = splat(piece);
        sha256_pad(w, 5, 64 + 80 + 4);
        sha256_compress(digest, w);
        hmac_wrap(digest, hmac);
        copy_words(x, x + 8, 24);
        UNROLL
        for (int i = 0; i < 8; i++)
            x[24 + i] = swap_bytes(digest[i]);
    }
}

DEVICE word scrypt_top_word(const word x[SCRYPT_WORDS], const word hmac[HMAC_WORDS])
{
    word digest[8], w[16];
    copy_words(digest, hmac, 8);
    NO_UNROLL
    for (int second = 0; second < 2; second++) {
        UNROLL
        for (int i = 0; i < 16; i++)
            w[i] = swap_bytes(second ? x[16 + i] : x[i]);
        sha256_compress(digest, w);
    }
    w[0] = splat(1);
    sha256_pad(w, 1, 64 + 128 + 4);
    sha256_compress(digest, w);
    hmac_wrap(digest, hmac);
    return swap_bytes(digest[7]);
}

#endif
