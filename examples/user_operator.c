/* Runs the recurrence x = m * x + c, whose steps all differ, as one scan in device memory.
 * It needs the cuda or the opencl back end.
 *
 *   cc user_operator.c -lwarpsift-core && ./a.out */
#include <stdio.h>
#include <stdlib.h>

#include <warpsift/primitives.h>

#define STEP(m, c) ((uint64_t)(m) << 32 | (c))

static ws_context *ctx;

static void check(ws_status status)
{
    if (status != WS_OK) {
        fprintf(stderr, "%s\n", ws_last_error(ctx));
        exit(1);
    }
}

int main(void)
{
    ctx = ws_context_create();
    if (!ctx)
        return 1;
    if (ws_use_devices(ctx, WS_BACKEND_CUDA, NULL, 0) != WS_OK)
        check(ws_use_devices(ctx, WS_BACKEND_OPENCL, NULL, 0));
    uint64_t steps[4] = {STEP(1, 7), STEP(10, 3), STEP(2, 0), STEP(10, 5)};

    ws_queue *queue;
    void *memory;
    check(ws_queue_create(ctx, &queue));
    check(ws_allocate(queue, &memory, sizeof steps));
    check(ws_upload(queue, memory, steps, sizeof steps));

    ws_op then;
    check(ws_define_op(queue, &then, "(a >> 32) * (b >> 32) << 32 | (u32)(a * (b >> 32) + b)",
                       "(u64)1 << 32"));
    check(ws_scan(queue, memory, memory, 4, WS_U64, then, WS_INCLUSIVE));

    check(ws_download(queue, steps, memory, sizeof steps));
    ws_free(queue, memory);
    ws_queue_destroy(queue);

    /* From x = 0, the steps so far lead to their c. */
    printf("x:");
    for (int i = 0; i < 4; i++)
        printf(" %lu", (unsigned long)(uint32_t)steps[i]);
    printf("\n");
    ws_context_destroy(ctx);
    return 0;
}
