#!/usr/bin/env bash
# Merges the shards in the working folder. result.txt appears only if it is the whole result;
# otherwise the job fails, and merge.log says which tasks to run again.
#   sbatch --dependency=afterany:ARRAY merge.sbatch 64 warpsift
#SBATCH --job-name=warpsift-merge
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --output=merge.log
#SBATCH --open-mode=truncate
set -eo pipefail # no -u: before 4.4, bash takes an empty array for an unset one
shards=$1 program=$2

shopt -s nullglob
outputs=(shard-*.json)
draft=result.txt.$SLURM_JOB_ID
trap 'rm -f "$draft"' EXIT
"$program" merge --shards "$shards" "${outputs[@]}" >"$draft"
mv "$draft" result.txt
