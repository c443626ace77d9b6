/* scrypt nonce search in CPU lanes: word i of LANES hashes in one vector.
 *
 * Entries are transposed on their way to and from the table, so that each lies in two cache lines.
 * The table outgrows the core's own caches, so two vectors of hashes can take turns: one mixes
 * while the other's entries are on their way. */
#include "hashes/nonce/nonce_report_lanes.h"
#include "hashes/nonce/scrypt.h"
#include "hashes/nonce/scrypt_pbkdf2_core.h"

enum {
    ENTRY_VECTORS = SCRYPT_WORDS / LANES,
    OUTER_CACHES = 1, /* __builtin_prefetch's locality; 9% faster than L1 on Sapphire Rapids */
    STEPS_BETWEEN_LOOKS = 4096 /* at whether to stop */
};

typedef word entry[ENTRY_VECTORS];
typedef entry row[LANES];

typedef struct hashes {
    word x[SCRYPT_WORDS], hmac[HMAC_WORDS];
    row *table;
    const word *wanted[LANES];
} hashes;

DEVICE void store_row(row to, const word x[SCRYPT_WORDS])
{
    UNROLL
    for (int part = 0; part < ENTRY_VECTORS; part++) {
        word square[LANES];
        copy_words(square, x + part * LANES, LANES);
        transpose(square);
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            to[lane][part] = square[lane];
    }
}

DEVICE void xor_wanted(word x[SCRYPT_WORDS], const word *const wanted[LANES])
{
    UNROLL
    for (int part = 0; part < ENTRY_VECTORS; part++) {
        word square[LANES];
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            square[lane] = wanted[lane][part];
        transpose(square);
        UNROLL
        for (int i = 0; i < LANES; i++)
            x[part * LANES + i] ^= square[i];
    }
}

DEVICE void choose_entries(hashes *h, u32 n)
{
    const word indexes = h->x[SCRYPT_INDEX_WORD] & (n - 1);
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        h->wanted[lane] = h->table[indexes[lane]][lane];
}

/* scrypt_mix_folded, with a few prefetches after each double round. All at once, they would stall
 * the core on its limit of outstanding misses. */
DEVICE void mix_and_prefetch(word x[SCRYPT_WORDS], const word *const coming[LANES],
                             const void *next)
{
    NO_UNROLL
    for (int half = 0; half < 2; half++) {
        word *block = x + 16 * half, v[16];
        UNROLL
        for (int i = 0; i < 16; i++)
            v[i] = block[i] = half ? block[i] ^ x[i] : block[i];
        NO_UNROLL
        for (int round = 4 * half; round < 4 * half + 4; round++) {
            UNROLL
            for (int i = 0; i < LANES / 4; i++) {
                const int line = round * (LANES / 4) + i;
                if (coming)
                    __builtin_prefetch((const u8 *)coming[line / 2] + line % 2 * 64, 0,
                                       OUTER_CACHES);
                else
                    __builtin_prefetch((const u8 *)next + line * 64, 0, OUTER_CACHES);
            }
            salsa_double_round(v);
        }
        UNROLL
        for (int i = 0; i < 16; i++)
            block[i] += v[i];
    }
}

static bool should_stop(const ws_scrypt_work *work, u32 step)
{
    return step % STEPS_BETWEEN_LOOKS == 0 && ws_worker_should_stop(work->worker);
}

static void fill(hashes *h, const ws_scrypt_work *work)
{
    for (u32 i = 0; i < work->n && !should_stop(work, i); i++) {
        scrypt_fold(h->x);
        store_row(h->table[i], h->x);
        mix_and_prefetch(h->x, NULL, h->table[(i + 1) & (work->n - 1)]);
    }
    choose_entries(h, work->n);
}

static void look_up(hashes *sets, const ws_scrypt_work *work)
{
    for (u32 i = 0; i < work->n && !should_stop(work, i); i++)
        for (u32 set = 0; set < work->interleave; set++) {
            hashes *h = &sets[set];
            scrypt_fold(h->x);
            xor_wanted(h->x, h->wanted);
            mix_and_prefetch(h->x, sets[work->interleave - 1 - set].wanted, NULL);
            choose_entries(h, work->n);
        }
}

void WS_PER_ISA(ws_scrypt_task)(void *argument, u64 task, u32 thread)
{
    const ws_scrypt_work *work = argument;
    const u64 offset = task * work->interleave * LANES;
    row *table = (row *)(void *)(work->table + thread * work->thread_bytes);
    hashes sets[WS_SCRYPT_MAX_INTERLEAVE];
    for (u32 set = 0; set < work->interleave; set++) {
        hashes *h = &sets[set];
        h->table = table + (size_t)set * work->n;
        scrypt_expand(h->x, h->hmac, &work->args,
                      LANE_INDEXES + (work->args.first + (u32)offset + set * LANES));
        fill(h, work);
    }
    look_up(sets, work);
    for (u32 set = 0; set < work->interleave; set++)
        count_tested(work->report, test_nonces(work->report, &work->args, offset + (u64)set * LANES,
                                               scrypt_top_word(sets[set].x, sets[set].hmac)));
}
