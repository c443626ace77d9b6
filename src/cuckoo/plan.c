/* A bucket's nodes should fit the planes in shared memory, which asks for many buckets; and each
 * bucket needs a row there, which allows only so many. What is left over goes to shares. Lean
 * rounds then go first, as few as let the buckets fit in memory. */
#include "cuckoo/plan.h"

#include <math.h>

enum {
    TEAM_THREADS = 32,
    LEAST_ROW_EDGES = 9,
    GOOD_ROW_EDGES = 17,
    MOST_ROW_EDGES = 35,
    LEAST_BUCKET_BITS = 5,
    MOST_LEAN_ROUNDS = 24,
    /* With 64 hashes in registers, no more threads than this fit on an NVIDIA compute unit. */
    CHAINED_SEED_BLOCK = 384,
    PROCESSOR_SHARED_BYTES = 32 << 10
};

static const ws_cuckoo_puzzle *puzzle_of(const ws_plan *plan)
{
    return &((const ws_cuckoo_job *)plan->job)->puzzle;
}

u32 ws_cuckoo_junction_bits(const ws_cuckoo_puzzle *puzzle)
{
    return ws_cuckoo_node_bits(puzzle) - (ws_cuckoo_rules_of(puzzle->variant)->join == JOIN_TWINS);
}

/* With one set of nodes, the first round in buckets knows nothing of the other side, and keeps all.
 */
double ws_cuckoo_share_before(const ws_cuckoo_puzzle *puzzle, u32 round, u32 lean_rounds)
{
    const ws_cuckoo_rules *rules = ws_cuckoo_rules_of(puzzle->variant);
    const bool lost_a_round = !ws_cuckoo_has_sides(rules) && lean_rounds > 0 && round > lean_rounds;
    return ws_cuckoo_share_left(rules, lost_a_round ? round - 1 : round);
}

static u32 shared_bytes(const ws_device *dev)
{
    return dev->info.is_gpu ? dev->shared_bytes
                            : (u32)ws_min(dev->shared_bytes, PROCESSOR_SHARED_BYTES);
}

/* Two planes, in up to 70% of shared memory. */
static u32 most_plane_bits(const ws_device *dev)
{
    u32 bits = 10;
    while (((u64)2 << (bits + 1)) / 8 <= shared_bytes(dev) * 7 / 10)
        bits++;
    return bits;
}

/* Rows have an odd length, which spreads their starts over the banks. */
static ws_row_shape fit_rows(u32 block, u32 bucket_bits, u32 room_bytes)
{
    const u32 spill_bytes = TEAM_SPILL_EDGES * sizeof(u64) + sizeof(u32), alignment_bytes = 8;
    const u32 fixed_bytes =
        ((u32)sizeof(u32) << bucket_bits) + block / TEAM_THREADS * spill_bytes + alignment_bytes;
    const u64 edges =
        room_bytes > fixed_bytes ? (room_bytes - fixed_bytes) / sizeof(u64) >> bucket_bits : 0;
    const u32 row_edges = edges > 0 ? ((u32)ws_min(edges, MOST_ROW_EDGES) - 1) | 1 : 0;
    return (ws_row_shape){block, row_edges,
                          fixed_bytes + ((row_edges * (u32)sizeof(u64)) << bucket_bits)};
}

/* In trimming, they lie beside one plane. */
static ws_row_shape trim_rows(const ws_device *dev, u32 block, u32 bucket_bits)
{
    return fit_rows(block, bucket_bits, shared_bytes(dev) - (1u << most_plane_bits(dev)) / 8);
}

/* The self-test's graph must fit too, after its one lean round. */
static u32 bucket_room(const ws_cuckoo_puzzle *puzzle, const u32 *knob, u32 buffer)
{
    const u32 lean = (u32)ws_min(knob[CUCKOO_LEAN], knob[WS_CUCKOO_TRIMS]);
    const double own =
        ldexp(ws_cuckoo_share_before(puzzle, lean + buffer, lean), (int)puzzle->edge_bits);
    const double test = ldexp(ws_cuckoo_share_before(puzzle, 1 + buffer, 1),
                              (int)ws_min(puzzle->edge_bits, WS_CUCKOO_TEST_BITS));
    const double mean = ldexp(fmax(own, test), -(int)knob[CUCKOO_BUCKETS]);
    /* Survivors come in twos and threes at a node, so they vary more than a Poisson count would. */
    return (u32)ws_divide_up((u64)(mean + 12 * sqrt(mean) + 64), 16) * 16;
}

ws_cuckoo_fit ws_cuckoo_fit_variant(const ws_plan *plan, const ws_variant *variant)
{
    const ws_device *dev = plan->dev;
    const ws_cuckoo_puzzle *puzzle = puzzle_of(plan);
    const ws_cuckoo_rules *rules = ws_cuckoo_rules_of(puzzle->variant);
    const u32 *knob = variant->value, bucket_bits = knob[CUCKOO_BUCKETS];
    const u32 junction_bits = ws_cuckoo_junction_bits(puzzle);
    ws_cuckoo_fit fit = {.plane_bits = most_plane_bits(dev)};

    const u32 seed_block = rules->hashing == HASH_EACH_END
                               ? knob[CUCKOO_BLOCK]
                               : (u32)ws_min(knob[CUCKOO_BLOCK], CHAINED_SEED_BLOCK);
    const u32 plane_bytes = (1u << fit.plane_bits) / 8;
    fit.seed = fit_rows(seed_block, bucket_bits, shared_bytes(dev));
    fit.trim = trim_rows(dev, knob[CUCKOO_BLOCK], bucket_bits);
    fit.trim.shared_bytes = plane_bytes + (u32)ws_max(fit.trim.shared_bytes, plane_bytes);

    /* Lean rounds keep their planes in the buffers. Each share's part of a side is at least a line.
     */
    const u64 graph_plane_bytes = ((u64)1 << ws_max(junction_bits, bucket_bits + 10)) / 8;
    for (u32 i = 0; i < 2; i++) {
        fit.room[i] = bucket_room(puzzle, knob, i);
        fit.buffer_bytes[i] =
            ws_max((u64)fit.room[i] * sizeof(u64) << bucket_bits, graph_plane_bytes);
    }
    fit.live_bytes = ((u64)1 << puzzle->edge_bits) / 8;
    fit.side_bytes = ws_cuckoo_has_sides(rules) ? 0 : graph_plane_bytes;
    fit.report_bytes = sizeof(cuckoo_report) +
                       ws_cuckoo_survivor_room(puzzle, knob[WS_CUCKOO_TRIMS]) * sizeof(cuckoo_edge);
    fit.memory_bytes = fit.buffer_bytes[0] + fit.buffer_bytes[1] + fit.live_bytes +
                       2 * fit.side_bytes + 2 * fit.report_bytes;
    return fit;
}

