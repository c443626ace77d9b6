#!/usr/bin/env bash
# One short, real search for each workload, and a sort, on the best device.
#   demo.sh WARPSIFT
set -euo pipefail
warpsift=$1
seconds=3

# How many items the first device gets through in that time.
affordable() {
    "$warpsift" bench "$1" --json -q --seconds 0.3 |
        sed -n '1s/.*"rate":\([^,]*\),.*/\1/p' |
        LC_ALL=C awk -v s="$seconds" -v most="$2" '{ n = $1 * s + 1; printf "%.0f", n < most ? n : most }'
}

expect() {
    local answer=$1 output
    shift
    output=$("$warpsift" "$@")
    echo "$output"
    grep -qw "$answer" <<<"$output" || {
        echo "The search did not find $answer." >&2
        exit 1
    }
}

nonce=2084524493
header=01000000$(printf '%064d' 0)d9ced4ed1130f7b7faad9be25323ffafa33232a17c3edf6cfd97bee6bafbdd97
header+=b9aa8e4ef0ff0f1e00000000
count=$(affordable scrypt 100000000)
echo "Searching $count nonces of Litecoin's genesis header for proofs of work:" >&2
expect "$nonce" nonce --algo scrypt --header "$header" --start $((nonce - count + 1)) --count "$count"
echo "$nonce is the nonce of the real block." >&2

# A GPU does the whole bit level in a second or two. One GHz-day a day covers 29 million k a second.
factor=180620316395899877719
k=1777608657747
reach=$(affordable factor 1000000)
reach=$((reach * 14000000 < k - 1 ? reach * 14000000 : k - 1))
echo >&2
echo "Searching for a factor of 2^50804297 - 1 between 2^67 and 2^68:" >&2
expect "$factor" factor 50804297 67 68 --k-range $((k - reach)):$((k + reach))

echo >&2
echo "Searching a Cuckaroo graph of 2^19 edges for a 42-cycle:" >&2
expect "Solution 45e9 6a59" cuckoo solve --variant cuckaroo --edge-bits 19 --header '' --start 71

seed=1234567890
count=$(affordable mtseed $((seed + 1)))
echo >&2
echo "Searching $count seeds for those whose first mt_rand() in PHP is 1328851649:" >&2
expect "$seed" mtseed 1328851649 --start $((seed - count + 1)) --count "$count"

keys() { awk 'BEGIN { for (x = 1; n++ < 200000;) printf "%d\n", x = x * 48271 % 2147483647 }'; }
echo >&2
echo "Sorting 200,000 random keys, of which the least are:" >&2
sorted=$(keys | "$warpsift" sort -q --type u32)
head -n 3 <<<"$sorted"
[ "$sorted" = "$(keys | LC_ALL=C sort -n)" ] || {
    echo "The order differs from that of sort -n." >&2
    exit 1
}

echo >&2
echo "Hashing the numbers up to a million with SHA-256, of which the last gives:" >&2
digest=$(seq -f %.0f 1000000 | "$warpsift" hash --algo sha256 | tail -n 1)
echo "$digest"
[ "$digest  -" = "$(printf 1000000 | sha256sum)" ] || {
    echo "The digest differs from that of sha256sum." >&2
    exit 1
}
