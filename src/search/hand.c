#include "search/hand.h"

#include <math.h>

static const double AVERAGING_SECONDS = 2, FORGETTING_SECONDS = 60;
/* A device of unknown speed might finish the rest at once. Until all are known, a unit lasts no
 * more than this part of the time so far, or these seconds. */
static const double BLIND_SHARE = 0.03, BLIND_SECONDS = 0.1;
/* Keeps rounding from making each of two equal devices think that the other is sooner. */
static const double TIE_GRAINS = 1e-6;

void ws_hand_reset(ws_hand *hand, u64 grain, double now)
{
    if (now - hand->held_at > FORGETTING_SECONDS)
        hand->items = hand->seconds = 0;
    hand->grain = grain;
    hand->held = 0;
    hand->has_declined = false;
}

void ws_hand_take(ws_hand *hand, u64 items, double now)
{
    if (hand->held <= 0)
        hand->held_at = now;
    hand->held += (double)items;
}

void ws_hand_advance(ws_hand *hand, double items, double held, double now)
{
    const double seconds = now - hand->held_at, kept = exp(-seconds / AVERAGING_SECONDS);
    hand->items = kept * hand->items + items;
    hand->seconds = kept * hand->seconds + seconds;
    hand->held = held;
    hand->held_at = now;
}

static double rate_of(const ws_hand *hand)
{
    return hand->seconds > 0 ? hand->items / hand->seconds : 0;
}

static double backlog(const ws_hand *hand, double now)
{
    return fmax(0, hand->held - rate_of(hand) * (now - hand->held_at));
}

/* The other hands together, as far as their rates are known. */
typedef struct company {
    double rate, backlog;
    double head_start; /* the fresh items that they would finish before this hand's next grain */
    bool is_partly_unknown;
} company;

static company survey(const ws_hand *hand, const ws_outlook *outlook)
{
    const double seconds = (backlog(hand, outlook->now) + (double)hand->grain) / rate_of(hand);
    company others = {.is_partly_unknown = outlook->awaits_more};
    for (const ws_hand *other = outlook->hands; other; other = other->next) {
        const double rate = rate_of(other), grain = (double)other->grain;
        others.is_partly_unknown |= rate <= 0;
        if (other == hand || rate <= 0)
            continue;
        const double items = backlog(other, outlook->now);
        others.rate += rate;
        others.backlog += items;
        others.head_start += grain * fmax(0, floor((rate * seconds - items) / grain - TIE_GRAINS));
    }
    return others;
}

u64 ws_hand_portion(const ws_hand *hand, const ws_outlook *outlook, u64 wanted)
{
    if (outlook->hands == hand && !hand->next && !outlook->awaits_more)
        return wanted;
    const double rate = rate_of(hand);
    if (rate <= 0)
        return hand->held > 0 ? 0 : ws_min(wanted, hand->grain);

    const company others = survey(hand, outlook);
    const bool would_stall_them = others.head_start >= outlook->room && others.rate > 2 * rate;
    if (others.head_start >= outlook->left || would_stall_them)
        return 0;

    const double own = backlog(hand, outlook->now);
    const double work = fmin(outlook->left, outlook->room) + others.backlog + own;
    double items = (work * rate / (rate + others.rate) - own) / 2;
    if (others.is_partly_unknown)
        items = fmin(
            items, rate * fmax(BLIND_SECONDS, BLIND_SHARE * (outlook->now - outlook->started_at)));
    const double grains = fmax(1, floor(items / (double)hand->grain));
    return grains * (double)hand->grain < (double)wanted ? (u64)grains * hand->grain : wanted;
}
