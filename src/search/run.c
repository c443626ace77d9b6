/* The outer half of the search loop: a thread for each device takes units from the ledger, while
 * the caller's thread delivers finds and progress. Self-tests, tuning and benchmarks visit the
 * same seats one at a time. */
#include <string.h>

#include "base/os.h"
#include "device/context.h"
#include "search/seat.h"

/* An untuned device works this long, and stops to tune if the rest looks long enough to pay. */
static const double LOOK_SECONDS = 2, WORTH_TUNING_SECONDS = 300, AUTOTUNE_SECONDS = 25;
static const double PROGRESS_SECONDS = 0.1, MAX_TIMING_SECONDS = 86400;

/* The status of a call whose work is not known to be complete. */
static ws_status conclude(ws_search *search)
{
    ws_context *ctx = search->ctx;
    search->progress.devices_lost = search->seats_lost;
    if (atomic_exchange(&ctx->cancelled, false))
        return ws_fail(&ctx->error, WS_CANCELLED, "cancelled");
    if (search->seats_lost < search->seat_count)
        return WS_OK;
    ctx->error = search->seats[0].cause;
    return search->seats[0].failure;
}

static bool is_worth_tuning(ws_search *search, u64 items)
{
    ws_ledger *ledger = &search->ledger;
    ws_lock(&ledger->monitor);
    double left = (double)ws_span_items(ledger->undealt);
    ws_unlock(&ledger->monitor);
    return left * ws_ledger_seconds(ledger) > WORTH_TUNING_SECONDS * ((double)items - left);
}

static ws_status work(ws_seat *seat)
{
    ws_search *search = seat->search;
    const u64 items = ws_span_items(search->range);
    WS_TRY(ws_seat_prepare(seat, items));
    if (search->autotune && !seat->tuned) {
        double start = ws_now();
        WS_TRY(ws_worker_drain(&seat->worker, &search->ledger, search->job, start + LOOK_SECONDS));
        /* Where one unit takes many seconds, the tuner could compare nothing in its time. */
        if (ws_now() - start < 2 * LOOK_SECONDS && is_worth_tuning(search, items)) {
            WS_TRY(ws_seat_tune(seat, AUTOTUNE_SECONDS));
            WS_TRY(ws_seat_prepare(seat, items));
        }
    }
    return ws_worker_drain(&seat->worker, &search->ledger, search->job, 0);
}

static void leave(ws_search *search)
{
    if (--search->seats_running == 0)
        ws_ledger_close(&search->ledger);
}

static void *run_seat(void *argument)
{
    ws_seat *seat = argument;
    ws_seat_settle(seat, work(seat));
    leave(seat->search);
    return NULL;
}

/* Returns false if the user has had enough, and then leaves progress just past the last find. */
static bool deliver(ws_search *search, const ws_blob *finds, u64 frontier)
{
    ws_progress *progress = &search->progress;
    bool wanted = true;
    ws_lock(&search->ctx->callbacks);
    for (size_t at = 0; at < finds->bytes && wanted; at += search->workload->find_bytes) {
        const u8 *find = (const u8 *)finds->data + at;
        progress->found++;
        wanted = search->workload->deliver(search->job, find);
        if (!wanted) {
            memcpy(&frontier, find, sizeof frontier);
            frontier++;
        }
    }
    ws_unlock(&search->ctx->callbacks);
    progress->next = frontier;
    progress->seconds = ws_ledger_seconds(&search->ledger);
    progress->devices_lost = search->seats_lost;
    ws_emit(search->ctx, (ws_event){.kind = WS_EVENT_PROGRESS, .progress = progress});
    return wanted;
}

/* Returns whether the run ended as it should: at the end of the range, or at the user's word. */
static bool follow(ws_search *search)
{
    for (;;) {
        bool is_last_look = search->ledger.closed || ws_is_cancelled(search->ctx);
        ws_blob finds = {0};
        u64 frontier =
            ws_ledger_collect(&search->ledger, &finds, is_last_look ? 0 : PROGRESS_SECONDS);
        bool wanted = deliver(search, &finds, frontier);
        ws_blob_free(&finds);
        if (!wanted || frontier == search->range.end)
            return true;
        if (is_last_look)
            return false;
    }
}

ws_status ws_search_run(ws_search *search)
{
    const ws_span range = search->range;
    search->progress = (ws_progress){.start = range.begin, .next = range.begin, .end = range.end};
    if (range.begin == range.end)
        return WS_OK;

    ws_ledger_init(&search->ledger, range);
    bool started[WS_MAX_LISTED] = {false};
    search->seats_running = 1; /* this thread, until all the others are under way */
    for (size_t i = 0; i < search->seat_count; i++) {
        ws_seat *seat = &search->seats[i];
        if (seat->failure != WS_OK)
            continue;
        search->seats_running++;
        started[i] = ws_thread_start(&seat->thread, run_seat, seat);
        if (!started[i]) {
            ws_seat_settle(seat, ws_fail(&seat->dev->error, WS_ERR_DEVICE, "no thread to be had"));
            leave(search);
        }
    }
    leave(search);

    bool finished = follow(search);
    search->ctx->winding_down = true;
    ws_ledger_close(&search->ledger);
    for (size_t i = 0; i < search->seat_count; i++)
        if (started[i])
            ws_thread_join(search->seats[i].thread);
    search->ctx->winding_down = false;
    ws_ledger_destroy(&search->ledger);

    search->progress.devices_lost = search->seats_lost;
    if (finished)
        return WS_OK;
    WS_TRY(conclude(search));
    /* With devices left and no cancel, only a failed allocation closes the ledger early. */
    return ws_out_of_memory(&search->ctx->error);
}

typedef ws_status visitor(ws_seat *seat, double seconds);

static ws_status visit_seats(ws_search *search, visitor *visit, double seconds)
{
    if (!(seconds > 0 && seconds <= MAX_TIMING_SECONDS))
        return ws_fail(&search->ctx->error, WS_ERR_ARGUMENT,
                       "the time is %g seconds, but must be above 0 and at most %g", seconds,
                       MAX_TIMING_SECONDS);
    for (ws_seat *seat = search->seats; seat < search->seats + search->seat_count; seat++)
        if (seat->failure == WS_OK && !ws_is_cancelled(search->ctx))
            ws_seat_settle(seat, visit(seat, seconds));
    return conclude(search);
}

static ws_status test_seat(ws_seat *seat, double seconds)
{
    (void)seconds;
    return ws_seat_prepare(seat, UINT64_MAX);
}

static ws_status bench_seat(ws_seat *seat, double seconds)
{
    ws_measurement result;
    WS_TRY(ws_seat_prepare(seat, UINT64_MAX));
    WS_TRY(ws_worker_measure(&seat->worker, &result, seat->search->job, seconds));
    ws_seat_announce(
        seat,
        (ws_event){.kind = WS_EVENT_RATE, .rate = result.rate, .host_load = result.host_load});
    return WS_OK;
}

ws_status ws_search_selftest(ws_search *search)
{
    return visit_seats(search, test_seat, 1);
}

ws_status ws_search_tune(ws_search *search, double seconds)
{
    return visit_seats(search, ws_seat_tune, seconds);
}

ws_status ws_search_bench(ws_search *search, double seconds)
{
    return visit_seats(search, bench_seat, seconds);
}
