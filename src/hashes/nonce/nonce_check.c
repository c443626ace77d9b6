/* Holding a device to account in a nonce search. The reference is libsodium's scrypt and SHA-256.
 * (OpenSSL's scrypt refuses r = 1 from N = 65536 up.) */
#include <sodium.h>
#include <string.h>

#include "base/target.h"
#include "hashes/nonce/nonce.h"
#include "search/records.h"

/* Nonces that the self-test compares one by one: more than a warp, and a multiple of nothing. */
#define KNOWN_NONCES 37

ws_nonce_job ws_nonce_genesis_job(u32 n)
{
    static const struct genesis {
        const char *merkle_root;
        u32 time, bits, nonce;
    } bitcoin = {"3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a", 1231006505,
                 0x1d00ffff, 2083236893},
      litecoin = {"d9ced4ed1130f7b7faad9be25323ffafa33232a17c3edf6cfd97bee6bafbdd97", 1317972665,
                  0x1e0ffff0, 2084524493};
    const struct genesis *chain = n ? &litecoin : &bitcoin;
    ws_nonce_job job = {.n = n, .header = {1}};
    sodium_hex2bin(job.header + 36, 32, chain->merkle_root, 64, NULL, NULL, NULL);
    ws_store_le(job.header + 68, chain->time, 4);
    ws_store_le(job.header + WS_BITS_OFFSET, chain->bits, 4);
    ws_store_le(job.header + WS_NONCE_OFFSET, chain->nonce, 4);
    ws_target_from_bits(job.target, chain->bits);
    return job;
}

static ws_status recompute(ws_error *error, ws_nonce_find *find, const ws_nonce_job *job, u64 nonce)
{
    u8 header[WS_HEADER_BYTES], digest[WS_HASH_BYTES], inner[WS_HASH_BYTES];
    memcpy(header, job->header, sizeof header);
    ws_store_le(header + WS_NONCE_OFFSET, nonce, 4);
    if (job->n == 0) {
        crypto_hash_sha256(inner, header, sizeof header);
        crypto_hash_sha256(digest, inner, sizeof inner);
    } else if (crypto_pwhash_scryptsalsa208sha256_ll(header, sizeof header, header, sizeof header,
                                                     job->n, 1, 1, digest, sizeof digest) != 0) {
        return ws_fail(error, WS_ERR_MEMORY, "the host lacks the %u KiB that checking a hash takes",
                       job->n / 8);
    }
    find->nonce = nonce;
    for (size_t i = 0; i < WS_HASH_BYTES; i++)
        find->hash[i] = digest[WS_HASH_BYTES - 1 - i];
    return WS_OK;
}

static bool meets_target(const ws_nonce_find *find, const ws_nonce_job *job)
{
    return memcmp(find->hash, job->target, WS_HASH_BYTES) <= 0;
}

static ws_status confirm(ws_worker *worker, ws_nonce_find *find, const nonce_record *record)
{
    ws_error *error = &worker->dev->error;
    WS_TRY(recompute(error, find, worker->job, record->nonce));
    if (record->top_word == ws_load_be32(find->hash))
        return WS_OK;
    return ws_fail(error, WS_ERR_CHECK,
                   "wrong hash: for nonce %u it gave %08x..., but the host gets %08x...",
                   record->nonce, record->top_word, ws_load_be32(find->hash));
}

ws_status ws_nonce_verify(ws_worker *worker, ws_unit *unit)
{
    static const ws_record_kind kind = {NONCE_REPORT_ROOM, false, "nonce", "hash", "hashes"};
    const nonce_report *report = unit->report->mirror;
    const void *probe;
    WS_TRY(ws_records_inspect(worker, &probe, unit, &kind));
    if (!probe)
        return WS_OK;
    ws_nonce_find probed, find;
    WS_TRY(confirm(worker, &probed, probe));
    for (const nonce_record *r = report->records; r < report->records + report->record_count; r++) {
        if (r == probe)
            find = probed;
        else
            WS_TRY(confirm(worker, &find, r));
        if (meets_target(&find, worker->job))
            WS_TRY(ws_unit_accept(worker, unit, &find));
    }
    return WS_OK;
}

/* Searches the `count` nonces that end with the header's own. Of the last `compared` of them, the
 * device must find exactly those that the host does. */
static ws_status compare_with_host(ws_worker *worker, const ws_nonce_job *job, u64 count,
                                   u64 compared)
{
    ws_error *error = &worker->dev->error;
    const u64 end = ws_load_le(job->header + WS_NONCE_OFFSET, 4) + 1;
    ws_blob finds = {0};
    ws_status status = ws_worker_search(worker, &finds, job, (ws_span){end - count, end});
    const ws_nonce_find *found = finds.data;
    size_t left = finds.bytes / sizeof *found;
    for (u64 nonce = end - 1; status == WS_OK && nonce >= end - compared; nonce--) {
        ws_nonce_find expected;
        status = recompute(error, &expected, job, nonce);
        if (status != WS_OK || !meets_target(&expected, job))
            continue;
        if (left == 0 || found[--left].nonce != nonce)
            status = ws_fail(error, WS_ERR_CHECK, "it missed nonce %u", (u32)nonce);
    }
    ws_blob_free(&finds);
    return status;
}

/* N is an argument of the kernels, so a smaller one tests the same code in milliseconds. The
 * probes of the run itself cover the larger table. */
ws_status ws_nonce_check(ws_worker *worker, const void *job)
{
    ws_nonce_job known =
        ws_nonce_genesis_job((u32)ws_min(((const ws_nonce_job *)job)->n, WS_LITECOIN_N));
    /* Every thread at once, with the real block's nonce in the last. */
    WS_TRY(compare_with_host(worker, &known, ws_min(worker->grain, 1 << 24), 1));
    /* Then a target that half of all hashes meet. */
    known.target[0] = 0x80;
    return compare_with_host(worker, &known, KNOWN_NONCES, KNOWN_NONCES);
}
