/* Hashing a whole input, with progress, a summary and an orderly stop. */
#ifndef APP_HASHING_STREAM_H
#define APP_HASHING_STREAM_H

#include "hashing/reader.h"
#include "setup.h"

/* With a salt that has no data, a key derivation draws one for each message. Returns the exit
 * status. */
int hash_stream(setup *s, ws_search *search, reader *in, const ws_hash_params *params,
                ws_bytes salt);

#endif
