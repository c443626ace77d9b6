/* The requests that the miner makes, their answers, and how long it waits for them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mining/chain.h"
#include "mining/stratum/state.h"
#include "mining/transport.h"
#include "report/log.h"

#define HANDSHAKE_SECONDS 15
#define SILENCE_SECONDS 120
#define VERDICT_SECONDS 30
#define STALE_CODE 21

/* Takes over the parameters. */
static bool ask(dialogue *talk, const char *method, json_t *params)
{
    return message_send(
        talk, json_pack("{sI ss so}", "id", ++talk->last_id, "method", method, "params", params));
}

static bool ask_and_await(dialogue *talk, const char *method, json_t *params)
{
    talk->awaited_id = talk->last_id + 1;
    return ask(talk, method, params);
}

static bool is_utf8(const char *text)
{
    json_t *string = json_string(text);
    const bool is_valid = string != NULL;
    json_decref(string);
    return is_valid;
}

dialogue *dialogue_start(const mine_config *config, const pool_config *pool, const endpoint *server,
                         dialogue_hooks hooks, session_end *end, double now)
{
    dialogue *talk = calloc(1, sizeof *talk);
    if (!talk) {
        session_fail(end, "out of memory");
        return NULL;
    }
    talk->config = config;
    talk->pool = pool;
    talk->server = server;
    talk->hooks = hooks;
    talk->end = end;
    talk->heard_at = talk->progress_at = now;
    talk->terms.difficulty = 1;
    chain_target(talk->terms.target, 1, config->algorithm);

    if (!is_utf8(pool->user) || !is_utf8(pool->password))
        session_refuse(end, "Stratum needs the user name and the password in UTF-8");
    else if (ask_and_await(talk, "mining.subscribe", json_pack("[s]", MINER_AGENT)))
        return talk;
    dialogue_finish(talk);
    return NULL;
}

static void settle(dialogue *talk, size_t place, verdict outcome, const char *reason)
{
    share found = talk->open[place].found;
    talk->open_count--;
    memmove(talk->open + place, talk->open + place + 1,
            (talk->open_count - place) * sizeof *talk->open);
    talk->hooks.settle(talk->hooks.user, &found, outcome, reason);
}

void dialogue_finish(dialogue *talk)
{
    if (!talk)
        return;
    while (talk->open_count > 0)
        settle(talk, 0, SHARE_STALE, "the connection ended before the pool answered");
    json_decref(talk->early_job);
    free(talk);
}

static bool hear_subscription(dialogue *talk, const json_t *reply)
{
    if (reply_is_refusal(reply)) {
        if (talk->stage == SUBSCRIBING_PLAINLY)
            return session_fail(talk->end, "the pool refused the subscription: %.300s",
                                message_reason(talk, reply).text);
        talk->stage = SUBSCRIBING_PLAINLY;
        return ask_and_await(talk, "mining.subscribe", json_array());
    }
    /* The subscriptions come first, in any shape. Only resuming a session would need them. */
    const json_t *result = json_object_get(reply, "result");
    if (!calls_read_extranonce(talk, json_array_get(result, 1), json_array_get(result, 2)))
        return false;
    talk->early_terms.extranonce = talk->terms.extranonce;
    talk->stage = AUTHORIZING;
    return ask_and_await(talk, "mining.authorize",
                         json_pack("[ss]", talk->pool->user, talk->pool->password));
}

static bool hear_authorization(dialogue *talk, const json_t *reply)
{
    if (reply_is_refusal(reply))
        return session_fail(talk->end,
                            "the pool refused the user \"%.150s\" or its password: %.300s",
                            secret_hide(talk->pool->password, talk->pool->user).text,
                            message_reason(talk, reply).text);
    talk->stage = AWAITING_JOB;
    return ask(talk, "mining.extranonce.subscribe", json_array()) &&
           (!talk->early_job || calls_publish(talk, talk->early_job, &talk->early_terms));
}

