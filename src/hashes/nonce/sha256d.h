/* The sha256d engines, and the native one's way into its lanes. */
#ifndef WS_HASHES_SHA256D_H
#define WS_HASHES_SHA256D_H

#include "hashes/nonce/nonce.h"

extern const ws_engine ws_sha256d_kernel_engine, ws_sha256d_native_engine;

#define WS_SHA256D_TASK_NONCES 8192

typedef struct ws_sha256d_work {
    nonce_args args;
    nonce_report *report;
} ws_sha256d_work;

WS_DECLARE_PER_ISA(ws_task, ws_sha256d_task);

#endif
