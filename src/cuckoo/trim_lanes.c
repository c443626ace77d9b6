/* A round in one bucket, on the CPU: one pass over its chunks marks their ends, and a second sends
 * the edges that meet another to the buckets of their other ends. */
#include <string.h>

#include "cuckoo/native_marks.h"

enum {
    LINE_EDGES = 8
};

static void send_to_only_bucket(ws_trim_work *work, ws_trim_thread *self, u32 round,
                                const u64 *edges, u32 count)
{
    while (count > 0) {
        u64 *to = self->cursors[0];
        if (ws_is_chunk_boundary(to))
            to = ws_bucket_extend(work, self, round, 0);
        const u32 part = (u32)ws_min(count, CHUNK_EDGES - (uintptr_t)to / sizeof *to % CHUNK_EDGES);
        memcpy(to, edges, part * sizeof *to);
        self->cursors[0] = to + part;
        edges += part;
        count -= part;
    }
}

void WS_PER_ISA(ws_cuckoo_send)(ws_trim_work *work, ws_trim_thread *self, u32 round,
                                const u64 *edges, u32 count)
{
    self->sent += count;
    if (work->bucket_bits == 0) {
        send_to_only_bucket(work, self, round, edges, count);
        return;
    }
    const u32 slot_bits = work->slot_bits;
    for (u32 i = 0; i < count; i++) {
        const u64 edge = edges[i];
        const u32 bucket = (u32)edge >> slot_bits;
        u64 *to = self->cursors[bucket];
        if (__builtin_expect(ws_is_chunk_boundary(to), 0))
            to = ws_bucket_extend(work, self, round, bucket);
        *to = edge;
        self->cursors[bucket] = to + 1;
        __builtin_prefetch(to + LINE_EDGES);
    }
}

/* A chunk's edges, and those to fetch meanwhile. */
typedef struct chunk_view {
    const u64 *edges, *ahead;
    u32 count, next;
} chunk_view;

DEVICE chunk_view view_chunk(const ws_chunk_pool *pool, u32 chunk)
{
    const ws_chunk about = pool->chunks[chunk];
    __builtin_prefetch(&pool->chunks[about.next]);
    return (chunk_view){ws_chunk_edges(pool, chunk),
                        ws_chunk_edges(pool, about.next ? about.next : chunk), about.edges,
                        about.next};
}

DEVICE void mark_end(u64 *marks, u32 slot, bool twins)
{
    const u64 before = marks[mark_word(slot, twins)], bit = mark_bit(slot, twins);
    marks[mark_word(slot, twins)] = before | bit | (twins ? 0 : (before & bit) << 32);
}

DEVICE void mark_chunk(u64 *marks, chunk_view chunk, u32 slot_mask, bool twins)
{
    u32 i = 0;
    for (; i + LINE_EDGES <= chunk.count; i += LINE_EDGES) {
        __builtin_prefetch(chunk.ahead + i, 0, 2);
        UNROLL
        for (u32 j = 0; j < LINE_EDGES; j++)
            mark_end(marks, (u32)chunk.edges[(size_t)i + j] & slot_mask, twins);
    }
    for (; i < chunk.count; i++)
        mark_end(marks, (u32)chunk.edges[i] & slot_mask, twins);
}

DEVICE u64 *keep_edge(u64 *kept, const u64 *marks, u64 edge, u32 slot_mask, bool twins)
{
    *kept = ws_swap_ends(edge);
    return kept + survives(marks[mark_word((u32)edge & slot_mask, twins)], (u32)edge, twins);
}

/* Writes the survivors with their ends swapped, and counts them. */
DEVICE u32 sift_chunk(u64 *kept, const u64 *marks, chunk_view chunk, u32 slot_mask, bool twins)
{
    u64 *to = kept;
    u32 i = 0;
    for (; i + LINE_EDGES <= chunk.count; i += LINE_EDGES) {
        __builtin_prefetch(chunk.ahead + i, 0, 2);
        UNROLL
        for (u32 j = 0; j < LINE_EDGES; j++)
            to = keep_edge(to, marks, chunk.edges[(size_t)i + j], slot_mask, twins);
    }
    for (; i < chunk.count; i++)
        to = keep_edge(to, marks, chunk.edges[i], slot_mask, twins);
    return (u32)(to - kept);
}

