/* Keeps a password out of text that is shown, even when a pool sends it back. */
#ifndef APP_MINING_STRATUM_SECRET_H
#define APP_MINING_STRATUM_SECRET_H

#include <stdbool.h>

#include "report/text.h"

typedef struct secret {
    char *spellings[3]; /* in JSON that is quoted in JSON; in JSON; as it is */
} secret;

/* false if the password is not UTF-8, or memory runs out. Free it either way. */
bool secret_init(secret *hidden, const char *password);
void secret_free(secret *hidden);

/* The text with *** for the password, cut to fit only after that. A password of up to three
 * characters, like the customary "x", is hidden only where it is not part of a longer word. */
long_text secret_hide(const secret *hidden, const char *text);

#endif
