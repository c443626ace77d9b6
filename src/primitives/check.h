/* Checking what the caller's index arrays hold. */
#ifndef WS_PRIMITIVES_CHECK_H
#define WS_PRIMITIVES_CHECK_H

#include "primitives/queue.h"

/* Gives the last offset too. */
ws_status ws_check_offsets(ws_queue *queue, u64 *last, const ws_segments *segments);
ws_status ws_check_columns(ws_queue *queue, const ws_csr *a, u64 entries);

#endif
