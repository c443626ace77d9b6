/* The arrays of a call. On the host queue they are copied to the device before it, and back after.
 */
#ifndef WS_PRIMITIVES_ARRAYS_H
#define WS_PRIMITIVES_ARRAYS_H

#include "primitives/queue.h"

typedef enum ws_use {
    WS_READ = 1,
    WS_WRITTEN = 2,
    WS_OPTIONAL = 4 /* it may be NULL */
} ws_use;

typedef struct ws_array {
    const char *name;
    void *field; /* the pointer in the call, which is replaced by the copy's */
    u64 count;
    u32 item_bytes;
    unsigned use;

    void *host;
    ws_buffer copy;
} ws_array;

enum {
    WS_MAX_ARRAYS = 5
};

/* The list ends at the first with no name. */
typedef struct ws_arrays {
    ws_array list[WS_MAX_ARRAYS];
} ws_arrays;

/* Checks the pointers, and makes the copies. ws_arrays_return is due in any case. */
ws_status ws_arrays_lend(ws_queue *queue, ws_arrays *arrays);

/* Copies back if the status is good, frees the copies, and gives the caller's status. */
ws_status ws_arrays_return(ws_queue *queue, ws_arrays *arrays, ws_status status);

#endif
