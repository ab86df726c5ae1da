#!/bin/bash
# One job as an array of shards, followed by their merge. Run this script itself, not through sbatch:
#   bash array.slurm job.yaml result.h5 16
# Each shard holds the whole grid, so the grid must fit one node. See docs/batch.md.
#SBATCH --job-name=scatter-array
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=00:30:00
set -euo pipefail

usage="usage: bash array.slurm JOB.yaml OUTPUT.h5 SHARDS"
job=${1:?$usage}
output=${2:?$usage}
shards=${3:?$usage}

case ${4:-submit} in
  submit)
    array=$(sbatch --parsable --array="0-$((shards - 1))" "$0" "$job" "$output" "$shards" shard)
    sbatch --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes "$0" "$job" "$output" "$shards" merge
    ;;
  shard)
    scatter-app run "$job" --set "output=$output" --shard "$SLURM_ARRAY_TASK_ID/$shards"
    ;;
  merge)
    scatter-app merge -o "$output" "${output%.h5}".*-of-"$shards".h5
    ;;
esac
