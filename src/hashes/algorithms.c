/* The names and digest lengths of the hashes. */
#include <warpsift/hash.h>

#include "base/bytes.h"

static const struct {
    const char *name;
    size_t digest_bytes; /* 0 if it is a parameter */
} algorithms[] = {
    [WS_MD5] = {"md5", 16},       [WS_SHA1] = {"sha1", 20},   [WS_SHA256] = {"sha256", 32},
    [WS_SCRYPT] = {"scrypt"},     [WS_ARGON2D] = {"argon2d"}, [WS_ARGON2I] = {"argon2i"},
    [WS_ARGON2ID] = {"argon2id"},
};

const char *ws_hash_name(ws_hash_algorithm algorithm)
{
    return (size_t)algorithm < WS_COUNT(algorithms) ? algorithms[algorithm].name : NULL;
}

size_t ws_hash_digest_bytes(const ws_hash_params *params)
{
    const size_t fixed =
        ws_hash_name(params->algorithm) ? algorithms[params->algorithm].digest_bytes : 0;
    return fixed ? fixed : params->digest_bytes;
}
