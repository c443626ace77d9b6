#include "search/ledger.h"

#include <stdlib.h>

#include "base/os.h"

/* Past this, no fresh work is dealt until the finds are collected, so a slow reader or one slow
 * device cannot make memory grow without bound. */
#define MAX_WAITING_BYTES (16 * WS_MIB)

typedef struct ws_ledger_entry {
    struct ws_ledger_entry *next;
    ws_span span;
    ws_blob finds;
} entry;

void ws_ledger_init(ws_ledger *ledger, ws_span range)
{
    *ledger = (ws_ledger){.undealt = range, .frontier = range.begin};
    ws_monitor_init(&ledger->monitor);
}

static void drop_first(entry **list)
{
    entry *first = *list;
    *list = first->next;
    ws_blob_free(&first->finds);
    free(first);
}

void ws_ledger_destroy(ws_ledger *ledger)
{
    while (ledger->given_back)
        drop_first(&ledger->given_back);
    while (ledger->verified)
        drop_first(&ledger->verified);
    ws_monitor_destroy(&ledger->monitor);
}

static ws_span *find_work(ws_ledger *ledger)
{
    if (ledger->given_back)
        return &ledger->given_back->span;
    if (ws_span_items(ledger->undealt) && ledger->waiting_bytes < MAX_WAITING_BYTES)
        return &ledger->undealt;
    return NULL;
}

bool ws_ledger_deal(ws_ledger *ledger, ws_span *span, u64 max_items, bool wait)
{
    ws_lock(&ledger->monitor);
    while (wait && !ledger->closed && !find_work(ledger) &&
           (ledger->items_out || ws_span_items(ledger->undealt)))
        ws_wait(&ledger->monitor);
    ws_span *source = ledger->closed ? NULL : find_work(ledger);
    if (source) {
        *span = (ws_span){source->begin, source->begin + ws_min(max_items, ws_span_items(*source))};
        source->begin = span->end;
        ledger->items_out += ws_span_items(*span);
        if (ledger->given_back && !ws_span_items(ledger->given_back->span))
            drop_first(&ledger->given_back);
        if (ledger->started_at <= 0)
            ledger->started_at = ws_now();
    }
    ws_unlock(&ledger->monitor);
    return source != NULL;
}

bool ws_ledger_has_gap(ws_ledger *ledger)
{
    ws_lock(&ledger->monitor);
    const bool has_gap = ledger->given_back != NULL;
    ws_unlock(&ledger->monitor);
    return has_gap;
}

static void take_back(ws_ledger *ledger, entry **list, ws_span span, ws_blob finds)
{
    entry *fresh = finds.failed ? NULL : malloc(sizeof *fresh);
    ws_lock(&ledger->monitor);
    if (fresh) {
        while (*list && (*list)->span.begin < span.begin)
            list = &(*list)->next;
        *fresh = (entry){*list, span, finds};
        *list = fresh;
        ledger->items_out -= ws_span_items(span);
        ledger->waiting_bytes += finds.bytes;
    } else {
        ws_blob_free(&finds);
        ledger->out_of_memory = true;
        ledger->closed = true;
    }
    ws_wake_all(&ledger->monitor);
    ws_unlock(&ledger->monitor);
}

void ws_ledger_give_back(ws_ledger *ledger, ws_span span)
{
    if (ws_span_items(span))
        take_back(ledger, &ledger->given_back, span, (ws_blob){0});
}

void ws_ledger_verify(ws_ledger *ledger, ws_span span, ws_blob *finds)
{
    if (!ws_span_items(span))
        return;
    take_back(ledger, &ledger->verified, span, *finds);
    *finds = (ws_blob){0};
}

static bool can_advance(const ws_ledger *ledger)
{
    return ledger->verified && ledger->verified->span.begin == ledger->frontier;
}

u64 ws_ledger_collect(ws_ledger *ledger, ws_blob *finds, double wait_seconds)
{
    ws_lock(&ledger->monitor);
    if (!can_advance(ledger) && !ledger->closed && wait_seconds > 0)
        ws_wait_at_most(&ledger->monitor, wait_seconds);
    while (can_advance(ledger)) {
        entry *first = ledger->verified;
        ws_blob_append(finds, first->finds.data, first->finds.bytes);
        if (finds->failed) {
            ledger->out_of_memory = true;
            ledger->closed = true;
            break;
        }
        ledger->frontier = first->span.end;
        ledger->waiting_bytes -= first->finds.bytes;
        drop_first(&ledger->verified);
    }
    u64 frontier = ledger->frontier;
    ws_wake_all(&ledger->monitor);
    ws_unlock(&ledger->monitor);
    return frontier;
}

double ws_ledger_seconds(ws_ledger *ledger)
{
    ws_lock(&ledger->monitor);
    double seconds = ledger->started_at > 0 ? ws_now() - ledger->started_at : 0;
    ws_unlock(&ledger->monitor);
    return seconds;
}

void ws_ledger_discount(ws_ledger *ledger, double seconds)
{
    ws_lock(&ledger->monitor);
    ledger->started_at += seconds;
    ws_unlock(&ledger->monitor);
}

void ws_ledger_close(ws_ledger *ledger)
{
    ws_lock(&ledger->monitor);
    ledger->closed = true;
    ws_wake_all(&ledger->monitor);
    ws_unlock(&ledger->monitor);
}
