/* The target test, for CPU lanes. Threads share the report, as they do on a GPU. */
#ifndef WS_HASHES_NONCE_REPORT_LANES_H
#define WS_HASHES_NONCE_REPORT_LANES_H

#include "device/lanes.h"
#include "hashes/nonce/nonce_layout.h"

/* Tests the nonces from args->first + offset that lie in range, and returns how many did. */
DEVICE u32 test_nonces(nonce_report *report, const nonce_args *args, u64 offset, word top_words)
{
    const u32 first = args->first + (u32)offset;
    const u32 count = offset < args->count ? (u32)ws_min(LANES, args->count - offset) : 0;
    u32 least = UINT32_MAX;
    for (int lane = 0; lane < LANES; lane++)
        least = top_words[lane] < least ? top_words[lane] : least;
    if (least > args->threshold && args->probe - first >= LANES)
        return count;
    for (u32 lane = 0; lane < count; lane++)
        if (top_words[lane] <= args->threshold || first + lane == args->probe) {
            u32 slot = __atomic_fetch_add(&report->record_count, 1, __ATOMIC_RELAXED);
            if (slot < NONCE_REPORT_ROOM)
                report->records[slot] = (nonce_record){first + lane, top_words[lane]};
        }
    return count;
}

DEVICE void count_tested(nonce_report *report, u32 tested)
{
    __atomic_fetch_add(&report->tested, tested, __ATOMIC_RELAXED);
}

#endif
