/* scrypt key derivation on the CPU: ROMix in scrypt_kdf_lanes.c, and its two ends in plain code. */
#define LANES 1
#define LANE_STRIDE 1
#include "device/lanes.h"
#include "hashes/scrypt_kdf/scrypt_kdf.h"
#include "hashes/scrypt_kdf/scrypt_kdf_ends_core.h"

enum {
    THREADS,
    INTERLEAVE
};

static u32 hashes_in_a_vector(const ws_device *dev)
{
    return ws_isa_lanes(dev->isa) / 4;
}

static ws_status list_variants(ws_variants *list, const ws_plan *plan)
{
    WS_TRY(ws_add_interleaves(list, plan->dev, INTERLEAVE,
                              (ws_variant){{plan->dev->info.compute_units, 2}}));
    return ws_kdf_require_slot(plan, 1);
}

static ws_status open_engine(ws_worker *worker, const ws_plan *plan)
{
    const u32 *knob = worker->variant.value;
    ws_plan in_one_buffer = *plan;
    in_one_buffer.memory_bytes = ws_min(plan->memory_bytes, plan->dev->max_buffer_bytes);
    return ws_kdf_open(worker, &in_one_buffer,
                       (u64)knob[THREADS] * knob[INTERLEAVE] * hashes_in_a_vector(plan->dev), 1);
}

typedef struct ends_work {
    kdf_memory memory;
    const kdf_slice *slice;
} ends_work;

static void ends_task(void *argument, u64 subject, u32 thread)
{
    (void)thread;
    const ends_work *work = argument;
    const kdf_slice *slice = work->slice;
    if (slice->stage == KDF_ABSORB) {
        kdf_absorb(&work->memory, slice, (u32)subject);
        return;
    }
    for (u32 piece = slice->begin; piece < slice->end; piece++)
        if (slice->stage == KDF_EXPAND)
            kdf_expand(&work->memory, slice, (u32)subject, piece, KDF_SPARE_ENTRIES(1));
        else
            kdf_digest(&work->memory, slice, (u32)subject, piece);
}

static ws_status run_slice(ws_worker *worker, const ws_buffer *keys, const ws_buffer *report,
                           const kdf_slice *slice)
{
    ws_device *dev = worker->dev;
    const u32 *knob = worker->variant.value;
    u32 *slots = ((const ws_kdf *)worker->state)->buffers[0].memory.object;
    if (slice->stage == KDF_FILL || slice->stage == KDF_LOOK_UP) {
        ws_kdf_mixing work = {*slice, slots, (u32)ws_divide_up(slice->parts, knob[THREADS]),
                              knob[INTERLEAVE]};
        if (work.task_slots <= hashes_in_a_vector(dev))
            work.interleave = 1;
        return ws_run_tasks(dev, WS_PICK_ISA(ws_kdf_mix_task, dev->isa), &work,
                            ws_divide_up(slice->parts, work.task_slots), knob[THREADS]);
    }
    hash_report *head = report->memory.object;
    ends_work work = {{{slots},
                       (kdf_key *)keys->memory.object + slice->first_message,
                       (u8 *)(head + 1) + (size_t)slice->first_message * slice->digest_bytes},
                      slice};
    if (slice->stage == KDF_DIGEST && slice->begin == 0)
        head->hashed += slice->subjects;
    return ws_run_tasks(dev, ends_task, &work, slice->subjects, knob[THREADS]);
}

static ws_status step(ws_worker *worker, ws_unit *unit, double *items)
{
    return ws_kdf_step(worker, unit, items, run_slice);
}

const ws_engine ws_kdf_native_engine = {
    .knobs = {[THREADS] = WS_THREADS_KNOB, [INTERLEAVE] = WS_INTERLEAVE_KNOB},
    .state_bytes = sizeof(ws_kdf),
    .list_variants = list_variants,
    .open = open_engine,
    .close = ws_kdf_close,
    .step = step,
};
