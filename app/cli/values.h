/* Reading what users type. Blanks around a value, and letter case, do not matter.
 *
 * `name` is what to call the value in a message. Each function returns false after saying what is
 * wrong, and leaves its result alone when the text is NULL, so that it keeps its default. */
#ifndef APP_CLI_VALUES_H
#define APP_CLI_VALUES_H

#include <warpsift/device.h>

/* Decimal, or hexadecimal after 0x. */
bool parse_number(uint64_t *value, const char *name, const char *text, uint64_t min, uint64_t max);
bool parse_seconds(double *seconds, const char *name, const char *text);
/* A number with K, M, G or T (powers of 1024; "iB" or "B" may follow); MiB if it has none. */
bool parse_size(uint64_t *bytes, const char *name, const char *text);
/* Exactly `count` bytes, with or without 0x. */
bool parse_hex(uint8_t *bytes, size_t count, const char *name, const char *text);
/* Any number of bytes, in an allocation that the caller frees in any case. */
bool parse_any_hex(uint8_t **bytes, size_t *count, const char *name, const char *text);
/* The place of the text among the words, which end with NULL. */
bool parse_choice(size_t *choice, const char *name, const char *text, const char *const *words);
bool parse_backend(ws_backend *backend, const char *text);
/* Numbers with commas between. */
bool parse_devices(size_t *ids, size_t *count, size_t room, const char *text);

#endif
