/* Stands in for verify.c, keys.c, cycles.c and the native engine until they are there. */
#include <stdlib.h>

#include "cuckoo/cuckoo.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define MISSING __attribute__((weak))
// clang-format off
MISSING ws_status ws_cuckoo_check_puzzle(ws_error *e, const ws_cuckoo_puzzle *p, unsigned m) { abort(); }
MISSING void ws_cuckoo_plain_ends(u64 e[CHAIN_EDGES][2], const ws_cuckoo_puzzle *p, const u64 k[4], u64 f) { abort(); }
MISSING ws_status ws_cuckoo_check_proof(ws_error *e, const ws_cuckoo_puzzle *p, const u64 k[4], const u64 *d, size_t c) { abort(); }
MISSING ws_status ws_cuckoo_check_header(ws_error *e, u64 *l, ws_cuckoo_layout y, size_t b) { abort(); }
MISSING void ws_cuckoo_derive_keys(u64 k[4], ws_cuckoo_layout y, const u8 *h, size_t b, u64 n) { abort(); }
MISSING bool ws_cuckoo_find_cycles(ws_blob *c, ws_blob *s, const ws_cuckoo_puzzle *p, const cuckoo_edge *e, u32 n) { abort(); }
MISSING const ws_cuckoo_engine ws_cuckoo_native_engine = {0};
