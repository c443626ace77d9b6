/* Making a graph's edges: a thread takes a chain of 64, and gets them eight at a time.
 *
 * HASHING, TURN, HASH_ROTATION, HAS_DIRECTION   the variant's rules; see cuckoo.h */
#ifndef WS_CUCKOO_EDGES_CL
#define WS_CUCKOO_EDGES_CL

#include "device/dialect.cl"

#include "cuckoo/siphash_core.h"
#include "cuckoo/trim_layout.h"

#define CHAIN_STEPS (CHAIN_EDGES / STEP_EDGES)

DEVICE cuckoo_edge make_edge(const cuckoo_graph *graph, u32 u, u32 v, u32 index)
{
    cuckoo_edge edge;
    edge.u = (u << HAS_DIRECTION | (index & HAS_DIRECTION)) & graph->node_mask;
    edge.v = (v << HAS_DIRECTION | (index & HAS_DIRECTION)) & graph->node_mask;
    return edge;
}

#if HASHING == HASH_EACH_END

typedef struct edge_chain {
    u32 next;
} edge_chain;

DEVICE u32 hash_end(const cuckoo_graph *graph, u32 index, u32 side)
{
    sip_state state = sip_start(graph->keys);
    const u64 hash = sip_absorb(&state, 2 * (u64)index + side, TURN);
#if HASH_ROTATION
    return (u32)rotate_wide(hash, HASH_ROTATION);
#else
    return (u32)hash;
#endif
}

DEVICE void open_chain(edge_chain *chain, const cuckoo_graph *graph, u32 first)
{
    chain->next = first;
}

/* The step's edge i, with the end of that side first. An end that goes unused is never hashed. */
DEVICE cuckoo_edge chain_edge(const edge_chain *chain, const cuckoo_graph *graph, u32 i, u32 side)
{
    return make_edge(graph, hash_end(graph, chain->next + i, side),
                     hash_end(graph, chain->next + i, 1 - side), i);
}

DEVICE void step_chain(edge_chain *chain)
{
    chain->next += STEP_EDGES;
}

#else

/* No edge is known until the last hash is, so all 64 wait in registers. Those cannot be indexed,
 * and 64 hashes in a row would outgrow the instruction cache, so each step moves them all along. */
typedef struct edge_chain {
    u64 held[CHAIN_EDGES];
    u64 last; /* an edge's word is its held one xored with this */
} edge_chain;

DEVICE void step_chain(edge_chain *chain)
{
    UNROLL
    for (u32 i = 0; i < CHAIN_EDGES - STEP_EDGES; i++)
        chain->held[i] = chain->held[i + STEP_EDGES];
}

DEVICE void open_chain(edge_chain *chain, const cuckoo_graph *graph, u32 first)
{
    sip_state state = sip_start(graph->keys);
    UNROLL
    for (u32 i = 0; i < CHAIN_EDGES; i++)
        chain->held[i] = 0;
    chain->last = 0;
    NO_UNROLL
    for (u32 step = 0; step < CHAIN_STEPS; step++) {
        step_chain(chain);
        UNROLL
        for (u32 i = 0; i < STEP_EDGES; i++) {
            const u64 hash = sip_absorb(&state, first + step * STEP_EDGES + i, TURN);
            /* The xor of a hash and all after it is that of all before it, xored with that of all.
             */
            chain->held[CHAIN_EDGES - STEP_EDGES + i] =
                HASHING == HASH_CHAIN_LAST ? hash : chain->last;
            chain->last = HASHING == HASH_CHAIN_LAST ? hash : chain->last ^ hash;
        }
    }
    if (HASHING == HASH_CHAIN_LAST)
        chain->held[CHAIN_EDGES - 1] = 0;
}

DEVICE cuckoo_edge chain_edge(const edge_chain *chain, const cuckoo_graph *graph, u32 i, u32 side)
{
    const u64 both = chain->held[i] ^ chain->last;
    const u32 u = (u32)both, v = (u32)(both >> 32);
    return make_edge(graph, side ? v : u, side ? u : v, i);
}

#endif

#endif
