#include "search/records.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    RECORD_COUNT,
    TESTED,
    COUNTER_WORDS = WS_REPORT_COUNTER_BYTES / sizeof(u32),
    RECORD_WORDS = 2
};

static int compare_items(const void *a, const void *b)
{
    const u32 x = *(const u32 *)a, y = *(const u32 *)b;
    return (x > y) - (x < y);
}

ws_status ws_records_inspect(ws_worker *worker, const void **probe, ws_unit *unit,
                             const ws_record_kind *kind)
{
    ws_error *error = &worker->dev->error;
    u32 *report = unit->report->mirror, *records = report + COUNTER_WORDS;
    const u32 items = (u32)ws_span_items(unit->span), count = report[RECORD_COUNT];
    *probe = NULL;
    if (report[TESTED] != items || count > items)
        return ws_fail(error, WS_ERR_CHECK, "missing %s: of %u %ss it tested %u, and reported %u",
                       kind->results, items, kind->item, report[TESTED], count);
    if (count > kind->room)
        return ws_unit_overflowed(worker, unit, count, kind->room);

    qsort(records, count, RECORD_WORDS * sizeof *records, compare_items);
    u64 least = unit->span.begin;
    for (size_t i = 0; i < count; i++) {
        const u32 *record = records + RECORD_WORDS * i;
        const u64 item = *record + (kind->counts_from_unit ? unit->span.begin : 0);
        if (item < least || item >= unit->span.end)
            return ws_fail(error, WS_ERR_CHECK, "it reported %s %" PRIu64 " twice, or unasked",
                           kind->item, item);
        if (item == unit->probe)
            *probe = record;
        least = item + 1;
    }
    if (!*probe)
        return ws_fail(error, WS_ERR_CHECK, "missing %s: it was asked for that of %s %" PRIu64,
                       kind->result, kind->item, unit->probe);
    return WS_OK;
}
