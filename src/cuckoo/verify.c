/* The plain verifier. It is written from the variants' definitions, for clarity and not for speed,
 * and shares neither hashing nor rules with the solvers, so that it cannot share their mistakes. */
#include <string.h>

#include "cuckoo/cuckoo.h"
#include "device/context.h"

#define MIN_EDGE_BITS 10

ws_status ws_cuckoo_check_puzzle(ws_error *error, const ws_cuckoo_puzzle *puzzle,
                                 unsigned most_edge_bits)
{
    if ((unsigned)puzzle->variant > WS_CUCKATOO)
        return ws_fail(error, WS_ERR_ARGUMENT, "there is no Cuckoo variant number %d",
                       (int)puzzle->variant);
    if (puzzle->edge_bits < MIN_EDGE_BITS || puzzle->edge_bits > most_edge_bits)
        return ws_fail(error, WS_ERR_ARGUMENT, "the edge bits must be from %d to %u, not %u",
                       MIN_EDGE_BITS, most_edge_bits, puzzle->edge_bits);
    const unsigned length = puzzle->cycle_length;
    if (length < 2 || length > WS_CUCKOO_MAX_CYCLE || length % 2 != 0)
        return ws_fail(error, WS_ERR_ARGUMENT,
                       "the cycle length must be even and from 2 to %d, not %u",
                       WS_CUCKOO_MAX_CYCLE, length);
    return WS_OK;
}

