/* A recent rate, from work that arrives in lumps: many a second, or one in minutes. It is taken
 * from one arrival to another, never up to the present, so it does not sag between them. */
#ifndef APP_REPORT_RATE_H
#define APP_REPORT_RATE_H

#include <stddef.h>
#include <stdint.h>

/* A zeroed meter is at rest. */
typedef struct rate_meter {
    struct rate_sample {
        double at, total;
    } samples[32]; /* the newest first */
    size_t count;
} rate_meter;

/* At rest, any call only starts the clock. After that an amount of 0 changes nothing. */
void rate_add(rate_meter *meter, double now, double amount);
/* A second. 0 at rest, and once the next lump is long overdue. */
double rate_read(const rate_meter *meter, double now);

/* Cycles found, over the 1 / cycle_length that a graph holds on average: near 1 if none is lost.
 * Negative before the first graph, and for a length of 0. */
double fidelity_of(uint64_t cycles, unsigned cycle_length, uint64_t graphs);

#endif
