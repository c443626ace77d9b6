/* sha256d nonce search in CPU lanes. */
#include "hashes/nonce/nonce_report_lanes.h"
#include "hashes/nonce/sha256d.h"
#include "hashes/nonce/sha256d_core.h"

void WS_PER_ISA(ws_sha256d_task)(void *work, u64 task, u32 thread)
{
    (void)thread;
    const ws_sha256d_work *batch = work;
    const nonce_args args = batch->args;
    const u64 begin = task * WS_SHA256D_TASK_NONCES;
    const u64 end = ws_min(begin + WS_SHA256D_TASK_NONCES, args.count);
    u32 tested = 0;
    for (u64 offset = begin; offset < end; offset += LANES) {
        word nonces = LANE_INDEXES + (args.first + (u32)offset);
        tested += test_nonces(batch->report, &args, offset, sha256d_top_word(&args, nonces, false));
    }
    count_tested(batch->report, tested);
}
