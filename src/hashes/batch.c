/* The public hasher: a search whose items are the messages of one call. Between calls it holds a
 * practice job, which is what self-tests, tuning and benchmarks see. */
#include "hashes/batch.h"

#include <stdio.h>
#include <string.h>

#include "device/context.h"

#define MAX_MESSAGES ((u64)1 << 48)

static const ws_hash_family *const families[WS_ARGON2ID + 1] = {
    [WS_MD5] = &ws_digest_family,     [WS_SHA1] = &ws_digest_family,
    [WS_SHA256] = &ws_digest_family,  [WS_ARGON2D] = &ws_argon2_family,
    [WS_ARGON2I] = &ws_argon2_family, [WS_ARGON2ID] = &ws_argon2_family,
    [WS_SCRYPT] = &ws_scrypt_family,
};

const ws_hash_family *ws_hash_family_of(ws_hash_algorithm algorithm)
{
    return (size_t)algorithm < WS_COUNT(families) ? families[algorithm] : NULL;
}

/* Practice messages and salts are overlapping pieces of this. */
static const char PRACTICE[] =
    "Many short messages, hashed only to see how long the hashing takes.";
enum {
    PRACTICE_BYTES = 16,
    PRACTICE_PLACES = sizeof PRACTICE - PRACTICE_BYTES
};

ws_bytes ws_hash_message(const ws_hash_job *job, u64 item)
{
    return job->messages ? job->messages[item]
                         : (ws_bytes){PRACTICE + item % PRACTICE_PLACES, PRACTICE_BYTES};
}

ws_bytes ws_hash_salt(const ws_hash_job *job, u64 item)
{
    return job->salts
               ? job->salts[item]
               : (ws_bytes){PRACTICE + item / PRACTICE_PLACES % PRACTICE_PLACES, PRACTICE_BYTES};
}

void ws_hash_size_reports(ws_worker *worker, const ws_plan *plan, u64 unit_messages)
{
    const size_t digest_bytes = ((const ws_hash_job *)plan->job)->params.digest_bytes;
    worker->unit_room = unit_messages;
    worker->report_bytes =
        sizeof(hash_report) + 16 * ws_divide_up(unit_messages * digest_bytes, 16);
}

ws_span ws_hash_domain(const void *job)
{
    (void)job;
    return (ws_span){0, MAX_MESSAGES};
}

ws_shape ws_hash_shape(const void *job)
{
    const ws_hash_params *p = &((const ws_hash_job *)job)->params;
    const char *name = ws_hash_name(p->algorithm);
    ws_shape out;
    if (p->algorithm == WS_SCRYPT)
        snprintf(out.text, sizeof out.text, "hash:%s:%llu:%u:%u", name,
                 (unsigned long long)p->scrypt.n, p->scrypt.r, p->scrypt.p);
    else if (p->algorithm > WS_SCRYPT)
        snprintf(out.text, sizeof out.text, "hash:%s:%u:%u:%u", name, p->argon2.memory_kib,
                 p->argon2.passes, p->argon2.lanes);
    else
        snprintf(out.text, sizeof out.text, "hash:%s", name);
    return out;
}

void ws_hash_make_practice(void *job)
{
    ws_hash_job *own = job;
    *own = (ws_hash_job){.params = own->params};
}

ws_status ws_hash_search_create(ws_context *ctx, ws_search **search, const ws_hash_params *params)
{
    *search = NULL;
    const ws_hash_family *family = ws_hash_family_of(params->algorithm);
    if (!family)
        return ws_fail(&ctx->error, WS_ERR_ARGUMENT, "%d is not a ws_hash_algorithm",
                       (int)params->algorithm);
    ws_hash_job job = {.params = *params};
    job.params.digest_bytes = ws_hash_digest_bytes(params);
    if (job.params.digest_bytes == 0 || job.params.digest_bytes > WS_MAX_DIGEST_BYTES)
        return ws_fail(&ctx->error, WS_ERR_ARGUMENT,
                       "the length of %s's digest is %zu bytes, but must be from %d to %zu",
                       ws_hash_name(params->algorithm), job.params.digest_bytes,
                       params->algorithm == WS_SCRYPT ? 1 : 4, WS_MAX_DIGEST_BYTES);
    if (family->validate)
        WS_TRY(family->validate(&ctx->error, &job.params));
    return ws_search_create(ctx, search, &family->workload, &job);
}

static ws_status require_hasher(ws_search *search)
{
    if (ws_search_workload(search)->verify == ws_hash_verify)
        return WS_OK;
    return ws_fail(&ws_search_context(search)->error, WS_ERR_ARGUMENT, "this is not a hasher");
}

static ws_status check_lengths(ws_error *error, const char *what, const ws_bytes *all, size_t count,
                               size_t min_bytes)
{
    for (size_t i = 0; i < count; i++)
        if (all[i].bytes < min_bytes || all[i].bytes > WS_MAX_MESSAGE_BYTES)
            return ws_fail(error, WS_ERR_ARGUMENT,
                           "a %s has %zu bytes, but must have from %zu to %zu", what, all[i].bytes,
                           min_bytes, WS_MAX_MESSAGE_BYTES);
    return WS_OK;
}

ws_status ws_hash_messages(ws_search *search, uint8_t *digests, const ws_bytes *messages,
                           const ws_bytes *salts, size_t count)
{
    WS_TRY(require_hasher(search));
    WS_TRY(ws_search_set_range(search, 0, count));
    ws_error *error = &ws_search_context(search)->error;
    ws_hash_job *job = ws_search_job(search);
    const ws_hash_algorithm algorithm = job->params.algorithm;
    WS_TRY(check_lengths(error, "message", messages, count, 0));
    if (algorithm >= WS_SCRYPT && count > 0) {
        if (!salts)
            return ws_fail(error, WS_ERR_ARGUMENT, "%s needs a salt for each message",
                           ws_hash_name(algorithm));
        WS_TRY(check_lengths(error, "salt", salts, count, families[algorithm]->min_salt_bytes));
        job->salts = salts;
    }
    job->messages = messages;
    job->digests = digests;
    const ws_status status = ws_search_run(search);
    ws_hash_make_practice(job);
    return status;
}
