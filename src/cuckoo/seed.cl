/* The kernels that hash a whole graph.
 *
 *   cuckoo_seed      sends the live edges to their buckets
 *   cuckoo_mark      with cuckoo_drop, a lean round: one that needs only a bit for each edge and
 * two cuckoo_drop      for each node, but hashes again and reaches all over memory. Such rounds go
 * first when the buckets of a whole graph would not fit. cuckoo_recover   finds the indices of a
 * few edges
 *
 * `live` has a bit for each edge. Until a lean round has run, every edge is live. */
#include "cuckoo/buckets.cl"
#include "cuckoo/edges.cl"

DEVICE u32 chain_count(const cuckoo_graph *graph)
{
    return (u32)(graph->edge_count / CHAIN_EDGES);
}

DEVICE u64 live_edges(const GLOBAL u64 *live, u32 chain, const trim_round *round)
{
    return round->is_first ? ~(u64)0 : live[chain];
}

DEVICE void report_probe(GLOBAL cuckoo_report *report, const cuckoo_edge made[STEP_EDGES],
                         const trim_round *round)
{
    u32 near = 0, far = 0;
    UNROLL
    for (u32 i = 0; i < STEP_EDGES; i++) {
        const u32 mask = i == round->probe % STEP_EDGES ? ~0u : 0;
        near |= made[i].u & mask;
        far |= made[i].v & mask;
    }
    report->probe.u = round->side ? far : near;
    report->probe.v = round->side ? near : far;
    report->first_round = round->counted_as;
}

STATIC_ASSERT(the_rows_fit, sizeof(edge_rows) <= SHARED_BYTES);

KERNEL(BLOCK, 1)
void cuckoo_seed(GLOBAL stored_edge *edges, GLOBAL u32 *cursors, GLOBAL cuckoo_report *report,
                 const GLOBAL u64 *live, cuckoo_graph graph, trim_round round SHARED_PARAMETER)
{
    SHARED edge_rows *rows = (SHARED edge_rows *)shared_memory;
    const bucket_set out = make_buckets(edges, cursors, 0, round.room_out, round.stir_out);
    open_rows(rows);
    block_sync();

    /* Step by whole blocks, so that all threads make the same trips and meet at every flush. */
    u32 steps_left = round.steps_per_flush;
    for (u32 base = block_index() * BLOCK; base < chain_count(&graph);
         base += block_count() * BLOCK) {
        const u32 own = base + thread_index();
        u64 wanted = own < chain_count(&graph) ? live_edges(live, own, &round) : 0;
        edge_chain chain;
        open_chain(&chain, &graph, own * CHAIN_EDGES);
        NO_UNROLL
        for (u32 step = 0; step < CHAIN_STEPS; step++, wanted >>= STEP_EDGES) {
            cuckoo_edge made[STEP_EDGES];
            UNROLL
            for (u32 i = 0; i < STEP_EDGES; i++)
                made[i] = chain_edge(&chain, &graph, i, round.side);
            send_edges(rows, &out, made, (u32)wanted, STEP_EDGES);
            if (own * CHAIN_STEPS + step == round.probe / STEP_EDGES)
                report_probe(report, made, &round);
            step_chain(&chain);
            if (--steps_left == 0) {
                flush_rows(rows, &out, false);
                steps_left = round.steps_per_flush;
            }
        }
    }
    flush_rows(rows, &out, true);
}

DEVICE void mark_end(GLOBAL u32 *kept, GLOBAL u32 *seen, u32 node)
{
    const u32 at = junction_of(node) / 32, bit = 1u << junction_of(node) % 32;
    const u32 held = atomic_or_u32((JOIN == JOIN_TWINS && !(node & 1) ? kept : seen) + at, bit);
    if (COUNTS_TO_TWO && held & bit)
        atomic_or_u32(kept + at, bit);
}

/* The planes start as zeros. */
KERNEL(BLOCK, 1)
void cuckoo_mark(GLOBAL u32 *kept, GLOBAL u32 *seen, const GLOBAL u64 *live, cuckoo_graph graph,
                 trim_round round)
{
    for (u32 own = block_index() * BLOCK + thread_index(); own < chain_count(&graph);
         own += block_count() * BLOCK) {
        u64 wanted = live_edges(live, own, &round);
        edge_chain chain;
        open_chain(&chain, &graph, own * CHAIN_EDGES);
        NO_UNROLL
        for (; wanted; wanted >>= STEP_EDGES) {
            UNROLL
            for (u32 i = 0; i < STEP_EDGES; i++)
                if (wanted >> i & 1)
                    mark_end(kept, seen, chain_edge(&chain, &graph, i, round.side).u);
            step_chain(&chain);
        }
    }
}

