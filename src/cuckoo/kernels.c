/* Driving the Cuckoo kernels:
 *
 *   (mark, drop) for each lean round -> seed -> trim for each other round -> gather */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cuckoo/plan.h"
#include "device/context.h"

extern const char ws_cl_seed[], ws_cl_trim[];

enum {
    SEED,
    MARK,
    DROP,
    RECOVER
};
enum {
    TRIM,
    GATHER
};

/* Folding leaves at least so many slots for each end, and in a late round more, within these bits.
 */
#define LEAST_SLOTS_EACH 4
#define LATE_SLOTS_EACH 48
#define LEAST_PLANE_BITS 10
#define MOST_LATE_PLANE_BITS 17
#define ROOM_STEP 4112 /* not a power of two, which would crowd the cache's sets */
#define LATE_BLOCK 256
#define LATE_PAIRS 2
#define HASHING_BLOCKS_A_UNIT 16

typedef struct engine_state {
    ws_cuckoo_state shared;
    ws_cuckoo_fit fit;
    ws_program seed, trim, late;
    u32 late_block;
    ws_buffer buckets[2], cursors, live, sides[2], recovery;
} engine_state;

static ws_status build(ws_worker *worker, ws_program *program, const ws_source *source,
                       const ws_cuckoo_rules *rules, ws_row_shape shape, u32 pairs)
{
    char defines[512];
    int length = snprintf(
        defines, sizeof defines,
        "#define JOIN %u\n#define BUCKET_BITS %u\n#define BLOCK %u\n#define ROW_EDGES %u\n"
        "#define SHARED_BYTES %u\n#define PAIRS %u\n#define BLOCKS %u\n",
        rules->join, worker->variant.value[CUCKOO_BUCKETS], shape.block, shape.row_edges,
        shape.shared_bytes, pairs, shape.row_edges ? 1 : ws_unit_threads(worker->dev) / LATE_BLOCK);
    if (source->text == ws_cl_seed)
        snprintf(defines + length, sizeof defines - (size_t)length,
                 "#define HASHING %u\n#define TURN %u\n#define HASH_ROTATION %u\n#define "
                 "HAS_DIRECTION %u\n",
                 rules->hashing, rules->turn, rules->hash_rotation, rules->has_direction);
    return ws_is_cancelled(worker->dev->ctx)
               ? WS_CANCELLED
               : ws_program_build(worker->dev, program, source, defines);
}

static ws_status allocate(ws_worker *worker, engine_state *s)
{
    ws_device *dev = worker->dev;
    for (size_t i = 0; i < 2; i++) {
        WS_TRY(ws_buffer_create(dev, &s->buckets[i], s->fit.buffer_bytes[i]));
        if (s->fit.side_bytes)
            WS_TRY(ws_buffer_create(dev, &s->sides[i], s->fit.side_bytes));
    }
    WS_TRY(ws_buffer_create(dev, &s->live, s->fit.live_bytes));
    WS_TRY(ws_buffer_create(dev, &s->cursors,
                            (CURSOR_SETS * CURSOR_WORDS * sizeof(u32))
                                << worker->variant.value[CUCKOO_BUCKETS]));
    return ws_buffer_create_mirrored(dev, &s->recovery, sizeof(recovery));
}

static ws_status open_engine(ws_worker *worker, const ws_plan *plan)
{
    static const ws_source seed = {
        "cuckoo_seed", ws_cl_seed, {"cuckoo_seed", "cuckoo_mark", "cuckoo_drop", "cuckoo_recover"}};
    static const ws_source trim = {"cuckoo_trim", ws_cl_trim, {"cuckoo_trim", "cuckoo_gather"}};
    const ws_cuckoo_rules *rules =
        ws_cuckoo_rules_of(((const ws_cuckoo_job *)plan->job)->puzzle.variant);
    engine_state *s = worker->state;
    s->fit = ws_cuckoo_fit_variant(plan, &worker->variant);
    s->late_block = (u32)ws_min(s->fit.trim.block, LATE_BLOCK);
    worker->grain = 1;
    worker->pace = 1;
    worker->memory_bytes = s->fit.memory_bytes;
    worker->report_bytes = s->fit.report_bytes;
    WS_TRY(allocate(worker, s));
    WS_TRY(build(worker, &s->seed, &seed, rules, s->fit.seed, 0));
    WS_TRY(build(worker, &s->trim, &trim, rules, s->fit.trim, worker->variant.value[CUCKOO_PAIRS]));
    if (!ws_cuckoo_has_sides(rules))
        return WS_OK;
    return build(worker, &s->late, &trim, rules, (ws_row_shape){s->late_block}, LATE_PAIRS);
}

