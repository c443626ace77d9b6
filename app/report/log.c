#include "report/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <syslog.h>
#include <unistd.h>

#include "report/text.h"

#define ERASE_LINE "\r\033[K"
#define COPY_STATUS_SECONDS 10

static bool is_quiet, uses_syslog, uses_timestamps;
static FILE *copy;
static atomic_bool status_is_shown;

void log_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

void log_use_syslog(void)
{
    openlog("warpsift", LOG_PID, LOG_USER);
    uses_syslog = true;
}

void log_use_timestamps(void)
{
    uses_timestamps = true;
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

bool log_copy_to(const char *path)
{
    copy = fopen(path, "ae");
    return copy && setvbuf(copy, NULL, _IOLBF, 0) == 0;
}

void log_copy(const char *line)
{
    if (copy)
        fprintf(copy, "%s\n", line);
}

static void write_line(const char *prefix, const char *line)
{
    log_clear_status();
    fprintf(stderr, "%s%s\n", prefix, line);
    if (copy)
        fprintf(copy, "%s%s\n", prefix, line);
}

__attribute__((format(printf, 1, 0))) static long_text format_line(const char *format, va_list args)
{
    long_text raw;
    vsnprintf(raw.text, sizeof raw.text, format, args);
    return printable(raw.text);
}

/* The body of a logging function. */
#define WRITE_LINE(prefix, format)                          \
    do {                                                    \
        va_list args;                                       \
        va_start(args, format);                             \
        write_line(prefix, format_line(format, args).text); \
        va_end(args);                                       \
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
    const long_text line = format_line(format, args);
    va_end(args);
    static _Atomic time_t copied_at;
    if (time(NULL) - copied_at >= COPY_STATUS_SECONDS) {
        copied_at = time(NULL);
        log_copy(line.text);
    }
    fprintf(stderr, ERASE_LINE "%.*s", window.ws_col > 1 ? window.ws_col - 1 : 79, line.text);
    status_is_shown = true;
}
