/* What the parts of a dialogue share: dialogue.c asks and hears the answers, calls.c does what the
 * pool asks, and messages.c reads, writes and shows JSON for both. */
#ifndef APP_MINING_STRATUM_STATE_H
#define APP_MINING_STRATUM_STATE_H

#include "mining/reply.h"
#include "mining/secret.h"
#include "mining/stratum/dialogue.h"
#include "mining/stratum/pool_job.h"

typedef struct open_share {
    share found;
    json_int_t id;
    double sent_at;
} open_share;

struct dialogue {
    const mine_config *config;
    const pool_config *pool;
    const endpoint *server;
    dialogue_hooks hooks;
    session_end *end;

    enum {
        SUBSCRIBING,
        SUBSCRIBING_PLAINLY,
        AUTHORIZING,
        AWAITING_JOB,
        MINING
    } stage;
    json_int_t last_id, awaited_id;

    job_terms terms;      /* for the next job */
    extranonce published; /* of the last job */
    json_t *early_job;    /* the last one that came before the pool had let us in */
    job_terms early_terms;

    double heard_at;
    double progress_at; /* of the last job or verdict */
    size_t idle_messages;

    open_share open[MAX_OPEN_SHARES]; /* oldest first */
    size_t open_count;
};

/* ---- calls.c */

bool calls_answer(dialogue *talk, const json_t *message);
bool calls_read_extranonce(dialogue *talk, const json_t *first, const json_t *second_bytes);
bool calls_publish(dialogue *talk, const json_t *params, const job_terms *terms);

/* ---- messages.c */

/* NULL unless the line is a JSON object. */
json_t *message_read(dialogue *talk, text_line line);
/* Takes over the message, which is NULL if memory ran out. */
bool message_send(dialogue *talk, json_t *message);

/* reply_show and reply_reason, for this pool's password. */
long_text message_show(const dialogue *talk, const json_t *value);
long_text message_reason(const dialogue *talk, const json_t *reply);

#endif
