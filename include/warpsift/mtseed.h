/* Seeds of the Mersenne Twister, MT19937, from its outputs. The items are the 2^32 seeds, and one
 * pass tries the standard generator and PHP's two older ones. */
#ifndef WARPSIFT_MTSEED_H
#define WARPSIFT_MTSEED_H

#include <warpsift/search.h>

#define WS_MT_MAX_OUTPUTS 227

typedef enum ws_mt_variant {
    WS_MT_PHP3,   /* PHP 3.0.7 to 5.2.0, which ignores a seed's lowest bit */
    WS_MT_PHP5_2, /* PHP 5.2.1 to 7.0, and MT_RAND_PHP since */
    WS_MT_PHP7_1  /* PHP 7.1 on: standard MT19937 */
} ws_mt_variant;

typedef enum ws_mt_call {
    WS_MT_SKIP,  /* one 32-bit word, of which nothing is known */
    WS_MT_RAND,  /* mt_rand(): 31 bits */
    WS_MT_RANGE, /* mt_rand(range_min, range_max) */
    WS_MT_WORD   /* all 32 bits, as std::mt19937 gives; only WS_MT_PHP7_1 can match */
} ws_mt_call;

/* A call whose result lay from min to max, both included. */
typedef struct ws_mt_output {
    ws_mt_call call;
    uint32_t min, max;
    uint32_t range_min, range_max; /* for WS_MT_RANGE */
} ws_mt_output;

/* Called on the thread that runs the search, after the host has generated the outputs again, once
 * for each variant that matches, oldest first. Returning false ends the run after this seed. */
typedef bool ws_mtseed_callback(void *user, uint32_t seed, ws_mt_variant variant);

/* Until it is given outputs, the search holds the first of seed 1234567890, which serves for
 * self-tests, tuning and benchmarks. on_find may be NULL. */
WS_API ws_status ws_mtseed_search_create(ws_context *ctx, ws_search **search,
                                         ws_mtseed_callback *on_find, void *user);

/* The first 1 to WS_MT_MAX_OUTPUTS calls after seeding, in order. For a range, later PHP draws
 * again in place of a word that would bias the result, and the first releases of 7.1 did not:
 * WS_MT_PHP7_1 matches if either way does. */
WS_API ws_status ws_mtseed_search_set_outputs(ws_search *search, const ws_mt_output *outputs,
                                              size_t count);

#endif
