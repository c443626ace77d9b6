/* The CPU's buckets, as lists of chunks. A thread has its own open chunk in each bucket, and fills
 * first the chunks that it has just read, which are still in its cache. */
#include "cuckoo/native.h"

void ws_buckets_reset(ws_trim_work *work)
{
    ws_chunk_pool *pool = &work->pool;
    for (u32 i = 0; i + 1 < pool->count; i++)
        pool->spare[i] = pool->count - 1 - i;
    pool->spare_count = pool->count - 1;
    for (u32 bucket = 0; bucket < 1u << work->bucket_bits; bucket++)
        work->buckets[0][bucket] = work->buckets[1][bucket] = 0;
}

u64 *ws_bucket_extend(ws_trim_work *work, ws_trim_thread *self, u32 round, u32 bucket)
{
    ws_chunk_pool *pool = &work->pool;
    u32 chunk = self->freed;
    if (chunk) {
        self->freed = pool->chunks[chunk].next;
    } else {
        const int64_t spare = atomic_fetch_sub(&pool->spare_count, 1);
        if (spare <= 0) {
            self->overflows++;
            return self->waste;
        }
        chunk = pool->spare[spare - 1];
    }
    pool->chunks[chunk] =
        (ws_chunk){atomic_exchange(&work->buckets[round % 2][bucket], chunk), CHUNK_EDGES};
    return ws_chunk_edges(pool, chunk);
}

u64 ws_buckets_close(ws_trim_work *work, u32 threads, u32 *overflows)
{
    ws_chunk_pool *pool = &work->pool;
    int64_t spare = pool->spare_count > 0 ? pool->spare_count : 0;
    u64 sent = 0;
    for (ws_trim_thread *thread = work->threads; thread < work->threads + threads; thread++) {
        for (u32 bucket = 0; bucket < 1u << work->bucket_bits; bucket++) {
            const u64 *cursor = thread->cursors[bucket];
            if (!ws_is_chunk_boundary(cursor) && thread->overflows == 0) {
                const size_t place = (size_t)(cursor - pool->edges);
                pool->chunks[place / CHUNK_EDGES].edges = place % CHUNK_EDGES;
            }
            thread->cursors[bucket] = NULL;
        }
        for (; thread->freed; thread->freed = pool->chunks[thread->freed].next)
            pool->spare[spare++] = thread->freed;
        sent += thread->sent;
        *overflows += thread->overflows;
        thread->sent = thread->overflows = 0;
    }
    pool->spare_count = spare;
    return sent;
}

void ws_buckets_gather(const ws_trim_work *work, cuckoo_edge *edges, u64 room)
{
    const ws_chunk_pool *pool = &work->pool;
    const u32 side = work->round % 2;
    for (u32 bucket = 0; bucket < 1u << work->bucket_bits; bucket++)
        for (u32 chunk = work->buckets[side][bucket]; chunk; chunk = pool->chunks[chunk].next) {
            const u64 *from = ws_chunk_edges(pool, chunk);
            const u64 count = ws_min(pool->chunks[chunk].edges, room);
            for (u64 i = 0; i < count; i++)
                *edges++ = ws_unpack_edge(side ? ws_swap_ends(from[i]) : from[i]);
            room -= count;
        }
}