/* One bucket on its way through a round. */
typedef struct bucket_run {
    ws_trim_work *work;
    ws_trim_thread *self;
    u32 first_chunk, slot_mask, words;
    u64 edges;
    /* Its part of the other ends, where the nodes are one set. */
    u32 *others, *listed;
} bucket_run;

static void mark_bucket(bucket_run *run)
{
    for (u32 chunk = run->first_chunk; chunk;) {
        const chunk_view view = view_chunk(&run->work->pool, chunk);
        if (run->work->rules->join == JOIN_TWINS)
            mark_chunk(run->self->marks, view, run->slot_mask, true);
        else
            mark_chunk(run->self->marks, view, run->slot_mask, false);
        run->edges += view.count;
        chunk = view.next;
    }
}

/* Afterwards the other ends are this side's, or an empty list that the survivors will fill. */
static void meet_other_side(const bucket_run *run)
{
    u64 *marks = run->self->marks;
    u32 *others = run->others;
    const u32 join = run->work->rules->join, listed = *run->listed, words = run->words;
    if (listed == WS_NOT_LISTED) {
        for (u32 i = 0; i < words; i++)
            marks[i] = ws_meet_other_ends(marks[i], &others[i], join);
    } else {
        for (u32 i = 0; join == JOIN_DIRECTED && i < words; i++)
            marks[i] &= UINT32_MAX;
        for (u32 i = 0; i < listed; i++)
            marks[mark_word(others[i], false)] |= mark_bit(others[i], false) << 32;
        for (u32 i = 0; run->edges > words && i < words; i++)
            others[i] = (u32)marks[i];
    }
    *run->listed = run->edges > words ? WS_NOT_LISTED : 0;
}

static void sift_bucket(const bucket_run *run)
{
    ws_trim_work *work = run->work;
    ws_trim_thread *self = run->self;
    for (u32 chunk = run->first_chunk; chunk;) {
        _Alignas(64) u64 kept[CHUNK_EDGES];
        const chunk_view view = view_chunk(&work->pool, chunk);
        const u32 count = work->rules->join == JOIN_TWINS
                              ? sift_chunk(kept, self->marks, view, run->slot_mask, true)
                              : sift_chunk(kept, self->marks, view, run->slot_mask, false);
        if (run->others && *run->listed != WS_NOT_LISTED) {
            u32 *list = run->others + *run->listed;
            for (u32 i = 0; i < count; i++)
                list[i] = (u32)(kept[i] >> 32) & run->slot_mask;
            *run->listed += count;
        }
        work->pool.chunks[chunk].next = self->freed;
        self->freed = chunk;
        WS_PER_ISA(ws_cuckoo_send)(work, self, work->round + 1, kept, count);
        chunk = view.next;
    }
}

void WS_PER_ISA(ws_cuckoo_round_task)(void *any_work, u64 bucket, u32 thread)
{
    ws_trim_work *work = any_work;
    if (ws_worker_should_stop(work->worker))
        return;
    bucket_run run = {
        work, &work->threads[thread], atomic_exchange(&work->buckets[work->round % 2][bucket], 0),
        (1u << work->slot_bits) - 1, (u32)ws_mark_words(work->rules, work->slot_bits)};
    mark_bucket(&run);
    if (!ws_cuckoo_has_sides(work->rules)) {
        run.others = work->others.words + bucket * run.words;
        run.listed = &work->others.listed[bucket];
        meet_other_side(&run);
    }
    sift_bucket(&run);
    memset(run.self->marks, 0, run.words * sizeof(u64));
}
