/* A job: one piece of work from a pool or a node. It stands for a sequence of headers, its rolls,
 * each with 2^32 nonces. A job never changes once it is published, and lives as long as anyone
 * holds it, so a share can always name the very job that it was found for. */
#ifndef APP_MINING_JOB_H
#define APP_MINING_JOB_H

#include <stdatomic.h>
#include <warpsift/nonce.h>

enum {
    HEADER_PREVIOUS_OFFSET = 4,
    HEADER_ROOT_OFFSET = 36,
    HEADER_TIME_OFFSET = 68,
    HEADER_BITS_OFFSET = 72,
    HEADER_NONCE_OFFSET = 76
};

typedef struct job job;

typedef struct job_kind {
    /* Writes the header of a roll, with a nonce of 0. Different rolls give different headers. It is
     * called from any thread, and returns false from the first roll that the job does not have. */
    bool (*make_header)(const job *work, uint64_t roll, uint8_t header[WS_HEADER_BYTES]);
    void (*destroy)(job *work);
} job_kind;

/* The first field of each source's own struct. */
struct job {
    const job_kind *kind;
    atomic_size_t holders;         /* 1 when it is made */
    uint8_t target[WS_HASH_BYTES]; /* of a share, in display order */
    double difficulty;             /* of a share, for show */
    bool wants_one_share;          /* a block template: a second solution would rival the first */
};

static inline job *job_hold(job *work)
{
    atomic_fetch_add(&work->holders, 1);
    return work;
}

/* NULL is allowed. */
static inline void job_release(job *work)
{
    if (work && atomic_fetch_sub(&work->holders, 1) == 1)
        work->kind->destroy(work);
}

/* A header that the host has checked against its job's target. It holds the job. */
typedef struct share {
    job *work;
    uint64_t roll;
    uint8_t header[WS_HEADER_BYTES]; /* with its nonce */
    uint8_t hash[WS_HASH_BYTES];     /* in display order */
    size_t device;                   /* the finder's place among the miner's devices */
} share;

#endif
