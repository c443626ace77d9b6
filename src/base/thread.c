/* thread.h on POSIX threads. */
#include "base/thread.h"

#include <time.h>

#include "base/os.h"

bool ws_thread_start(ws_thread *thread, void *(*run)(void *), void *argument)
{
    return pthread_create(thread, NULL, run, argument) == 0;
}

void ws_thread_join(ws_thread thread)
{
    pthread_join(thread, NULL);
}

void ws_monitor_init(ws_monitor *monitor)
{
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&monitor->mutex, NULL);
}

void ws_monitor_destroy(ws_monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

void ws_lock(ws_monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void ws_unlock(ws_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void ws_wake_all(ws_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

void ws_wait(ws_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->mutex);
}

void ws_wait_at_most(ws_monitor *monitor, double seconds)
{
    double deadline = ws_now() + seconds;
    struct timespec time = {.tv_sec = (time_t)deadline};
    time.tv_nsec = (long)(1e9 * (deadline - (double)time.tv_sec));
    pthread_cond_timedwait(&monitor->changed, &monitor->mutex, &time);
}
