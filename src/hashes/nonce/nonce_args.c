/* Turning a job into what devices take. */
#include <string.h>

#define LANES 1
#include "device/lanes.h"

#include "hashes/nonce/nonce.h"
#include "hashes/sha256_core.h"

nonce_args ws_nonce_args(const ws_worker *worker, const ws_unit *unit, u64 max_count)
{
    const ws_nonce_job *job = worker->job;
    nonce_args args = {
        .first = (u32)(unit->span.begin + unit->launched),
        .count = (u32)ws_min(ws_span_items(unit->span) - unit->launched, max_count),
        .threshold = ws_load_be32(job->target),
        .probe = (u32)unit->probe,
        .one = 1,
    };
    for (size_t i = 0; i < WS_COUNT(args.header); i++)
        args.header[i] = ws_load_be32(job->header + 4 * i);
    u32 block[16];
    memcpy(block, args.header, sizeof block);
    sha256_start(args.midstate);
    sha256_compress(args.midstate, block);

    for (size_t i = 0; i < 4; i++)
        block[i] = i < 3 ? args.header[16 + i] : 0;
    sha256_pad(block, 4, WS_HEADER_BYTES);
    memcpy(args.early, args.midstate, sizeof args.early);
    for (int i = 0; i < 4; i++)
        sha256_round(args.early, i, block[i] + SHA256_K[i], false, 1);
    for (int i = 0; i < 2; i++) {
        sha256_extend(block, 16 + i, false, 1);
        args.extended[i] = block[i];
    }
    return args;
}
