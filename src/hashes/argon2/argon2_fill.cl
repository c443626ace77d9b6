/* Filling Argon2's memory. A team of 32 threads, which is a whole thread block, takes one lane of
 * INTERLEAVE hashes through a stretch of a segment. Lanes meet between launches, so any number of
 * them will do. One mix to a thread is the division of work in argon2-gpu.
 *
 * Memory holds too few large hashes to hide its own latency, so what counts is the time from a
 * block's arrival to the request for the next. All that can be known sooner is requested sooner.
 * A thread loads only words that it stored itself, or that an earlier launch did. */
#include "hashes/argon2/argon2_memory.cl"

#define EACH(i, count) \
    UNROLL             \
    for (int i = 0; i < (count); i++)

#define BLOCK_PARTS 64 /* of 16 bytes */
#define AHEAD 4

/* A thread's four words of a block. */
typedef struct share {
    u64 word[4];
} share;

/* The word that this thread mixes in place m, in each of the four steps: the columns and diagonals
 * of the block's rows, and then of its columns. */
DEVICE u32 word_in_step(u32 step, u32 m)
{
    const u32 group = thread_index() / 4, k = mixed_word(thread_index() % 4 + step % 2 * 4, m);
    return step < 2 ? 16 * group + k : 16 * (k / 2) + 2 * group + k % 2;
}

/* Its place in shared memory, where no step has two threads of a half-warp in one bank. */
DEVICE u32 staged_word(u32 step, u32 m)
{
    const u32 i = word_in_step(step, m);
    return i ^ (i / 16 % 2 * 8 + i / 32 % 2 * 4);
}

/* Hands the words of one step to the threads of the next. A thread writes only the places that it
 * last read, so one barrier is enough. */
DEVICE void exchange(share *x, int count, int step, SHARED u64 *stage)
{
    EACH (h, count)
        EACH (m, 4)
            stage[h * ARGON2_BLOCK_WORDS + staged_word(step, m)] = x[h].word[m];
    team_sync();
    EACH (h, count)
        EACH (m, 4)
            x[h].word[m] = stage[h * ARGON2_BLOCK_WORDS + staged_word((step + 1) % 4, m)];
}

/* Argon2's permutation on `count` blocks, up to its last exchange. Thread 0 holds word 0 in every
 * step, so that word need not wait for it. */
DEVICE void permute(share *x, int count, SHARED u64 *stage)
{
    EACH (step, 4) {
        EACH (h, count)
            argon2_mix(&x[h].word[0], &x[h].word[1], &x[h].word[2], &x[h].word[3]);
        if (step < 3)
            exchange(x, count, step, stage);
    }
}

DEVICE void finish_permuting(share *x, const share *extra, int count, SHARED u64 *stage)
{
    exchange(x, count, 3, stage);
    EACH (h, count)
        EACH (m, 4)
            x[h].word[m] ^= extra[h].word[m];
}

/* Fills `picks` for the 128 blocks around `index`. */
DEVICE void count_picks(SHARED u64 *picks, const argon2_costs *costs, const argon2_stretch *at,
                        u32 lane, u32 index, SHARED u64 *stage)
{
    share x;
    EACH (m, 4)
        x.word[m] = argon2_counter_word(costs, at, lane, index, word_in_step(0, m));
    NO_UNROLL
    for (int twice = 0; twice < 2; twice++) {
        const share before = x;
        permute(&x, 1, stage);
        finish_permuting(&x, &before, 1, stage);
    }
    EACH (m, 4)
        picks[word_in_step(0, m)] = x.word[m];
    team_sync();
}

/* `mine` is this thread's first part of block 0. */
DEVICE share load_share(const GLOBAL u32x4 *mine, u32 block)
{
    share x;
    EACH (run, 2) {
        const u32x4 part = mine[(u64)block * BLOCK_PARTS + run * TEAM_THREADS];
        x.word[2 * run] = (u64)part.y << 32 | part.x;
        x.word[2 * run + 1] = (u64)part.w << 32 | part.z;
    }
    return x;
}

DEVICE void store_share(GLOBAL u32x4 *mine, u32 block, const share *x)
{
    EACH (run, 2) {
        const u64 low = x->word[2 * run], high = x->word[2 * run + 1];
        const u32x4 part = make_u32x4((u32)low, (u32)(low >> 32), (u32)high, (u32)(high >> 32));
        mine[(u64)block * BLOCK_PARTS + run * TEAM_THREADS] = part;
    }
}

/* The lane that a team works on, in each of its hashes. */
typedef struct hand {
    GLOBAL u32x4 *mine[INTERLEAVE];
    share last[INTERLEAVE];                    /* the block before the next to be made */
    share chosen[INTERLEAVE], old[INTERLEAVE]; /* its reference, and what it replaces */
    u32 lane;
} hand;

