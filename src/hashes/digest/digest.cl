/* MD5, SHA-1 or SHA-256 of messages of any lengths: each thread strides through the pieces.
 * Between the pieces of a long message, its state waits in the place of its digest.
 *
 * WORDS        in a digest, which names the algorithm
 * BLOCK        threads in a block
 * INTERLEAVE   pieces that a thread hashes at once, for as many blocks as the longest has */
#include "device/collectives.cl"
#include "hashes/batch_layout.h"
#include "hashes/digest/digest_core.h"
#include "hashes/digest/digest_layout.h"

DEVICE bool ends_message(digest_piece piece, u32 bytes_before)
{
    return bytes_before + piece.bytes == piece.message_bytes;
}

/* The host leaves rubbish after the last byte of a piece. */
DEVICE void load_block(u32 w[16], const GLOBAL u32 *text, digest_piece piece, u32 block)
{
    const i32 left = (i32)piece.bytes - (i32)(64 * block);
    const u32 mark = 0x80u << 8 * (piece.bytes % 4);
    UNROLL
    for (int i = 0; i < 16; i++) {
        u32 x = left > 4 * i ? text[piece.first_word + 16 * block + i] : 0;
        if ((u32)(left - 4 * i) < 4)
            x = (x & ((mark >> 7) - 1)) | mark;
        w[i] = digest_order(WORDS, x);
    }
    if (left < 56)
        w[digest_length_word(WORDS)] = 8 * piece.message_bytes;
}

/* Returns how many messages it finished. */
DEVICE u32 hash_pieces(GLOBAL u32 *digests, const GLOBAL digest_piece *table,
                       const GLOBAL u32 *text, u32 first, u32 count, u32 bytes_before)
{
    const int ways = INTERLEAVE;
    digest_piece piece[INTERLEAVE];
    u32 state[INTERLEAVE][8], blocks[INTERLEAVE], most = 0, finished = 0;
    EACH_WAY
    {
        const u32 index = first + way * BLOCK;
        piece[way] = table[min(index, count - 1)];
        const bool ends = ends_message(piece[way], bytes_before);
        blocks[way] = ends ? digest_padded_blocks(piece[way].bytes) : piece[way].bytes / 64;
        blocks[way] = index < count ? blocks[way] : 0;
        most = max(most, blocks[way]);
        finished += ends && index < count;
        UNROLL
        for (int i = 0; i < WORDS; i++)
            state[way][i] = bytes_before > 0 && index < count
                                ? digest_order(WORDS, digests[piece[way].place * WORDS + i])
                                : digest_start(WORDS, i);
    }
    NO_UNROLL
    for (u32 block = 0; block < most; block++) {
        u32 w[INTERLEAVE][16], keep[INTERLEAVE];
        EACH_WAY
        {
            load_block(w[way], text, piece[way], block);
            keep[way] = block < blocks[way] || ways == 1 ? 0 : ~0u;
        }
        digest_compress(state, w, keep, WORDS, ways);
    }
    EACH_WAY
    {
        UNROLL
        for (int i = 0; i < WORDS; i++)
            if (blocks[way] > 0)
                digests[piece[way].place * WORDS + i] = digest_order(WORDS, state[way][i]);
    }
    return finished;
}

KERNEL(BLOCK, 1)
void digest_pieces(GLOBAL hash_report *report, const GLOBAL digest_piece *table,
                   const GLOBAL u32 *text, u32 count, u32 bytes_before)
{
    SHARED_VARIABLE u32 block_total;
    const u32 tile = BLOCK * INTERLEAVE;
    u32 finished = 0;
    for (u32 first = block_index() * tile + thread_index(); first < count;
         first += block_count() * tile)
        finished +=
            hash_pieces((GLOBAL u32 *)(report + 1), table, text, first, count, bytes_before);
    block_add_to(&report->hashed, finished, &block_total);
}
