/* scrypt key derivation: the schedule that both engines follow, and the way into the CPU's lanes.
 */
#ifndef WS_HASHES_SCRYPT_KDF_H
#define WS_HASHES_SCRYPT_KDF_H

#include "hashes/batch.h"

#include "hashes/scrypt_kdf/scrypt_kdf_layout.h"

extern const ws_engine ws_kdf_kernel_engine, ws_kdf_native_engine;

/* An engine's state begins with this. */
typedef struct ws_kdf {
    ws_buffer buffers[KDF_BUFFERS];
    ws_buffer keys[2]; /* one for each unit in the queue */
    u32 slots, gap;
    u64 units;
    kdf_slice slice; /* where the next begins */
} ws_kdf;

typedef ws_status ws_kdf_run(ws_worker *worker, const ws_buffer *keys, const ws_buffer *report,
                             const kdf_slice *slice);

/* The parts in the plan's whole range. */
u64 ws_kdf_parts(const ws_plan *plan);
u64 ws_kdf_slots_that_fit(const ws_plan *plan, u32 gap);
/* WS_ERR_MEMORY if none does. */
ws_status ws_kdf_require_slot(const ws_plan *plan, u32 gap);

/* Allocates as many of the slots as fit and are of use, and sizes the worker. */
ws_status ws_kdf_open(ws_worker *worker, const ws_plan *plan, u64 wanted_slots, u32 gap);
void ws_kdf_close(ws_worker *worker);
ws_status ws_kdf_step(ws_worker *worker, ws_unit *unit, double *items, ws_kdf_run *run);

void ws_kdf_make_key(kdf_key *key, ws_bytes message, ws_bytes salt);

/* A task fills or looks up in `task_slots` slots: at most `interleave` vectors of them. */
typedef struct ws_kdf_mixing {
    kdf_slice slice;
    u32 *slots;
    u32 task_slots, interleave;
} ws_kdf_mixing;

WS_DECLARE_PER_ISA(ws_task, ws_kdf_mix_task);

#endif
