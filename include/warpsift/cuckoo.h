/* Cuckoo Cycle (Tromp, 2015): a header and a nonce give a random graph, and a proof is a cycle in
 * it. The items of a search are nonces, one graph each. docs/cuckoo.md defines the variants and
 * layouts. */
#ifndef WARPSIFT_CUCKOO_H
#define WARPSIFT_CUCKOO_H

#include <warpsift/search.h>

#define WS_CUCKOO_MAX_CYCLE 64
#define WS_CUCKOO_HASH_BYTES 32
#define WS_CUCKOO_MAX_PACKED_BYTES 504

typedef enum ws_cuckoo_variant {
    WS_CUCKOO,
    WS_CUCKOO_AE,
    WS_CUCKAROO,
    WS_CUCKAROOD,
    WS_CUCKAROOM,
    WS_CUCKAROOZ,
    WS_CUCKATOO
} ws_cuckoo_variant;

/* "cuckoo", "cuckoo-ae", "cuckaroo" and so on; NULL past the last. */
WS_API const char *ws_cuckoo_variant_name(ws_cuckoo_variant variant);

typedef struct ws_cuckoo_puzzle {
    ws_cuckoo_variant variant;
    unsigned edge_bits;    /* 10 to 32 in a search (Cuckarooz: 31), and up to 63 otherwise */
    unsigned cycle_length; /* even, from 2 to 64. Chains use 42. */
} ws_cuckoo_puzzle;

/* How a header, which is given without its nonce, and a nonce make the bytes that are hashed. */
typedef enum ws_cuckoo_layout {
    WS_LAYOUT_TROMP,     /* up to 76 bytes, filled with zeros; a nonce below 2^32 */
    WS_LAYOUT_GRIN,      /* the 238 bytes of pre_pow */
    WS_LAYOUT_TARI,      /* the 32-byte mining hash */
    WS_LAYOUT_AETERNITY, /* the 32-byte header hash */
    WS_LAYOUT_RAW        /* all of the bytes, of any length; the nonce is 0 */
} ws_cuckoo_layout;

/* "tromp", "grin" and so on; NULL past the last. */
WS_API const char *ws_cuckoo_layout_name(ws_cuckoo_layout layout);

/* The four SipHash keys of a graph. */
WS_API ws_status ws_cuckoo_keys(ws_context *ctx, uint64_t keys[4], ws_cuckoo_layout layout,
                                const void *header, size_t header_bytes, uint64_t nonce);

/* ---- Proofs: edge indices in rising order */

/* WS_ERR_CHECK if it is no proof, with the reason, in the reference's words, in ws_last_error. It
 * shares no code with the solvers. */
WS_API ws_status ws_cuckoo_verify(ws_context *ctx, const ws_cuckoo_puzzle *puzzle,
                                  const uint64_t keys[4], const uint64_t *edges, size_t count);

/* Packs the puzzle's cycle_length edges as Grin and Tari do, and gives the number of bytes. The
 * puzzle must be valid, and each edge must fit its bits. */
WS_API size_t ws_cuckoo_pack(uint8_t packed[WS_CUCKOO_MAX_PACKED_BYTES],
                             const ws_cuckoo_puzzle *puzzle, const uint64_t *edges);

/* WS_ERR_CHECK if the length is wrong, or a spare bit is set. */
WS_API ws_status ws_cuckoo_unpack(ws_context *ctx, uint64_t *edges, const ws_cuckoo_puzzle *puzzle,
                                  const uint8_t *packed, size_t bytes);

/* BLAKE2b-256 of the packed proof. In Grin it is the block's hash. */
WS_API void ws_cuckoo_proof_hash(uint8_t hash[WS_CUCKOO_HASH_BYTES], const ws_cuckoo_puzzle *puzzle,
                                 const uint64_t *edges);

/* The difficulty that a proof's hash reaches, up to 2^64 - 1: by Tari's rule for WS_LAYOUT_TARI,
 * and otherwise by Grin's, unscaled. */
WS_API uint64_t ws_cuckoo_difficulty(const uint8_t hash[WS_CUCKOO_HASH_BYTES],
                                     ws_cuckoo_layout layout);

/* ---- Solving */

/* Called on the thread that runs the search, for every cycle of the puzzle's length, after
 * ws_cuckoo_verify has passed it: by rising nonce, and within a graph by rising edges. Returning
 * false ends the run, with WS_OK, once that graph's other cycles have been delivered. */
typedef bool ws_cuckoo_callback(void *user, uint64_t nonce, const uint64_t *edges);

/* Until it is given a header, the search holds the empty one in the tromp layout. on_find may be
 * NULL. The knob `trims` of ws_search_set_variant fixes the number of trimming rounds. */
WS_API ws_status ws_cuckoo_search_create(ws_context *ctx, ws_search **search,
                                         const ws_cuckoo_puzzle *puzzle,
                                         ws_cuckoo_callback *on_find, void *user);

/* Sets the range to all of the layout's nonces, but for 2^64 - 1. */
WS_API ws_status ws_cuckoo_search_set_header(ws_search *search, ws_cuckoo_layout layout,
                                             const void *header, size_t header_bytes);

/* One graph, as nonce 0. */
WS_API ws_status ws_cuckoo_search_set_keys(ws_search *search, const uint64_t keys[4]);

#endif