/* The last team repeats the last hash in its spare places, and stores the same words twice. */
DEVICE void take_hand(hand *own, const argon2_costs *costs, const argon2_round *round,
                      const argon2_stretch *at, TABLE_PARAMETERS)
{
    own->lane = block_index() % costs->lanes;
    EACH (h, INTERLEAVE) {
        const u32 hash = min(block_index() / costs->lanes * INTERLEAVE + h, round->count - 1);
        own->mine[h] =
            (GLOBAL u32x4 *)blocks_of(hash, costs, round, TABLE_ARGUMENTS) + thread_index();
        own->last[h] = load_share(own->mine[h], argon2_block_before(costs, at, own->lane));
        EACH (m, 4)
            own->old[h].word[m] = 0;
    }
}

/* Asks for what block `index` of hash h is made from. Past the stretch's end the request is idle,
 * but a branch around it would delay every other. */
DEVICE void fetch(hand *own, int h, const argon2_costs *costs, const argon2_stretch *at, u32 index,
                  u64 pick)
{
    own->chosen[h] = load_share(own->mine[h], argon2_reference(costs, at, own->lane, index, pick));
    if (argon2_keeps_old(costs, at))
        own->old[h] = load_share(own->mine[h],
                                 argon2_block_at(costs, at, own->lane, min(index, at->end - 1)));
}

/* Turns the last blocks into the permutation's input, and gives what to add to its output. */
DEVICE void combine(hand *own, share *extra)
{
    EACH (h, INTERLEAVE)
        EACH (m, 4) {
            own->last[h].word[m] ^= own->chosen[h].word[m];
            extra[h].word[m] = own->last[h].word[m] ^ own->old[h].word[m];
        }
}

/* Stores block `index`. Memory serves the old blocks ahead of it better as a run than each alone.
 */
DEVICE void put(const hand *own, const argon2_costs *costs, const argon2_stretch *at, u32 index)
{
    const u32 block = argon2_block_at(costs, at, own->lane, index);
    EACH (h, INTERLEAVE)
        store_share(own->mine[h], block, &own->last[h]);
    if (argon2_keeps_old(costs, at) && index % AHEAD == 0 && index + 2 + AHEAD <= at->end &&
        thread_index() == 0)
        EACH (h, INTERLEAVE)
            prefetch_range(own->mine[h] + (u64)(block + 2) * BLOCK_PARTS, AHEAD * 16 * BLOCK_PARTS);
}

/* Each block's first word picks for the next. */
KERNEL(TEAM_THREADS, 1)
void argon2_fill_chained(TABLE_PARAMETERS, argon2_costs costs, argon2_round round,
                         argon2_stretch at)
{
    SHARED_VARIABLE u64 stage[INTERLEAVE * ARGON2_BLOCK_WORDS], first;
    hand own;
    share extra[INTERLEAVE];
    take_hand(&own, &costs, &round, &at, TABLE_ARGUMENTS);
    EACH (h, INTERLEAVE)
        fetch(&own, h, &costs, &at, at.begin, team_first(own.last[h].word[0], &first));
    NO_UNROLL
    for (u32 index = at.begin; index < at.end; index++) {
        combine(&own, extra);
        permute(own.last, INTERLEAVE, stage);
        EACH (h, INTERLEAVE)
            fetch(&own, h, &costs, &at, index + 1,
                  team_first(own.last[h].word[0] ^ extra[h].word[0], &first));
        finish_permuting(own.last, extra, INTERLEAVE, stage);
        put(&own, &costs, &at, index);
    }
}

/* A counter picks, for 128 blocks at a time, so each reference is fetched while the one before is
 * in use. */
KERNEL(TEAM_THREADS, 1)
void argon2_fill_counted(TABLE_PARAMETERS, argon2_costs costs, argon2_round round,
                         argon2_stretch at)
{
    SHARED_VARIABLE u64 stage[INTERLEAVE * ARGON2_BLOCK_WORDS], picks[ARGON2_BLOCK_WORDS];
    hand own;
    share extra[INTERLEAVE];
    take_hand(&own, &costs, &round, &at, TABLE_ARGUMENTS);
    NO_UNROLL
    for (u32 index = at.begin; index < at.end;) {
        const u32 end = min(at.end, (index / ARGON2_BLOCK_WORDS + 1) * ARGON2_BLOCK_WORDS);
        count_picks(picks, &costs, &at, own.lane, index, stage);
        EACH (h, INTERLEAVE)
            fetch(&own, h, &costs, &at, index, picks[index % ARGON2_BLOCK_WORDS]);
        NO_UNROLL
        for (; index < end; index++) {
            combine(&own, extra);
            EACH (h, INTERLEAVE)
                fetch(&own, h, &costs, &at, index + 1, picks[(index + 1) % ARGON2_BLOCK_WORDS]);
            permute(own.last, INTERLEAVE, stage);
            finish_permuting(own.last, extra, INTERLEAVE, stage);
            put(&own, &costs, &at, index);
        }
    }
}
