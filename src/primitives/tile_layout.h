/* What the host tells a scan or a compaction. The host and the kernels both compile this file. */
#ifndef WS_PRIMITIVES_TILE_LAYOUT_H
#define WS_PRIMITIVES_TILE_LAYOUT_H

typedef struct tile_job {
    u64 count;
    u64 bound;        /* compaction: the bits of the item to compare with */
    u32 is_exclusive; /* scan */
    u32 is_counting;  /* see chain.cl */
    u32 ahead;        /* the tile to prefetch, counted from the block's own; 0 for none */
    u32 unused;
} tile_job;

#endif
