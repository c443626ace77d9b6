/* The first and last kernels of a scrypt round. They have no knobs, so every variant shares them.
 */
#include "hashes/nonce/nonce_report.cl"
#include "hashes/nonce/scrypt_pbkdf2_core.h"
#include "hashes/nonce/scrypt_state.cl"

/* Also fills the threads past args.count, which ROMix runs as part of its last block. */
KERNEL(SCRYPT_PBKDF2_BLOCK, 1) void scrypt_begin(GLOBAL u32 *state, nonce_args args)
{
    const u32 thread = block_index() * SCRYPT_PBKDF2_BLOCK + thread_index();
    u32 words[SCRYPT_STATE_WORDS];
    scrypt_expand(words, words + SCRYPT_WORDS, &args, args.first + thread);
    save_state(own_state(state, thread), words, SCRYPT_STATE_WORDS);
}

KERNEL(SCRYPT_PBKDF2_BLOCK, 1)
void scrypt_finish(GLOBAL nonce_report *report, GLOBAL u32 *state, nonce_args args)
{
    SHARED_VARIABLE u32 block_total;
    const u32 thread = block_index() * SCRYPT_PBKDF2_BLOCK + thread_index();
    if (thread < args.count) {
        u32 words[SCRYPT_STATE_WORDS];
        load_state(words, SCRYPT_STATE_WORDS, own_state(state, thread));
        test_nonce(report, &args, args.first + thread,
                   scrypt_top_word(words, words + SCRYPT_WORDS));
    }
    block_add_to(&report->tested, thread < args.count, &block_total);
}
