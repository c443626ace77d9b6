/* The rival of `warpsift hash`: a plain loop over OpenSSL, with one context and large buffers.
 *
 *   openssl_lines ALGORITHM <LINES >DIGESTS */
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>

static int hash_lines(EVP_MD_CTX *context)
{
    char *line = NULL;
    size_t room = 0;
    int is_good = 1;
    for (ssize_t bytes; is_good && (bytes = getline(&line, &room, stdin)) > 0;) {
        unsigned char digest[EVP_MAX_MD_SIZE];
        char hex[2 * EVP_MAX_MD_SIZE + 1], *to = hex;
        unsigned length = 0;
        bytes -= line[bytes - 1] == '\n';
        is_good = EVP_DigestInit_ex(context, NULL, NULL) &&
                  EVP_DigestUpdate(context, line, (size_t)bytes) &&
                  EVP_DigestFinal_ex(context, digest, &length);
        for (unsigned i = 0; i < length; i++) {
            *to++ = "0123456789abcdef"[digest[i] >> 4];
            *to++ = "0123456789abcdef"[digest[i] & 15];
        }
        *to++ = '\n';
        fwrite_unlocked(hex, 1, (size_t)(to - hex), stdout);
    }
    free(line);
    return is_good && !ferror(stdin) && fflush(stdout) == 0 && !ferror(stdout);
}

int main(int argc, char **argv)
{
    static char in[1 << 17], out[1 << 18];
    const EVP_MD *type = argc == 2 ? EVP_get_digestbyname(argv[1]) : NULL;
    if (!type) {
        fputs("usage: openssl_lines md5|sha1|sha256 <LINES >DIGESTS\n", stderr);
        return 2;
    }
    setvbuf(stdin, in, _IOFBF, sizeof in);
    setvbuf(stdout, out, _IOFBF, sizeof out);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const int is_good = context && EVP_DigestInit_ex(context, type, NULL) && hash_lines(context);
    EVP_MD_CTX_free(context);
    return !is_good;
}
