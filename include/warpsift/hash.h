/* Hashing many messages at once: MD5, SHA-1 and SHA-256, and the key derivations scrypt (RFC 7914)
 * and Argon2 (RFC 9106).
 *
 * A hasher is a search whose items are the messages of one call, so it is tuned, self-tested, timed
 * and cancelled through search.h. The host recomputes one digest of each unit with OpenSSL,
 * libsodium or libargon2. */
#ifndef WARPSIFT_HASH_H
#define WARPSIFT_HASH_H

#include <warpsift/search.h>

#define WS_MAX_DIGEST_BYTES ((size_t)1 << 20)
#define WS_MAX_MESSAGE_BYTES ((size_t)1 << 24)

typedef enum ws_hash_algorithm {
    WS_MD5,
    WS_SHA1,
    WS_SHA256,
    WS_SCRYPT,
    WS_ARGON2D,
    WS_ARGON2I,
    WS_ARGON2ID
} ws_hash_algorithm;

/* data may be NULL if there are no bytes. */
typedef struct ws_bytes {
    const void *data;
    size_t bytes;
} ws_bytes;

/* Fields that the algorithm does not have are ignored. */
typedef struct ws_hash_params {
    ws_hash_algorithm algorithm;
    size_t digest_bytes; /* of a key derivation: scrypt's from 1, and Argon2's from 4 */
    struct {
        uint64_t n; /* a power of two, from 2 */
        uint32_t r, p;
    } scrypt;
    struct {
        uint32_t memory_kib; /* for all lanes together, and at least 8 for each */
        uint32_t passes, lanes;
        uint32_t version;            /* 19, or 16 */
        ws_bytes secret, associated; /* not copied: they must last as long as the hasher */
    } argon2;
} ws_hash_params;

/* "md5", "argon2id" and so on; NULL for any other value. */
WS_API const char *ws_hash_name(ws_hash_algorithm algorithm);

/* The length of each digest that these parameters give. */
WS_API size_t ws_hash_digest_bytes(const ws_hash_params *params);

/* Refuses parameters outside their RFC's ranges. Memory is taken by the first call that needs it.
 */
WS_API ws_status ws_hash_search_create(ws_context *ctx, ws_search **search,
                                       const ws_hash_params *params);

/* Writes the digests of `count` messages one after another. A key derivation takes a salt for each
 * message, which for Argon2 has 8 bytes or more; otherwise salts may be NULL. The work is split to
 * fit in memory, and WS_ERR_MEMORY means that not even one hash does. After a failure or a cancel,
 * the first ws_search_progress()->next digests are good. */
WS_API ws_status ws_hash_messages(ws_search *search, uint8_t *digests, const ws_bytes *messages,
                                  const ws_bytes *salts, size_t count);

#endif
