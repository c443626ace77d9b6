#!/usr/bin/env bash
# Gathers BUILD/bundle: the programs, the libraries that they need beyond the C and C++ runtimes,
# the benchmarks and the tests. The programs look for libraries in lib/, wherever the folder is.
#   bundle.sh BUILD
set -euo pipefail
build=$1
bundle=$build/bundle
rm -rf "$bundle"
mkdir -p "$bundle"/{lib,scripts,tests}

mapfile -t programs < <(find "$build" -maxdepth 1 -type f -executable ! -name 'lib*')
cp "${programs[@]}" "$bundle"
cp -r bench docs examples README.md LICENSE "$bundle"
cp tests/*.py tests/*.sh tests/pytest.ini "$bundle/tests"
cp scripts/demo.sh "$bundle/scripts"
cp scripts/bundle.mk "$bundle/Makefile"

runtimes='/(libc|libm|libdl|libpthread|libresolv|librt|libstdc\+\+|libgcc_s)\.so'
# The OpenCL loader is opened at run time, so ldd does not show it.
{
    ldd "${programs[@]}" | awk '$2 == "=>" { print $3 }'
    compgen -G '/usr/lib*/*/libOpenCL.so.1' | head -n 1 || true
} | sort -u | grep -vE "$runtimes" | xargs cp -L -t "$bundle/lib"
# Python loads it by this name.
ln -s "$(cd "$bundle" && echo lib/libwarpsift-core.so.*)" "$bundle/libwarpsift-core.so"

if ldd "$bundle/warpsift" | grep '=>' | grep -vE "$runtimes|/bundle/lib/"; then
    echo "The bundle would look for those libraries outside itself." >&2
    exit 1
fi

echo "$bundle: $(du -sh "$bundle" | cut -f1)"
