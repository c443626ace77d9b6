/* The device calls that need no more than passing to the back end. */
#include "device/backend.h"

static ws_status open_device(ws_device *dev, void *const *stream)
{
    if (dev->state)
        return WS_OK;
    WS_TRY(ws_fault_arm(&dev->error, &dev->fault, dev->info.id));
    ws_status status = dev->ops->open(dev, stream);
    if (status != WS_OK)
        ws_device_close(dev);
    return status;
}

ws_status ws_device_open(ws_device *dev)
{
    return open_device(dev, NULL);
}

ws_status ws_device_open_on(ws_device *dev, void *stream)
{
    return open_device(dev, &stream);
}

void ws_device_close(ws_device *dev)
{
    if (dev->state)
        dev->ops->close(dev);
    dev->state = NULL;
}

void ws_device_duplicate(ws_device *copy, const ws_device *dev)
{
    *copy = *dev;
    copy->state = NULL;
}

u64 ws_device_free_bytes(ws_device *dev)
{
    return dev->ops->free_bytes(dev);
}

ws_status ws_buffer_create(ws_device *dev, ws_buffer *buffer, size_t bytes)
{
    *buffer = (ws_buffer){.bytes = bytes};
    ws_status status = WS_ERR_MEMORY;
    if (bytes <= dev->max_buffer_bytes && !ws_fault_denies(&dev->fault, bytes))
        status = dev->ops->allocate(dev, buffer);
    if (status != WS_OK)
        ws_buffer_free(dev, buffer);
    if (status == WS_ERR_MEMORY)
        return ws_fail(&dev->error, status, "could not allocate %.1f MiB; is the device in use?",
                       (double)bytes / WS_MIB);
    return status;
}

ws_status ws_buffer_create_mirrored(ws_device *dev, ws_buffer *buffer, size_t bytes)
{
    WS_TRY(ws_buffer_create(dev, buffer, bytes));
    ws_status status = dev->ops->allocate_mirror(dev, buffer);
    if (status != WS_OK)
        ws_buffer_free(dev, buffer);
    return status;
}

void ws_buffer_free(ws_device *dev, ws_buffer *buffer)
{
    if (buffer->bytes)
        dev->ops->release(dev, buffer);
    *buffer = (ws_buffer){0};
}

ws_status ws_buffer_zero(ws_device *dev, ws_buffer *buffer, size_t bytes)
{
    return dev->ops->zero(dev, buffer, bytes);
}

ws_status ws_buffer_upload(ws_device *dev, ws_buffer *buffer, size_t bytes)
{
    return dev->ops->upload(dev, buffer->memory.object, buffer->mirror, bytes);
}

ws_status ws_buffer_download(ws_device *dev, ws_buffer *buffer, size_t bytes)
{
    WS_TRY(dev->ops->download(dev, buffer->mirror, buffer->memory.object, 0, bytes));
    if (!ws_fault_strikes(&dev->fault))
        return WS_OK;
    WS_TRY(ws_device_finish(dev));
    return ws_fault_apply(&dev->error, &dev->fault, buffer->mirror, bytes);
}

ws_status ws_memory_write(ws_device *dev, void *memory, const void *from, size_t bytes)
{
    if (bytes > 0)
        WS_TRY(dev->ops->upload(dev, memory, from, bytes));
    return ws_device_finish(dev);
}

ws_status ws_memory_read(ws_device *dev, void *to, const void *memory, size_t offset, size_t bytes)
{
    if (bytes > 0)
        WS_TRY(dev->ops->download(dev, to, memory, offset, bytes));
    return ws_device_finish(dev);
}

ws_status ws_memory_copy(ws_device *dev, void *to, const void *from, size_t bytes)
{
    return bytes > 0 ? dev->ops->copy(dev, to, from, bytes) : WS_OK;
}

ws_status ws_fence_set(ws_device *dev, ws_fence *fence)
{
    return dev->ops->set_fence(dev, fence);
}

ws_status ws_fence_wait(ws_device *dev, ws_fence *fence)
{
    ws_status status = fence->object ? dev->ops->wait_fence(dev, fence) : WS_OK;
    fence->object = NULL;
    ws_fault_delay(&dev->fault);
    return status;
}

ws_status ws_device_finish(ws_device *dev)
{
    ws_fence fence = {0};
    WS_TRY(ws_fence_set(dev, &fence));
    return ws_fence_wait(dev, &fence);
}

ws_status ws_check_block(ws_device *dev, u32 block_threads)
{
    if (block_threads <= dev->max_block)
        return WS_OK;
    return ws_fail(&dev->error, WS_ERR_ARGUMENT, "block is %u, but this device allows at most %u",
                   block_threads, dev->max_block);
}

ws_status ws_kernel_limit_shared(ws_device *dev, void *kernel, u32 unit_bytes)
{
    return dev->ops->limit_shared ? dev->ops->limit_shared(dev, kernel, unit_bytes) : WS_OK;
}

ws_status ws_launch_kernel(ws_device *dev, const ws_launch *launch)
{
    return dev->ops->launch(dev, launch);
}

ws_status ws_run_tasks(ws_device *dev, ws_task *run, void *work, u64 count, u32 threads)
{
    return dev->ops->run_tasks(dev, run, work, count, threads);
}