static u64 rotated(u64 word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

static void mix(u64 v[4], unsigned rounds, unsigned turn)
{
    for (unsigned i = 0; i < rounds; i++) {
        v[0] += v[1];
        v[1] = rotated(v[1], 13) ^ v[0];
        v[2] += v[3];
        v[3] = rotated(v[3], 16) ^ v[2];
        v[0] = rotated(v[0], 32) + v[3];
        v[3] = rotated(v[3], turn) ^ v[0];
        v[2] += v[1];
        v[1] = rotated(v[1], 17) ^ v[2];
        v[2] = rotated(v[2], 32);
    }
}

/* SipHash-2-4 of one word, without the standard's constants and length. The state moves on. */
static u64 absorb(u64 v[4], u64 word, unsigned turn)
{
    v[3] ^= word;
    mix(v, 2, turn);
    v[0] ^= word;
    v[2] ^= 0xff;
    mix(v, 4, turn);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

static void hash_each_end(u64 ends[CHAIN_EDGES][2], ws_cuckoo_variant variant, const u64 keys[4],
                          u64 first)
{
    for (u64 i = 0; i < CHAIN_EDGES; i++)
        for (u64 side = 0; side < 2; side++) {
            u64 state[4] = {keys[0], keys[1], keys[2], keys[3]};
            const u64 hash = absorb(state, 2 * (first + i) + side, 21);
            ends[i][side] = variant == WS_CUCKOO_AE ? rotated(hash, 17) : hash;
        }
}

static void hash_chain(u64 ends[CHAIN_EDGES][2], ws_cuckoo_variant variant, const u64 keys[4],
                       u64 first)
{
    u64 state[4] = {keys[0], keys[1], keys[2], keys[3]}, words[CHAIN_EDGES];
    for (u64 i = 0; i < CHAIN_EDGES; i++)
        words[i] = absorb(state, first + i, variant == WS_CUCKAROOD ? 25 : 21);
    const bool takes_all_later = variant == WS_CUCKAROOM || variant == WS_CUCKAROOZ;
    for (size_t i = CHAIN_EDGES - 1; i-- > 0;)
        words[i] ^= words[takes_all_later ? i + 1 : CHAIN_EDGES - 1];
    for (size_t i = 0; i < CHAIN_EDGES; i++) {
        ends[i][0] = words[i];
        ends[i][1] = words[i] >> 32;
    }
}

void ws_cuckoo_plain_ends(u64 ends[CHAIN_EDGES][2], const ws_cuckoo_puzzle *puzzle,
                          const u64 keys[4], u64 first)
{
    const ws_cuckoo_variant variant = puzzle->variant;
    if (variant == WS_CUCKOO || variant == WS_CUCKOO_AE || variant == WS_CUCKATOO)
        hash_each_end(ends, variant, keys, first);
    else
        hash_chain(ends, variant, keys, first);
    const unsigned bits = puzzle->edge_bits - (variant == WS_CUCKAROOD) + (variant == WS_CUCKAROOZ);
    for (size_t i = 0; i < CHAIN_EDGES; i++)
        for (size_t side = 0; side < 2; side++)
            ends[i][side] &= UINT64_MAX >> (64 - bits);
}

/* Edge i has the ends 2i, its u, and 2i + 1, its v. Each step below gives a refusal, or NULL. */
typedef struct proof {
    ws_cuckoo_variant variant;
    size_t count;
    const u64 *edges;
    u64 nodes[2 * WS_CUCKOO_MAX_CYCLE];
} proof;

static const char *hash_edges(proof *p, const ws_cuckoo_puzzle *puzzle, const u64 keys[4])
{
    size_t with_parity[2] = {0};
    for (size_t i = 0; i < p->count; i++) {
        const u64 edge = p->edges[i];
        if (p->variant == WS_CUCKAROOD && ++with_parity[edge % 2] > p->count / 2)
            return "edges not balanced";
        if (edge >> puzzle->edge_bits != 0)
            return "edge too big";
        if (i > 0 && edge <= p->edges[i - 1])
            return "edges not ascending";
        u64 ends[CHAIN_EDGES][2];
        ws_cuckoo_plain_ends(ends, puzzle, keys, edge - edge % CHAIN_EDGES);
        memcpy(&p->nodes[2 * i], ends[edge % CHAIN_EDGES], sizeof ends[0]);
    }
    return NULL;
}

static const char *pair_off(const proof *p)
{
    u64 xors[2] = {0};
    for (size_t end = 0; end < 2 * p->count; end++)
        xors[end % 2] ^= p->nodes[end];
    /* Each pair of twins leaves a 1. */
    const u64 left = p->variant == WS_CUCKATOO ? p->count / 2 % 2 : 0;
    const bool match = p->variant == WS_CUCKAROOM || p->variant == WS_CUCKAROOZ
                           ? xors[0] == xors[1]
                           : xors[0] == left && xors[1] == left;
    return match ? NULL : "endpoints don't match up";
}

static bool is_way_on(const proof *p, size_t end, size_t other)
{
    const u64 a = p->nodes[end], b = p->nodes[other];
    const bool same_side = end % 2 == other % 2;
    switch (p->variant) {
    case WS_CUCKATOO:
        return same_side && a / 2 == b / 2;
    case WS_CUCKAROOD:
        return same_side && a == b && p->edges[end / 2] % 2 != p->edges[other / 2] % 2;
    case WS_CUCKAROOM:
        return !same_side && a == b;
    case WS_CUCKAROOZ:
        return a == b;
    default:
        return same_side && a == b;
    }
}

/* From an end, over the edge that meets it, to that edge's far end. */
static const char *step(const proof *p, size_t *end)
{
    size_t ways = 0, next = 0;
    for (size_t other = 0; other < 2 * p->count; other++)
        if (other != *end && is_way_on(p, *end, other) && ways++ == 0)
            next = other;
    /* Cuckaroom takes the first way. It can then never take the other, and so fails later. */
    if (ways > 1 && p->variant != WS_CUCKAROOM)
        return "branch in cycle";
    if (ways == 0 || (p->variant == WS_CUCKATOO && p->nodes[next] == p->nodes[*end]))
        return "cycle dead ends";
    *end = next ^ 1;
    return NULL;
}

static const char *walk(const proof *p)
{
    size_t start = p->variant == WS_CUCKAROOM ? 1 : 0;
    while (p->variant == WS_CUCKAROOD && p->edges[start / 2] % 2 != 0)
        start += 2;
    size_t end = start;
    for (size_t steps = 1; steps <= p->count; steps++) {
        const char *refusal = step(p, &end);
        if (refusal)
            return refusal;
        if (end == start)
            return steps == p->count ? NULL : "cycle too short";
    }
    return "branch in cycle"; /* it has come round to some edge other than its first */
}

ws_status ws_cuckoo_check_proof(ws_error *error, const ws_cuckoo_puzzle *puzzle, const u64 keys[4],
                                const u64 *edges, size_t count)
{
    proof p = {puzzle->variant, count, edges};
    const char *refusal = count != puzzle->cycle_length ? "wrong cycle length" : NULL;
    if (!refusal)
        refusal = hash_edges(&p, puzzle, keys);
    if (!refusal)
        refusal = pair_off(&p);
    if (!refusal)
        refusal = walk(&p);
    return refusal ? ws_fail(error, WS_ERR_CHECK, "%s", refusal) : WS_OK;
}

ws_status ws_cuckoo_verify(ws_context *ctx, const ws_cuckoo_puzzle *puzzle, const uint64_t keys[4],
                           const uint64_t *edges, size_t count)
{
    WS_TRY(ws_cuckoo_check_puzzle(&ctx->error, puzzle, WS_CUCKOO_MAX_PROOF_BITS));
    return ws_cuckoo_check_proof(&ctx->error, puzzle, keys, edges, count);
}
