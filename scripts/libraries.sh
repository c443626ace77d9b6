# Shared by bundle.sh and tarball.sh, whose folders carry the libraries that they need.
# shellcheck shell=bash

runtimes='/(libc|libm|libdl|libpthread|libresolv|librt|libstdc\+\+|libgcc_s)\.so'

# Lists what these programs and libraries load, beyond the C and C++ runtimes.
needed_libraries() {
    {
        ldd "$@" | awk '$2 == "=>" { sub(/.* => /, ""); sub(/ \(0x[0-9a-f]*\)$/, ""); print }'
        # The OpenCL loader is opened at run time, so ldd does not show it.
        compgen -G '/usr/lib*/*/libOpenCL.so.1' | head -n 1 || true
    } | sort -u | grep -vE "$runtimes"
}

# require_inside FOLDER PROGRAM...: fails if they would load any of those from elsewhere.
require_inside() {
    local folder
    folder=$(realpath "$1")
    if ldd "${@:2}" | grep '=>' | grep -vE "$runtimes" | grep -vF "=> $folder/"; then
        echo "$1 would look for those libraries outside itself." >&2
        return 1
    fi
}
