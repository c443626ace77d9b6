/* The family of plain digests, and driving digest_lanes.c. A unit is one step. */
#include "hashes/digest/digest.h"

/* Enough for the threads to end together when lengths differ. */
#define TASKS_FOR_EACH_THREAD 4
#define MIN_UNIT_MESSAGES 64

enum {
    THREADS,
    INTERLEAVE
};

static ws_status list_native(ws_variants *list, const ws_plan *plan)
{
    const ws_hash_job *job = plan->job;
    const u32 factor = job->params.algorithm == WS_MD5    ? 3
                       : job->params.algorithm == WS_SHA1 ? 2
                                                          : 1;
    return ws_add_interleaves(list, plan->dev, INTERLEAVE,
                              (ws_variant){{plan->dev->info.compute_units, factor}});
}

static ws_status open_native(ws_worker *worker, const ws_plan *plan)
{
    const u32 *knob = worker->variant.value;
    const ws_hash_job *job = plan->job;
    const u64 fit =
        plan->memory_bytes / (4 * job->params.digest_bytes); /* in two mirrored reports */
    const u64 unit = ws_min(WS_DIGEST_UNIT_MESSAGES, ws_max(fit, MIN_UNIT_MESSAGES));
    worker->grain =
        ws_min(unit, (u64)knob[THREADS] * knob[INTERLEAVE] * ws_isa_lanes(plan->dev->isa));
    worker->pace = (double)unit;
    ws_hash_size_reports(worker, plan, unit);
    return WS_OK;
}

static ws_status step_native(ws_worker *worker, ws_unit *unit, double *items)
{
    const u32 *knob = worker->variant.value;
    const u64 count = ws_span_items(unit->span), lanes = ws_isa_lanes(worker->dev->isa);
    /* Few messages, which may be long, are spread over the threads before the ways are filled. */
    const u64 slots = lanes * knob[INTERLEAVE];
    const u64 round = count >= slots * knob[THREADS] ? slots : lanes;
    ws_digest_work work = {
        .worker = worker,
        .report = unit->report->memory.object,
        .span = unit->span,
        .task_messages = ws_divide_up(count, round * TASKS_FOR_EACH_THREAD * knob[THREADS]) * round,
        .interleave = knob[INTERLEAVE],
    };
    *items = (double)count;
    unit->launched = count;
    return ws_run_tasks(worker->dev, WS_PICK_ISA(ws_digest_task, worker->dev->isa), &work,
                        ws_divide_up(count, work.task_messages), knob[THREADS]);
}

static const ws_engine native_engine = {
    .knobs = {[THREADS] = WS_THREADS_KNOB, [INTERLEAVE] = WS_INTERLEAVE_KNOB},
    .list_variants = list_native,
    .open = open_native,
    .step = step_native,
};

const ws_hash_family ws_digest_family = {
    .workload = HASH_WORKLOAD(&ws_digest_kernel_engine, &native_engine),
};
