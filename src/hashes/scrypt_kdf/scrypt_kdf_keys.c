/* The start of scrypt's PBKDF2, on the host: HMAC's key, and the salt. It costs two compressions
 * for a short message, and leaves the devices nothing of variable length. */
#include <string.h>

#define LANES 1
#include "device/lanes.h"
#include "hashes/hmac_core.h"
#include "hashes/scrypt_kdf/scrypt_kdf.h"

static void load_words(u32 *words, const u8 *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = ws_load_be32(bytes + 4 * i);
}

static void compress(u32 state[8], const u32 block[16])
{
    u32 w[16];
    memcpy(w, block, sizeof w);
    sha256_compress(state, w);
}

/* Absorbs the text's whole blocks. The rest, `zeros` more bytes and the padding become the tail,
 * whose blocks are counted. The state has had `before` bytes. */
static u32 absorb(u32 state[8], u32 tail[32], ws_bytes text, size_t before, size_t zeros)
{
    const size_t rest = text.bytes % 64, whole = text.bytes - rest;
    for (size_t at = 0; at < whole; at += 64) {
        load_words(tail, (const u8 *)text.data + at, 16);
        compress(state, tail);
    }
    u8 bytes[128] = {0};
    if (rest > 0)
        memcpy(bytes, (const u8 *)text.data + whole, rest);
    bytes[rest + zeros] = 0x80;
    load_words(tail, bytes, 32);
    const u32 blocks = rest + zeros < 56 ? 1 : 2;
    _Static_assert(WS_MAX_MESSAGE_BYTES < UINT32_MAX / 16, "the length fits in one word");
    tail[16 * blocks - 1] = (u32)(8 * (before + text.bytes + zeros));
    return blocks;
}

static void absorb_pad(u32 state[8], const u32 secret[16], u32 pad)
{
    u32 block[16];
    for (size_t i = 0; i < 16; i++)
        block[i] = secret[i] ^ pad;
    sha256_start(state);
    compress(state, block);
}

void ws_kdf_make_key(kdf_key *key, ws_bytes message, ws_bytes salt)
{
    u32 secret[16] = {0};
    if (message.bytes > 64) {
        sha256_start(secret);
        const u32 blocks = absorb(secret, key->tail, message, 0, 0);
        for (size_t i = 0; i < blocks; i++)
            compress(secret, key->tail + 16 * i);
    } else if (message.bytes > 0) {
        u8 bytes[64] = {0};
        memcpy(bytes, message.data, message.bytes);
        load_words(secret, bytes, 16);
    }
    absorb_pad(key->hmac, secret, 0x36363636);
    absorb_pad(key->hmac + 8, secret, 0x5c5c5c5c);
    memcpy(key->salted, key->hmac, sizeof key->salted);
    memcpy(key->absorbed, key->hmac, sizeof key->absorbed);
    key->tail_blocks = absorb(key->salted, key->tail, salt, 64, 4);
    key->number_at = (u32)(salt.bytes % 64);
}
