/* A proof as chains carry it: its packed bytes, their hash, and the difficulty of that. */
#include <sodium.h>
#include <string.h>

#include "cuckoo/cuckoo.h"
#include "device/context.h"

static size_t packed_bits(const ws_cuckoo_puzzle *puzzle)
{
    return (size_t)puzzle->cycle_length * puzzle->edge_bits;
}

size_t ws_cuckoo_pack(uint8_t packed[WS_CUCKOO_MAX_PACKED_BYTES], const ws_cuckoo_puzzle *puzzle,
                      const uint64_t *edges)
{
    const size_t bits = packed_bits(puzzle), bytes = (bits + 7) / 8, width = puzzle->edge_bits;
    memset(packed, 0, bytes);
    for (size_t bit = 0; bit < bits; bit++)
        packed[bit / 8] |= (u8)((edges[bit / width] >> bit % width & 1) << bit % 8);
    return bytes;
}

ws_status ws_cuckoo_unpack(ws_context *ctx, uint64_t *edges, const ws_cuckoo_puzzle *puzzle,
                           const uint8_t *packed, size_t bytes)
{
    WS_TRY(ws_cuckoo_check_puzzle(&ctx->error, puzzle, WS_CUCKOO_MAX_PROOF_BITS));
    const size_t bits = packed_bits(puzzle), width = puzzle->edge_bits;
    if (bytes != (bits + 7) / 8)
        return ws_fail(&ctx->error, WS_ERR_CHECK,
                       "wrong packed length: %u edges of %zu bits take %zu bytes, not %zu",
                       puzzle->cycle_length, width, (bits + 7) / 8, bytes);
    if (bits % 8 != 0 && packed[bytes - 1] >> bits % 8 != 0)
        return ws_fail(&ctx->error, WS_ERR_CHECK, "spare bits set in the last packed byte");
    memset(edges, 0, puzzle->cycle_length * sizeof *edges);
    for (size_t bit = 0; bit < bits; bit++)
        edges[bit / width] |= (u64)(packed[bit / 8] >> bit % 8 & 1) << bit % width;
    return WS_OK;
}

void ws_cuckoo_proof_hash(uint8_t hash[WS_CUCKOO_HASH_BYTES], const ws_cuckoo_puzzle *puzzle,
                          const uint64_t *edges)
{
    u8 packed[WS_CUCKOO_MAX_PACKED_BYTES];
    const size_t bytes = ws_cuckoo_pack(packed, puzzle, edges);
    crypto_generichash_blake2b(hash, WS_CUCKOO_HASH_BYTES, packed, bytes, NULL, 0);
}

/* Whether the hash, read big-endian, times the factor is below 2^256. */
static bool product_fits(const u8 hash[WS_CUCKOO_HASH_BYTES], u64 factor)
{
    u64 carry = 0;
    for (size_t i = WS_CUCKOO_HASH_BYTES; i-- > 0;) {
        const u64 low = hash[i] * (factor & 0xff) + (carry & 0xff);
        carry = hash[i] * (factor >> 8) + (carry >> 8) + (low >> 8);
    }
    return carry == 0;
}

/* (2^256 - 1) / hash, a bit at a time. */
static u64 tari_difficulty(const u8 hash[WS_CUCKOO_HASH_BYTES])
{
    u64 quotient = 0;
    for (u64 bit = (u64)1 << 63; bit != 0; bit >>= 1)
        if (product_fits(hash, quotient | bit))
            quotient |= bit;
    return quotient;
}

/* 2^64 / the hash's first eight bytes. */
static u64 grin_difficulty(const u8 hash[WS_CUCKOO_HASH_BYTES])
{
    const u64 top = (u64)ws_load_be32(hash) << 32 | ws_load_be32(hash + 4);
    return top <= 1 ? UINT64_MAX : (UINT64_MAX - top + 1) / top + 1;
}

uint64_t ws_cuckoo_difficulty(const uint8_t hash[WS_CUCKOO_HASH_BYTES], ws_cuckoo_layout layout)
{
    return layout == WS_LAYOUT_TARI ? tari_difficulty(hash) : grin_difficulty(hash);
}
