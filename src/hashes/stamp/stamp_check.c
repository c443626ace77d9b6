/* Holding a device to account in a stamp search. */
#include <inttypes.h>

#include "hashes/stamp/stamp.h"
#include "search/records.h"

static ws_status recompute(ws_error *error, ws_stamp_digest *digest, const ws_stamp_job *job,
                           u64 item)
{
    ws_stamp_text stamp;
    ws_stamp_spell(&stamp, job, item);
    return ws_stamp_hash(error, digest, job->algorithm, stamp.text);
}

static ws_status confirm(ws_worker *worker, ws_stamp_digest *digest, u64 first,
                         const nonce_record *record)
{
    ws_error *error = &worker->dev->error;
    WS_TRY(recompute(error, digest, worker->job, first + record->nonce));
    if (record->top_word == digest->top_word)
        return WS_OK;
    return ws_fail(error, WS_ERR_CHECK,
                   "wrong hash: for counter %" PRIu64 " it gave %08x..., but the host gets %08x...",
                   first + record->nonce, record->top_word, digest->top_word);
}

ws_status ws_stamp_verify(ws_worker *worker, ws_unit *unit)
{
    static const ws_record_kind kind = {NONCE_REPORT_ROOM, true, "counter", "hash", "hashes"};
    const ws_stamp_job *job = worker->job;
    const nonce_report *report = unit->report->mirror;
    const u64 first = unit->span.begin;
    const void *probe;
    WS_TRY(ws_records_inspect(worker, &probe, unit, &kind));
    if (!probe)
        return WS_OK;
    ws_stamp_digest digest;
    WS_TRY(confirm(worker, &digest, first, probe));
    for (const nonce_record *r = report->records; r < report->records + report->record_count; r++) {
        WS_TRY(confirm(worker, &digest, first, r));
        if (digest.zero_bits >= job->bits)
            WS_TRY(ws_unit_accept(worker, unit, &(u64){first + r->nonce}));
    }
    return WS_OK;
}

/* Of the last `compared` items of the range, the device must find exactly what the host does. */
static ws_status compare_with_host(ws_worker *worker, const ws_stamp_job *job, ws_span range,
                                   u64 compared)
{
    ws_error *error = &worker->dev->error;
    ws_blob finds = {0};
    ws_status status = ws_worker_search(worker, &finds, job, range);
    const u64 *found = finds.data;
    size_t left = finds.bytes / sizeof *found;
    for (u64 item = range.end - 1; status == WS_OK && item >= range.end - compared; item--) {
        ws_stamp_digest digest;
        status = recompute(error, &digest, job, item);
        if (status == WS_OK && digest.zero_bits >= job->bits &&
            (left == 0 || found[--left] != item))
            status = ws_fail(error, WS_ERR_CHECK, "it missed counter %" PRIu64, item);
    }
    ws_blob_free(&finds);
    return status;
}

ws_status ws_stamp_self_test(ws_worker *worker, const void *job)
{
    ws_stamp_job known = {.algorithm = ((const ws_stamp_job *)job)->algorithm};
    WS_TRY(ws_stamp_job_set(&worker->dev->error, &known, "1:4:040806:self-test::known:"));
    /* Every run that a thread holds at once, from the middle of one whose number then carries into
     * its high word. */
    const u64 first = (u64)0xfedcbffffffff * STAMP_ENDINGS + 37;
    const u64 count = (u64)ws_stamp_runs_at_once(worker) * STAMP_ENDINGS;
    WS_TRY(compare_with_host(worker, &known, (ws_span){first, first + count}, count));
    /* Then every thread of a GPU at once, with the probe in the last. */
    known.bits = WS_STAMP_MAX_BITS;
    return worker->dev->info.is_gpu
               ? compare_with_host(worker, &known, (ws_span){0, worker->grain}, 1)
               : WS_OK;
}
