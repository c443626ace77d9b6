/* Stratum's lines as JSON. Whatever is shown loses the password here. */
#include <stdlib.h>

#include "mining/stratum/state.h"
#include "mining/transport.h"

long_text message_show(const dialogue *talk, const json_t *value)
{
    return reply_show(talk->pool->password, value);
}

long_text message_reason(const dialogue *talk, const json_t *reply)
{
    return reply_reason(talk->pool->password, reply);
}

json_t *message_read(dialogue *talk, text_line line)
{
    transport_dump(talk->config, talk->pool->password, "<", line.text);
    json_t *message = json_loadb(line.text, line.bytes, JSON_ALLOW_NUL, NULL);
    if (json_is_object(message))
        return message;
    json_decref(message);
    session_fail(talk->end, "protocol error: a line of %zu bytes is not a JSON object: %.80s",
                 line.bytes, secret_hide(talk->pool->password, line.text).text);
    return NULL;
}

bool message_send(dialogue *talk, json_t *message)
{
    char *line = json_dumps(message, JSON_COMPACT);
    if (line)
        transport_dump(talk->config, talk->pool->password, ">", line);
    const bool is_sent =
        line ? talk->hooks.send(talk->hooks.user, line) : session_fail(talk->end, "out of memory");
    free(line);
    json_decref(message);
    return is_sent;
}
