/* A round in one bucket, on the CPU: one pass over its chunks marks their ends, and a second sends
 * the edges that meet another to the buckets of their other ends. */
#include <string.h>

#include "cuckoo/native.h"
#include "device/wide_lanes.h"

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

DEVICE u64 *take_place(ws_trim_work *work, ws_trim_thread *self, u32 round, size_t bucket)
{
    u64 *place = self->cursors[bucket];
    if (__builtin_expect(ws_is_chunk_boundary(place), 0))
        place = ws_bucket_extend(work, self, round, (u32)bucket);
    self->cursors[bucket] = place + 1;
    return place;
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
    const u64 *const end = edges + count;
    for (; end - edges >= LINE_EDGES; edges += LINE_EDGES) {
        u32 buckets[LINE_EDGES];
        u64 *places[LINE_EDGES];
        UNROLL
        for (u32 i = 0; i < LINE_EDGES; i++)
            buckets[i] = (u32)edges[i] >> slot_bits;
        UNROLL
        for (u32 i = 0; i < LINE_EDGES; i++)
            places[i] = take_place(work, self, round, buckets[i]);
        UNROLL
        for (u32 i = 0; i < LINE_EDGES; i++) {
            *places[i] = edges[i];
            __builtin_prefetch(places[i] + LINE_EDGES, 0, 3);
        }
    }
    for (; edges < end; edges++)
        *take_place(work, self, round, (u32)*edges >> slot_bits) = *edges;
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

/* One bucket on its way through a round. A node's byte in `marks` is `stamp` if it has one end, and
 * more if its ends survive. Anything less is left from an earlier bucket. */
typedef struct bucket_run {
    ws_trim_work *work;
    ws_trim_thread *self;
    u32 first_chunk, slot_mask;
    u8 *marks, stamp;
    /* Its part of the other ends, where the nodes are one set. */
    u32 *others, *listed, other_words;
} bucket_run;

DEVICE void mark_end(u8 *mark, u8 stamp, bool twins)
{
    *mark = (u8)(stamp + (twins || *mark >= stamp));
}

DEVICE void mark_chunk(bucket_run run, chunk_view chunk, bool twins)
{
    size_t i = 0;
    for (; i + LINE_EDGES <= chunk.count; i += LINE_EDGES) {
        __builtin_prefetch(chunk.ahead + i, 0, 2);
        UNROLL
        for (size_t j = 0; j < LINE_EDGES; j++)
            mark_end(&run.marks[((u32)chunk.edges[i + j] & run.slot_mask) ^ twins], run.stamp,
                     twins);
    }
    for (; i < chunk.count; i++)
        mark_end(&run.marks[((u32)chunk.edges[i] & run.slot_mask) ^ twins], run.stamp, twins);
}

/* Gives the number of its edges. */
static u64 mark_bucket(const bucket_run *run)
{
    const u32 join = run->work->rules->join;
    u64 edges = 0;
    for (u32 chunk = run->first_chunk; chunk;) {
        const chunk_view view = view_chunk(&run->work->pool, chunk);
        if (join == JOIN_TWINS)
            mark_chunk(*run, view, true);
        else if (join != JOIN_DIRECTED)
            mark_chunk(*run, view, false);
        edges += view.count;
        chunk = view.next;
    }
    return edges;
}

/* Lets ends survive by those of the other side, and makes room there for the survivors'. */
static void meet_other_side(bucket_run run, u64 edges)
{
    const u32 listed = *run.listed;
    const u8 met = run.stamp + 1;
    if (listed == WS_ENDS_UNKNOWN)
        memset(run.marks, met, (size_t)run.slot_mask + 1);
    else if (listed == WS_ENDS_AS_BITS)
        for (u32 i = 0; i < run.other_words; i++)
            for (u32 bits = run.others[i]; bits; bits &= bits - 1)
                run.marks[i * 32 + (u32)__builtin_ctz(bits)] = met;
    else
        for (u32 i = 0; i < listed; i++)
            run.marks[run.others[i]] = met;
    *run.listed = edges > run.other_words ? WS_ENDS_AS_BITS : 0;
    if (edges > run.other_words)
        memset(run.others, 0, run.other_words * sizeof *run.others);
}

static void leave_ends(bucket_run run, const u64 *kept, u32 count)
{
    const u32 listed = *run.listed;
    if (listed == WS_ENDS_AS_BITS) {
        for (u32 i = 0; i < count; i++) {
            const u32 slot = (u32)(kept[i] >> 32) & run.slot_mask;
            run.others[slot / 32] |= 1u << slot % 32;
        }
        return;
    }
    for (size_t i = 0; i < count; i++)
        run.others[listed + i] = (u32)(kept[i] >> 32) & run.slot_mask;
    *run.listed += count;
}

/* Writes those of a line's edges that have a bit, with their ends swapped, and gives the end. */
DEVICE u64 *keep_line(u64 *to, const u64 *edges, u8 bits)
{
#if LANES == 16
    const __m512i swapped = _mm512_rol_epi64((__m512i)load_wide(edges), 32);
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi64(bits, swapped));
    return to + __builtin_popcount(bits);
#else
    UNROLL
    for (u32 i = 0; i < LINE_EDGES; i++) {
        *to = ws_swap_ends(edges[i]);
        to += bits >> i & 1;
    }
    return to;
#endif
}

