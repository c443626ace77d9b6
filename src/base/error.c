#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void ws_error_set(ws_error *error, const char *format, ...)
{
    ws_error fresh = {{0}};
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, args);
    va_end(args);
    *error = fresh;
}