/* Twins read just the other's plane, since their own bit is set. */
DEVICE bool survives(u32 node, const GLOBAL u32 *kept, const GLOBAL u32 *seen,
                     const GLOBAL u32 *other_side_seen, const trim_round *round)
{
    const u32 slot = junction_of(node), at = slot / 32;
    const u32 own =
        JOIN == JOIN_DIRECTED ? 0 : (JOIN == JOIN_TWINS && !(node & 1) ? seen : kept)[at];
    const u32 other = HAS_SIDES || round->is_first ? ~0u : other_side_seen[at];
    return surviving_bits(own, ~0u, other) >> slot % 32 & 1;
}

KERNEL(BLOCK, 1)
void cuckoo_drop(GLOBAL u64 *live, const GLOBAL u32 *kept, const GLOBAL u32 *seen,
                 const GLOBAL u32 *other_side_seen, cuckoo_graph graph, trim_round round)
{
    for (u32 own = block_index() * BLOCK + thread_index(); own < chain_count(&graph);
         own += block_count() * BLOCK) {
        u64 wanted = live_edges(live, own, &round), left = 0;
        edge_chain chain;
        open_chain(&chain, &graph, own * CHAIN_EDGES);
        NO_UNROLL
        for (u32 first = 0; wanted; first += STEP_EDGES, wanted >>= STEP_EDGES) {
            u32 stay = 0;
            UNROLL
            for (u32 i = 0; i < STEP_EDGES; i++)
                if (wanted >> i & 1)
                    stay |= (u32)survives(chain_edge(&chain, &graph, i, round.side).u, kept, seen,
                                          other_side_seen, &round)
                            << i;
            left |= (u64)stay << first;
            step_chain(&chain);
        }
        live[own] = left;
    }
}

DEVICE u32 filter_bits(cuckoo_edge edge)
{
    return 1u << edge.u % 32 | 1u << (edge.v >> 1) % 32 | 1u << (edge.v >> 6) % 32;
}

DEVICE void match_edge(GLOBAL recovery *list, cuckoo_edge edge, u32 index)
{
    NO_UNROLL
    for (u32 i = 0; i < list->wanted_count; i++)
        if (list->wanted[i].u == edge.u && list->wanted[i].v == edge.v) {
            const u32 at = atomic_add_u32(&list->match_count, 1);
            if (at < sizeof list->matches / sizeof list->matches[0]) {
                list->matches[at].index = index;
                list->matches[at].ends = edge;
            }
        }
}

KERNEL(BLOCK, 1)
void cuckoo_recover(GLOBAL recovery *list, cuckoo_graph graph)
{
    SHARED_VARIABLE u32 filter[FILTER_BITS / 32];
    for (u32 i = thread_index(); i < FILTER_BITS / 32; i += BLOCK)
        filter[i] = 0;
    block_sync();
    for (u32 i = thread_index(); i < list->wanted_count; i += BLOCK) {
        const cuckoo_edge edge = list->wanted[i];
        atomic_or_u32(&filter[edge.u % FILTER_BITS / 32], filter_bits(edge));
    }
    block_sync();

    for (u32 own = block_index() * BLOCK + thread_index(); own < chain_count(&graph);
         own += block_count() * BLOCK) {
        edge_chain chain;
        open_chain(&chain, &graph, own * CHAIN_EDGES);
        NO_UNROLL
        for (u32 first = 0; first < CHAIN_EDGES; first += STEP_EDGES) {
            UNROLL
            for (u32 i = 0; i < STEP_EDGES; i++) {
                const cuckoo_edge edge = chain_edge(&chain, &graph, i, 0);
                if ((~filter[edge.u % FILTER_BITS / 32] & filter_bits(edge)) == 0)
                    match_edge(list, edge, own * CHAIN_EDGES + first + i);
            }
            step_chain(&chain);
        }
    }
}
