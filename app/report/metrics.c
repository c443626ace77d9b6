#include "report/metrics.h"

#include "cli/options.h"
#include "report/log.h"

int metrics_start(const char *where)
{
    if (!where)
        return EXIT_DONE;
    log_error("this build cannot serve metrics");
    return EXIT_FAILED;
}

void metrics_stop(void)
{
}