static void close_engine(ws_worker *worker)
{
    engine_state *s = worker->state;
    ws_program *const programs[] = {&s->seed, &s->trim, &s->late};
    ws_buffer *const buffers[] = {s->buckets, s->buckets + 1, &s->cursors, &s->live,
                                  s->sides,   s->sides + 1,   &s->recovery};
    for (size_t i = 0; i < WS_COUNT(programs); i++)
        ws_program_free(worker->dev, programs[i]);
    for (size_t i = 0; i < WS_COUNT(buffers); i++)
        ws_buffer_free(worker->dev, buffers[i]);
    ws_cuckoo_state_free(&s->shared);
}

/* One graph on its way through the kernels. */
typedef struct graph_run {
    ws_worker *worker;
    engine_state *state;
    const ws_trimming *trimming;
    ws_buffer *report;
    u32 lean_rounds, bucket_bits;
} graph_run;

static ws_launch hashing_launch(const ws_worker *worker, const ws_trimming *trimming, size_t kernel,
                                u32 blocks_a_unit)
{
    const engine_state *s = worker->state;
    const u64 blocks = ws_divide_up(trimming->graph.edge_count / CHAIN_EDGES, s->fit.seed.block);
    return (ws_launch){s->seed.kernels[kernel],
                       (u32)ws_min(blocks, (u64)worker->dev->info.compute_units * blocks_a_unit),
                       s->fit.seed.block};
}

static ws_status launch_with(ws_device *dev, ws_launch launch, const ws_arg args[WS_MAX_ARGS])
{
    memcpy(launch.args, args, sizeof launch.args);
    return ws_launch_kernel(dev, &launch);
}

static ws_status run_lean_round(const graph_run *run, u32 number)
{
    ws_device *dev = run->worker->dev;
    engine_state *s = run->state;
    const ws_trimming *trimming = run->trimming;
    const trim_round round = {.side = number % 2, .is_first = number == 0};
    const size_t plane_bytes = ((size_t)1 << ws_cuckoo_junction_bits(&trimming->puzzle)) / 8;
    ws_buffer *kept = &s->buckets[0],
              *seen = s->fit.side_bytes ? &s->sides[round.side] : &s->buckets[1];
    WS_TRY(ws_buffer_zero(dev, kept, plane_bytes));
    WS_TRY(ws_buffer_zero(dev, seen, plane_bytes));
    WS_TRY(launch_with(dev, hashing_launch(run->worker, trimming, MARK, HASHING_BLOCKS_A_UNIT),
                       WS_ARGS(WS_ARG(kept->memory), WS_ARG(seen->memory), WS_ARG(s->live.memory),
                               WS_ARG(trimming->graph), WS_ARG(round))));
    return launch_with(dev, hashing_launch(run->worker, trimming, DROP, HASHING_BLOCKS_A_UNIT),
                       WS_ARGS(WS_ARG(s->live.memory), WS_ARG(kept->memory), WS_ARG(seen->memory),
                               WS_ARG(s->sides[!round.side].memory), WS_ARG(trimming->graph),
                               WS_ARG(round)));
}

static double share_before(const graph_run *run, u32 round)
{
    return ws_cuckoo_share_before(&run->trimming->puzzle, round, run->lean_rounds);
}

/* How many steps, each of which sends so many edges, fill the rows as far as the knob says. */
static u32 steps_per_flush(const graph_run *run, ws_row_shape shape, double edges_a_step)
{
    const double room = (shape.row_edges - (SECTOR_EDGES - 1) / 2.0) * (1u << run->bucket_bits);
    const double steps = room * run->worker->variant.value[CUCKOO_FILL] / 100 / edges_a_step;
    return (u32)fmin(fmax(round(steps), 1), 1 << 16);
}

/* The room in each bucket before a round. Late ones lie closer together, and stay where
 * they are, in the cache. */
static u32 room_before(const graph_run *run, u32 round)
{
    const u32 most = run->state->fit.room[(round - run->lean_rounds) % 2];
    const double mean =
        share_before(run, round) * (double)(run->trimming->graph.edge_count >> run->bucket_bits);
    const u64 room = ws_min(most, ((u64)(2 * mean) / ROOM_STEP + 2) * ROOM_STEP) *
                     run->worker->variant.value[CUCKOO_ROOM] / 100;
    return run->trimming->caution > 0 ? most : (u32)ws_max(room / 16, 1) * 16;
}

