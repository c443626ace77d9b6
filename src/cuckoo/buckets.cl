/* Sending edges to their buckets.
 *
 * An edge written alone costs two trips to the last cache and a part of a sector. So a block
 * gathers them in shared memory, in a row for each bucket, and now and then flushes the whole
 * sectors of every row. Nothing is dropped here: an edge whose row is full goes alone, and a full
 * bucket shows in its counts, which the next round reads.
 *
 * Every thread of the block must reach every flush, with or without an edge. One that ran ahead
 * would write out a row that another is still to flush, and an edge that is there twice is a false
 * 2-cycle.
 *
 * BUCKET_BITS
 * ROW_EDGES    in a row; 0 to write each edge alone
 * BLOCK        threads in a block */
#ifndef WS_CUCKOO_BUCKETS_CL
#define WS_CUCKOO_BUCKETS_CL

#include "device/collectives.cl"

#include "cuckoo/nodes.cl"
#include "cuckoo/trim_layout.h"

#define BUCKETS (1u << BUCKET_BITS)

/* An edge in memory: the end that chooses its bucket, and the other above it. */
typedef u64 stored_edge;

DEVICE stored_edge store_edge(u32 near, u32 far)
{
    return (u64)far << 32 | near;
}

typedef struct bucket_set {
    GLOBAL stored_edge *edges;
    GLOBAL u32 *fronts, *backs; /* the counts of edges at each end */
    u32 room, stir;
} bucket_set;

/* With one set of nodes, a sector of a plane stays together from round to round. */
#define STIR_SHIFT (BUCKET_BITS + (HAS_SIDES ? 0 : 8))

/* A junction's high bits are its slot, and its low bits, stirred with those, its bucket. Edges
 * arrive in clumps from one bucket, and would all go back to that one, and overflow its row, if the
 * next round on that side were not stirred differently. */
DEVICE u32 bucket_of(const bucket_set *buckets, u32 node)
{
    return (junction_of(node) + (junction_of(node) >> STIR_SHIFT) * buckets->stir) % BUCKETS;
}

DEVICE bucket_set make_buckets(GLOBAL stored_edge *edges, GLOBAL u32 *cursors, u32 set, u32 room,
                               u32 stir)
{
    GLOBAL u32 *fronts = cursors + set % CURSOR_SETS * CURSOR_WORDS * BUCKETS;
    const bucket_set buckets = {edges, fronts, fronts + BUCKETS, room, stir};
    return buckets;
}

DEVICE u32 claim_back(const bucket_set *out, u32 near)
{
    return atomic_add_u32(out->backs + bucket_of(out, near) * BACK_WORDS, 1);
}

DEVICE void write_back(const bucket_set *out, stored_edge edge, u32 from_back)
{
    if (from_back < out->room)
        out->edges[(u64)bucket_of(out, (u32)edge) * out->room + (out->room - 1 - from_back)] = edge;
}

DEVICE void write_alone(const bucket_set *out, stored_edge edge)
{
    write_back(out, edge, claim_back(out, (u32)edge));
}

#if ROW_EDGES

#define ROWS_EACH ((BUCKETS + BLOCK - 1) / BLOCK)
/* The most pairs of edges that a row can have in whole sectors. */
#define ROW_PAIRS (ROW_EDGES / SECTOR_EDGES * SECTOR_EDGES / 2)

typedef struct edge_rows {
    stored_edge rows[BUCKETS][ROW_EDGES];
    stored_edge spilled[BLOCK / TEAM_THREADS][TEAM_SPILL_EDGES];
    /* The edges sent to each row. During a flush: where its sectors go, times 16, plus how many. */
    u32 fill[BUCKETS];
    u32 spill_counts[BLOCK / TEAM_THREADS];
} edge_rows;

STATIC_ASSERT(rows_suit_teams, BUCKETS % TEAM_THREADS == 0 && ROW_EDGES / SECTOR_EDGES < 16);

/* Sync the block before the first edge. */
DEVICE void open_rows(SHARED edge_rows *rows)
{
    for (u32 row = thread_index(); row < BUCKETS; row += BLOCK)
        rows->fill[row] = 0;
    if (team_lane() == 0)
        rows->spill_counts[team_index()] = 0;
}

DEVICE void spill(SHARED edge_rows *rows, const bucket_set *out, stored_edge edge)
{
    const u32 place = atomic_add_u32(&rows->spill_counts[team_index()], 1);
    if (place < TEAM_SPILL_EDGES)
        rows->spilled[team_index()][place] = edge;
    else
        write_alone(out, edge);
}

