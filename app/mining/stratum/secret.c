#include "mining/stratum/secret.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"

#define MASK "***"
#define MAX_SHORT_BYTES 3

static char *escape(const char *text)
{
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    char *inside = quoted ? strndup(quoted + 1, strlen(quoted) - 2) : NULL;
    free(quoted);
    json_decref(string);
    return inside;
}

bool secret_init(secret *hidden, const char *password)
{
    hidden->spellings[2] = strdup(password);
    hidden->spellings[1] = escape(hidden->spellings[2]);
    hidden->spellings[0] = escape(hidden->spellings[1]);
    return hidden->spellings[0] != NULL;
}

void secret_free(secret *hidden)
{
    for (size_t i = 0; i < COUNT(hidden->spellings); i++)
        free(hidden->spellings[i]);
}

/* The length of the password that starts at text[at], or 0. */
static size_t match(const secret *hidden, const char *text, size_t at)
{
    for (size_t i = 0; i < COUNT(hidden->spellings); i++) {
        const size_t bytes = strlen(hidden->spellings[i]);
        if (strncmp(text + at, hidden->spellings[i], bytes) != 0)
            continue;
        const bool is_in_word = (at > 0 && isalnum((unsigned char)text[at - 1])) ||
                                isalnum((unsigned char)text[at + bytes]);
        if (bytes > MAX_SHORT_BYTES || !is_in_word)
            return bytes;
    }
    return 0;
}

long_text secret_hide(const secret *hidden, const char *text)
{
    long_text out = {{0}};
    for (size_t at = 0, used = 0; text[at] && used + sizeof MASK <= sizeof out.text;) {
        const size_t bytes = match(hidden, text, at);
        if (bytes > 0) {
            memcpy(out.text + used, MASK, sizeof MASK);
            used += strlen(MASK);
            at += bytes;
        } else {
            out.text[used++] = text[at++];
        }
    }
    return out;
}