static bool fits_in_memory(const ws_plan *plan, const ws_variant *variant)
{
    const ws_cuckoo_fit fit = ws_cuckoo_fit_variant(plan, variant);
    return fit.memory_bytes <= plan->memory_bytes &&
           fit.buffer_bytes[0] <= plan->dev->max_buffer_bytes;
}

/* Enough to leave about 100,000 edges of 2^29, which the host searches in a fraction of a graph's
 * time. */
static u32 usual_trims(const ws_cuckoo_puzzle *puzzle)
{
    const u32 bits = puzzle->edge_bits;
    return bits <= 20 ? 16 : bits <= 25 ? 48 : bits <= 29 ? 128 : 176;
}

static u32 usual_bucket_bits(const ws_plan *plan, u32 block)
{
    const ws_cuckoo_puzzle *puzzle = puzzle_of(plan);
    const u32 plane_bits = most_plane_bits(plan->dev),
              junction_bits = ws_cuckoo_junction_bits(puzzle);
    /* Small graphs need no more for their nodes, but do to keep the device busy. */
    u32 bits = (u32)ws_min(ws_max(puzzle->edge_bits, 12 + LEAST_BUCKET_BITS) - 12, 10);
    bits = (u32)ws_max(bits, junction_bits - ws_min(junction_bits, plane_bits));
    /* Two shares cost less than short rows do, but four cost more. */
    if (bits + plane_bits == junction_bits && bits > LEAST_BUCKET_BITS &&
        trim_rows(plan->dev, block, bits).row_edges < GOOD_ROW_EDGES)
        bits--;
    while (bits > LEAST_BUCKET_BITS &&
           trim_rows(plan->dev, block, bits).row_edges < LEAST_ROW_EDGES)
        bits--;
    return bits;
}

static ws_variant propose(const ws_variants *list, const ws_plan *plan, u32 pairs, u32 fill)
{
    const ws_device *dev = plan->dev;
    ws_variant variant = {{0}};
    u32 *knob = variant.value;
    knob[WS_CUCKOO_TRIMS] = ws_variants_pick(list, WS_CUCKOO_TRIMS, usual_trims(puzzle_of(plan)));
    knob[CUCKOO_BLOCK] = ws_variants_pick(
        list, CUCKOO_BLOCK,
        dev->info.is_gpu ? (u32)ws_min(dev->max_block, dev->shared_bytes < 90000 ? 512 : 1024)
                         : 64);
    knob[CUCKOO_BUCKETS] =
        ws_variants_pick(list, CUCKOO_BUCKETS, usual_bucket_bits(plan, knob[CUCKOO_BLOCK]));
    knob[CUCKOO_PAIRS] = ws_variants_pick(list, CUCKOO_PAIRS, pairs);
    knob[CUCKOO_FILL] = ws_variants_pick(list, CUCKOO_FILL, fill);
    knob[CUCKOO_ROOM] = ws_variants_pick(list, CUCKOO_ROOM, 100);
    knob[CUCKOO_LATE] = ws_variants_pick(list, CUCKOO_LATE, 1500);
    knob[CUCKOO_LEAN] = ws_variants_pick(list, CUCKOO_LEAN, 0);
    while (!list->is_fixed[CUCKOO_LEAN] && !fits_in_memory(plan, &variant) &&
           knob[CUCKOO_LEAN] < ws_min(MOST_LEAN_ROUNDS, knob[WS_CUCKOO_TRIMS]))
        knob[CUCKOO_LEAN]++;
    return variant;
}

ws_status ws_cuckoo_list_kernels(ws_variants *list, const ws_plan *plan)
{
    ws_device *dev = plan->dev;
    const ws_variant usual = propose(list, plan, 2, 60);
    const ws_cuckoo_fit fit = ws_cuckoo_fit_variant(plan, &usual);
    WS_TRY(ws_check_block(dev, usual.value[CUCKOO_BLOCK]));
    if (fit.trim.row_edges < SECTOR_EDGES ||
        usual.value[CUCKOO_BUCKETS] >= puzzle_of(plan)->edge_bits)
        return ws_fail(&dev->error, WS_ERR_ARGUMENT,
                       "2^%u buckets are too many for this graph or this device's shared memory",
                       usual.value[CUCKOO_BUCKETS]);
    if (!fits_in_memory(plan, &usual))
        return ws_cuckoo_refuse_memory(plan, fit.memory_bytes);
    ws_variants_add(list, usual);
    for (u32 pairs = 1; pairs <= 4; pairs *= 2)
        for (u32 fill = 50; fill <= 70; fill += 10)
            ws_variants_add(list, propose(list, plan, pairs, fill));
    return WS_OK;
}
