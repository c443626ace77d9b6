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
/* With one hash each, the most teams that a compute unit takes have registers enough. */
#define RESIDENT_TEAMS (INTERLEAVE == 1 ? 32 : 1)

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

/* Argon2's permutation on `count` blocks. A thread writes only the places that it last read, so one
 * barrier a step is enough. Thread 0 holds word 0 in every step, and posts it with `extra` added.
 */
DEVICE void permute(share *x, const share *extra, int count, SHARED u64 *stage, SHARED u64 *firsts)
{
    EACH (step, 4) {
        EACH (h, count) {
            argon2_mix(&x[h].word[0], &x[h].word[1], &x[h].word[2], &x[h].word[3]);
            EACH (m, 4)
                stage[h * ARGON2_BLOCK_WORDS + staged_word(step, m)] = x[h].word[m];
            if (step == 3 && thread_index() == 0)
                firsts[h] = x[h].word[0] ^ extra[h].word[0];
        }
        team_sync();
        EACH (h, count)
            EACH (m, 4)
                x[h].word[m] = stage[h * ARGON2_BLOCK_WORDS + staged_word((step + 1) % 4, m)];
    }
    EACH (h, count)
        EACH (m, 4)
            x[h].word[m] ^= extra[h].word[m];
}

/* Fills `picks` for the 128 blocks around `index`. */
DEVICE void count_picks(SHARED u64 *picks, const argon2_costs *costs, const argon2_stretch *at,
                        u32 lane, u32 index, SHARED u64 *stage, SHARED u64 *firsts)
{
    share x;
    EACH (m, 4)
        x.word[m] = argon2_counter_word(costs, at, lane, index, word_in_step(0, m));
    NO_UNROLL
    for (int twice = 0; twice < 2; twice++) {
        const share before = x;
        permute(&x, &before, 1, stage, firsts);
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
    share last[INTERLEAVE]; /* the block before the next to be made */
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
    }
}

/* Asks for the blocks that block `index` refers to. */
DEVICE void fetch(share *chosen, const hand *own, const argon2_costs *costs,
                  const argon2_stretch *at, u32 index, bool is_counted, const SHARED u64 *picks)
{
    EACH (h, INTERLEAVE) {
        const u64 pick = picks[is_counted ? index % ARGON2_BLOCK_WORDS : h];
        chosen[h] = load_share(own->mine[h], argon2_reference(costs, at, own->lane, index, pick));
    }
}

/* Memory serves a run of blocks better than each alone, by 2.5% of the whole on an H100. */
DEVICE void prefetch_old(const hand *own, u32 block)
{
    EACH (h, INTERLEAVE)
        if (thread_index() == 0)
            prefetch_range(own->mine[h] + (u64)block * BLOCK_PARTS, AHEAD * 16 * BLOCK_PARTS);
}

/* Makes a stretch. `picks` are the counter's, and then each reference is fetched while the one
 * before is in use; or they are `firsts`. */
DEVICE void fill(hand *own, const argon2_costs *costs, const argon2_stretch *at, bool is_counted,
                 const SHARED u64 *picks, SHARED u64 *stage, SHARED u64 *firsts)
{
    const u32 start = argon2_block_at(costs, at, own->lane, 0);
    share chosen[INTERLEAVE], old[INTERLEAVE], extra[INTERLEAVE];
    fetch(chosen, own, costs, at, at->begin, is_counted, picks);
    EACH (h, INTERLEAVE) {
        EACH (m, 4)
            old[h].word[m] = 0;
        if (argon2_keeps_old(costs, at))
            old[h] = load_share(own->mine[h], start + at->begin);
    }
    NO_UNROLL
    for (u32 next = at->begin + 1; next <= at->end; next++) {
        EACH (h, INTERLEAVE) {
            EACH (m, 4) {
                own->last[h].word[m] ^= chosen[h].word[m];
                extra[h].word[m] = own->last[h].word[m] ^ old[h].word[m];
            }
        }
        if (is_counted && next < at->end)
            fetch(chosen, own, costs, at, next, true, picks);
        EACH (h, INTERLEAVE)
            if (argon2_keeps_old(costs, at) && next < at->end)
                old[h] = load_share(own->mine[h], start + next);
        if (argon2_keeps_old(costs, at) && next % AHEAD == 0 && next + 2 + AHEAD <= at->end)
            prefetch_old(own, start + next + 2);
        permute(own->last, extra, INTERLEAVE, stage, firsts);
        if (!is_counted && next < at->end)
            fetch(chosen, own, costs, at, next, false, picks);
        EACH (h, INTERLEAVE)
            store_share(own->mine[h], start + next - 1, &own->last[h]);
    }
}

/* Each block's first word picks for the next. */
KERNEL(TEAM_THREADS, RESIDENT_TEAMS)
void argon2_fill_chained(TABLE_PARAMETERS, argon2_costs costs, argon2_round round,
                         argon2_stretch at)
{
    SHARED_VARIABLE u64 stage[INTERLEAVE * ARGON2_BLOCK_WORDS], firsts[INTERLEAVE];
    hand own;
    take_hand(&own, &costs, &round, &at, TABLE_ARGUMENTS);
    EACH (h, INTERLEAVE)
        if (thread_index() == 0)
            firsts[h] = own.last[h].word[0];
    team_sync();
    fill(&own, &costs, &at, false, firsts, stage, firsts);
}

/* A counter picks, for 128 blocks at a time. */
KERNEL(TEAM_THREADS, RESIDENT_TEAMS)
void argon2_fill_counted(TABLE_PARAMETERS, argon2_costs costs, argon2_round round,
                         argon2_stretch at)
{
    SHARED_VARIABLE u64 stage[INTERLEAVE * ARGON2_BLOCK_WORDS], firsts[INTERLEAVE];
    SHARED_VARIABLE u64 picks[ARGON2_BLOCK_WORDS];
    hand own;
    take_hand(&own, &costs, &round, &at, TABLE_ARGUMENTS);
    NO_UNROLL
    for (argon2_stretch part = at; part.begin < at.end; part.begin = part.end) {
        part.end = min(at.end, (part.begin / ARGON2_BLOCK_WORDS + 1) * ARGON2_BLOCK_WORDS);
        count_picks(picks, &costs, &part, own.lane, part.begin, stage, firsts);
        fill(&own, &costs, &part, true, picks, stage, firsts);
    }
}
