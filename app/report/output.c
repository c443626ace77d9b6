#include "report/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "report/text.h"

static int write_error;
static bool was_reported;

static void note(bool succeeded)
{
    if (!succeeded && !write_error)
        write_error = errno ? errno : EIO;
}

void output_line(const char *format, ...)
{
    long_text raw;
    va_list args;
    va_start(args, format);
    vsnprintf(raw.text, sizeof raw.text, format, args);
    va_end(args);
    log_clear_status();
    const long_text line = printable(raw.text);
    log_copy(line.text);
    note(!write_error && puts(line.text) >= 0);
}

void output_json(json_t *object)
{
    log_clear_status();
    flockfile(stdout); /* so that the signal thread cannot print inside the line */
    note(!write_error && object &&
         json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(6)) == 0 &&
         putchar('\n') != EOF);
    funlockfile(stdout);
    json_decref(object);
}

json_t *json_text(const char *text)
{
    return text ? json_string(printable(text).text) : json_null();
}

json_t *json_decimal(uint64_t value)
{
    return json_sprintf("%" PRIu64, value);
}

json_t *json_device_event(const char *event, const char *name, const ws_device_info *device,
                          json_t *more)
{
    json_t *object =
        json_pack("{ss so* ss so sI}", "event", event, "name", name ? json_text(name) : NULL,
                  "backend", ws_backend_name(device->backend), "device", json_text(device->name),
                  "id", (json_int_t)device->id);
    bool is_whole = json_object_update(object, more) == 0;
    json_decref(more);
    if (is_whole)
        return object;
    json_decref(object);
    return NULL;
}

bool output_flush(void)
{
    note(fflush(stdout) == 0 && !ferror(stdout));
    if (write_error && !was_reported)
        log_error("could not write the results: %s", strerror(write_error));
    was_reported = write_error != 0;
    return !write_error;
}
