#include "report/status_view.h"

#include <inttypes.h>

#include "report/log.h"
#include "report/snapshot.h"
#include "report/text.h"

void status_view_show(void)
{
    static double due = 5;
    snapshot s;
    board_read(&s);
    if (s.seconds < due)
        return;
    due = s.seconds + 30;
    log_info("%s", format_rate(s.rate, s.unit).text);
}

void status_view_summary(void)
{
    snapshot s;
    board_read(&s);
    log_info("Mined for %s at %s: %" PRIu64 " accepted, %" PRIu64 " rejected, %" PRIu64 " stale.",
             format_duration(s.seconds).text,
             format_rate(s.seconds > 0 ? (double)s.items / s.seconds : 0, s.unit).text,
             s.shares[COUNT_ACCEPTED], s.shares[COUNT_REJECTED], s.shares[COUNT_STALE]);
}
