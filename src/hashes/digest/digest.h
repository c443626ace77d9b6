/* The engines of MD5, SHA-1 and SHA-256 for batches of messages. */
#ifndef WS_HASHES_DIGEST_H
#define WS_HASHES_DIGEST_H

#include "hashes/batch.h"

/* A report is copied whole however short its unit, so it is kept small. */
#define WS_DIGEST_UNIT_MESSAGES ((u64)1 << 16)

extern const ws_engine ws_digest_kernel_engine;

/* What a CPU task is given. Each hashes task_messages of the span. */
typedef struct ws_digest_work {
    const ws_worker *worker;
    hash_report *report;
    ws_span span;
    u64 task_messages;
    u32 interleave;
} ws_digest_work;

WS_DECLARE_PER_ISA(ws_task, ws_digest_task);

/* Spares a call for each of many short messages. */
static inline ws_bytes ws_digest_message(const ws_hash_job *job, u64 item)
{
    return job->messages ? job->messages[item] : ws_hash_message(job, item);
}

#endif
