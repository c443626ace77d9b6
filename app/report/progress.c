#include "report/progress.h"

#include <inttypes.h>
#include <stdio.h>

#include "report/log.h"
#include "report/text.h"

static const double BAR_SECONDS = 0.2, LINE_SECONDS = 10;

double progress_rate(const ws_progress *progress)
{
    return progress->seconds > 0 ? (double)(progress->next - progress->start) / progress->seconds
                                 : 0;
}

void progress_show(progress_meter *meter, const ws_progress *progress, const char *rate)
{
    static const char filled[] = "########################", empty[] = "........................";
    if (progress->seconds < meter->shown_at + BAR_SECONDS)
        return;
    const bool is_terminal = log_is_terminal();
    if (!is_terminal && progress->seconds < meter->shown_at + LINE_SECONDS)
        return;
    meter->shown_at = progress->seconds;

    const double left = (double)(progress->end - progress->next), speed = progress_rate(progress);
    const double share = 1 - left / (double)(progress->end - progress->start);
    char line[160];
    snprintf(line, sizeof line, "%5.1f%%  %s  %" PRIu64 " found  %s left", 100 * share, rate,
             progress->found, speed > 0 ? format_duration(left / speed).text : "?");
    const int width = (int)(share * (sizeof filled - 1));
    if (is_terminal)
        log_status("[%.*s%s] %s", width, filled, empty + width, line);
    else
        log_info("%s", line);
}
