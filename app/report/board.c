#include "report/board.h"

#include <pthread.h>
#include <string.h>

#include "clock.h"
#include "report/rate.h"
#include "report/sensors.h"
#include "report/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static snapshot board;
static rate_meter meters[BOARD_DEVICES], shared_meter;
static double started_at;

/* Takes the lock, and returns the time. */
static double enter(void)
{
    pthread_mutex_lock(&lock);
    const double now = clock_seconds();
    if (started_at == 0)
        started_at = now;
    return now;
}

static void leave(void)
{
    pthread_mutex_unlock(&lock);
}

static void copy_text(char *to, size_t room, const char *text)
{
    const long_text clean = printable(text ? text : "");
    const size_t bytes = bytes_that_fit(clean.text, room - 1);
    memcpy(to, clean.text, bytes);
    to[bytes] = '\0';
}

void board_set_work(const char *name, const char *unit)
{
    enter();
    copy_text(board.work, sizeof board.work, name);
    copy_text(board.unit, sizeof board.unit, unit);
    leave();
}

void board_set_cycle_length(unsigned length)
{
    enter();
    board.cycle_length = length;
    leave();
}

void board_add_device(size_t device, const ws_device_info *info)
{
    if (device >= BOARD_DEVICES)
        return;
    sensors_add(device, info);
    enter();
    device_snapshot *d = &board.devices[device];
    d->is_known = true;
    d->is_lost = false;
    d->backend = info->backend;
    d->id = info->id;
    copy_text(d->name, sizeof d->name, info->name);
    if (device >= board.device_count)
        board.device_count = device + 1;
    leave();
}

void board_add_items(size_t device, uint64_t items)
{
    if (device >= BOARD_DEVICES)
        return;
    rate_add(&meters[device], enter(), (double)items);
    board.devices[device].has_rate = true;
    board.devices[device].items += items;
    board.items += items;
    leave();
}

void board_add_cycle(size_t device)
{
    if (device >= BOARD_DEVICES)
        return;
    enter();
    board.devices[device].cycles++;
    board.cycles++;
    leave();
}

void board_rest_device(size_t device)
{
    if (device >= BOARD_DEVICES)
        return;
    enter();
    meters[device] = (rate_meter){0};
    leave();
}

void board_lose_device(size_t device)
{
    if (device >= BOARD_DEVICES)
        return;
    board_rest_device(device);
    enter();
    board.devices[device].is_lost = true;
    leave();
}

void board_add_shared_work(uint64_t items, double worth, uint64_t finds)
{
    rate_add(&shared_meter, enter(), worth);
    board.finds += finds;
    board.items += items;
    leave();
}

void board_rest_shared(void)
{
    enter();
    shared_meter = (rate_meter){0};
    leave();
}

void board_set_progress(double share)
{
    enter();
    board.has_progress = true;
    board.progress = share > 1 ? 1 : share > 0 ? share : 0;
    leave();
}

void board_add_measurement(size_t device, double rate)
{
    enter();
    measurement *m = board.measurements;
    size_t i = 0;
    while (i < board.measurement_count &&
           (m[i].device != device || strcmp(m[i].work, board.work) != 0))
        i++;
    if (i < BOARD_MEASUREMENTS) {
        m[i] = (measurement){.device = device, .rate = rate};
        memcpy(m[i].work, board.work, sizeof board.work);
        memcpy(m[i].unit, board.unit, sizeof board.unit);
        board.measurement_count += i == board.measurement_count;
    }
    leave();
}

void board_set_pool(size_t pool, const char *url, pool_state state)
{
    if (pool >= BOARD_POOLS)
        return;
    enter();
    pool_snapshot *p = &board.pools[pool];
    p->is_known = true;
    p->state = state;
    copy_text(p->url, sizeof p->url, url);
    if (pool >= board.pool_count)
        board.pool_count = pool + 1;
    leave();
}

void board_add_job(size_t pool, double difficulty)
{
    if (pool >= BOARD_POOLS)
        return;
    enter();
    board.pools[pool].jobs++;
    board.pools[pool].state = POOL_ACTIVE;
    board.pools[pool].difficulty = difficulty;
    leave();
}

void board_add_share(size_t pool, size_t device, share_count count)
{
    enter();
    board.shares[count]++;
    board.finds++;
    if (pool < BOARD_POOLS)
        board.pools[pool].shares[count]++;
    if (device < BOARD_DEVICES)
        board.devices[device].shares[count]++;
    leave();
}

double snapshot_fidelity(const snapshot *s, const device_snapshot *d)
{
    return fidelity_of(d ? d->cycles : s->cycles, s->cycle_length, d ? d->items : s->items);
}

void board_read(snapshot *copy)
{
    const double now = enter();
    *copy = board;
    copy->seconds = now - started_at;
    copy->rate = rate_read(&shared_meter, now);
    for (size_t i = 0; i < copy->device_count; i++) {
        copy->devices[i].rate = rate_read(&meters[i], now);
        copy->rate += copy->devices[i].rate;
    }
    leave();
    sensors_fill(copy);
}

const char *pool_state_name(pool_state state)
{
    static const char *const names[] = {"standby", "connecting", "active", "down"};
    return names[state];
}

const char *share_count_name(share_count count)
{
    static const char *const names[SHARE_COUNTS] = {"accepted", "rejected", "stale"};
    return names[count];
}
