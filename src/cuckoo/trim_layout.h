/* What the host tells the trimming kernels. The host and the kernels both compile this file.
 *
 * Edges wait in buckets, chosen by the end that the next round looks at, which is stored first. A
 * bucket fills from the front with whole sectors, and from the back with single edges, so nothing
 * is ever padding and any two numbers can be an edge. */
#ifndef WS_CUCKOO_TRIM_LAYOUT_H
#define WS_CUCKOO_TRIM_LAYOUT_H

#include "cuckoo/graph_layout.h"

#define SECTOR_EDGES 4

/* Three sets of buckets' counts take turns: a round reads one, fills the next and clears the third.
 */
#define CURSOR_SETS 3
/* The fronts' counts are packed, so that a team's claims for its rows are one trip to memory. Late
 * rounds claim at the backs for every edge, and would queue if those did not have a sector each. */
#define BACK_WORDS 8
#define CURSOR_WORDS (1 + BACK_WORDS)

/* Edges that find their row full wait for the flush in a list, of this many for each team. */
#define TEAM_SPILL_EDGES 16

/* A thread hashes this many edges between two looks at the rows. */
#define STEP_EDGES 8
/* Recovery tests an edge against a table of this many bits before it searches the list. */
#define FILTER_BITS 65536

typedef struct recovery {
    u32 match_count, wanted_count;
    cuckoo_edge wanted[MAX_WANTED_EDGES];
    cuckoo_match matches[4 * MAX_WANTED_EDGES];
} recovery;

typedef struct trim_round {
    u32 room_in, room_out; /* edges in each bucket: multiples of SECTOR_EDGES */
    u32 cursors_in;        /* which set */
    u32 steps_per_flush;
    u32 share_bits; /* a bucket is 2^share_bits shares, each for some of its nodes */
    u32 plane_bits; /* a share has 2^plane_bits slots */
    u32 fold;       /* a multiplier, whose product's top bits are a junction's share and slot */
    u32 side;       /* 0 for u */
    u32 is_first;   /* no round of this kind came before */
    u32 counted_as; /* the place in edges_before; for seeding, the first round's number */
    u32 probe;
    u32 stir_out;    /* see bucket_of */
    u32 stir_change; /* this round's buckets' stir, less the last round's */
} trim_round;

#endif
