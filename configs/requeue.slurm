#!/bin/bash
# A job that outlasts the time limit:  sbatch requeue.slurm job.yaml
# Five minutes before the limit Slurm signals the ranks. They save a checkpoint and exit with 75, and the
# job goes back into the queue. Allow more time if a checkpoint takes longer to write. See docs/batch.md.
#SBATCH --job-name=scatter-long
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --mem=0
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

job=${1:?usage: sbatch requeue.slurm JOB.yaml}
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK

status=0
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" scatter-app run "$job" \
  --set "checkpoint.file=checkpoint-$SLURM_JOB_ID.h5" --set checkpoint.every=30min || status=$?
if ((status == 75)); then
  exec scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
