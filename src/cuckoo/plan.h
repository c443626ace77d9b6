/* Fitting the trimming kernels to a device and a graph. */
#ifndef WS_CUCKOO_PLAN_H
#define WS_CUCKOO_PLAN_H

#include "cuckoo/cuckoo.h"
#include "cuckoo/trim_layout.h"

/* The knobs, after `trims`. */
enum {
    CUCKOO_LEAN = 1, /* rounds before the edges go to buckets */
    CUCKOO_BUCKETS,  /* their number's logarithm */
    CUCKOO_BLOCK,    /* threads in a block that trims */
    CUCKOO_PAIRS,    /* see trim.cl */
    CUCKOO_FILL,     /* the percentage of a row that is expected to fill between flushes */
    CUCKOO_ROOM,     /* the percentage of a bucket that a first try may use; less is for testing
                        overflows */
    CUCKOO_LATE      /* a round is late once a bucket has fewer edges than this */
};

/* A build of buckets.cl. */
typedef struct ws_row_shape {
    u32 block, row_edges, shared_bytes;
} ws_row_shape;

typedef struct ws_cuckoo_fit {
    u32 plane_bits; /* at most */
    ws_row_shape seed, trim;
    u32 room[2]; /* edges in a bucket: of the buffer that is seeded, and of the other */
    u64 buffer_bytes[2], live_bytes, side_bytes, report_bytes;
    u64 memory_bytes; /* in all */
} ws_cuckoo_fit;

u32 ws_cuckoo_junction_bits(const ws_cuckoo_puzzle *puzzle);

/* The share of a graph's edges that are expected in buckets before a round. */
double ws_cuckoo_share_before(const ws_cuckoo_puzzle *puzzle, u32 round, u32 lean_rounds);

ws_cuckoo_fit ws_cuckoo_fit_variant(const ws_plan *plan, const ws_variant *variant);
ws_status ws_cuckoo_list_kernels(ws_variants *list, const ws_plan *plan);

#endif
