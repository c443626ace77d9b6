#!/usr/bin/env bash
# Runs check_jobs.py in namespaces of its own. Its Slurm has no network but a private loopback, and
# when the first process there ends, however that happens, the kernel ends all the others.
#   run.sh BUILD [pytest's options]
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if [ "$(id -u)" != 0 ]; then
    echo "Slurm's daemons need root, so this runs with sudo." >&2
    exec sudo "$here/run.sh" "$@"
fi

if [ "$1" != --inside ]; then
    isolated=(unshare --net --uts --pid --mount-proc --kill-child)
    if ! "${isolated[@]}" true; then
        echo "The private Slurm needs namespaces; in a container, that takes CAP_SYS_ADMIN." >&2
        exit 1
    fi
    # unshare ignores the gentler signals.
    "${isolated[@]}" "$here/run.sh" --inside "$@" &
    trap 'kill -KILL $!' INT TERM HUP
    wait $!
    exit
fi

PATH=$PATH:/usr/sbin:/sbin
hostname localhost
ip link set lo up
# Without an address other than 127.0.0.1, getaddrinfo denies that there is any IPv4.
ip address add 127.0.0.2/8 dev lo
# The files go with the namespaces too.
mount -t tmpfs scratch /dev/shm
# No exec: this shell reaps the daemons' orphans.
"$here/../run.sh" "$2" -n 0 "$here/check_jobs.py" --basetemp /dev/shm/tests "${@:3}"
