#include "hashes/reference.h"

#include <argon2.h>
#include <openssl/evp.h>
#include <sodium.h>

/* The libraries want a pointer even to no bytes. */
static u8 *start_of(ws_bytes bytes)
{
    return (u8 *)(bytes.bytes ? bytes.data : "");
}

static ws_status digest_of(ws_error *error, u8 *digest, ws_hash_algorithm algorithm,
                           ws_bytes message)
{
    const EVP_MD *kind = algorithm == WS_MD5    ? EVP_md5()
                         : algorithm == WS_SHA1 ? EVP_sha1()
                                                : EVP_sha256();
    if (EVP_Digest(start_of(message), message.bytes, digest, NULL, kind, NULL))
        return WS_OK;
    return ws_fail(error, WS_ERR_UNAVAILABLE, "OpenSSL, which checks the devices, refuses %s here",
                   ws_hash_name(algorithm));
}

static ws_status scrypt_of(ws_error *error, u8 *digest, const ws_hash_params *params,
                           ws_bytes message, ws_bytes salt)
{
    if (sodium_init() >= 0 &&
        crypto_pwhash_scryptsalsa208sha256_ll(start_of(message), message.bytes, start_of(salt),
                                              salt.bytes, params->scrypt.n, params->scrypt.r,
                                              params->scrypt.p, digest, params->digest_bytes) == 0)
        return WS_OK;
    return ws_fail(error, WS_ERR_MEMORY, "the host has not the memory to check one scrypt hash");
}

static ws_status argon2_of(ws_error *error, u8 *digest, const ws_hash_params *params,
                           ws_bytes message, ws_bytes salt)
{
    argon2_context context = {
        .outlen = (u32)params->digest_bytes,
        .pwd = start_of(message),
        .pwdlen = (u32)message.bytes,
        .salt = start_of(salt),
        .saltlen = (u32)salt.bytes,
        .secret = start_of(params->argon2.secret),
        .secretlen = (u32)params->argon2.secret.bytes,
        .ad = start_of(params->argon2.associated),
        .adlen = (u32)params->argon2.associated.bytes,
        .t_cost = params->argon2.passes,
        .m_cost = params->argon2.memory_kib,
        .lanes = params->argon2.lanes,
        .threads = 1,
        .version = params->argon2.version,
    };
    context.out = digest;
    const int code = argon2_ctx(&context, (argon2_type)(params->algorithm - WS_ARGON2D));
    if (code == ARGON2_OK)
        return WS_OK;
    return ws_fail(error, code == ARGON2_MEMORY_ALLOCATION_ERROR ? WS_ERR_MEMORY : WS_ERR_ARGUMENT,
                   "libargon2 could not check an Argon2 hash of %u KiB on the host: %s",
                   params->argon2.memory_kib, argon2_error_message(code));
}

ws_status ws_reference_hash(ws_error *error, u8 *digest, const ws_hash_params *params,
                            ws_bytes message, ws_bytes salt)
{
    if (params->algorithm < WS_SCRYPT)
        return digest_of(error, digest, params->algorithm, message);
    return (params->algorithm == WS_SCRYPT ? scrypt_of : argon2_of)(error, digest, params, message,
                                                                    salt);
}
