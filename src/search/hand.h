/* How much of the remaining work each of several devices should take.
 *
 * This is guided self-scheduling, weighted by measured rates: a device takes at most half of its
 * share of what is left, so units shrink towards the end and an error in a rate is made good by the
 * next deal. A device takes nothing if the others would be through before it had run one grain.
 * The one that would end a grain soonest never declines, so the work always goes on. A device with
 * no rate yet is given one grain, to be timed on.
 *
 * Nothing here locks or reads a clock. */
#ifndef WS_SEARCH_HAND_H
#define WS_SEARCH_HAND_H

#include "base/bytes.h"

/* One device, as the dealer knows it. A zeroed hand has no rate yet. */
typedef struct ws_hand {
    struct ws_hand *next;
    u64 grain;
    double held, held_at;  /* the items' worth that it had yet to do at that time */
    double items, seconds; /* of its recent work, the older counting for less */
    bool has_declined;     /* the last work that there was */
} ws_hand;

/* What there is to be shared out. */
typedef struct ws_outlook {
    const ws_hand *hands; /* all that are at work, in a list */
    bool awaits_more;     /* a device is still getting ready, or is tuning */
    double left;          /* items that nobody holds */
    double room;          /* items whose finds may wait behind an unfinished unit */
    double now, started_at;
} ws_outlook;

/* Empties the hand for a new run. A rate that is not recent is forgotten, so that a device which
 * declines every short run is still tried now and then. */
void ws_hand_reset(ws_hand *hand, u64 grain, double now);
void ws_hand_take(ws_hand *hand, u64 items, double now);
/* It has done `items`' worth since it was last heard from, and still holds `held`. */
void ws_hand_advance(ws_hand *hand, double items, double held, double now);

/* The items to deal it: all that it wants, fewer in whole grains, or none. */
u64 ws_hand_portion(const ws_hand *hand, const ws_outlook *outlook, u64 wanted);

#endif
