/* Showing how far a search is: a bar on a terminal, and an occasional plain line elsewhere. */
#ifndef APP_REPORT_PROGRESS_H
#define APP_REPORT_PROGRESS_H

#include <warpsift/search.h>

/* A zeroed meter is ready for a new search. */
typedef struct progress_meter {
    double shown_at;
} progress_meter;

/* Verified items a second. */
double progress_rate(const ws_progress *progress);

/* Call it as often as you like. `rate` is the rate as text. */
void progress_show(progress_meter *meter, const ws_progress *progress, const char *rate);

#endif