/* Writes the survivors with their ends swapped, and counts them. A chunk is whole lines, so the
 * last may be read past the count. */
static u32 sift_chunk(u64 *kept, bucket_run run, chunk_view chunk)
{
    u8 bits[CHUNK_EDGES / LINE_EDGES] = {0};
    const size_t lines = ws_divide_up(chunk.count, LINE_EDGES);
    for (size_t i = 0; i < lines; i++) {
        __builtin_prefetch(chunk.ahead + i * LINE_EDGES, 0, 2);
        u32 line = 0;
        UNROLL
        for (size_t j = 1; j <= LINE_EDGES; j++) {
            const u32 slot = (u32)chunk.edges[(i + 1) * LINE_EDGES - j] & run.slot_mask;
            line = line + line + (run.marks[slot] > run.stamp);
        }
        bits[i] = (u8)line;
    }
    if (chunk.count % LINE_EDGES)
        bits[lines - 1] &= (u8)((1u << chunk.count % LINE_EDGES) - 1);
    u64 *to = kept;
    for (size_t i = 0; i < lines; i++)
        to = keep_line(to, chunk.edges + i * LINE_EDGES, bits[i]);
    return (u32)(to - kept);
}

static void sift_bucket(const bucket_run *run)
{
    ws_trim_work *work = run->work;
    ws_trim_thread *self = run->self;
    for (u32 chunk = run->first_chunk; chunk;) {
        _Alignas(64) u64 kept[CHUNK_EDGES];
        const chunk_view view = view_chunk(&work->pool, chunk);
        const u32 count = sift_chunk(kept, *run, view);
        if (run->others)
            leave_ends(*run, kept, count);
        work->pool.chunks[chunk].next = self->freed;
        self->freed = chunk;
        WS_PER_ISA(ws_cuckoo_send)(work, self, work->round + 1, kept, count);
        chunk = view.next;
    }
}

static u8 next_stamp(const ws_trim_work *work, ws_trim_thread *self)
{
    self->stamp += 2;
    if (self->stamp == 0) {
        memset(self->marks, 0, work->mark_bytes);
        self->stamp = 2;
    }
    return self->stamp;
}

void WS_PER_ISA(ws_cuckoo_round_task)(void *any_work, u64 bucket, u32 thread)
{
    ws_trim_work *work = any_work;
    ws_trim_thread *self = &work->threads[thread];
    if (ws_worker_should_stop(work->worker))
        return;
    bucket_run run = {work,
                      self,
                      atomic_exchange(&work->buckets[work->round % 2][bucket], 0),
                      (1u << work->slot_bits) - 1,
                      self->marks,
                      next_stamp(work, self)};
    const u64 edges = mark_bucket(&run);
    if (!ws_cuckoo_has_sides(work->rules)) {
        run.other_words = (1u << work->slot_bits) / 32;
        run.others = work->others.words + bucket * run.other_words;
        run.listed = &work->others.listed[bucket];
        meet_other_side(run, edges);
    }
    sift_bucket(&run);
}
