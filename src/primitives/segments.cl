/* Segmented reduce, and SpMV, which is the segmented sum of products.
 *
 * A tile's items go through a segmented scan, and each segment that ends in the tile takes the
 * value at its last item. Only the tile's first segment can have begun earlier; join_tiles finishes
 * those.
 *
 * COLUMN_BYTES   4 or 8 for SpMV; 0 for a segmented reduce */
#define SEGMENTED 1

#include "primitives/merge_path.cl"
#include "primitives/runs.cl"

#if COLUMN_BYTES == 8
typedef u64 column;
#define load_column_once load_once_u64
#else
typedef u32 column;
#define load_column_once load_once_u32
#endif

#if TRIAL & 3
#undef load_column_once
#define load_column_once(p) ((TRIAL & 3) == 1 ? __ldcs(p) : __ldcg(p))
#define load_item_once load_column_once
#endif

/* What a tile leaves unfinished at each end. */
typedef struct loose_ends {
    item first; /* its part of the first segment that ends in it */
    item last;  /* its part of the segment that goes on past it */
} loose_ends;

typedef struct segments_space {
    item items[TILE_PLACES];
    u32 heads[BLOCK]; /* a bit for each of a thread's items that follows a segment's end */
    scan_space scan;
} segments_space;

STATIC_ASSERT(the_tile_fits, sizeof(segments_space) <= SHARED_BYTES && ITEMS <= 32);

DEVICE void write_result(GLOBAL item *out, item result, const segments_job *job)
{
#if COLUMN_BYTES
    result *= item_from_bits((item_bits)job->alpha);
    if (job->reads_y)
        result += item_from_bits((item_bits)job->beta) * *out;
#endif
    *out = result;
}

DEVICE bool has_item(const path_tile *tile, u32 i)
{
    const u32 at = i * BLOCK + thread_index();
    return at < tile->end && (i > 0 || at >= tile->begin);
}

/* Neighbouring threads take neighbouring items, so that their columns tend to be near too. */
DEVICE void load_items(item own[ITEMS], const GLOBAL item *in, const GLOBAL column *columns,
                       const GLOBAL item *x, const path_tile *tile)
{
    column own_columns[ITEMS];
    in += tile->base + thread_index();
    columns += tile->base + thread_index();
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        own_columns[i] =
            COLUMN_BYTES && has_item(tile, i) ? load_column_once(columns + i * BLOCK) : 0;
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        own[i] = has_item(tile, i) ? load_item_once(in + i * BLOCK) : no_item();
#if COLUMN_BYTES
    item factors[ITEMS];
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        factors[i] = has_item(tile, i) ? x[own_columns[i]] : 0;
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        own[i] *= factors[i];
#endif
}

/* Replaces the tile's items by their inclusive segmented scan, and gives the open run at its end.
 */
DEVICE item scan_items(SHARED segments_space *space)
{
    SHARED item *own = space->items + thread_index() * ITEMS;
    const u32 heads = space->heads[thread_index()];
    item items[ITEMS], running = no_item();
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        items[i] = own[i];
        running = apply(heads >> i & 1 ? no_item() : running, items[i]);
    }
    element total;
    running = block_scan(&total, make_run(running, heads != 0), &space->scan).value;
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        own[i] = running = apply(heads >> i & 1 ? no_item() : running, items[i]);
    return total.value;
}

KERNEL(BLOCK, BLOCKS)
void reduce_segments(GLOBAL item *out, GLOBAL loose_ends *loose, const GLOBAL item *in,
                     const GLOBAL column *columns, const GLOBAL item *x,
                     const GLOBAL offset *offsets, const GLOBAL path_point *cuts,
                     segments_job job SHARED_PARAMETER)
{
    SHARED segments_space *space = (SHARED segments_space *)shared_memory;
    const path_tile tile = tile_at(cuts, block_index());
    if (job.ahead && thread_index() == BLOCK - 1 && block_index() + job.ahead < job.tiles) {
        const path_tile later = tile_at(cuts, block_index() + job.ahead);
        prefetch_range(in + later.base, later.end * ITEM_BYTES);
        prefetch_range(columns + later.base, later.end * COLUMN_BYTES);
        prefetch_range(offsets + later.first_segment, later.segments * OFFSET_BYTES);
    }
    space->heads[thread_index()] = 0;
    block_sync();

    /* The thread's first segment is asked for before its items, so that it waits for both at once.
     */
    const bool has_end = thread_index() < tile.segments;
    const u32 first_start = has_end ? start_in_tile(&tile, offsets, thread_index()) : 0;
    const u32 first_end = has_end ? end_in_tile(&tile, offsets, thread_index()) : 0;
    item own[ITEMS];
    load_items(own, in, columns, x, &tile);
    NO_UNROLL
    for (u32 nth = thread_index(); nth < tile.segments; nth += BLOCK) {
        const u32 start = nth < BLOCK ? first_start : start_in_tile(&tile, offsets, nth);
        const u32 end = nth < BLOCK ? first_end : end_in_tile(&tile, offsets, nth);
        if (end > start)
            atomic_or_u32(&space->heads[end / ITEMS], 1u << end % ITEMS);
    }
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        space->items[i * BLOCK + thread_index()] = own[i];
    block_sync();

    const item open_run = scan_items(space);
    block_sync();

    if (thread_index() == 0)
        loose[block_index()].last = open_run;
    NO_UNROLL
    for (u32 nth = thread_index(); nth < tile.segments; nth += BLOCK) {
        const u32 start = nth < BLOCK ? first_start : start_in_tile(&tile, offsets, nth);
        const u32 end = nth < BLOCK ? first_end : end_in_tile(&tile, offsets, nth);
        const item result = end > start ? space->items[end - 1] : no_item();
        if (nth == 0 && block_index() > 0)
            loose[block_index()].first = result;
        else
            write_result(out + tile.first_segment + nth, result, &job);
    }
}

/* A thread for each tile. What comes into the block's first tile is the work of all the tiles back
 * to where that segment began, which the block combines first. */
KERNEL(BLOCK, 1)
void join_tiles(GLOBAL item *out, const GLOBAL loose_ends *loose, const GLOBAL offset *offsets,
                const GLOBAL path_point *cuts, segments_job job)
{
    SHARED_VARIABLE scan_space earlier_space, own_space;
    const u32 first_tile = block_index() * BLOCK, tile = first_tile + thread_index();
    const u64 open_segment = cuts[first_tile].segments;
    const bool ends_here = cuts[min(first_tile + BLOCK, job.tiles)].segments > open_segment;
    const u32 opened_in = (u32)((offsets[open_segment] + open_segment) / TILE_STEPS);
    const u32 stretch = ends_here ? (first_tile - opened_in + BLOCK - 1) / BLOCK : 0;
    const u32 begin = opened_in + thread_index() * stretch;
    item sum = no_item();
    for (u32 i = begin; i < min(begin + stretch, first_tile); i++)
        sum = apply(sum, loose[i].last);
    element incoming, total;
    block_scan(&incoming, make_run(sum, false), &earlier_space);

    const bool is_there = tile < job.tiles;
    const u64 segment = is_there ? cuts[tile].segments : 0;
    const bool has_end = is_there && cuts[tile + 1].segments > segment;
    const element own = make_run(is_there ? loose[tile].last : no_item(), has_end);
    const item before = combine(incoming, block_scan(&total, own, &own_space)).value;
    if (has_end && tile > 0)
        write_result(out + segment, apply(before, loose[tile].first), &job);
}
