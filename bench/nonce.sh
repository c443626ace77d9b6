#!/usr/bin/env bash
# The nonce figures of docs/performance.md, in one run of about a minute and a half.
#   nonce.sh WARPSIFT [MINERD]
# MINERD is a cpuminer binary, timed offline on the same processor.
set -euo pipefail
warpsift=$1
minerd=${2:-}
WARPSIFT_CACHE_DIR=$(mktemp -d)
export WARPSIFT_CACHE_DIR
trap 'rm -rf "$WARPSIFT_CACHE_DIR"' EXIT
TIMEFORMAT='  took %2R s'

show() {
    echo "warpsift $*"
    "$warpsift" "$@" 2>&1 | sed 's/^/  /'
}
has_gpu() { "$warpsift" devices --json --backend "$1" 2>/dev/null | grep -q '"gpu":true'; }

"$warpsift" devices
if has_gpu cuda; then
    show bench --backend cuda
    time show tune scrypt --backend cuda
    show bench scrypt --backend cuda
    show bench scrypt --backend cuda --lookup-gap 4
    echo "Start-up with a warm cache: the driver alone, then up to the end of the self-test"
    time "$warpsift" nonce -q --backend cuda --algo sha256d --count 0 --header "$(printf '%0144d' 0)ffff001d00000000"
    time "$warpsift" selftest -q scrypt --backend cuda >/dev/null
fi
if has_gpu opencl; then
    show bench --backend opencl
    show bench scrypt --backend opencl --lookup-gap 4
fi

show bench --backend cpu --threads 1
if [ -n "$minerd" ]; then
    echo "cpuminer, scrypt, one thread"
    { timeout 7 "$minerd" --benchmark --threads 1 2>&1 || true; } | tail -n 1
fi
