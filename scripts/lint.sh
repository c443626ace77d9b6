#!/usr/bin/env bash
# Formatting, static analysis and Python types. The compiler's warnings are .ci/run's to enforce.
#   lint.sh BUILD
set -euo pipefail
build=$1
files() { git ls-files --cached --others --exclude-standard "$@"; }

tools=$build/lint-tools
if [ ! -x "$tools/bin/mypy" ]; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install -q --disable-pip-version-check -r scripts/lint-requirements.txt
fi

echo "clang-format"
files '*.c' '*.h' '*.cl' '*.cu' '*.cuh' | xargs clang-format --dry-run --Werror

echo "shellcheck"
files '*.sh' '*.sbatch' .ci/run | xargs shellcheck

echo "ruff"
"$tools/bin/ruff" check -q --no-cache .
"$tools/bin/ruff" format -q --no-cache --check .

echo "mypy"
files 'bench/*.py' | xargs -r "$tools/bin/mypy" --strict --cache-dir "$build/mypy-cache"

echo "clang-tidy"
# The analyser never finishes a loop over text; at its default of 225000 steps for each function, it
# spends most of its time going round those. It is nice so that in CI it fills the tests' idle moments.
files '*.c' | xargs -P "$(nproc)" -n 4 nice -n 19 clang-tidy --quiet -p "$build" \
    --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=20000} 2> >(grep -v ' generated\.$' >&2)
