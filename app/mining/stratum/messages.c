/* Stratum's JSON, in the spellings that pools use. Whatever is shown loses the password here. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mining/stratum/state.h"
#include "mining/transport.h"

static long_text show_json(const dialogue *talk, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    const long_text shown = secret_hide(talk->pool->password, text ? text : "nothing");
    free(text);
    return shown;
}

long_text message_show(const dialogue *talk, const json_t *value)
{
    return json_is_string(value) ? secret_hide(talk->pool->password, json_string_value(value))
                                 : show_json(talk, value);
}

static void dump(const dialogue *talk, const char *direction, const char *line)
{
    if (!talk->config->protocol_dump)
        return;
    const long_text shown = secret_hide(talk->pool->password, line);
    transport_dump(talk->config, direction, shown.text, strlen(shown.text));
}

json_t *message_read(dialogue *talk, text_line line)
{
    dump(talk, "<", line.text);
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
        dump(talk, ">", line);
    const bool is_sent =
        line ? talk->hooks.send(talk->hooks.user, line) : session_fail(talk->end, "out of memory");
    free(line);
    json_decref(message);
    return is_sent;
}

double message_number(const json_t *value)
{
    if (json_is_number(value))
        return json_number_value(value);
    const char *text = json_string_value(value);
    if (!text || !*text || strspn(text, "0123456789.eE+-") != json_string_length(value))
        return NAN;
    char *end;
    const double number = strtod(text, &end);
    return *end ? NAN : number;
}

static bool is_set(const json_t *value)
{
    return value && !json_is_null(value) && !json_is_false(value);
}

bool message_is_refusal(const json_t *reply)
{
    const json_t *result = json_object_get(reply, "result");
    return !is_set(result) || (!json_is_true(result) && is_set(json_object_get(reply, "error")));
}

/* An error is [code, text, ...], or JSON-RPC 2's object. */
static const json_t *error_part(const json_t *reply, size_t place, const char *key)
{
    const json_t *error = json_object_get(reply, "error");
    return json_is_array(error) ? json_array_get(error, place) : json_object_get(error, key);
}

double message_error_code(const json_t *reply)
{
    return message_number(error_part(reply, 0, "code"));
}

long_text message_reason(const dialogue *talk, const json_t *reply)
{
    const json_t *places[] = {error_part(reply, 1, "message"), json_object_get(reply, "error"),
                              json_object_get(reply, "reject-reason")};
    for (size_t i = 0; i < COUNT(places); i++)
        if (is_set(places[i]))
            return message_show(talk, places[i]);
    return (long_text){"no reason given"};
}
