/* Finding the cycles of one length among some edges.
 *
 * Edge i has the ends 2i and 2i + 1. A hash table links the ends at each node into a ring; a pair
 * of twins counts as one node. Edges that meet no other at some end are then peeled off until none
 * is left. What remains of a random graph is little more than its cycles, so a depth-first search
 * can try every path in it. A faulty device can give edges that are far from random, and have paths
 * beyond counting, so the steps are limited. */
#include <string.h>

#include "cuckoo/cuckoo.h"

#define AHEAD 16 /* how far to prefetch */
#define SLOTS_PER_EDGE 3
/* Random graphs take a few steps for each edge. */
#define STEPS_PER_EDGE 64
#define SPARE_STEPS (1 << 24)

typedef struct graph {
    const cuckoo_edge *edges;
    u32 count, join;
    u32 twin_bits; /* 1 with twins */
    u32 has_sides;
    u32 *next; /* for each end, the next in its ring */
    u8 *is_peeled;
    u32 *queue, queued; /* of peeled edges */
    int64_t steps_left;
} graph;

static inline u32 value_of(const graph *g, u32 end)
{
    u32 value;
    memcpy(&value, (const u8 *)g->edges + (size_t)end * sizeof value, sizeof value);
    return value;
}

/* The 33rd bit is the side. */
static inline u64 node_of(const graph *g, u32 end)
{
    return (u64)(end & g->has_sides) << 32 | value_of(g, end) >> g->twin_bits;
}

/* For two ends in one ring. */
static inline bool meet(const graph *g, u32 a, u32 b)
{
    if (g->join == JOIN_TWINS)
        return value_of(g, a) != value_of(g, b);
    return g->join == JOIN_DIRECTED ? a % 2 != b % 2 : a != b;
}

/* Leaves in next[end] the first end at its node. */
static void find_firsts(graph g, u32 *slots, u32 slot_count)
{
    const u32 ends = 2 * g.count;
    memset(slots, 0xff, (size_t)slot_count * sizeof *slots);
    for (u32 end = 0; end < ends; end++)
        g.next[end] = (u32)((node_of(&g, end) * 0x9e3779b97f4a7c15 >> 32) * slot_count >> 32);
    for (u32 end = 0; end < ends; end++) {
        if (end + 2 * AHEAD < ends) {
            __builtin_prefetch(&slots[g.next[end + 2 * AHEAD]]);
            __builtin_prefetch(&g.edges[ws_min(slots[g.next[end + AHEAD]], end) / 2]);
        }
        const u64 node = node_of(&g, end);
        u32 slot = g.next[end], first;
        /* An empty slot stands for this very end, which saves a branch that is hard to predict. */
        while (node_of(&g, first = (u32)ws_min(slots[slot], end)) != node)
            slot = slot + 1 < slot_count ? slot + 1 : 0;
        slots[slot] = g.next[end] = first;
    }
}

static void link_rings(const graph *g, u32 *slots, u32 slot_count)
{
    find_firsts(*g, slots, slot_count); /* a copy, which its stores cannot alias */
    for (u32 end = 0, ends = 2 * g->count; end < ends; end++) {
        const u32 first = g->next[end];
        g->next[end] = g->next[first];
        g->next[first] = end;
    }
}

static inline void prefetch_end(const graph *g, u32 end)
{
    __builtin_prefetch(&g->next[end]);
    __builtin_prefetch(&g->edges[end / 2]);
}

/* If so, then so are all in its ring. */
static inline bool is_stranded(graph *g, u32 end)
{
    for (u32 other = g->next[end]; other != end; other = g->next[other], g->steps_left--)
        if (meet(g, end, other))
            return false;
    return true;
}

static inline void enqueue(graph *g, u32 edge)
{
    g->queue[g->queued] = edge;
    g->queued += !g->is_peeled[edge];
    g->is_peeled[edge] = 1;
}

static inline void leave_ring(graph *g, u32 end)
{
    u32 before = g->next[end];
    if (before == end)
        return;
    for (; g->next[before] != end; g->steps_left--)
        before = g->next[before];
    g->next[before] = g->next[end];
    if (!is_stranded(g, before))
        return;
    u32 other = before;
    do {
        enqueue(g, other / 2);
        other = g->next[other];
    } while (other != before);
}