/* It changes with every second round, which is each time that a side comes up. */
static u32 stir_before(u32 round)
{
    return round / 2;
}

static ws_status run_seed(const graph_run *run)
{
    engine_state *s = run->state;
    const u32 number = run->lean_rounds;
    const trim_round round = {
        .room_out = room_before(run, number),
        .steps_per_flush = steps_per_flush(
            run, s->fit.seed, s->fit.seed.block * STEP_EDGES * share_before(run, number)),
        .side = number % 2,
        .is_first = number == 0,
        .probe = run->trimming->probe,
        .counted_as = number,
        .stir_out = stir_before(number),
    };
    ws_launch launch = hashing_launch(run->worker, run->trimming, SEED, 1);
    launch.shared_bytes = s->fit.seed.shared_bytes;
    WS_TRY(ws_buffer_zero(run->worker->dev, &s->cursors, s->cursors.bytes));
    return launch_with(run->worker->dev, launch,
                       WS_ARGS(WS_ARG(s->buckets[0].memory), WS_ARG(s->cursors.memory),
                               WS_ARG(run->report->memory), WS_ARG(s->live.memory),
                               WS_ARG(run->trimming->graph), WS_ARG(round)));
}

static u32 bits_for(double slots, u32 most_bits)
{
    return (u32)fmin(fmax(ceil(log2(slots)), LEAST_PLANE_BITS), most_bits);
}

/* Chooses the kernel for a round, and its planes. */
static ws_launch shape_round(const graph_run *run, trim_round *round, u32 number)
{
    const engine_state *s = run->state;
    const ws_trimming *trimming = run->trimming;
    const u32 *knob = run->worker->variant.value;
    const u32 junction_bits = ws_cuckoo_junction_bits(&trimming->puzzle);
    const u32 slot_bits =
        (u32)ws_max(junction_bits, run->bucket_bits + LEAST_PLANE_BITS) - run->bucket_bits;
    const double edges =
        share_before(run, number) * (double)(trimming->graph.edge_count >> run->bucket_bits);
    const double ends_a_plane =
        junction_bits < ws_cuckoo_node_bits(&trimming->puzzle) ? edges / 2 : edges;

    /* The first round's survivors have no room to spare. */
    const bool may_fold = s->late.object && !trimming->is_exact && !round->is_first;
    const u32 least_bits =
        may_fold ? bits_for(ends_a_plane * LEAST_SLOTS_EACH, slot_bits) : slot_bits;
    const u32 late_bits = (u32)ws_min(MOST_LATE_PLANE_BITS, s->fit.plane_bits);
    const bool is_late =
        s->late.object && least_bits <= late_bits &&
        (trimming->is_exact ? number > trimming->rounds / 2 : edges < knob[CUCKOO_LATE]);
    const u32 bits = is_late ? (u32)ws_max(least_bits, bits_for(edges * LATE_SLOTS_EACH,
                                                                (u32)ws_min(slot_bits, late_bits)))
                             : (u32)ws_max(least_bits, ws_min(slot_bits, s->fit.plane_bits));
    u64 seed = number;
    round->fold = bits < slot_bits ? (u32)ws_random(&seed) | 1 : 1u << (32 - slot_bits);
    round->plane_bits = (u32)ws_min(bits, s->fit.plane_bits);
    round->share_bits = bits - round->plane_bits;
    if (is_late)
        return (ws_launch){s->late.kernels[TRIM], 1u << run->bucket_bits, s->late_block,
                           2 * (1u << bits) / 8};

    const double kept =
        share_before(run, number + 1) / share_before(run, number) / (1u << round->share_bits);
    round->steps_per_flush =
        steps_per_flush(run, s->fit.trim, 2 * kept * s->fit.trim.block * knob[CUCKOO_PAIRS]);
    return (ws_launch){s->trim.kernels[TRIM], 1u << (run->bucket_bits + round->share_bits),
                       s->fit.trim.block, s->fit.trim.shared_bytes};
}

static trim_round describe_round(const graph_run *run, u32 number)
{
    const u32 nth = number - run->lean_rounds;
    return (trim_round){
        .room_in = room_before(run, number),
        .room_out = room_before(run, number + 1),
        .cursors_in = nth % CURSOR_SETS,
        .side = number % 2,
        .is_first = nth == 0,
        .counted_as = nth,
        .stir_out = stir_before(number + 1),
        .stir_change = stir_before(number) - stir_before(number - 1),
    };
}

