/* The two ends of scrypt key derivation, PBKDF2 with one iteration, for kernels and the host alike.
 *
 * In memory a block's words are in the order in which scrypt_kdf_core.h wants them. Define
 * LANE_STRIDE first: 4 if each lane's words lie together, and 1 if the lanes' do. */
#ifndef WS_HASHES_SCRYPT_KDF_ENDS_CORE_H
#define WS_HASHES_SCRYPT_KDF_ENDS_CORE_H

#include "hashes/hmac_core.h"
#include "hashes/scrypt_kdf/scrypt_kdf_layout.h"

typedef struct kdf_memory {
    GLOBAL u32 *buffers[KDF_BUFFERS];
    GLOBAL kdf_key *keys; /* from the round's first message on */
    GLOBAL u8 *digests;   /* likewise */
} kdf_memory;

DEVICE GLOBAL u32 *kdf_slot(const kdf_memory *memory, const kdf_slice *slice, u32 slot)
{
    return memory->buffers[slot / slice->slots_per_buffer] +
           slot % slice->slots_per_buffer * slice->slot_words;
}

DEVICE u32 kdf_place_of_word(u32 i)
{
    return i % 4 * LANE_STRIDE + (i / 4 - i) % 4 * (4 / LANE_STRIDE);
}

DEVICE void kdf_load_words(u32 *to, const GLOBAL u32 *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

DEVICE void kdf_wrap(u32 digest[8], const GLOBAL kdf_key *key)
{
    u32 hmac[HMAC_WORDS];
    kdf_load_words(hmac, key->hmac, HMAC_WORDS);
    hmac_wrap(digest, hmac);
}

DEVICE void kdf_expand(const kdf_memory *memory, const kdf_slice *slice, u32 slot, u32 piece,
                       u32 entry)
{
    const u32 part = slice->first_part + slot;
    const GLOBAL kdf_key *key = memory->keys + part / slice->p;
    const u32 number = part % slice->p * 4 * slice->r + piece + 1, at = key->number_at;
    const u64 shifted = (u64)number << (32 - at % 4 * 8);
    u32 digest[8], w[16];
    kdf_load_words(digest, key->salted, 8);
    NO_UNROLL
    for (u32 first = 0; first < 16 * key->tail_blocks; first += 16) {
        UNROLL
        for (u32 i = 0; i < 16; i++)
            w[i] = key->tail[first + i] | (first + i == at / 4 ? (u32)(shifted >> 32) : 0) |
                   (first + i == at / 4 + 1 ? (u32)shifted : 0);
        sha256_compress(digest, w);
    }
    kdf_wrap(digest, key);
    GLOBAL u32 *block =
        kdf_slot(memory, slice, slot) + ((u64)entry * 2 * slice->r + piece / 2) * 16;
    UNROLL
    for (u32 i = 0; i < 8; i++)
        block[kdf_place_of_word(piece % 2 * 8 + i)] = swap_bytes(digest[i]);
}

/* Takes all the slice's positions, which must go in order. */
DEVICE void kdf_absorb(const kdf_memory *memory, const kdf_slice *slice, u32 message)
{
    GLOBAL kdf_key *key = memory->keys + message;
    const u32 first_slot = message ? message * slice->p - slice->first_part : 0;
    const u32 end_slot = (message + 1) * slice->p - slice->first_part, blocks = 2 * slice->r;
    u32 state[8], w[16];
    kdf_load_words(state, key->absorbed, 8);
    NO_UNROLL
    for (u32 position = slice->begin; position < slice->end; position++) {
        const u32 slot = first_slot + position / blocks;
        if (slot >= end_slot || slot >= slice->parts)
            break;
        const GLOBAL u32 *block = kdf_slot(memory, slice, slot) + (u64)(position % blocks) * 16;
        UNROLL
        for (u32 i = 0; i < 16; i++)
            w[i] = swap_bytes(block[kdf_place_of_word(i)]);
        sha256_compress(state, w);
    }
    UNROLL
    for (int i = 0; i < 8; i++)
        key->absorbed[i] = state[i];
}

DEVICE void kdf_digest(const kdf_memory *memory, const kdf_slice *slice, u32 message, u32 piece)
{
    const GLOBAL kdf_key *key = memory->keys + message;
    const u64 bits = 8 * (64 + (u64)128 * slice->r * slice->p + 4);
    u32 digest[8], w[16];
    kdf_load_words(digest, key->absorbed, 8);
    w[0] = piece + 1;
    sha256_pad(w, 1, 0);
    w[14] = (u32)(bits >> 32);
    w[15] = (u32)bits;
    sha256_compress(digest, w);
    kdf_wrap(digest, key);
    GLOBAL u8 *to = memory->digests + (u64)message * slice->digest_bytes;
    UNROLL
    for (u32 i = 0; i < 32; i++)
        if (32 * piece + i < slice->digest_bytes)
            to[32 * piece + i] = (u8)(digest[i / 4] >> (24 - i % 4 * 8));
}

#endif
