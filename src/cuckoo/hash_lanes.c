/* The CPU's passes over a whole graph, each of which hashes all of its edges: the two halves of a
 * lean round, the seeding of the buckets, and recovery. */
#include "cuckoo/native.h"
#include "device/wide_lanes.h"

#include "cuckoo/siphash_core.h"

enum {
    /* One SipHash leaves half of the vector units waiting. */
    STREAMS = 2,
    BATCH_VECTORS = BATCH_EDGES / WIDE_LANES,
    ROW_VECTORS = BATCH_CHAINS / WIDE_LANES,
    LIVE_WORDS = BATCH_EDGES / 64
};

typedef union batch {
    wide vectors[BATCH_VECTORS];
    u64 edges[BATCH_EDGES];
} batch;

/* The first edges of the chains in a vector of a row. */
DEVICE wide chain_starts(u64 first, u32 column)
{
    static const u64 chains[BATCH_CHAINS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_wide(chains + (size_t)column * WIDE_LANES) * CHAIN_EDGES + first;
}

DEVICE void hash_each_end(wide *out, const u64 keys[4], u64 first, int turn, u32 rotation)
{
    for (u32 column = 0; column < ROW_VECTORS; column++) {
        wide index = chain_starts(first, column) * 2;
        NO_UNROLL
        for (u32 i = column; i < BATCH_VECTORS; i += ROW_VECTORS, index += 2) {
            sip_state u_state = sip_start(keys), v_state = u_state;
            wide u = sip_absorb(&u_state, index, turn), v = sip_absorb(&v_state, index + 1, turn);
            if (rotation) {
                u = rotate_wide(u, rotation);
                v = rotate_wide(v, rotation);
            }
            out[i] = (u & UINT32_MAX) | v << 32;
        }
    }
}

DEVICE void hash_chains(wide *out, const u64 keys[4], u64 first, int turn)
{
    for (u32 column = 0; column < ROW_VECTORS; column += STREAMS) {
        sip_state states[STREAMS];
        wide index = chain_starts(first, column);
        for (u32 s = 0; s < STREAMS; s++)
            states[s] = sip_start(keys);
        NO_UNROLL
        for (u32 i = column; i < BATCH_VECTORS; i += ROW_VECTORS, index += 1) {
            UNROLL
            for (u32 s = 0; s < STREAMS; s++)
                out[i + s] = sip_absorb(&states[s], index + s * WIDE_LANES * CHAIN_EDGES, turn);
        }
    }
}

/* Xors each hash with the last of its chain, or with all that are after it. */
static void mix_chains(wide *out, u32 hashing)
{
    const wide *last = out + BATCH_VECTORS - ROW_VECTORS;
    if (hashing == HASH_CHAIN_LAST)
        for (wide *row = out; row < last; row += ROW_VECTORS)
            for (u32 column = 0; column < ROW_VECTORS; column++)
                row[column] ^= last[column];
    else
        for (u32 i = BATCH_VECTORS - ROW_VECTORS; i-- > 0;)
            out[i] ^= out[i + ROW_VECTORS];
}

/* The edges of a batch, with the end of that side in the low half. */
static void make_batch(batch *out, const ws_cuckoo_rules *rules, const cuckoo_graph *graph,
                       u64 number, u32 side)
{
    const u64 first = number * BATCH_EDGES, both = ((u64)1 << 32) + 1;
    wide *vectors = out->vectors;
    /* Rotations by a constant are quicker, and the variants have only these two. */
    if (rules->hashing == HASH_EACH_END)
        hash_each_end(vectors, graph->keys, first, 21, rules->hash_rotation);
    else if (rules->turn == 21)
        hash_chains(vectors, graph->keys, first, 21);
    else
        hash_chains(vectors, graph->keys, first, 25);
    if (rules->hashing != HASH_EACH_END)
        mix_chains(vectors, rules->hashing);
    if (rules->has_direction)
        for (u32 i = 0; i < BATCH_VECTORS; i++)
            vectors[i] = (vectors[i] << 1 & ~both) | i / ROW_VECTORS % 2 * both;
    const u64 mask = graph->node_mask * both;
    for (u32 i = 0; i < BATCH_VECTORS; i++)
        vectors[i] = (side ? rotate_wide(vectors[i], 32) : vectors[i]) & mask;
}

static u64 index_at(u64 number, u32 place)
{
    return number * BATCH_EDGES + (u64)(place % BATCH_CHAINS) * CHAIN_EDGES + place / BATCH_CHAINS;
}

/* The batches of a task; none once the result is no longer wanted. */
static ws_span batches_of(const ws_worker *worker, const cuckoo_graph *graph, u64 task)
{
    const u64 end = ws_min((task + 1) * TASK_BATCHES, graph->edge_count / BATCH_EDGES);
    return (ws_span){task * TASK_BATCHES, ws_worker_should_stop(worker) ? 0 : end};
}

/* Moves the edges that lean rounds have left to the front, in order, and counts them. */
static u32 keep_live(batch *made, const ws_trim_work *work, u64 number)
{
    if (work->round == 0)
        return BATCH_EDGES;
    u32 count = 0;
    for (u32 i = 0; i < LIVE_WORDS; i++)
        for (u64 bits = work->live[number * LIVE_WORDS + i]; bits; bits &= bits - 1)
            made->edges[count++] = made->edges[i * 64 + (u32)__builtin_ctzll(bits)];
    return count;
}

DEVICE u32 mark_word(u32 node, bool twins)
{
    return node / (twins ? 64 : 32);
}

DEVICE u64 mark_bit(u32 node, bool twins)
{
    return (u64)1 << node % (twins ? 64 : 32);
}

DEVICE u32 survives(u64 marks, u32 node, bool twins)
{
    return marks >> (twins ? node ^ 1 : node | 32) % 64 & 1;
}

/* A lean round's marks are far larger than the cache. */
DEVICE void prefetch_marks(const ws_trim_work *work, const batch *made, u32 place, bool twins)
{
    const u32 ahead = 24;
    const u32 node = (u32)made->edges[(place + ahead) % BATCH_EDGES];
    __builtin_prefetch((const void *)&work->marks[mark_word(node, twins)]);
}

void WS_PER_ISA(ws_cuckoo_mark_task)(void *any_work, u64 task, u32 thread)
{
    (void)thread;
    ws_trim_work *work = any_work;
    const bool twins = work->rules->join == JOIN_TWINS;
    const ws_span batches = batches_of(work->worker, &work->graph, task);
    for (u64 number = batches.begin; number < batches.end; number++) {
        batch made;
        make_batch(&made, work->rules, &work->graph, number, work->round % 2);
        const u32 count = keep_live(&made, work, number);
        for (u32 i = 0; i < count; i++) {
            prefetch_marks(work, &made, i, twins);
            _Atomic u64 *marks = &work->marks[mark_word((u32)made.edges[i], twins)];
            const u64 bit = mark_bit((u32)made.edges[i], twins);
            if (twins)
                atomic_fetch_or(marks, bit);
            else if (atomic_fetch_or(marks, bit) & bit)
                atomic_fetch_or(marks, bit << 32);
        }
    }
}

void WS_PER_ISA(ws_cuckoo_drop_task)(void *any_work, u64 task, u32 thread)
{
    (void)thread;
    ws_trim_work *work = any_work;
    const bool twins = work->rules->join == JOIN_TWINS;
    const ws_span batches = batches_of(work->worker, &work->graph, task);
    for (u64 number = batches.begin; number < batches.end; number++) {
        batch made;
        make_batch(&made, work->rules, &work->graph, number, work->round % 2);
        keep_live(&made, work, number);
        u64 *live = work->live + number * LIVE_WORDS;
        for (u32 i = 0, place = 0; i < LIVE_WORDS; i++) {
            u64 kept = 0;
            for (u64 bits = work->round ? live[i] : UINT64_MAX; bits; bits &= bits - 1, place++) {
                prefetch_marks(work, &made, place, twins);
                const u32 node = (u32)made.edges[place];
                kept |= (u64)survives(work->marks[mark_word(node, twins)], node, twins)
                        << __builtin_ctzll(bits);
            }
            live[i] = kept;
        }
    }
}

void WS_PER_ISA(ws_cuckoo_seed_task)(void *any_work, u64 task, u32 thread)
{
    ws_trim_work *work = any_work;
    const u32 side = work->round % 2;
    const ws_span batches = batches_of(work->worker, &work->graph, task);
    for (u64 number = batches.begin; number < batches.end; number++) {
        batch made;
        make_batch(&made, work->rules, &work->graph, number, side);
        if (number == work->probe / BATCH_EDGES) {
            const u64 edge = made.edges[work->probe % CHAIN_EDGES * BATCH_CHAINS +
                                        work->probe / CHAIN_EDGES % BATCH_CHAINS];
            work->probe_ends = ws_unpack_edge(side ? ws_swap_ends(edge) : edge);
        }
        const u32 count = keep_live(&made, work, number);
        WS_PER_ISA(ws_cuckoo_send)(work, &work->threads[thread], work->round, made.edges, count);
    }
}

static void match_if_wanted(ws_recovery_work *work, cuckoo_edge ends, u64 index)
{
    for (u32 i = 0; i < work->count; i++)
        if (work->wanted[i].u == ends.u && work->wanted[i].v == ends.v) {
            const cuckoo_match match = {(u32)index, ends};
            ws_lock(&work->monitor);
            ws_blob_append(work->matches, &match, sizeof match);
            ws_unlock(&work->monitor);
        }
}

void WS_PER_ISA(ws_cuckoo_recover_task)(void *any_work, u64 task, u32 thread)
{
    (void)thread;
    ws_recovery_work *work = any_work;
    const ws_span batches = batches_of(work->worker, &work->graph, task);
    for (u64 number = batches.begin; number < batches.end; number++) {
        batch made;
        make_batch(&made, work->rules, &work->graph, number, 0);
        for (u32 place = 0; place < BATCH_EDGES; place++) {
            const u32 slot = made.edges[place] % (1 << SIEVE_BITS);
            if (work->sieve[slot / 64] >> slot % 64 & 1)
                match_if_wanted(work, ws_unpack_edge(made.edges[place]), index_at(number, place));
        }
    }
}