static ws_status run_round(const graph_run *run, u32 number)
{
    const engine_state *s = run->state;
    const u32 from = (number - run->lean_rounds) % 2;
    trim_round round = describe_round(run, number);
    return launch_with(run->worker->dev, shape_round(run, &round, number),
                       WS_ARGS(WS_ARG(s->buckets[!from].memory), WS_ARG(s->buckets[from].memory),
                               WS_ARG(s->cursors.memory), WS_ARG(s->sides[round.side].memory),
                               WS_ARG(s->sides[!round.side].memory), WS_ARG(run->report->memory),
                               WS_ARG(round)));
}

static ws_status trim(ws_worker *worker, ws_buffer *report, const ws_trimming *trimming)
{
    engine_state *s = worker->state;
    /* A self-test makes sure of a lean round. After an overflow, more of them leave fewer edges. */
    const u32 lean = trimming->is_exact ? 1 : worker->variant.value[CUCKOO_LEAN];
    const graph_run run = {
        worker,
        s,
        trimming,
        report,
        (u32)ws_min(lean + trimming->caution * trimming->caution, trimming->rounds),
        worker->variant.value[CUCKOO_BUCKETS]};
    WS_TRY(ws_buffer_zero(worker->dev, report, sizeof(cuckoo_report)));
    for (u32 number = 0; number < run.lean_rounds; number++)
        WS_TRY(run_lean_round(&run, number));
    WS_TRY(run_seed(&run));
    for (u32 number = run.lean_rounds; number < trimming->rounds; number++)
        WS_TRY(run_round(&run, number));

    trim_round last = describe_round(&run, trimming->rounds);
    last.room_out = (u32)((report->bytes - sizeof(cuckoo_report)) / sizeof(cuckoo_edge));
    return launch_with(
        worker->dev, (ws_launch){s->trim.kernels[GATHER], 1u << run.bucket_bits, s->fit.trim.block},
        WS_ARGS(WS_ARG(report->memory),
                WS_ARG(s->buckets[(trimming->rounds - run.lean_rounds) % 2].memory),
                WS_ARG(s->cursors.memory), WS_ARG(last)));
}

static ws_status recover(ws_worker *worker, ws_blob *matches, const ws_trimming *trimming,
                         const cuckoo_edge *wanted, u32 count)
{
    ws_device *dev = worker->dev;
    engine_state *s = worker->state;
    recovery *list = s->recovery.mirror;
    list->match_count = 0;
    list->wanted_count = count;
    memcpy(list->wanted, wanted, count * sizeof *wanted);
    WS_TRY(ws_buffer_upload(dev, &s->recovery, sizeof *list));
    WS_TRY(launch_with(dev, hashing_launch(worker, trimming, RECOVER, HASHING_BLOCKS_A_UNIT),
                       WS_ARGS(WS_ARG(s->recovery.memory), WS_ARG(trimming->graph))));
    WS_TRY(ws_buffer_download(dev, &s->recovery, sizeof *list));
    WS_TRY(ws_device_finish(dev));
    if (list->match_count > WS_COUNT(list->matches))
        return ws_fail(&dev->error, WS_ERR_CHECK, "it found %u edges where %u were sought",
                       list->match_count, count);
    ws_blob_append(matches, list->matches, list->match_count * sizeof *list->matches);
    return WS_OK;
}

const ws_cuckoo_engine ws_cuckoo_kernel_engine = {
    .engine =
        {
            .knobs = {[WS_CUCKOO_TRIMS] = WS_CUCKOO_TRIMS_KNOB,
                      [CUCKOO_LEAN] = {"lean", 0, 64, 1},
                      [CUCKOO_BUCKETS] = {"buckets", 5, 12, 1},
                      [CUCKOO_BLOCK] = {"block", 32, 1024, 32},
                      [CUCKOO_PAIRS] = {"pairs", 1, 8, 1},
                      [CUCKOO_FILL] = {"fill", 10, 1000, 1},
                      [CUCKOO_ROOM] = {"room", 10, 100, 1},
                      [CUCKOO_LATE] = {"late", 0, 1 << 20, 1}},
            .state_bytes = sizeof(engine_state),
            .list_variants = ws_cuckoo_list_kernels,
            .open = open_engine,
            .close = close_engine,
            .step = ws_cuckoo_step,
        },
    .trim = trim,
    .recover = recover,
};
