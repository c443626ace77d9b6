"""Sorts a CuPy array in place, on CuPy's stream, through ctypes.

python3 sort_cupy.py [PATH/libwarpsift-core.so]"""

import sys
from ctypes import CDLL, byref, c_char_p, c_size_t, c_uint64, c_void_p

import cupy

WS_BACKEND_CUDA, WS_F32, WS_ASCENDING = 1, 4, 0

ws = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libwarpsift-core.so")
ws.ws_context_create.restype = c_void_p
ws.ws_last_error.restype = c_char_p
ctx, queue = c_void_p(ws.ws_context_create()), c_void_p()


def check(status):
    if status != 0:
        sys.exit(ws.ws_last_error(ctx).decode())


check(ws.ws_use_devices(ctx, WS_BACKEND_CUDA, byref(c_size_t(cupy.cuda.Device().id)), c_size_t(1)))

with cupy.cuda.Stream(non_blocking=True) as stream:
    check(ws.ws_queue_create_on(ctx, byref(queue), c_void_p(stream.ptr)))
    keys = cupy.sin(cupy.arange(10_000_000, dtype=cupy.float32))
    before = keys.copy()
    check(ws.ws_sort(queue, c_void_p(keys.data.ptr), c_uint64(keys.size), WS_F32, WS_ASCENDING))
    print("equal to CuPy's sort:", bool((keys == cupy.sort(before)).all()))
    ws.ws_queue_destroy(queue)

ws.ws_context_destroy(ctx)
