#!/bin/bash
# One job on several nodes:  sbatch multi-node.slurm job.yaml
# The ranks share the reading, and divide a large grid among them. See docs/batch.md.
#SBATCH --job-name=scatter
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --mem=0
#SBATCH --time=01:00:00
set -euo pipefail

job=${1:?usage: sbatch multi-node.slurm JOB.yaml}
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK

# If srun cannot start your MPI, add --mpi=pmix (Open MPI) or --mpi=pmi2 (MPICH).
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" scatter-app run "$job"
