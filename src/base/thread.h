/* Threads, and monitors: a lock with one condition to wait on. */
#ifndef WS_BASE_THREAD_H
#define WS_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_t ws_thread;

typedef struct ws_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} ws_monitor;

bool ws_thread_start(ws_thread *thread, void *(*run)(void *), void *argument);
void ws_thread_join(ws_thread thread);

void ws_monitor_init(ws_monitor *monitor);
void ws_monitor_destroy(ws_monitor *monitor);
void ws_lock(ws_monitor *monitor);
void ws_unlock(ws_monitor *monitor);
void ws_wake_all(ws_monitor *monitor);
/* With the lock held. Both may return early. */
void ws_wait(ws_monitor *monitor);
void ws_wait_at_most(ws_monitor *monitor, double seconds);

#endif
