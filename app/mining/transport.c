#include "mining/transport.h"

#include <stdarg.h>

#include "mining/endpoint.h"
#include "report/log.h"

#define CONNECT_SECONDS 15
#define MAX_DUMP_BYTES 2000

CURL *transport_open(const mine_config *config, const endpoint *server, char error[CURL_ERROR_SIZE])
{
    CURL *curl = curl_easy_init();
    if (!curl)
        return NULL;
    error[0] = '\0';
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error);
    curl_easy_setopt(curl, CURLOPT_URL, endpoint_address(server).text);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, MINER_AGENT);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(1000 * transport_patience(config, CONNECT_SECONDS)));
    if (config->proxy)
        curl_easy_setopt(curl, CURLOPT_PROXY, config->proxy);
    if (config->certificate_path) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, config->certificate_path);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    return curl;
}

double transport_patience(const mine_config *config, double usual_seconds)
{
    const double asked = config->timeout_seconds;
    return asked > 0 && asked < usual_seconds ? asked : usual_seconds;
}

void transport_dump(const mine_config *config, const char *direction, const char *text,
                    size_t bytes)
{
    if (config->protocol_dump)
        log_warning("%s %.*s", direction, (int)(bytes < MAX_DUMP_BYTES ? bytes : MAX_DUMP_BYTES),
                    text);
}

/* The body of the two functions below. */
#define END_SESSION(end, how, format)                                \
    do {                                                             \
        va_list args;                                                \
        va_start(args, format);                                      \
        (end)->kind = how;                                           \
        vsnprintf((end)->cause, sizeof((end)->cause), format, args); \
        va_end(args);                                                \
    } while (0)

bool session_fail(session_end *end, const char *format, ...)
{
    END_SESSION(end, SESSION_FAILED, format);
    return false;
}

bool session_refuse(session_end *end, const char *format, ...)
{
    END_SESSION(end, SESSION_REFUSED, format);
    return false;
}
