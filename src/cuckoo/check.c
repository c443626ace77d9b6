/* Holding an engine to account. Most graphs have no cycle to verify, so each must show instead that
 * it was hashed rightly and shrank as random graphs do. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cuckoo/cuckoo.h"

/* How far a count may fall short, in units that are about its standard deviation. */
static const double LEEWAY = 8;
/* On a processor, kernels are run only to be tested, perhaps in a slow simulator. */
#define SIMULATED_TEST_BITS 12
#define RECOVERED_IN_TEST 3

void ws_cuckoo_plain_edges(cuckoo_edge edges[CHAIN_EDGES], const ws_trimming *trimming, u64 first)
{
    const u32 direction_bits = ws_cuckoo_rules_of(trimming->puzzle.variant)->has_direction;
    u64 ends[CHAIN_EDGES][2];
    ws_cuckoo_plain_ends(ends, &trimming->puzzle, trimming->graph.keys, first);
    for (u32 i = 0; i < CHAIN_EDGES; i++)
        edges[i] = (cuckoo_edge){(u32)(ends[i][0] << direction_bits) | (i & direction_bits),
                                 (u32)(ends[i][1] << direction_bits) | (i & direction_bits)};
}

/* What is left of a graph comes in paths as long as the rounds so far, and varies by whole paths.
 */
static ws_status check_count(ws_error *error, const ws_trimming *trimming, u32 rounds, u64 count)
{
    const ws_cuckoo_rules *rules = ws_cuckoo_rules_of(trimming->puzzle.variant);
    const double edges = (double)trimming->graph.edge_count;
    const double variance =
        rounds ? edges * fmin(1, (ws_cuckoo_has_sides(rules) ? 4.0 : 16.0) / rounds) : 0;
    const double least =
        edges * ws_cuckoo_least_share_left(rules, rounds) - LEEWAY * sqrt(variance);
    if ((double)count >= least && (double)count <= edges)
        return WS_OK;
    return ws_fail(error, WS_ERR_CHECK,
                   "missing edges: it had %" PRIu64 " of %.0f after %u rounds, not %.0f or more",
                   count, edges, rounds, least);
}

static ws_status check_counts(ws_error *error, const cuckoo_report *report,
                              const ws_trimming *trimming)
{
    for (u32 i = 0; i < COUNTED_ROUNDS && (u64)report->first_round + i < trimming->rounds; i++)
        WS_TRY(check_count(error, trimming, report->first_round + i, report->edges_before[i]));
    return check_count(error, trimming, trimming->rounds, report->survivors);
}

ws_status ws_cuckoo_check_report(ws_error *error, const cuckoo_report *report,
                                 const ws_trimming *trimming)
{
    cuckoo_edge chain[CHAIN_EDGES];
    ws_cuckoo_plain_edges(chain, trimming, trimming->probe - trimming->probe % CHAIN_EDGES);
    const cuckoo_edge *wanted = &chain[trimming->probe % CHAIN_EDGES];
    if (ws_cuckoo_compare_edges(&report->probe, wanted) != 0)
        return ws_fail(error, WS_ERR_CHECK,
                       "wrong edge: for edge %u it gave (%u, %u), but the host gets (%u, %u)",
                       trimming->probe, report->probe.u, report->probe.v, wanted->u, wanted->v);
    return check_counts(error, report, trimming);
}

/* A small graph, trimmed in the plainest way. */
typedef struct plain_graph {
    const ws_cuckoo_rules *rules;
    u32 count, node_mask;
    cuckoo_edge *edges;
    u32 *degrees[2];
} plain_graph;

static bool meets_another(const plain_graph *g, u32 node, u32 side)
{
    switch (g->rules->join) {
    case JOIN_EQUAL:
        return g->degrees[side][node] > 1;
    case JOIN_TWINS:
        return g->degrees[side][node ^ 1] > 0;
    case JOIN_DIRECTED:
        return g->degrees[!side][node] > 0;
    default:
        return g->degrees[0][node] + g->degrees[1][node] > 1;
    }
}

static void trim_plainly(plain_graph *g, u32 side)
{
    for (u32 s = 0; s < 2; s++)
        memset(g->degrees[s], 0, (g->node_mask + 1) * sizeof(u32));
    for (const cuckoo_edge *e = g->edges; e < g->edges + g->count; e++) {
        g->degrees[0][e->u]++;
        g->degrees[1][e->v]++;
    }
    u32 kept = 0;
    for (const cuckoo_edge *e = g->edges; e < g->edges + g->count; e++)
        if (meets_another(g, side ? e->v : e->u, side))
            g->edges[kept++] = *e;
    g->count = kept;
}

