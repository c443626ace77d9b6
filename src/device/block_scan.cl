/* The scan of one element for each thread of a block, a collective. Before including it, define:
 *
 *   BLOCK              threads in the block
 *   element            a type of whole words
 *   no_element()       its identity
 *   combine(a, b)      an associative operator, with a the earlier. It need not commute.
 *
 * The grouping is fixed, so floats give the same bits every time. */
#ifndef WS_DEVICE_BLOCK_SCAN_CL
#define WS_DEVICE_BLOCK_SCAN_CL

#include "device/collectives.cl"

#define TEAMS (BLOCK / TEAM_THREADS)
#define ELEMENT_WORDS (sizeof(element) / sizeof(u32))

typedef union element_words {
    element whole;
    u32 words[ELEMENT_WORDS];
} element_words;

/* Sync the block between two uses. */
typedef struct scan_space {
    element team_totals[TEAMS];
    u32 lanes[LANE_WORDS(BLOCK)];
} scan_space;

DEVICE element team_shift_element(element own, u32 by, SHARED scan_space *space)
{
    element_words moved;
    moved.whole = own;
    UNROLL
    for (u32 i = 0; i < ELEMENT_WORDS; i++)
        moved.words[i] = team_shift(moved.words[i], by, space->lanes);
    return moved.whole;
}

/* Gives the combination of all the threads before this one, and in *total that of the whole block.
 */
DEVICE element block_scan(element *total, element own, SHARED scan_space *space)
{
    /* Hillis and Steele's scan within each team: every step doubles what a lane has taken in. */
    UNROLL
    for (u32 by = 1; by < TEAM_THREADS; by *= 2) {
        const element earlier = team_shift_element(own, by, space);
        if (team_lane() >= by)
            own = combine(earlier, own);
    }
    if (team_lane() == TEAM_THREADS - 1)
        space->team_totals[team_index()] = own;
    const element in_team = team_shift_element(own, 1, space);
    block_sync();

    element so_far = no_element(), before = no_element();
    UNROLL
    for (u32 team = 0; team < TEAMS; team++) {
        if (team == team_index())
            before = so_far;
        so_far = combine(so_far, space->team_totals[team]);
    }
    *total = so_far;
    if (team_lane() > 0)
        before = combine(before, in_team);
    return before;
}

#endif
