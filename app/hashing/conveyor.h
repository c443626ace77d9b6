/* A ring of batches between three threads: one reads, the caller's hashes, and one writes.
 *
 * The reader hands a batch on when it is full, or sooner if the input is slow and the caller has
 * nothing to do. The writer follows the caller digest by digest, not batch by batch. */
#ifndef APP_HASHING_CONVEYOR_H
#define APP_HASHING_CONVEYOR_H

#include <pthread.h>
#include <stdatomic.h>

#include "hashing/reader.h"
#include "hashing/records.h"

#define CONVEYOR_BATCHES 4

typedef struct conveyor {
    /* The caller sets these, and zeroes the rest. */
    ws_context *ctx; /* is cancelled if a write fails */
    reader *in;
    const records *out;
    ws_bytes salt; /* with no data, a key derivation draws one for each message */

    _Atomic uint64_t lines_written;
    int write_error; /* to be read after conveyor_stop */

    batch batches[CONVEYOR_BATCHES];
    pthread_t reading, writing;
    bool is_reading, is_writing; /* those were started */
    pthread_mutex_t lock;        /* for all below */
    pthread_cond_t changed;
    uint64_t filled, hashed, written; /* batches */
    size_t good;                      /* digests in the batch being hashed */
    bool input_is_over, is_stopping;
} conveyor;

/* Returns false after saying what is wrong. conveyor_stop is due in any case. */
bool conveyor_start(conveyor *c, const ws_hash_params *params);
/* Returns when every good digest is written, or cannot be. */
void conveyor_stop(conveyor *c);

/* Waits for the next batch to hash. NULL after the last, a signal or a failed write. */
const batch *conveyor_take(conveyor *c);
/* Says that so many of its first digests are good. */
void conveyor_vouch(conveyor *c, size_t digests);
/* Says that all are, and gives the batch up. */
void conveyor_pass(conveyor *c);

/* After conveyor_stop: whether all that the reader could give was written. */
bool conveyor_is_done(const conveyor *c);

#endif
