/* A round of trimming, for every variant.
 *
 * A block takes a bucket and reads it twice: to mark its ends in shared memory, and then,
 * backwards, while the last of it is still in the cache, to send on the edges whose ends met
 * another. Where a bucket has more nodes than the planes have slots, several blocks read it, each
 * for its own share.
 *
 * Once edges are sparse, nodes are folded onto fewer slots, which saves shares and then the
 * clearing of whole planes. An end may then seem to meet another, which only keeps it for a round,
 * as the fold changes with each. Late rounds have too few edges to fill rows, and are built
 * without.
 *
 * PAIRS   of edges that a thread loads at once */
#include "cuckoo/buckets.cl"

#define TRIP_EDGES (2 * PAIRS * BLOCK)

/* A bucket's edges, numbered from its front and then on from its very back. */
typedef struct bucket_view {
    const GLOBAL u32x4 *pairs;
    u32 front, count, room;
} bucket_view;

/* One that overflowed is counted, and read as empty. */
DEVICE bucket_view view_bucket(GLOBAL cuckoo_report *report, const bucket_set *in, u32 bucket,
                               bool is_counted)
{
    bucket_view view;
    view.pairs = (const GLOBAL u32x4 *)(in->edges + (u64)bucket * in->room);
    view.front = in->fronts[bucket];
    view.count = view.front + in->backs[bucket * BACK_WORDS];
    view.room = in->room;
    if (view.count > in->room && is_counted)
        atomic_add_u32(&report->overflows, 1);
    if (view.count > in->room)
        view.count = view.front = 0;
    return view;
}

/* The pair's second half is edge 2 * pair. Its first is the next, which may be past the end. */
DEVICE u32x4 load_pair(const bucket_view *view, u32 pair)
{
    if (2 * pair >= view->count)
        return make_u32x4(0, 0, 0, 0);
    return view->pairs[2 * pair < view->front ? pair : (view->room + view->front) / 2 - 1 - pair];
}

typedef struct trip {
    u32x4 pairs[PAIRS];
} trip;

DEVICE trip load_trip(const bucket_view *view, u32 number)
{
    trip loaded;
    UNROLL
    for (u32 i = 0; i < PAIRS; i++)
        loaded.pairs[i] = load_pair(view, (number * PAIRS + i) * BLOCK + thread_index());
    return loaded;
}

/* Edge i of a trip, with the end that this round looks at as u. */
DEVICE cuckoo_edge edge_of(const trip *loaded, u32 i)
{
    const u32x4 pair = loaded->pairs[i / 2];
    const cuckoo_edge edge = {i % 2 ? pair.x : pair.z, i % 2 ? pair.y : pair.w};
    return edge;
}

typedef struct share_of_nodes {
    u32 first_slot, slots, fold, fold_shift;
} share_of_nodes;

/* The slot of edge i's end, which is past the last if there is no such edge, or it is another
 * share's. */
DEVICE u32 slot_of(const share_of_nodes *share, const bucket_view *view, const trip *loaded,
                   u32 number, u32 i)
{
    const u32 slot = junction_of(edge_of(loaded, i).u) >> BUCKET_BITS;
    if (2 * ((number * PAIRS + i / 2) * BLOCK + thread_index()) + i % 2 >= view->count)
        return ~0u;
    return (slot * share->fold >> share->fold_shift) - share->first_slot;
}

DEVICE void mark_ends(SHARED u32 *kept, const share_of_nodes *share, const bucket_view *view,
                      u32 trips)
{
    SHARED u32 *seen = kept + share->slots / 32;
    trip loaded = load_trip(view, 0);
    for (u32 number = 0; number < trips; number++) {
        const trip next = load_trip(view, number + 1);
        /* An end that is not ours sets no bit, which spares a branch. */
        u32 words[2 * PAIRS], again[2 * PAIRS];
        UNROLL
        for (u32 i = 0; i < 2 * PAIRS; i++) {
            const u32 slot = slot_of(share, view, &loaded, number, i);
            const u32 bit = slot < share->slots ? 1u << slot % 32 : 0;
            SHARED u32 *plane = JOIN == JOIN_TWINS && !(edge_of(&loaded, i).u & 1) ? kept : seen;
            words[i] = bit ? slot / 32 : team_lane();
            again[i] = atomic_or_u32(plane + words[i], bit) & bit;
        }
        UNROLL
        for (u32 i = 0; i < 2 * PAIRS && COUNTS_TO_TWO; i++)
            if (again[i])
                atomic_or_u32(kept + words[i], again[i]);
        loaded = next;
    }
}

/* Leaves in `kept` the slots whose ends survive. With one set of nodes, each side's `seen` is saved
 * for the next round, bucket after bucket as they were in its own. */
DEVICE void judge_slots(SHARED u32 *kept, GLOBAL u32 *own_side, const GLOBAL u32 *other_side,
                        u32 bucket, const share_of_nodes *share, const trim_round *round)
{
    if (JOIN == JOIN_EQUAL)
        return;
    const u32 words = share->slots / 32, bucket_words = words << round->share_bits;
    UNROLL_A_LITTLE
    for (u32 i = thread_index(); i < words; i += BLOCK) {
        const u32 seen = kept[words + i], word = share->first_slot / 32 + i;
        const u32 was_in = (bucket - word / 8 * round->stir_change) % BUCKETS;
        const u32 other =
            HAS_SIDES || round->is_first ? ~0u : other_side[was_in * bucket_words + word];
        kept[i] = surviving_bits(kept[i], seen, other);
        if (!HAS_SIDES)
            own_side[bucket * bucket_words + word] = seen;
    }
    block_sync();
}

