#include "mining/failover.h"

#include <math.h>
#include <stdio.h>

#include "clock.h"
#include "mining/endpoint.h"
#include "report/board.h"
#include "report/log.h"

/* The next pool is tried once this one has failed, or has gone this long without a job. */
static const double PATIENCE_SECONDS = 3;
/* Without -R, pauses double from one second up to these. */
static const double LONGEST_PAUSE_SECONDS = 30, LONGEST_PAUSE_WITH_BACKUPS_SECONDS = 5;
static const double LOOK_SECONDS = 0.25;
/* Moves with no work between them, after which the server is taken to be going round in circles. */
#define MAX_IDLE_MOVES 4

typedef struct attempts {
    endpoint server;
    int64_t failures;
    int moves;
} attempts;

static bool is_needed(const source_link *link)
{
    for (const source_link *better = link->market->links; better < link; better++)
        if (better->newest || clock_seconds() - better->jobless_since < PATIENCE_SECONDS)
            return false;
    return true;
}

static void show(const source_link *link, const attempts *tried, pool_state state)
{
    board_set_pool(link->index, endpoint_name(&tried->server).text, state);
}

/* Returns false if the miner is stopping instead. */
static bool wait_until_needed(pool_runner *runner, attempts *tried)
{
    source_link *link = runner->link;
    exchange *market = link->market;
    pthread_mutex_lock(&market->lock);
    while (!market->is_closing && !is_needed(link)) {
        link->jobless_since = INFINITY;
        runner->is_spent = false;
        tried->failures = 0;
        show(link, tried, POOL_STANDBY);
        exchange_wait(market, LOOK_SECONDS);
    }
    link->jobless_since = fmin(link->jobless_since, clock_seconds());
    link->jobs = link->accepted = 0;
    const bool is_open = !market->is_closing;
    pthread_mutex_unlock(&market->lock);
    return is_open;
}

static void give_way(source_link *link, const attempts *tried)
{
    show(link, tried, POOL_DOWN);
    pthread_mutex_lock(&link->market->lock);
    link->jobless_since = -INFINITY;
    pthread_cond_broadcast(&link->market->changed);
    pthread_mutex_unlock(&link->market->lock);
}

static double pause_seconds(const mine_config *config, int64_t failures)
{
    if (config->retry_pause_seconds >= 0)
        return config->retry_pause_seconds;
    return fmin(exp2((double)failures - 1), config->pool_count > 1
                                                ? LONGEST_PAUSE_WITH_BACKUPS_SECONDS
                                                : LONGEST_PAUSE_SECONDS);
}

static void recover(pool_runner *runner, attempts *tried, const char *cause)
{
    source_link *link = runner->link;
    const mine_config *config = link->market->config;
    const double pause = pause_seconds(config, ++tried->failures);
    const bool is_spent = config->retries >= 0 && tried->failures > config->retries;
    char outlook[64] = "";
    if (!is_spent)
        snprintf(outlook, sizeof outlook, "; trying again in %g s", pause);
    log_warning("pool %zu, %s: %s%s", link->index, endpoint_name(&tried->server).text, cause,
                outlook);
    tried->server = config->pools[link->index].server;
    tried->moves = 0;
    give_way(link, tried);
    runner->is_spent = is_spent;
    /* A spent pool waits long enough for the miner to see whether all are. */
    exchange_sleep(link->market, is_spent ? fmax(pause, 1) : pause);
}

static void follow_move(pool_runner *runner, attempts *tried, const session_end *end)
{
    if (++tried->moves > MAX_IDLE_MOVES) {
        recover(runner, tried, "it keeps sending us elsewhere");
        return;
    }
    tried->server = end->destination;
    log_info("pool %zu: moving to %s, as asked", runner->link->index,
             endpoint_name(&tried->server).text);
    show(runner->link, tried, POOL_CONNECTING);
    exchange_sleep(runner->link->market, end->wait_seconds);
}

static session_end run_session(pool_runner *runner, attempts *tried)
{
    source_link *link = runner->link;
    const mine_config *config = link->market->config;
    if (tried->failures == 0 && tried->moves == 0)
        log_info("pool %zu: connecting to %s", link->index, endpoint_name(&tried->server).text);
    show(link, tried, POOL_CONNECTING);
    source *session = tried->server.protocol == PROTOCOL_STRATUM ? stratum_session : http_session;
    const session_end end = session(link, config, &config->pools[link->index], &tried->server);
    exchange_end_session(link);
    /* One job proves nothing: a server that sends it and then hangs must use up the retries. */
    if (link->accepted > 0 || link->jobs > 1)
        tried->failures = tried->moves = 0;
    return end;
}

void *failover_run_pool(void *argument)
{
    pool_runner *runner = argument;
    source_link *link = runner->link;
    const endpoint *home = &link->market->config->pools[link->index].server;
    attempts tried = {.server = *home};
    while (!runner->is_refused && wait_until_needed(runner, &tried)) {
        const session_end end = run_session(runner, &tried);
        switch (end.kind) {
        case SESSION_STOPPED:
            tried = (attempts){.server = *home};
            break;
        case SESSION_FAILED:
            recover(runner, &tried, end.cause);
            break;
        case SESSION_MOVED:
            follow_move(runner, &tried, &end);
            break;
        case SESSION_REFUSED:
            log_error("pool %zu, %s: %s", link->index, endpoint_name(&tried.server).text,
                      end.cause);
            runner->is_refused = true;
            give_way(link, &tried);
            break;
        }
    }
    return NULL;
}
