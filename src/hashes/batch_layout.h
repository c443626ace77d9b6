/* The head of a report on a batch of messages. The digests follow it, with no gaps. */
#ifndef WS_HASHES_BATCH_LAYOUT_H
#define WS_HASHES_BATCH_LAYOUT_H

typedef struct hash_report {
    u32 hashed;
    u32 unused[3];
} hash_report;

#endif
