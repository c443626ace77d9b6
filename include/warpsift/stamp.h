/* Hashcash stamps of version 1, "1:BITS:DATE:RESOURCE:EXTENSION:RANDOM:COUNTER", whose hash begins
 * with BITS zero bits. Hashcash's hash is WS_SHA1; WS_MD5 and WS_SHA256 serve too. The items of a
 * search are counters. */
#ifndef WARPSIFT_STAMP_H
#define WARPSIFT_STAMP_H

#include <warpsift/hash.h>

/* For minting. */
#define WS_STAMP_MAX_BITS 52
#define WS_STAMP_MAX_RESOURCE_BYTES 256
/* For any stamp. */
#define WS_STAMP_MAX_BYTES 10240

/* Called on the thread that runs the search, after the host has recomputed the hash. The text lasts
 * until it returns. Returning false ends the run, with WS_OK. */
typedef bool ws_stamp_callback(void *user, uint64_t item, const char *stamp);

/* Until it is given a resource or a prefix, the search holds one that serves for self-tests, tuning
 * and benchmarks. There are 96 * 2^52 items, which is long enough to set off tuning: for a quick
 * stamp, run ranges of about 2^bits. on_find may be NULL. */
WS_API ws_status ws_stamp_search_create(ws_context *ctx, ws_search **search,
                                        ws_hash_algorithm algorithm, ws_stamp_callback *on_find,
                                        void *user);

/* Begins a new stamp, with today's date and 96 bits from the system's random source. A resource is
 * not empty, and has no colon or control character. */
WS_API ws_status ws_stamp_search_set_resource(ws_search *search, const char *resource,
                                              unsigned bits);

/* Takes every field but the counter, as "1:20:040806:foo::65f460d0726f420d:". */
WS_API ws_status ws_stamp_search_set_prefix(ws_search *search, const char *prefix);

typedef struct ws_stamp_rules {
    ws_hash_algorithm algorithm;
    unsigned bits;          /* the least that it must be worth */
    const char *resource;   /* whatever the case of its ASCII letters; NULL is any */
    int64_t now;            /* in seconds since 1970, UTC */
    uint32_t life_seconds;  /* Hashcash's default is 28 days; 0 is for ever */
    uint32_t grace_seconds; /* by which clocks may differ; its default is 2 days */
} ws_stamp_rules;

typedef enum ws_stamp_verdict {
    WS_STAMP_GOOD,
    WS_STAMP_FALSE, /* its hash has fewer zero bits than it claims */
    WS_STAMP_TOO_CHEAP,
    WS_STAMP_OTHER_RESOURCE,
    WS_STAMP_EXPIRED,
    WS_STAMP_FROM_THE_FUTURE
} ws_stamp_verdict;

typedef struct ws_stamp_info {
    ws_stamp_verdict verdict; /* the first of them that applies */
    unsigned bits;            /* that it claims */
    unsigned zero_bits;       /* that its hash begins with */
    int64_t time;             /* of its date, in the century nearest to now */
} ws_stamp_info;

/* Uses no device, and keeps no list of spent stamps. A malformed stamp is WS_ERR_ARGUMENT; any
 * other gets a verdict. */
WS_API ws_status ws_stamp_check(ws_context *ctx, ws_stamp_info *info, const char *stamp,
                                const ws_stamp_rules *rules);

#endif
