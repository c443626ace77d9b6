#include "report/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/text.h"

#define ERASE_LINE "\r\033[K"

static bool is_quiet;
static atomic_bool status_is_shown;

void log_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

bool log_is_terminal(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void log_clear_status(void)
{
    if (atomic_exchange(&status_is_shown, false))
        fputs(ERASE_LINE, stderr);
}

__attribute__((format(printf, 1, 0))) static long_text format_line(const char *format, va_list args)
{
    long_text raw;
    vsnprintf(raw.text, sizeof raw.text, format, args);
    return printable(raw.text);
}

/* The body of a logging function. */
#define WRITE_LINE(prefix, format)                                         \
    do {                                                                   \
        va_list args;                                                      \
        va_start(args, format);                                            \
        log_clear_status();                                                \
        fprintf(stderr, "%s%s\n", prefix, format_line(format, args).text); \
        va_end(args);                                                      \
    } while (0)

void log_info(const char *format, ...)
{
    if (!is_quiet)
        WRITE_LINE("", format);
}

void log_warning(const char *format, ...)
{
    WRITE_LINE("warpsift: ", format);
}

bool log_error(const char *format, ...)
{
    WRITE_LINE("warpsift: ", format);
    return false;
}

void log_status(const char *format, ...)
{
    if (is_quiet)
        return;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    va_list args;
    va_start(args, format);
    fprintf(stderr, ERASE_LINE "%.*s", window.ws_col > 1 ? window.ws_col - 1 : 79,
            format_line(format, args).text);
    va_end(args);
    status_is_shown = true;
}
