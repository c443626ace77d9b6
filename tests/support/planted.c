/* The self-test, with a fault planted in the kernels' text on its way to the compiler.
 *
 *   planted BACKEND WORKLOAD KNOBS OLD NEW [OLD NEW ...]
 *
 * Exits with 0 if the self-test passed, 1 if it failed, and 2 if an OLD was nowhere to be replaced.
 * PLANTED_MEMORY stands for --memory. A Cuckoo workload is named as cuckaroo19. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <warpsift/warpsift.h>

#include "cli/values.h"
#include "hashing/params.h"
#include "plant.h"

static uint64_t memory_bytes;

static ws_status create(ws_context *ctx, ws_search **search, const char *workload)
{
    const size_t letters = strcspn(workload, "0123456789");
    ws_cuckoo_puzzle puzzle = {WS_CUCKOO, (unsigned)strtoul(workload + letters, NULL, 10), 2};
    for (const char *name; (name = ws_cuckoo_variant_name(puzzle.variant)); puzzle.variant++)
        if (strlen(name) == letters && strncmp(name, workload, letters) == 0)
            return ws_cuckoo_search_create(ctx, search, &puzzle, NULL, NULL);
    for (ws_hash_algorithm hash = WS_MD5; hash <= WS_SHA256; hash++)
        if (strncmp(workload, "stamp:", 6) == 0 && strcmp(workload + 6, ws_hash_name(hash)) == 0)
            return ws_stamp_search_create(ctx, search, hash, NULL, NULL);
    ws_hash_params params;
    if (strncmp(workload, "hash:", 5) == 0 && parse_hash_name(&params, workload + 5))
        return ws_hash_search_create(ctx, search, &params);
    if (strcmp(workload, "mtseed") == 0)
        return ws_mtseed_search_create(ctx, search, NULL, NULL);
    return strcmp(workload, "factor") == 0
               ? ws_factor_search_create(ctx, search, NULL, NULL)
               : ws_nonce_search_create(ctx, search, workload, NULL, NULL);
}

static ws_status test(ws_context *ctx, ws_search **search, ws_backend backend, char **argv)
{
    WS_TRY(plant(ctx, backend, argv + 4));
    WS_TRY(create(ctx, search, argv[2]));
    ws_search_set_memory_limit(*search, memory_bytes);
    WS_TRY(ws_search_set_variant(*search, argv[3]));
    return ws_search_selftest(*search);
}

int main(int argc, char **argv)
{
    ws_backend backend;
    if (argc < 6 || argc % 2 || argc > 4 + 2 * MAX_CHANGES || !parse_backend(&backend, argv[1]) ||
        !parse_size(&memory_bytes, "PLANTED_MEMORY", getenv("PLANTED_MEMORY")))
        return 2;
    ws_context *ctx = ws_context_create();
    ws_search *search = NULL;
    ws_status status = test(ctx, &search, backend, argv);
    if (status != WS_OK)
        fprintf(stderr, "%s\n", ws_last_error(ctx));
    ws_search_destroy(search);
    ws_context_destroy(ctx);
    return unplanted ? 2 : status != WS_OK;
}
