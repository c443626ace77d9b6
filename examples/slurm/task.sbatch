#!/usr/bin/env bash
# One shard of a search, as a task of a job array. It keeps its files in the working folder.
#   sbatch --array=0-63 task.sbatch 64 warpsift SEARCH...
# submit.sh does that, and adds the merge. Options given to sbatch win over these:
#SBATCH --job-name=warpsift
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --gres=gpu:1
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --output=task-%a.log
#SBATCH --open-mode=append
set -uo pipefail

if [[ $# -lt 3 || ! $1 =~ ^[1-9][0-9]*$ || -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "Usage: sbatch --array=0-63 task.sbatch 64 warpsift SEARCH..." >&2
    exit 2
fi

# The count is an argument because an array may be any part of the whole, as 2,5 or 0-63:2. Task N of
# N takes shard 0, so that an array from 1 to N covers them all too.
shards=$1
shift
if [ "$SLURM_ARRAY_TASK_ID" -gt "$shards" ]; then
    echo "There is no shard $SLURM_ARRAY_TASK_ID of $shards; use --array=0-$((shards - 1))." >&2
    exit 2
fi
shard=$((SLURM_ARRAY_TASK_ID % shards))
# Not SLURM_JOB_ID: for one of the tasks, that is the number of the whole array.
task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
echo "Task $task, attempt $((${SLURM_RESTART_COUNT:-0} + 1)): shard $shard/$shards on $SLURMD_NODENAME," \
    "GPU ${CUDA_VISIBLE_DEVICES:-unknown}"

# A resumed search prints its earlier finds again, so each attempt may start the output afresh.
"$@" --json --shard "$shard/$shards" --checkpoint "shard-$shard.checkpoint" >"shard-$shard.$task.json" &
search=$!

# USR1 warns of the time limit, and reaches only this shell. TERM reaches the search too, when Slurm
# pre-empts, requeues or cancels the task. Either way the shell must last until the checkpoint is saved.
warned=
trap 'warned=1; kill -USR1 "$search" 2>/dev/null' USR1
trap : TERM
# A signal ends `wait` early; the last one gives the search's own status.
while kill -0 "$search" 2>/dev/null; do wait "$search"; done
wait "$search"
status=$?

if [ -n "$warned" ] && [ "$status" = $((128 + $(kill -l USR1))) ]; then
    echo "Time is nearly up: requeueing."
    scontrol requeue "$task"
fi
exit "$status"