/* With sides the two must be equal. Otherwise an engine may keep more. */
static ws_status compare_survivors(ws_error *error, plain_graph *g, cuckoo_edge *survivors,
                                   u32 count)
{
    qsort(g->edges, g->count, sizeof *g->edges, ws_cuckoo_compare_edges);
    qsort(survivors, count, sizeof *survivors, ws_cuckoo_compare_edges);
    u32 found = 0;
    for (u32 i = 0; i < count && found < g->count; i++)
        found += ws_cuckoo_compare_edges(&survivors[i], &g->edges[found]) == 0;
    if (found < g->count)
        return ws_fail(error, WS_ERR_CHECK, "it lost the edge (%u, %u)", g->edges[found].u,
                       g->edges[found].v);
    if (ws_cuckoo_has_sides(g->rules) && count != g->count)
        return ws_fail(error, WS_ERR_CHECK, "it kept %u edges, not %u", count, g->count);
    return WS_OK;
}

/* The first edge, the last, and one between. */
static ws_status test_recovery(ws_worker *worker, const ws_trimming *trimming, const plain_graph *g)
{
    const u32 indices[RECOVERED_IN_TEST] = {0, g->count / 3, g->count - 1};
    cuckoo_edge wanted[RECOVERED_IN_TEST];
    for (u32 i = 0; i < RECOVERED_IN_TEST; i++)
        wanted[i] = g->edges[indices[i]];
    ws_blob matches = {0};
    const ws_status status =
        ws_cuckoo_engine_of(worker)->recover(worker, &matches, trimming, wanted, RECOVERED_IN_TEST);
    u32 found = 0;
    for (size_t at = 0; at < matches.bytes / sizeof(cuckoo_match); at++)
        for (u32 i = 0; i < RECOVERED_IN_TEST; i++)
            found |= (u32)(((const cuckoo_match *)matches.data)[at].index == indices[i]) << i;
    ws_blob_free(&matches);
    WS_TRY(ws_worker_should_stop(worker) ? WS_CANCELLED : status);
    if (found + 1 != 1 << RECOVERED_IN_TEST)
        return ws_fail(&worker->dev->error, WS_ERR_CHECK,
                       "it did not find three known edges again");
    return WS_OK;
}

static ws_status test_graph(ws_worker *worker, ws_trimming *trimming, plain_graph *g)
{
    ws_buffer *report = &worker->reports[0];
    WS_TRY(ws_cuckoo_trim_now(worker, report, trimming));
    for (u32 first = 0; first < g->count; first += CHAIN_EDGES)
        ws_cuckoo_plain_edges(g->edges + first, trimming, first);
    WS_TRY(test_recovery(worker, trimming, g));
    for (u32 round = 0; round < trimming->rounds; round++)
        trim_plainly(g, round % 2);
    return compare_survivors(&worker->dev->error, g, ws_cuckoo_survivors(report),
                             ((const cuckoo_report *)report->mirror)->survivors);
}

/* The size of a graph is an argument of the kernels, so a small one tests the same code. */
ws_status ws_cuckoo_self_test(ws_worker *worker, const void *job)
{
    const ws_device *dev = worker->dev;
    ws_cuckoo_puzzle puzzle = ((const ws_cuckoo_job *)job)->puzzle;
    puzzle.edge_bits =
        (u32)ws_min(puzzle.edge_bits,
                    dev->is_native || dev->info.is_gpu ? WS_CUCKOO_TEST_BITS : SIMULATED_TEST_BITS);
    u64 keys[4];
    ws_cuckoo_derive_keys(keys, WS_LAYOUT_TROMP, (const u8 *)"", 0, 0);
    ws_trimming trimming = {puzzle, ws_cuckoo_graph(&puzzle, keys), WS_CUCKOO_TEST_ROUNDS,
                            .is_exact = true, .probe = (1u << puzzle.edge_bits) - 1};

    const size_t nodes = (size_t)trimming.graph.node_mask + 1;
    plain_graph g = {ws_cuckoo_rules_of(puzzle.variant),
                     1u << puzzle.edge_bits,
                     trimming.graph.node_mask,
                     malloc(sizeof(cuckoo_edge) << puzzle.edge_bits),
                     {malloc(nodes * sizeof(u32)), malloc(nodes * sizeof(u32))}};
    const ws_status status = g.edges && g.degrees[0] && g.degrees[1]
                                 ? test_graph(worker, &trimming, &g)
                                 : ws_out_of_memory(&worker->dev->error);
    free(g.edges);
    free(g.degrees[0]);
    free(g.degrees[1]);
    return status;
}
