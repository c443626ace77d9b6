/* The self-test: known factors, through the very kernel that is about to run the job. */
#include <inttypes.h>
#include <stdlib.h>

#include "mersenne/factor.h"

/* Mersenne factors found by GIMPS and Operation Billion Digits volunteers, and a Wagstaff factor,
 * which is in every arithmetic's range. Each is rechecked with GMP as it is found. */
static const struct known {
    u64 exponent, k;
    u32 bits;
    bool wagstaff;
} known[] = {
    {60001811, 412773u, 46, false},               /* 49534255063807 */
    {50804297, 1777608657747u, 68, false},        /* 180620316395899877719 */
    {23227, 1136918527275491505u, 76, false},     /* 52814413266055682373271 */
    {11410307, 6166509057395027812u, 87, false},  /* 140723522926315775216916569 */
    {332196671, 5216885618288439964u, 92, false}, /* 3466064070766392947648319689 */
    {35184372095723, 15978883u, 70, true},        /* 1124413930292045234819 */
};

/* Searches a stretch of the factor's bit level that is long enough for every compute unit. */
static ws_status find_again(ws_worker *worker, const struct known *fact)
{
    ws_error *error = &worker->dev->error;
    const ws_factor_job job = {fact->exponent, fact->bits - 1, fact->bits, fact->wagstaff};
    ws_factoring level;
    WS_TRY(ws_factoring_init(error, &level, &job));
    /* The stretch ends past the reach of the window, so the kernel itself has to notice. */
    const u64 item = ws_factoring_item(&level, fact->k), end = item + 2 * WS_FACTOR_WINDOW;
    const u64 length = ws_max(worker->grain / 16, 4 * WS_FACTOR_WINDOW);

    ws_blob finds = {0};
    ws_status status =
        ws_worker_search(worker, &finds, &level, (ws_span){end - ws_min(end, length), end});
    bool was_found = false;
    for (size_t i = 0; i < finds.bytes / sizeof(ws_factor_find); i++)
        was_found |= ((const ws_factor_find *)finds.data)[i].item == item;
    ws_blob_free(&finds);
    if (status == WS_OK && !was_found)
        return ws_fail(error, WS_ERR_CHECK,
                       "it missed the factor with p=%" PRIu64 " and k=%" PRIu64, fact->exponent,
                       fact->k);
    return status;
}

/* The two in the arithmetic's range that are nearest to the job: first in kind, then in size. */
ws_status ws_factor_check(ws_worker *worker, const void *job)
{
    const ws_factoring *factoring = job;
    const ws_arithmetic arithmetic = ws_worker_arithmetic(worker);
    const struct known *done = NULL;
    for (int round = 0; round < 2; round++) {
        const struct known *best = known;
        int least = INT32_MAX;
        for (const struct known *fact = known; fact < known + WS_COUNT(known); fact++) {
            const int distance = abs((int)fact->bits - (int)factoring->bits.most) +
                                 (fact->wagstaff == factoring->job.wagstaff ? 0 : 100);
            if (fact != done && distance < least &&
                ws_arithmetic_is_exact(arithmetic, (ws_bit_range){fact->bits, fact->bits})) {
                best = fact;
                least = distance;
            }
        }
        ws_status status = find_again(worker, best);
        if (status == WS_ERR_CHECK)
            return ws_fail(&worker->dev->error, status, "kernel %s: %s",
                           ws_arithmetic_name(arithmetic), worker->dev->error.text);
        WS_TRY(status);
        done = best;
    }
    return WS_OK;
}
