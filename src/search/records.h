/* The report of a search that tests each item by itself, as those of nonces, stamps and seeds do:
 *
 *   u32 record_count    goes on counting past the room
 *   u32 tested
 *   u32 unused[2]
 *   records             two u32 each, an item and its result, for every find and for the probe */
#ifndef WS_SEARCH_RECORDS_H
#define WS_SEARCH_RECORDS_H

#include "search/workload.h"

typedef struct ws_record_kind {
    u32 room;
    bool counts_from_unit;               /* a record's item is less the unit's first */
    const char *item, *result, *results; /* for messages, as "nonce", "hash" and "hashes" */
} ws_record_kind;

/* For verify: checks the counts, sorts the records, sees that they lie in the unit, and points at
 * the probe's. If they overflowed, the unit is to be redone, and that is WS_OK with no probe. */
ws_status ws_records_inspect(ws_worker *worker, const void **probe, ws_unit *unit,
                             const ws_record_kind *kind);

#endif