DEVICE void send_survivors(SHARED u32 *kept, const bucket_set *out, const share_of_nodes *share,
                           const bucket_view *view, u32 trips, const trim_round *round)
{
#if ROW_EDGES
    /* The rows take the place of the second plane. */
    SHARED edge_rows *rows = (SHARED edge_rows *)(kept + share->slots / 32);
    u32 trips_left = round->steps_per_flush;
    open_rows(rows);
    block_sync();
#endif
    trip loaded = load_trip(view, trips - 1);
    for (u32 number = trips; number-- > 0;) {
        const trip next = load_trip(view, number > 0 ? number - 1 : trips);
        cuckoo_edge turned[2 * PAIRS];
        u32 survivors = 0;
        UNROLL
        for (u32 i = 0; i < 2 * PAIRS; i++) {
            const u32 slot = slot_of(share, view, &loaded, number, i);
            const u32 word = slot < share->slots ? kept[slot / 32] : 0;
            survivors |= (word >> slot % 32 & 1) << i;
            turned[i].u = edge_of(&loaded, i).v;
            turned[i].v = edge_of(&loaded, i).u;
        }
#if ROW_EDGES
        send_edges(rows, out, turned, survivors, 2 * PAIRS);
        if (--trips_left == 0 || number == 0) {
            flush_rows(rows, out, number == 0);
            trips_left = round->steps_per_flush;
        }
#else
        u32 places[2 * PAIRS];
        UNROLL
        for (u32 i = 0; i < 2 * PAIRS; i++)
            places[i] = survivors >> i & 1 ? claim_back(out, turned[i].u) : ~0u;
        UNROLL
        for (u32 i = 0; i < 2 * PAIRS; i++)
            write_back(out, store_edge(turned[i].u, turned[i].v), places[i]);
#endif
        loaded = next;
    }
}

KERNEL(BLOCK, BLOCKS)
void cuckoo_trim(GLOBAL stored_edge *edges_out, GLOBAL stored_edge *edges_in, GLOBAL u32 *cursors,
                 GLOBAL u32 *own_side, const GLOBAL u32 *other_side, GLOBAL cuckoo_report *report,
                 trim_round round SHARED_PARAMETER)
{
    const bucket_set in = make_buckets(edges_in, cursors, round.cursors_in, round.room_in, 0);
    const bucket_set out =
        make_buckets(edges_out, cursors, round.cursors_in + 1, round.room_out, round.stir_out);
    const u32 bucket = block_index() >> round.share_bits,
              nth = block_index() - (bucket << round.share_bits);
    const bool keeps_books = nth == 0 && thread_index() == 0;
    const bucket_view view = view_bucket(report, &in, bucket, keeps_books);
    const share_of_nodes share = {nth << round.plane_bits, 1u << round.plane_bits, round.fold,
                                  32 - round.plane_bits - round.share_bits};
    const u32 words = share.slots / 32, trips = (view.count + TRIP_EDGES - 1) / TRIP_EDGES;
    SHARED u32 *kept = (SHARED u32 *)shared_memory;

    if (keeps_books) {
        const bucket_set spare = make_buckets(edges_in, cursors, round.cursors_in + 2, 0, 0);
        spare.fronts[bucket] = spare.backs[bucket * BACK_WORDS] = 0;
        if (round.counted_as < COUNTED_ROUNDS)
            atomic_add_u64(&report->edges_before[round.counted_as], view.count);
    }
    UNROLL_A_LITTLE
    for (u32 i = thread_index(); i < words / 2; i += BLOCK)
        shared_memory[i] = make_u32x4(0, 0, 0, 0);
    block_sync();
    mark_ends(kept, &share, &view, trips);
    block_sync();
    judge_slots(kept, own_side, other_side, bucket, &share, &round);
    if (trips > 0)
        send_survivors(kept, &out, &share, &view, trips, &round);
}

/* Copies each bucket to the report, with u first again. `room_out` is the report's. */
KERNEL(BLOCK, 1)
void cuckoo_gather(GLOBAL cuckoo_report *report, GLOBAL stored_edge *edges_in, GLOBAL u32 *cursors,
                   trim_round round)
{
    SHARED_VARIABLE u32 first;
    const bucket_set in = make_buckets(edges_in, cursors, round.cursors_in, round.room_in, 0);
    const bucket_view view = view_bucket(report, &in, block_index(), thread_index() == 0);
    if (thread_index() == 0)
        first = atomic_add_u32(&report->survivors, view.count);
    block_sync();
    GLOBAL stored_edge *survivors = (GLOBAL stored_edge *)(report + 1);
    for (u32 i = thread_index(); i < view.count && (u64)first + i < round.room_out; i += BLOCK) {
        const u32x4 pair = load_pair(&view, i / 2);
        const u32 near = i % 2 ? pair.x : pair.z, far = i % 2 ? pair.y : pair.w;
        survivors[first + i] = round.side ? store_edge(far, near) : store_edge(near, far);
    }
}