static void peel(graph *g)
{
    memset(g->is_peeled, 0, g->count);
    for (u32 end = 0; end < 2 * g->count && g->steps_left > 0; end++)
        if (is_stranded(g, end))
            enqueue(g, end / 2);
    for (u32 i = 0; i < g->queued && g->steps_left > 0; i++) {
        if (i + AHEAD < g->queued)
            for (u32 side = 0; side < 2; side++)
                prefetch_end(g, g->next[2 * g->queue[i + AHEAD] + side]);
        for (u32 side = 0; side < 2; side++)
            leave_ring(g, 2 * g->queue[i] + side);
    }
}

/* A path enters its edge i by entries[i]. Has it been where its last edge leads? */
static bool turns_back(const graph *g, const u32 *entries, u32 last)
{
    const u64 node = node_of(g, entries[last] ^ 1);
    for (u32 i = 0; i <= last; i++)
        if (node_of(g, entries[i]) == node)
            return true;
    return false;
}

static void append_if_closed(ws_blob *cycles, graph *g, const u32 *entries, u32 length)
{
    const u32 tip = entries[length - 1] ^ 1;
    if (node_of(g, tip) != node_of(g, entries[0]) || !meet(g, tip, entries[0]))
        return;
    g->steps_left -= (int64_t)STEPS_PER_EDGE * length; /* which limits the memory too */
    u32 *positions = ws_blob_extend(cycles, length * sizeof *positions);
    for (u32 i = 0; positions && i < length; i++)
        positions[i] = entries[i] / 2;
}

/* A cycle is found once: from its lowest edge, which is taken from u to v. */
static void search_from(ws_blob *cycles, graph *g, u32 lowest, u32 length)
{
    u32 entries[WS_CUCKOO_MAX_CYCLE] = {2 * lowest, 2 * lowest + 1};
    u32 last = turns_back(g, entries, 0) ? 0 : 1;
    while (last > 0 && g->steps_left-- > 0) {
        /* The last entry goes once round the ring that the edge before it led to. */
        const u32 tip = entries[last - 1] ^ 1, entry = entries[last] = g->next[entries[last]];
        if (entry == tip)
            last--;
        else if (entry / 2 <= lowest || !meet(g, tip, entry))
            continue;
        else if (last + 1 == length)
            append_if_closed(cycles, g, entries, length);
        else if (!turns_back(g, entries, last))
            entries[++last] = entry ^ 1;
    }
}

bool ws_cuckoo_find_cycles(ws_blob *cycles, ws_blob *scratch, const ws_cuckoo_puzzle *puzzle,
                           const cuckoo_edge *edges, u32 count)
{
    const u32 slot_count = SLOTS_PER_EDGE * count + 1;
    const size_t bytes = ((size_t)slot_count + 2 * (size_t)count) * sizeof(u32) + count;
    if (count >= UINT32_MAX / SLOTS_PER_EDGE ||
        (scratch->bytes < bytes && !ws_blob_extend(scratch, bytes - scratch->bytes))) {
        ws_blob_free(scratch);
        cycles->failed = true;
        return false;
    }
    const ws_cuckoo_rules *rules = ws_cuckoo_rules_of(puzzle->variant);
    u32 *slots = scratch->data, *next = slots + slot_count;
    graph g = {edges,
               count,
               rules->join,
               .twin_bits = rules->join == JOIN_TWINS,
               .has_sides = ws_cuckoo_has_sides(rules),
               .steps_left = SPARE_STEPS + (int64_t)STEPS_PER_EDGE * count,
               .next = next,
               .is_peeled = (u8 *)(next + 2 * (size_t)count),
               .queue = slots}; /* which have served by then */
    link_rings(&g, slots, slot_count);
    peel(&g);
    for (u32 edge = 0; edge < count; edge++)
        if (!g.is_peeled[edge])
            search_from(cycles, &g, edge, puzzle->cycle_length);
    return !cycles->failed && g.steps_left > 0;
}
