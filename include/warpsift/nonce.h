/* Proof-of-work nonce search over 80-byte block headers. The items are the 2^32 nonces.
 * Hashes and targets are in display order: most significant byte first. */
#ifndef WARPSIFT_NONCE_H
#define WARPSIFT_NONCE_H

#include <warpsift/search.h>

#define WS_HEADER_BYTES 80
#define WS_HASH_BYTES 32

/* Called on the thread that runs the search, after the host has recomputed the hash.
 * Returning false ends the run, with WS_OK. */
typedef bool ws_nonce_callback(void *user, uint32_t nonce, const uint8_t hash[WS_HASH_BYTES]);

/* algorithm is "sha256d", "scrypt" (N = 1024) or "scrypt:N", with N a power of two from 2 to 2^20
 * and r = p = 1. Until it is given a header, the search holds Bitcoin's or Litecoin's genesis
 * header, which serves for self-tests, tuning and benchmarks. on_find may be NULL. */
WS_API ws_status ws_nonce_search_create(ws_context *ctx, ws_search **search, const char *algorithm,
                                        ws_nonce_callback *on_find, void *user);

/* The header's nonce field is ignored. A nonce is found when its hash is at most the target;
 * NULL takes the target from the header's nBits field. */
WS_API ws_status ws_nonce_search_set_header(ws_search *search,
                                            const uint8_t header[WS_HEADER_BYTES],
                                            const uint8_t target[WS_HASH_BYTES]);

#endif
