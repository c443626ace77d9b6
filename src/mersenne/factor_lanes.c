/* Trial factoring in CPU lanes: a thread sieves a tile in its own cache, and tests the survivors
 * several vectors at a time. */
#include "device/wide_lanes.h"
#include "mersenne/factor_native.h"

#include "mersenne/limb_core.h"
#include "mersenne/sieve_core.h"
#if HAS_FUSED
#include "mersenne/double_core.h"
#endif

enum {
    BATCH = 384, /* survivors gathered before testing: a multiple of every interleave's lanes */
    ROOM = BATCH + 64 + MAX_INTERLEAVE * WIDE_LANES
};

static void sieve(u64 *map, const tile *t, const ws_factor_work *work)
{
    const u32 rows = t->candidates, words = (rows + 63) / 64;
    const u64 exponent = work->args.exponent;
    u32 hits[TINY_PRIMES];
    u64 patterns[TINY_PRIMES];
    for (int i = 0; i < TINY_PRIMES; i++) {
        hits[i] = sieve_first_hit(TINY_PRIME[i], work->fractions[i], t->k, 0);
        patterns[i] = TINY_PRIME[i] == exponent ? 0 : sieve_pattern(TINY_PRIME[i]);
    }
    for (u32 w = 0; w < words; w++) {
        u64 struck = rows - 64 * w < 64 ? ~(u64)0 << rows % 64 : 0;
        UNROLL
        for (int i = 0; i < TINY_PRIMES; i++) {
            struck |= patterns[i] << hits[i];
            hits[i] = sieve_advance(hits[i], TINY_PRIME[i], 64);
        }
        map[w] = struck;
    }
    for (u32 i = TINY_PRIMES; i < work->args.primes; i++) {
        const u32 prime = work->primes[i];
        for (u32 row = sieve_first_hit(prime, work->fractions[i], t->k, exponent); row < rows;
             row += prime)
            map[row / 64] |= (u64)1 << row % 64;
    }
}

DEVICE void power_with(residue *out, const candidate *q, int count, const ws_factor_work *work)
{
    const power_args *args = &work->args.power;
    if (work->arithmetic.family == FAMILY_LIMBS && work->arithmetic.is_wide)
        power_in_limbs(out, q, count, args, 4);
    else if (work->arithmetic.family == FAMILY_LIMBS)
        power_in_limbs(out, q, count, args, 3);
#if HAS_FUSED
    else if (work->arithmetic.is_wide)
        power_in_doubles(out, q, count, args, true);
    else
        power_in_doubles(out, q, count, args, false);
#endif
}

static void power(residue *out, const candidate *q, const ws_factor_work *work)
{
    if (work->interleave == 1)
        power_with(out, q, 1, work);
    else if (work->interleave == 2)
        power_with(out, q, 2, work);
    else if (work->interleave == 3)
        power_with(out, q, 3, work);
    else
        power_with(out, q, MAX_INTERLEAVE, work);
}

static void record(factor_report *report, u64 item, u64 low, u64 high)
{
    u32 slot = __atomic_fetch_add(&report->record_count, 1, __ATOMIC_RELAXED);
    if (slot < FACTOR_REPORT_ROOM)
        report->records[slot] =
            (factor_record){(u32)item, {(u32)low, (u32)(low >> 32), (u32)high, (u32)(high >> 32)}};
}

/* Reads rows[] up to a whole group past the count. */
static void test(const u64 *rows, u32 count, const tile *t, const ws_factor_work *work)
{
    const progression candidates = make_progression(&work->args, t->k);
    const u32 group = work->interleave * WIDE_LANES;
    candidate q[MAX_INTERLEAVE] = {0};
    residue results[MAX_INTERLEAVE] = {0};
    for (u32 first = 0; first < count; first += group) {
        wide any = splat_wide(t->window_count);
        for (u32 i = 0; i < work->interleave; i++) {
            q[i] = candidate_at(&candidates, load_wide(rows + first + i * WIDE_LANES));
            results[i].is_wanted = any;
        }
        power(results, q, work);
        for (u32 i = 0; i < work->interleave; i++)
            any |= results[i].may_divide;
        if (!any_lane(any))
            continue;
        for (u32 i = 0; i < group && first + i < count; i++) {
            const residue *r = &results[i / WIDE_LANES];
            const u32 lane = i % WIDE_LANES, row = (u32)rows[first + i];
            if (r->may_divide[lane] || row - t->window < t->window_count)
                record(work->report, t->item + row, r->halves[0][lane], r->halves[1][lane]);
        }
    }
}

/* Returns how many it tested. */
static u32 test_survivors(const u64 *map, const tile *t, const ws_factor_work *work)
{
    u64 rows[ROOM] = {0};
    u32 count = 0, tested = 0;
    for (u32 w = 0; 64 * w < t->candidates; w++) {
        count += list_bits(rows + count, ~map[w], 64 * w);
        if (count >= BATCH) {
            test(rows, BATCH, t, work);
            tested += BATCH;
            count -= BATCH;
            __builtin_memcpy(rows, rows + BATCH, 64 * sizeof *rows);
        }
    }
    test(rows, count, t, work);
    return tested + count;
}

void WS_PER_ISA(ws_factor_task)(void *argument, u64 task, u32 thread)
{
    const ws_factor_work *work = argument;
    const factor_args *args = &work->args;
    u64 *map = work->maps + (size_t)thread * (args->tile_items / 64);
    const u64 begin = args->begin + task * args->tile_items;
    const u64 end = ws_min(begin + args->tile_items, args->begin + args->count);
    for (u64 item = begin; item < end;) {
        const tile t = cut_tile(args, work->offsets, item, end - item);
        sieve(map, &t, work);
        __atomic_fetch_add(&work->report->tested, test_survivors(map, &t, work), __ATOMIC_RELAXED);
        __atomic_fetch_add(&work->report->covered, t.items, __ATOMIC_RELAXED);
        item += t.items;
    }
}
