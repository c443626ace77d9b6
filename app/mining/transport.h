/* What every connection to a server shares: the proxy, TLS, time limits and the protocol dump. */
#ifndef APP_MINING_TRANSPORT_H
#define APP_MINING_TRANSPORT_H

#include <curl/curl.h>

#include "mining/source.h"

#define MINER_AGENT "warpsift/" WS_VERSION

/* A handle for the server, with its certificate checked and no redirect followed. Errors are
 * described in `error`, which must outlive it. NULL when out of memory. */
CURL *transport_open(const mine_config *config, const endpoint *server,
                     char error[CURL_ERROR_SIZE]);

/* The user's -T if there is one and it is less, else `usual`. */
double transport_patience(const mine_config *config, double usual_seconds);

/* With -P, logs text that was sent (">") or received ("<"). Callers leave their passwords out. */
void transport_dump(const mine_config *config, const char *direction, const char *text,
                    size_t bytes);

/* Fills in a failed or refused end, and returns false. */
__attribute__((format(printf, 2, 3))) bool session_fail(session_end *end, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool session_refuse(session_end *end, const char *format,
                                                          ...);

#endif
