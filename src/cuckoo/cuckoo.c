/* The public Cuckoo search, and its workload. */
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "cuckoo/cuckoo.h"
#include "device/context.h"

#define MAX_SOLVED_BITS 32

static ws_span domain(const void *job)
{
    const u64 last = ((const ws_cuckoo_job *)job)->last_nonce;
    return (ws_span){0, last < UINT64_MAX ? last + 1 : last};
}

static ws_shape shape(const void *job)
{
    const ws_cuckoo_puzzle *puzzle = &((const ws_cuckoo_job *)job)->puzzle;
    ws_shape out;
    snprintf(out.text, sizeof out.text, "%s%u", ws_cuckoo_variant_name(puzzle->variant),
             puzzle->edge_bits);
    return out;
}

static void make_practice(void *any_job)
{
    ws_cuckoo_job *job = any_job;
    *job = (ws_cuckoo_job){job->puzzle, WS_LAYOUT_TROMP, .last_nonce = UINT32_MAX};
}

static bool deliver(const void *any_job, const void *any_find)
{
    const ws_cuckoo_job *job = any_job;
    const ws_cuckoo_find *find = any_find;
    return !job->on_find || job->on_find(job->user, find->nonce, find->edges);
}

static const ws_workload workload = {
    .kernel_engine = &ws_cuckoo_kernel_engine.engine,
    .native_engine = &ws_cuckoo_native_engine.engine,
    .job_bytes = sizeof(ws_cuckoo_job),
    .find_bytes = sizeof(ws_cuckoo_find),
    .max_unit = 1,
    .domain = domain,
    .shape = shape,
    .make_practice = make_practice,
    .check = ws_cuckoo_self_test,
    .has_one_check = true,
    .verify = ws_cuckoo_verify_unit,
    .deliver = deliver,
};

ws_status ws_cuckoo_search_create(ws_context *ctx, ws_search **search,
                                  const ws_cuckoo_puzzle *puzzle, ws_cuckoo_callback *on_find,
                                  void *user)
{
    *search = NULL;
    WS_TRY(ws_cuckoo_check_puzzle(&ctx->error, puzzle, MAX_SOLVED_BITS));
    if (ws_cuckoo_node_bits(puzzle) > MAX_SOLVED_BITS)
        return ws_fail(
            &ctx->error, WS_ERR_ARGUMENT,
            "cuckarooz is solved up to 31 edge bits, not 32: there its v has a bit too few, "
            "and no trimming can shrink the graph");
    if (sodium_init() < 0)
        return ws_fail(&ctx->error, WS_ERR_UNAVAILABLE, "libsodium could not start");
    ws_cuckoo_job job = {*puzzle};
    make_practice(&job);
    job.on_find = on_find;
    job.user = user;
    return ws_search_create(ctx, search, &workload, &job);
}

static ws_status find_job(ws_search *search, ws_cuckoo_job **job)
{
    *job = ws_search_job(search);
    if (ws_search_workload(search) == &workload)
        return WS_OK;
    return ws_fail(&ws_search_context(search)->error, WS_ERR_ARGUMENT,
                   "this is not a Cuckoo search");
}

ws_status ws_cuckoo_search_set_keys(ws_search *search, const uint64_t keys[4])
{
    ws_cuckoo_job *job;
    WS_TRY(find_job(search, &job));
    job->layout = WS_LAYOUT_RAW;
    job->last_nonce = 0;
    memcpy(job->keys, keys, sizeof job->keys);
    return ws_search_set_range(search, 0, 1);
}

ws_status ws_cuckoo_search_set_header(ws_search *search, ws_cuckoo_layout layout,
                                      const void *header, size_t header_bytes)
{
    ws_cuckoo_job *job;
    u64 last_nonce;
    WS_TRY(find_job(search, &job));
    WS_TRY(ws_cuckoo_check_header(&ws_search_context(search)->error, &last_nonce, layout,
                                  header_bytes));
    if (layout == WS_LAYOUT_RAW) {
        u64 keys[4];
        ws_cuckoo_derive_keys(keys, layout, header, header_bytes, 0);
        return ws_cuckoo_search_set_keys(search, keys);
    }
    job->layout = layout;
    job->last_nonce = last_nonce;
    job->header_bytes = header_bytes;
    if (header_bytes > 0)
        memcpy(job->header, header, header_bytes);
    return ws_search_set_range(search, 0, domain(job).end);
}
