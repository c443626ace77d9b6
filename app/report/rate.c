#include "report/rate.h"

#include <math.h>
#include <string.h>

/* Lumps within one slot make one sample. A rate spans both this long and this many samples. */
static const double SLOT_SECONDS = 0.5, SPAN_SECONDS = 10;
#define SPAN_SAMPLES 4
/* Work has stopped after this long, and this many times the longest recent gap. */
static const double OVERDUE_SECONDS = 5, OVERDUE_GAPS = 3;

void rate_add(rate_meter *meter, double now, double amount)
{
    struct rate_sample *newest = meter->samples;
    if (meter->count == 0) {
        *meter = (rate_meter){.samples = {{now, 0}}, .count = 1};
        return;
    }
    if (!(amount > 0))
        return;
    if (meter->count == 1 || floor(now / SLOT_SECONDS) > floor(newest->at / SLOT_SECONDS)) {
        memmove(newest + 1, newest, sizeof meter->samples - sizeof *newest);
        meter->count += meter->count < sizeof meter->samples / sizeof *newest;
    }
    newest->at = now;
    newest->total += amount;
}

double rate_read(const rate_meter *meter, double now)
{
    const struct rate_sample *s = meter->samples;
    size_t first = 0;
    double gap = 0;
    for (;
         first + 1 < meter->count && (first < SPAN_SAMPLES || s[0].at - s[first].at < SPAN_SECONDS);
         first++)
        gap = fmax(gap, s[first].at - s[first + 1].at);
    if (s[0].at <= s[first].at || now - s[0].at > fmax(OVERDUE_SECONDS, OVERDUE_GAPS * gap))
        return 0;
    return (s[0].total - s[first].total) / (s[0].at - s[first].at);
}

double fidelity_of(uint64_t cycles, unsigned cycle_length, uint64_t graphs)
{
    return cycle_length && graphs ? (double)cycles * cycle_length / (double)graphs : -1;
}
