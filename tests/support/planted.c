/* The self-test, with a fault planted in the kernels' text on its way to the compiler.
 *
 *   planted BACKEND WORKLOAD KNOBS OLD NEW
 *
 * Exits with 0 if the self-test passed, 1 if it failed, and 2 if OLD was nowhere to be replaced. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <warpsift/warpsift.h>

#include "cli/values.h"
#include "device/context.h"

static const ws_backend_ops *real;
static const char *old_text, *new_text;
static bool was_planted;

static ws_status compile_with_fault(ws_device *dev, ws_program *program, ws_blob *binary,
                                    const char *text)
{
    ws_blob changed = {0};
    for (const char *at; (at = strstr(text, old_text)); text = at + strlen(old_text)) {
        ws_blob_printf(&changed, "%.*s%s", (int)(at - text), text, new_text);
        was_planted = true;
    }
    ws_blob_printf(&changed, "%s", text);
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
    WS_TRY(ws_search_set_variant(*search, argv[3]));
    return ws_search_selftest(*search);
}

int main(int argc, char **argv)
{
    ws_backend backend;
    if (argc != 6 || !parse_backend(&backend, argv[1]))
        return 2;
    old_text = argv[4];
    new_text = argv[5];
    /* The faulty kernel must neither come from the cache nor enter it. */
    setenv("WARPSIFT_CACHE_DIR", "/dev/null", 1);
    ws_context *ctx = ws_context_create();
    ws_search *search = NULL;
    ws_status status = test(ctx, &search, backend, argv);
    if (status != WS_OK)
        fprintf(stderr, "%s\n", ws_last_error(ctx));
    ws_search_destroy(search);
    ws_context_destroy(ctx);
    return was_planted ? status != WS_OK : 2;
}
