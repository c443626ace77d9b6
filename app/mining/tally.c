#include "mining/tally.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "mining/chain.h"
#include "report/board.h"
#include "report/output.h"
#include "report/text.h"

static const struct {
    const char *name;
    share_count count;
} verdicts[] = {
    [SHARE_ACCEPTED] = {"accepted", COUNT_ACCEPTED},
    [SHARE_REJECTED] = {"rejected", COUNT_REJECTED},
    [SHARE_STALE] = {"stale", COUNT_STALE},
};

static _Atomic uint64_t shares[COUNT(verdicts)], total_hashes;

void tally_job(const mine_config *config, size_t pool, const job *work, const job *replaced,
               bool is_clean)
{
    if (config->benchmark)
        return;
    board_add_job(pool, work->difficulty);
    if (!replaced || memcmp(work->target, replaced->target, WS_HASH_BYTES) != 0)
        log_info("pool %zu: working at difficulty %g", pool, work->difficulty);
    else if (config->debug)
        log_info("pool %zu: a new job%s", pool, is_clean ? ", which voids the others" : "");
}

void tally_share(const mine_config *config, size_t pool, const share *found, verdict outcome,
                 const char *reason)
{
    const uint64_t count = ++shares[outcome];
    const size_t id = config->devices[found->device].id;
    const char *name = verdicts[outcome].name;
    board_add_share(pool, found->device, verdicts[outcome].count);
    if (config->json) {
        char hash[2 * WS_HASH_BYTES + 1];
        sodium_bin2hex(hash, sizeof hash, found->hash, WS_HASH_BYTES);
        output_json(json_pack("{ss ss sI sI sI ss sf so}", "event", "share", "result", name, "pool",
                              (json_int_t)pool, "id", (json_int_t)id, "nonce",
                              (json_int_t)chain_load_le32(found->header + HEADER_NONCE_OFFSET),
                              "hash", hash, "difficulty", found->work->difficulty, "reason",
                              json_text(reason)));
        output_flush();
    }
    if (outcome != SHARE_REJECTED && config->json)
        return;
    (outcome == SHARE_REJECTED ? log_warning : log_info)(
        "pool %zu: %s %s from device %zu (%" PRIu64 " so far)%s%.200s", pool, name,
        found->work->wants_one_share ? "block" : "share", id, count, reason ? ": " : "",
        reason ? reason : "");
}

void tally_hashes(size_t device, uint64_t hashes)
{
    total_hashes += hashes;
    board_add_items(device, hashes);
}

void tally_finish(const mine_config *config, double seconds)
{
    static atomic_bool has_finished;
    if (atomic_exchange(&has_finished, true))
        return;
    const uint64_t hashes = total_hashes, accepted = shares[SHARE_ACCEPTED],
                   rejected = shares[SHARE_REJECTED], stale = shares[SHARE_STALE];
    const double rate = seconds > 0 ? (double)hashes / seconds : 0;
    if (config->json)
        output_json(json_pack("{ss so sf sf ss sI sI sI}", "event", "done", "hashes",
                              json_decimal(hashes), "seconds", seconds, "rate", rate, "unit", "H/s",
                              "accepted", (json_int_t)accepted, "rejected", (json_int_t)rejected,
                              "stale", (json_int_t)stale));
    else if (config->benchmark)
        output_line("%s: %s over %s", config->algorithm, format_rate(rate, "H/s").text,
                    format_duration(seconds).text);
    else
        output_line("%s: %s over %s; %" PRIu64 " accepted, %" PRIu64 " rejected, %" PRIu64 " stale",
                    config->algorithm, format_rate(rate, "H/s").text, format_duration(seconds).text,
                    accepted, rejected, stale);
}