/* Sends those of up to 16 edges that have their bit in `wanted`, each by its u. The common case has
 * no branch, so that all the claims are in flight together: one that is not wanted adds 0, in a
 * bank of its own. */
DEVICE void send_edges(SHARED edge_rows *rows, const bucket_set *out, const cuckoo_edge *edges,
                       u32 wanted, u32 count)
{
    u32 places[16];
    bool any_full = false;
    UNROLL
    for (u32 i = 0; i < count; i++) {
        const u32 is_wanted = wanted >> i & 1;
        places[i] = atomic_add_u32(
            &rows->fill[is_wanted ? bucket_of(out, edges[i].u) : team_lane()], is_wanted);
    }
    UNROLL
    for (u32 i = 0; i < count; i++) {
        places[i] = wanted >> i & 1 ? places[i] : ~0u;
        if (places[i] < ROW_EDGES)
            rows->rows[bucket_of(out, edges[i].u)][places[i]] = store_edge(edges[i].u, edges[i].v);
        any_full |= (i32)places[i] >= ROW_EDGES;
    }
    if (!any_full)
        return;
    UNROLL
    for (u32 i = 0; i < count; i++)
        if ((i32)places[i] >= ROW_EDGES)
            spill(rows, out, store_edge(edges[i].u, edges[i].v));
}

/* A team writes the sectors of its threads' 32 rows. */
DEVICE void write_sectors(const SHARED edge_rows *rows, const bucket_set *out, u32 first_row)
{
    const u32 bucket_sectors = out->room / SECTOR_EDGES;
    UNROLL
    for (u32 step = 0; step < ROW_PAIRS; step++) {
        const u32 nth = step * TEAM_THREADS + team_lane();
        const u32 row = first_row + nth / ROW_PAIRS, pair = nth % ROW_PAIRS,
                  order = rows->fill[row];
        const stored_edge first = rows->rows[row][2 * pair], second = rows->rows[row][2 * pair + 1];
        const u32 to = 2 * (row * bucket_sectors + order / 16) + pair;
        store_if(pair / 2 < order % 16, (GLOBAL u32x4 *)out->edges + to,
                 make_u32x4((u32)first, (u32)(first >> 32), (u32)second, (u32)(second >> 32)));
    }
}

/* What is left of a row moves to its start, or if the rows are to be left empty goes to the
 * bucket's back. */
DEVICE void keep_rest(SHARED edge_rows *rows, const bucket_set *out, u32 row, u32 count,
                      u32 from_back, bool empties)
{
    const u32 rest = count % SECTOR_EDGES;
    UNROLL
    for (u32 i = 0; i < SECTOR_EDGES - 1; i++) {
        if (i < rest && !empties)
            rows->rows[row][i] = rows->rows[row][count - rest + i];
        else if (i < rest)
            write_back(out, rows->rows[row][count - rest + i], from_back + i);
    }
    rows->fill[row] = empties ? 0 : rest;
}

/* A collective. */
DEVICE void flush_rows(SHARED edge_rows *rows, const bucket_set *out, bool empties)
{
    block_sync();
    u32 counts[ROWS_EACH], fronts[ROWS_EACH], backs[ROWS_EACH];
    UNROLL
    for (u32 i = 0; i < ROWS_EACH; i++) {
        const u32 row = i * BLOCK + thread_index();
        counts[i] = row < BUCKETS ? min(rows->fill[row], (u32)ROW_EDGES) : 0;
        const u32 rest = counts[i] % SECTOR_EDGES, whole = counts[i] - rest;
        fronts[i] = whole ? atomic_add_u32(out->fronts + row, whole) : 0;
        backs[i] = empties && rest ? atomic_add_u32(out->backs + row * BACK_WORDS, rest) : 0;
    }
    const u32 spilled = min(rows->spill_counts[team_index()], (u32)TEAM_SPILL_EDGES);
    if (team_lane() < spilled)
        write_alone(out, rows->spilled[team_index()][team_lane()]);

    UNROLL
    for (u32 i = 0; i < ROWS_EACH; i++) {
        const u32 row = i * BLOCK + thread_index(), sectors = counts[i] / SECTOR_EDGES;
        const bool fits = fronts[i] + sectors * SECTOR_EDGES <= out->room;
        if (row < BUCKETS)
            rows->fill[row] = fits ? fronts[i] / SECTOR_EDGES * 16 + sectors : 0;
        team_sync();
        if (row < BUCKETS)
            write_sectors(rows, out, row - team_lane());
        team_sync();
        if (row < BUCKETS)
            keep_rest(rows, out, row, counts[i], backs[i], empties);
    }
    if (team_lane() == 0)
        rows->spill_counts[team_index()] = 0;
    block_sync();
}

#endif

#endif
