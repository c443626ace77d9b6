/* Nonce search inside the library: the job, and what its engines and checks share. */
#ifndef WS_HASHES_NONCE_H
#define WS_HASHES_NONCE_H

#include <warpsift/nonce.h>

#include "search/workload.h"

#include "hashes/nonce/nonce_layout.h"

#define WS_NONCE_OFFSET 76
#define WS_BITS_OFFSET 72
#define WS_LITECOIN_N 1024

typedef struct ws_nonce_job {
    u32 n; /* scrypt's; 0 for sha256d */
    u8 header[WS_HEADER_BYTES];
    u8 target[WS_HASH_BYTES];
    ws_nonce_callback *on_find;
    void *user;
} ws_nonce_job;

typedef struct ws_nonce_find {
    u64 nonce;
    u8 hash[WS_HASH_BYTES];
} ws_nonce_find;

/* The arguments for the next max_count nonces of the unit that are not yet launched. */
nonce_args ws_nonce_args(const ws_worker *worker, const ws_unit *unit, u64 max_count);

/* nonce_check.c: the host's side, on libsodium's hashes, which share no code with ours. */
ws_nonce_job ws_nonce_genesis_job(u32 n);
ws_status ws_nonce_check(ws_worker *worker, const void *job);
ws_status ws_nonce_verify(ws_worker *worker, ws_unit *unit);

#endif
