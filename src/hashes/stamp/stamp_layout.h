/* What the host and a device exchange in a stamp search. Both sides compile this file.
 *
 * An item is run * STAMP_ENDINGS + ending. The counter is padded so that the stamp's last block
 * holds 55 bytes of it. The run is spelt by the 13 letters before that block, and the ending by the
 * last two in it. A device answers with a nonce_report, whose nonces count from the unit's start.
 */
#ifndef WS_HASHES_STAMP_LAYOUT_H
#define WS_HASHES_STAMP_LAYOUT_H

/* As in ws_hash_algorithm. */
#define STAMP_MD5 0
#define STAMP_SHA1 1
#define STAMP_SHA256 2

#define STAMP_ENDINGS 96
#define STAMP_ENDING_WORD 13

/* A row holds each step's message word plus its constant, for one ending. Four spare words spread
 * the rows over the banks of shared memory. */
#define STAMP_STEPS(algorithm) ((algorithm) == STAMP_SHA1 ? 80 : 64)
#define STAMP_ROW_WORDS(algorithm) (STAMP_STEPS(algorithm) + 4)

/* Words are in the hash's own byte order. */
typedef struct stamp_args {
    u32 midstate[8];       /* after all but the last two blocks */
    u32 run_block[16];     /* those two, for run 0... */
    u32 last_block[16];    /* ...and ending 0 */
    u32 first_row[80];     /* that ending's */
    u32 run_low, run_high; /* the number of the unit's first run */
    u32 runs;              /* that the unit touches */
    u32 skipped, count;    /* items of that run before the unit, and items in the unit */
    u32 mask;              /* report an item whose first digest word has none of these bits... */
    u32 probe;             /* ...and this item, whatever its hash */
    u32 one;               /* for add_on_multiplier */
} stamp_args;

#endif
