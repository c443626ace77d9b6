/* ROMix for scrypt key derivation in CPU lanes. A hash takes four lanes, and not one, because each
 * has megabytes of table. That leaves a vector a single chain of operations, which is what
 * interleaving is for. */
#include "device/lanes.h"
#include "hashes/scrypt_kdf/scrypt_kdf.h"

#define TURNED(i, by) ((i) / 4 * 4 + ((i) + (by)) % 4)
#define TURNED_1(i) TURNED(i, 1)
#define TURNED_2(i) TURNED(i, 2)
#define TURNED_3(i) TURNED(i, 3)
#define QUAD_TURN(x, by) SHUFFLE(x, x, TURNED_##by)
#define QUAD_PARAMETER
#define UNROLL_ROUNDS NO_UNROLL
#include "hashes/scrypt_kdf/scrypt_kdf_core.h"

enum {
    HASHES = LANES / 4,
    BLOCK_VECTORS = 16 / LANES,
    OUTER_CACHES = 1, /* __builtin_prefetch's locality */
    MAX_PREFETCH_BLOCKS = 16
};

/* The entries of one mix, for each hash. A fill has nothing in `with`. */
typedef struct entries {
    word *to[KDF_MAX_WAYS * HASHES], *from[KDF_MAX_WAYS * HASHES], *with[KDF_MAX_WAYS * HASHES];
} entries;

DEVICE void xor_block(word x[4], word *const *from, word *const *with, bool has_with, size_t block)
{
    UNROLL
    for (size_t part = 0; part < BLOCK_VECTORS; part++) {
        const size_t at = block * BLOCK_VECTORS + part;
        word rows[HASHES];
        UNROLL
        for (size_t i = 0; i < HASHES; i++)
            rows[i] = has_with ? from[i][at] ^ with[i][at] : from[i][at];
        finish_transpose(rows, HASHES);
        UNROLL
        for (size_t i = 0; i < HASHES; i++)
            x[part * HASHES + i] ^= rows[i];
    }
}

DEVICE void store_block(word *const *to, size_t block, const word x[4])
{
    UNROLL
    for (size_t part = 0; part < BLOCK_VECTORS; part++) {
        word rows[HASHES];
        UNROLL
        for (size_t i = 0; i < HASHES; i++)
            rows[i] = x[part * HASHES + i];
        finish_transpose(rows, HASHES);
        UNROLL
        for (size_t i = 0; i < HASHES; i++)
            to[i][block * BLOCK_VECTORS + part] = rows[i];
    }
}

DEVICE void mix(const entries *e, const kdf_slice *slice, size_t ways)
{
    const u32 begin = slice->begin_block, r = slice->r;
    const bool is_fill = slice->stage == KDF_FILL;
    word x[4 * KDF_MAX_WAYS];
    UNROLL
    for (size_t way = 0; way < ways; way++) {
        word *own = x + 4 * way;
        own[0] = own[1] = own[2] = own[3] = splat(0);
        xor_block(own, (begin ? e->to : e->from) + way * HASHES, e->with + way * HASHES,
                  !begin && !is_fill, begin ? kdf_mixed_block(begin - 1, r) : 2 * r - 1);
    }
    NO_UNROLL
    for (u32 block = begin; block < slice->end_block; block++) {
        UNROLL
        for (size_t way = 0; way < ways; way++)
            xor_block(x + 4 * way, e->from + way * HASHES, e->with + way * HASHES, !is_fill, block);
        salsa_in_quads(x, (int)ways);
        UNROLL
        for (size_t way = 0; way < ways; way++)
            store_block(e->to + way * HASHES, kdf_mixed_block(block, r), x + 4 * way);
    }
}

static void choose_entries(entries *e, size_t hash, word *slot, const kdf_slice *slice,
                           u32 position)
{
    const size_t blocks = 2 * (size_t)slice->r, vectors = blocks * BLOCK_VECTORS;
    if (slice->stage == KDF_FILL) {
        e->from[hash] = slot + kdf_filled_entry(position, slice->n, 1) * vectors;
        e->to[hash] = slot + kdf_filled_entry(position + 1, slice->n, 1) * vectors;
        return;
    }
    e->from[hash] = slot + position % 2 * vectors;
    e->to[hash] = slot + (position + 1) % 2 * vectors;
    const u32 index = e->from[hash][vectors - BLOCK_VECTORS][0] & (slice->n - 1);
    e->with[hash] = slot + (KDF_SPARE_ENTRIES(1) + index) * vectors;
    for (size_t block = 0; block < ws_min(blocks, MAX_PREFETCH_BLOCKS); block++)
        __builtin_prefetch(e->with[hash] + block * BLOCK_VECTORS, 0, OUTER_CACHES);
}

/* Lanes with no slot of their own repeat the task's last. */
DEVICE void mix_slots(const ws_kdf_mixing *work, u64 task, size_t ways)
{
    const kdf_slice slice = work->slice;
    const u64 first = task * work->task_slots;
    const u64 last = ws_min(first + work->task_slots, slice.parts) - 1;
    entries e = {0};
    for (u32 position = slice.begin; position < slice.end; position++) {
        NO_UNROLL
        for (size_t hash = 0; hash < ways * HASHES; hash++) {
            void *slot = work->slots + ws_min(first + hash, last) * slice.slot_words;
            choose_entries(&e, hash, slot, &slice, position);
        }
        mix(&e, &slice, ways);
    }
}

void WS_PER_ISA(ws_kdf_mix_task)(void *argument, u64 task, u32 thread)
{
    (void)thread;
    const ws_kdf_mixing *work = argument;
    WS_WITH_INTERLEAVE(work->interleave, mix_slots, work, task);
}
