/* Everything for stdout: results, as lines of text or of JSON. */
#ifndef APP_REPORT_OUTPUT_H
#define APP_REPORT_OUTPUT_H

#include <jansson.h>
#include <warpsift/device.h>

#include "report/log.h"

/* Prints one line, made printable. */
PRINTF_LIKE void output_line(const char *format, ...);
/* Prints the object on one line and frees it. NULL, from a failed json_pack, is a write error. */
void output_json(json_t *object);

/* Any bytes as a JSON string; NULL as null. */
json_t *json_text(const char *text);
/* An integer that can pass 2^53, as a decimal string. */
json_t *json_decimal(uint64_t value);
/* An array of values that are all below 2^53. */
json_t *json_integers(const uint64_t *values, size_t count);
/* A new object: {"event":..., "name":..., "backend":..., "device":..., "id":...}, then the fields
 * of `more`, which it frees. A NULL name is left out. */
json_t *json_device_event(const char *event, const char *name, const ws_device_info *device,
                          json_t *more);

/* Returns false if anything printed so far was lost, and says so the first time. */
bool output_flush(void);

#endif
