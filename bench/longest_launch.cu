/* Prints, as a CUDA program exits, how many kernels it launched and how long the longest ran on the
 * GPU. It traces with CUPTI, which unlike a profiler leaves the program's timing as it is.
 *
 *   nvcc -shared -Xcompiler -fPIC longest_launch.cu -lcupti -o longest_launch.so
 *   CUDA_INJECTION64_PATH=$PWD/longest_launch.so PROGRAM ... */
#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t launches, longest_ns;

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    *bytes = 1 << 20;
    *buffer = (uint8_t *)aligned_alloc(8, *bytes);
    *most_records = 0;
}

static void CUPTIAPI read_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used_bytes)
{
    CUpti_Activity *record = NULL;
    while (cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS) {
        const CUpti_ActivityKernel4 *kernel = (const CUpti_ActivityKernel4 *)record;
        launches++;
        if (kernel->end - kernel->start > longest_ns)
            longest_ns = kernel->end - kernel->start;
    }
    free(buffer);
}

static void report(void)
{
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    fprintf(stderr, "the longest of %llu launches took %.2f ms\n", (unsigned long long)launches,
            (double)longest_ns / 1e6);
}

extern "C" int InitializeInjection(void)
{
    return cuptiActivityRegisterCallbacks(lend_buffer, read_buffer) == CUPTI_SUCCESS &&
           cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS &&
           atexit(report) == 0;
}
