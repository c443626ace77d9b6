/* The scrypt engines, and the native one's way into its lanes. */
#ifndef WS_HASHES_SCRYPT_H
#define WS_HASHES_SCRYPT_H

#include "hashes/nonce/nonce.h"

extern const ws_engine ws_scrypt_kernel_engine, ws_scrypt_native_engine;

#define WS_SCRYPT_ENTRY_BYTES 128
#define WS_SCRYPT_MAX_INTERLEAVE 2

/* A task is `interleave` vectors of hashes, in the running thread's part of the table. */
typedef struct ws_scrypt_work {
    nonce_args args;
    nonce_report *report;
    u32 n, interleave;
    u8 *table;
    size_t thread_bytes;
    const ws_worker *worker;
} ws_scrypt_work;

WS_DECLARE_PER_ISA(ws_task, ws_scrypt_task);

/* For both engines, when even their smallest variant is too large. */
static inline ws_status ws_scrypt_refuse(const ws_plan *plan, u64 needed_bytes)
{
    return ws_fail(
        &plan->dev->error, WS_ERR_MEMORY,
        "scrypt with N=%u cannot fit: it needs %.2f MiB, and %.2f MiB is free or allowed",
        ((const ws_nonce_job *)plan->job)->n, (double)needed_bytes / WS_MIB,
        (double)plan->memory_bytes / WS_MIB);
}

#endif
