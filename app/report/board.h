/* The board: what the process is doing now, for the status view and the metrics to read. There is
 * one, and every call is safe in any thread. Devices and pools are known by their places, from 0.
 */
#ifndef APP_REPORT_BOARD_H
#define APP_REPORT_BOARD_H

#include <warpsift/device.h>

typedef enum pool_state {
    POOL_STANDBY,
    POOL_CONNECTING,
    POOL_ACTIVE,
    POOL_DOWN
} pool_state;

typedef enum share_count {
    COUNT_ACCEPTED,
    COUNT_REJECTED,
    COUNT_STALE
} share_count;

/* The workload's name, as "scrypt", and the unit of its rates, as "H/s". */
void board_set_work(const char *name, const char *unit);

/* Copies what it needs. */
void board_add_device(size_t device, const ws_device_info *info);
/* Verified items since the last call. Rates are over the last seconds, so an idle device shows 0.
 */
void board_add_items(size_t device, uint64_t items);
void board_lose_device(size_t device);

/* The URL holds no credentials. */
void board_set_pool(size_t pool, const char *url, pool_state state);
void board_add_job(size_t pool, double difficulty);
void board_add_share(size_t pool, size_t device, share_count count);

#endif
