#include "mining/rpc/submit.h"

#include <string.h>

#include "clock.h"
#include "mining/reply.h"
#include "mining/rpc/getwork.h"
#include "mining/rpc/template.h"
#include "mining/secret.h"
#include "report/log.h"

#define GRACE_SECONDS 1 /* for a verdict, once the miner is stopping */
#define BLOCK_TRIES 6
#define FIRST_PAUSE_SECONDS 0.25 /* it doubles with each try */

static bool got_through(rpc_outcome outcome)
{
    return outcome == RPC_ANSWERED || outcome == RPC_ERROR || outcome == RPC_NO_METHOD;
}

/* The reason is the server's text, or NULL. */
static void settle(const rpc_client *client, share *found, verdict outcome, const char *reason)
{
    link_settle(client->link, found, outcome,
                reason ? secret_hide(client->password, reason).text : NULL);
}

/* For a call that has no result. */
static bool settle_failure(rpc_client *client, share *found, session_end *end)
{
    const rpc_call *call = &client->call;
    const bool was_refused = got_through(call->outcome);
    link_settle(client->link, found,
                was_refused && !reply_means_stale(call->cause) ? SHARE_REJECTED : SHARE_STALE,
                call->cause);
    return was_refused || rpc_give_up(client, end);
}

/* False if the miner is stopping. */
static bool pause_for(rpc_client *client, double seconds)
{
    const double until = clock_seconds() + seconds;
    while (!link_should_stop(client->link) && clock_seconds() < until)
        rpc_wait(client, until - clock_seconds());
    return !link_should_stop(client->link);
}

static verdict judge_block(const json_t *result, bool was_sent_before)
{
    static const char *const too_late[] = {"duplicate",     "duplicate-inconclusive",
                                           "inconclusive",  "inconclusive-not-best-prevblk",
                                           "stale-prevblk", "stale-work"};
    const char *reason = json_is_string(result) ? json_string_value(result) : "";
    if (json_is_null(result) || json_is_true(result))
        return SHARE_ACCEPTED;
    if (was_sent_before && strcmp(reason, "duplicate") == 0)
        return SHARE_ACCEPTED; /* it was only the first answer that was lost */
    for (size_t i = 0; i < COUNT(too_late); i++)
        if (strcmp(reason, too_late[i]) == 0)
            return SHARE_STALE;
    return SHARE_REJECTED;
}

bool submit_block(rpc_client *client, share *found, session_end *end)
{
    const rpc_call *call = &client->call;
    int tries = 1;
    while (
        !got_through(rpc_ask(client, "submitblock", template_submission(found), GRACE_SECONDS))) {
        if (tries == BLOCK_TRIES || call->outcome == RPC_STOPPED)
            break;
        log_warning("a block could not be handed in, and will be sent again: %s", call->cause);
        if (!pause_for(client, FIRST_PAUSE_SECONDS * (1 << (tries++ - 1))))
            break;
        /* A node that has restarted has a new cookie; one that is still down has none. */
        rpc_load_credentials(client, &(session_end){0});
    }
    if (call->outcome != RPC_ANSWERED)
        return settle_failure(client, found, end);

    const verdict outcome = judge_block(call->result, tries > 1);
    const char *reason = outcome == SHARE_ACCEPTED ? NULL : json_string_value(call->result);
    if (reason && strcmp(reason, "high-hash") == 0)
        reason = "high-hash (is --algo this chain's algorithm?)";
    settle(client, found, outcome, reason);
    return true;
}

bool submit_work(rpc_client *client, share *found, session_end *end)
{
    if (rpc_ask(client, "getwork", getwork_submission(found), GRACE_SECONDS) != RPC_ANSWERED)
        return settle_failure(client, found, end);
    const char *reason = client->call.headers[X_REJECT_REASON];
    if (json_is_true(client->call.result))
        settle(client, found, SHARE_ACCEPTED, NULL);
    else
        settle(client, found, reply_means_stale(reason) ? SHARE_STALE : SHARE_REJECTED,
               *reason ? reason : NULL);
    return true;
}
