/* The hashes as other people's libraries compute them, against which devices are checked. */
#ifndef WS_HASHES_REFERENCE_H
#define WS_HASHES_REFERENCE_H

#include <warpsift/hash.h>

#include "base/bytes.h"
#include "base/error.h"

/* Writes ws_hash_digest_bytes(params) bytes. Only a key derivation reads the salt. */
ws_status ws_reference_hash(ws_error *error, u8 *digest, const ws_hash_params *params,
                            ws_bytes message, ws_bytes salt);

#endif