static void hear_verdict(dialogue *talk, size_t place, const json_t *reply)
{
    talk->progress_at = talk->heard_at;
    talk->idle_messages = 0;
    if (!reply_is_refusal(reply)) {
        settle(talk, place, SHARE_ACCEPTED, NULL);
        return;
    }
    const long_text reason = message_reason(talk, reply);
    const bool is_stale = reply_error_code(reply) == STALE_CODE || reply_means_stale(reason.text);
    settle(talk, place, is_stale ? SHARE_STALE : SHARE_REJECTED, reason.text);
}

static bool hear_reply(dialogue *talk, const json_t *reply)
{
    const double id = reply_number(json_object_get(reply, "id"));
    if (talk->stage < AWAITING_JOB && id == (double)talk->awaited_id)
        return talk->stage == AUTHORIZING ? hear_authorization(talk, reply)
                                          : hear_subscription(talk, reply);
    for (size_t i = 0; i < talk->open_count; i++)
        if (id == (double)talk->open[i].id) {
            hear_verdict(talk, i, reply);
            return true;
        }
    if (isnan(id) && reply_has_error(reply))
        log_warning("the pool reports an error: %.500s", message_reason(talk, reply).text);
    return true;
}

bool dialogue_hear(dialogue *talk, text_line line, double now)
{
    talk->heard_at = now;
    if (++talk->idle_messages > MAX_IDLE_MESSAGES)
        return session_fail(talk->end, "protocol error: more than %d messages in a row held no job",
                            MAX_IDLE_MESSAGES);
    json_t *message = message_read(talk, line);
    if (!message)
        return false;
    /* Some pools name the method in their replies too. */
    const json_t *method = json_object_get(message, "method");
    const bool is_reply =
        !method || json_is_null(method) ||
        (!json_object_get(message, "params") && json_object_get(message, "result"));
    const bool goes_on = is_reply ? hear_reply(talk, message) : calls_answer(talk, message);
    json_decref(message);
    return goes_on;
}

bool dialogue_submit(dialogue *talk, const share *found, double now)
{
    talk->open[talk->open_count++] = (open_share){*found, talk->last_id + 1, now};
    return ask(talk, "mining.submit", pool_job_submission(found, talk->pool->user));
}

size_t dialogue_open_shares(const dialogue *talk)
{
    return talk->open_count;
}

/* How long the pool may go without a job or a verdict. */
static double progress_patience(const dialogue *talk)
{
    if (talk->stage != MINING)
        return transport_patience(talk->config, HANDSHAKE_SECONDS);
    return talk->config->timeout_seconds > 0 ? talk->config->timeout_seconds : SILENCE_SECONDS;
}

static double verdict_deadline(const dialogue *talk)
{
    return talk->open_count > 0
               ? talk->open[0].sent_at + transport_patience(talk->config, VERDICT_SECONDS)
               : HUGE_VAL;
}

double dialogue_deadline(const dialogue *talk)
{
    return fmin(talk->progress_at + progress_patience(talk), verdict_deadline(talk));
}

bool dialogue_check_time(dialogue *talk, double now)
{
    static const char *const missing[] = {
        [SUBSCRIBING] = "no answer to mining.subscribe",
        [SUBSCRIBING_PLAINLY] = "no answer to mining.subscribe",
        [AUTHORIZING] = "no answer to mining.authorize",
        [AWAITING_JOB] = "no first job",
        [MINING] = "no job and no answer to a share",
    };
    if (now >= talk->progress_at + progress_patience(talk))
        return session_fail(talk->end, "timed out: the pool sent %s for %g s", missing[talk->stage],
                            progress_patience(talk));
    while (now >= verdict_deadline(talk)) {
        if (talk->heard_at <= talk->open[0].sent_at)
            return session_fail(talk->end,
                                "timed out: the pool sent nothing for %g s after a share",
                                transport_patience(talk->config, VERDICT_SECONDS));
        settle(talk, 0, SHARE_STALE, "the pool never answered");
    }
    return true;
}
