/* The self-test, with a fault planted in the kernels' text on its way to the compiler.
 *
 *   planted BACKEND WORKLOAD KNOBS OLD NEW [OLD NEW ...]
 *
 * Exits with 0 if the self-test passed, 1 if it failed, and 2 if an OLD was nowhere to be replaced.
 * PLANTED_MEMORY stands for --memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <warpsift/warpsift.h>

#include "cli/values.h"
#include "device/context.h"

#define MAX_CHANGES 8

static const ws_backend_ops *real;
static char **changes; /* OLD, NEW, OLD, NEW ... NULL */
static uint64_t memory_bytes;
static unsigned unplanted; /* a bit for each */

static ws_blob replace(const char *text, size_t change)
{
    const char *old_text = changes[2 * change], *new_text = changes[2 * change + 1];
    ws_blob changed = {0};
    for (const char *at; (at = strstr(text, old_text)); text = at + strlen(old_text)) {
        ws_blob_printf(&changed, "%.*s%s", (int)(at - text), text, new_text);
        unplanted &= ~(1u << change);
    }
    ws_blob_printf(&changed, "%s", text);
    return changed;
}

static ws_status compile_with_fault(ws_device *dev, ws_program *program, ws_blob *binary,
                                    const char *text)
{
    ws_blob changed = replace(text, 0);
    for (size_t i = 1; changes[2 * i]; i++) {
        ws_blob before = changed;
        changed = replace(ws_blob_text(&before), i);
        ws_blob_free(&before);
    }
    ws_status status = real->compile(dev, program, binary, ws_blob_text(&changed));
    ws_blob_free(&changed);
    return status;
}

static ws_status test(ws_context *ctx, ws_search **search, ws_backend backend, char **argv)
{
    static ws_backend_ops faulty;
    WS_TRY(ws_use_devices(ctx, backend, &(size_t){0}, 1));
    ws_device *dev = ctx->chosen.devices[0];
    real = dev->ops;
    faulty = *real;
    faulty.compile = compile_with_fault;
    dev->ops = &faulty;
    WS_TRY(strcmp(argv[2], "factor") == 0
               ? ws_factor_search_create(ctx, search, NULL, NULL)
               : ws_nonce_search_create(ctx, search, argv[2], NULL, NULL));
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
    changes = argv + 4;
    unplanted = (1u << (argc - 4) / 2) - 1;
    /* The faulty kernel must neither come from the cache nor enter it. */
    setenv("WARPSIFT_CACHE_DIR", "/dev/null", 1);
    ws_context *ctx = ws_context_create();
    ws_search *search = NULL;
    ws_status status = test(ctx, &search, backend, argv);
    if (status != WS_OK)
        fprintf(stderr, "%s\n", ws_last_error(ctx));
    ws_search_destroy(search);
    ws_context_destroy(ctx);
    return unplanted ? 2 : status != WS_OK;
}
