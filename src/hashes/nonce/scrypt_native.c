/* Driving scrypt_lanes.c. The CPU keeps whole tables; where memory is short it takes fewer hashes
 * to a thread, and then fewer threads. */
#include "hashes/nonce/scrypt.h"

enum {
    THREADS,
    LANES,
    INTERLEAVE
};

static u64 thread_bytes(const ws_plan *plan, const ws_variant *variant)
{
    return (u64)((const ws_nonce_job *)plan->job)->n * WS_SCRYPT_ENTRY_BYTES *
           variant->value[LANES] * variant->value[INTERLEAVE];
}

static ws_isa isa_with(u32 lanes)
{
    return lanes == 16 ? WS_ISA_AVX512 : lanes == 8 ? WS_ISA_AVX2 : WS_ISA_BASELINE;
}

static ws_variant propose(const ws_variants *list, const ws_plan *plan, u32 lanes, u32 interleave)
{
    return (ws_variant){{ws_variants_pick(list, THREADS, plan->dev->info.compute_units),
                         ws_variants_pick(list, LANES, lanes),
                         ws_variants_pick(list, INTERLEAVE, interleave)}};
}

static ws_status list_variants(ws_variants *list, const ws_plan *plan)
{
    const u32 widest = ws_isa_lanes(plan->dev->isa), narrowest = ws_isa_lanes(WS_ISA_BASELINE);
    const u32 fixed = ws_variants_pick(list, LANES, widest);
    if (fixed > widest || fixed != ws_isa_lanes(isa_with(fixed)))
        return ws_fail(&plan->dev->error, WS_ERR_ARGUMENT,
                       "lanes is %u, but must be a power of two from %u to %u here", fixed,
                       narrowest, widest);

    for (u32 lanes = widest; lanes >= narrowest; lanes /= 2)
        for (u32 interleave = WS_SCRYPT_MAX_INTERLEAVE; interleave > 0; interleave--) {
            ws_variant variant = propose(list, plan, lanes, interleave);
            u64 hashes = (u64)variant.value[LANES] * variant.value[INTERLEAVE];
            u64 threads = ws_min(variant.value[THREADS], ws_divide_up(plan->items, hashes));
            if (threads * thread_bytes(plan, &variant) <= plan->memory_bytes &&
                hashes / 2 < plan->items)
                ws_variants_add(list, variant);
        }
    if (list->count > 0)
        return WS_OK;

    ws_variant least = propose(list, plan, narrowest, 1);
    if (thread_bytes(plan, &least) > plan->memory_bytes)
        return ws_scrypt_refuse(plan, thread_bytes(plan, &least));
    ws_variants_add(list, least);
    return WS_OK;
}

static ws_status open_engine(ws_worker *worker, const ws_plan *plan)
{
    u32 *knob = worker->variant.value;
    const u64 bytes = thread_bytes(plan, &worker->variant);
    const u64 hashes = (u64)knob[LANES] * knob[INTERLEAVE];
    if (plan->items < (u64)knob[THREADS] * ws_isa_lanes(plan->dev->isa) * WS_SCRYPT_MAX_INTERLEAVE)
        worker->sized_for = plan->items;
    knob[THREADS] = (u32)ws_min(ws_min(knob[THREADS], plan->memory_bytes / bytes),
                                ws_divide_up(plan->items, hashes));
    worker->grain = knob[THREADS] * hashes;
    worker->pace = (double)worker->grain;
    worker->memory_bytes = knob[THREADS] * bytes;
    return ws_buffer_create(worker->dev, worker->state, worker->memory_bytes);
}

static void close_engine(ws_worker *worker)
{
    ws_buffer_free(worker->dev, worker->state);
}

static ws_status step(ws_worker *worker, ws_unit *unit, double *items)
{
    const ws_buffer *table = worker->state;
    const u32 *knob = worker->variant.value;
    ws_scrypt_work work = {
        .args = ws_nonce_args(worker, unit, ws_span_items(unit->span)),
        .report = unit->report->memory.object,
        .n = ((const ws_nonce_job *)worker->job)->n,
        .interleave = knob[INTERLEAVE],
        .table = table->memory.object,
        .thread_bytes = table->bytes / knob[THREADS],
        .worker = worker,
    };
    *items = work.args.count;
    unit->launched = work.args.count;
    return ws_run_tasks(worker->dev, WS_PICK_ISA(ws_scrypt_task, isa_with(knob[LANES])), &work,
                        ws_divide_up(work.args.count, (u64)knob[LANES] * knob[INTERLEAVE]),
                        knob[THREADS]);
}

const ws_engine ws_scrypt_native_engine = {
    .knobs = {[THREADS] = WS_THREADS_KNOB,
              [LANES] = {"lanes", 4, 16, 4},
              [INTERLEAVE] = {"interleave", 1, WS_SCRYPT_MAX_INTERLEAVE, 1}},
    .state_bytes = sizeof(ws_buffer),
    .list_variants = list_variants,
    .open = open_engine,
    .close = close_engine,
    .step = step,
};
