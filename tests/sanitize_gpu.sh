#!/usr/bin/env bash
# Every kernel, with each branch of its knobs, under compute-sanitizer. Needs an NVIDIA GPU.
#   sanitize_gpu.sh WARPSIFT
set -uo pipefail
warpsift=$1
cases=(
    "factor --variant family=1"
    "factor --variant family=2,wide=1,blocks=32,block=32,tile=2,depth=15"
    "sha256d --variant blocks=1"
    "scrypt:8 --memory 3M --variant block=768,gap=1"
    "scrypt:8 --memory 2M --variant block=768,gap=3"
    "scrypt:8 --memory 1M --variant block=64,blocks=32,gap=3,park=0,readonly=1"
)

check() {
    local log
    # shellcheck disable=SC2086 # a case is several arguments
    if log=$(compute-sanitizer --tool "$1" --error-exitcode 9 "$warpsift" selftest --backend cuda $2 2>&1); then
        echo "clean   $1: $2"
    else
        printf 'FAILED  %s: %s\n%s\n' "$1" "$2" "$(head -n 30 <<<"$log")"
        return 1
    fi
}

status=0
for tool in memcheck racecheck synccheck; do
    pids=()
    for case in "${cases[@]}"; do
        check "$tool" "$case" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || status=1
    done
done
exit $status
