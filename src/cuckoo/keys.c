/* From a header and a nonce to a graph's keys: the layouts of the bytes that BLAKE2b hashes. */
#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "cuckoo/cuckoo.h"
#include "device/context.h"

#define TROMP_HEADER_BYTES 76
#define PADDED_BYTES 80

static const struct {
    const char *name, *takes;
    size_t least_bytes, most_bytes;
    u64 last_nonce;
} layouts[] = {
    [WS_LAYOUT_TROMP] = {"tromp", "a header of up to 76 bytes", 0, TROMP_HEADER_BYTES, UINT32_MAX},
    [WS_LAYOUT_GRIN] = {"grin", "the 238 bytes of pre_pow", 238, 238, UINT64_MAX},
    [WS_LAYOUT_TARI] = {"tari", "a mining hash of 32 bytes", 32, 32, UINT64_MAX},
    [WS_LAYOUT_AETERNITY] = {"aeternity", "a header hash of 32 bytes", 32, 32, UINT64_MAX},
    [WS_LAYOUT_RAW] = {"raw", "anything", 0, SIZE_MAX, 0},
};

const char *ws_cuckoo_layout_name(ws_cuckoo_layout layout)
{
    return (size_t)layout < WS_COUNT(layouts) ? layouts[layout].name : NULL;
}

ws_status ws_cuckoo_check_header(ws_error *error, u64 *last_nonce, ws_cuckoo_layout layout,
                                 size_t header_bytes)
{
    if (!ws_cuckoo_layout_name(layout))
        return ws_fail(error, WS_ERR_ARGUMENT, "there is no header layout number %d", (int)layout);
    *last_nonce = layouts[layout].last_nonce;
    if (header_bytes >= layouts[layout].least_bytes && header_bytes <= layouts[layout].most_bytes)
        return WS_OK;
    return ws_fail(error, WS_ERR_ARGUMENT,
                   "the %s layout takes %s, without the nonce, not %zu byte%s; "
                   "the raw layout takes a whole preimage of any length",
                   layouts[layout].name, layouts[layout].takes, header_bytes,
                   header_bytes == 1 ? "" : "s");
}

/* Gives the end of the text, where it leaves a zero. */
static u8 *put_base64(u8 *out, const u8 *data, size_t bytes)
{
    const size_t room = sodium_base64_encoded_len(bytes, sodium_base64_VARIANT_ORIGINAL);
    sodium_bin2base64((char *)out, room, data, bytes, sodium_base64_VARIANT_ORIGINAL);
    return out + room - 1;
}

/* Into zeroed room. Gives the number of bytes. */
static size_t lay_out(u8 *out, ws_cuckoo_layout layout, const u8 *header, size_t header_bytes,
                      u64 nonce)
{
    u8 little[sizeof nonce], big[sizeof nonce];
    ws_store_le(little, nonce, sizeof nonce);
    ws_store_le(big, __builtin_bswap64(nonce), sizeof nonce);
    switch (layout) {
    case WS_LAYOUT_GRIN:
        memcpy(out, header, header_bytes);
        memcpy(out + header_bytes, big, sizeof big);
        return header_bytes + sizeof big;
    case WS_LAYOUT_TARI:
        memcpy(out, big, sizeof big);
        memcpy(out + sizeof big, header, header_bytes);
        return header_bytes + sizeof big;
    case WS_LAYOUT_AETERNITY:
        put_base64(put_base64(out, header, header_bytes), little, sizeof little);
        return PADDED_BYTES;
    default:
        if (header_bytes > 0)
            memcpy(out, header, header_bytes);
        memcpy(out + TROMP_HEADER_BYTES, little, sizeof(u32));
        return PADDED_BYTES;
    }
}

void ws_cuckoo_derive_keys(u64 keys[4], ws_cuckoo_layout layout, const u8 *header,
                           size_t header_bytes, u64 nonce)
{
    u8 preimage[WS_MAX_HEADER_BYTES + sizeof nonce] = {0}, digest[WS_CUCKOO_HASH_BYTES];
    if (layout == WS_LAYOUT_RAW)
        crypto_generichash_blake2b(digest, sizeof digest, header, header_bytes, NULL, 0);
    else
        crypto_generichash_blake2b(digest, sizeof digest, preimage,
                                   lay_out(preimage, layout, header, header_bytes, nonce), NULL, 0);
    for (size_t i = 0; i < 4; i++)
        keys[i] = ws_load_le(digest + i * sizeof *keys, sizeof *keys);
}

ws_status ws_cuckoo_keys(ws_context *ctx, uint64_t keys[4], ws_cuckoo_layout layout,
                         const void *header, size_t header_bytes, uint64_t nonce)
{
    u64 last_nonce;
    WS_TRY(ws_cuckoo_check_header(&ctx->error, &last_nonce, layout, header_bytes));
    if (nonce > last_nonce)
        return ws_fail(&ctx->error, WS_ERR_ARGUMENT,
                       "the last nonce of the %s layout is %" PRIu64 ", so it has no %" PRIu64,
                       layouts[layout].name, last_nonce, nonce);
    if (sodium_init() < 0)
        return ws_fail(&ctx->error, WS_ERR_UNAVAILABLE, "libsodium could not start");
    ws_cuckoo_derive_keys(keys, layout, header, header_bytes, nonce);
    return WS_OK;
}
