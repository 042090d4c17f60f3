#!/usr/bin/env bash
#SBATCH --job-name=braggbench-campaign
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --time=00:30:00
#SBATCH --requeue
#
# A campaign on nodes with 4 NVIDIA GPUs and 64 cores: one rank for each GPU.
# Submitted again, or requeued, it goes on from the images that FOLDER holds.
set -u
if [[ $# -eq 0 || $1 == -* ]]; then
  echo "usage: sbatch campaign-nvidia.sbatch FOLDER [OPTIONS OF braggbench campaign]" >&2
  exit 2
fi
folder=$1
shift

# Load your MPI and put braggbench on PATH here, each with `|| exit`.
# If srun's default does not suit that MPI, also export SLURM_MPI_TYPE=pmix or the like.

# No rank sends from a GPU. With this on, as Cray's GPU modules leave it, MPI_Init aborts in a
# program that is not linked to Cray's GTL library.
export MPICH_GPU_SUPPORT_ENABLED=0

# srun does not inherit --cpus-per-task in every release. Later options replace earlier ones.
exec srun --kill-on-bad-exit=1 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
  braggbench campaign --case exafel-campaign --images 100000 --port cuda:mixed --out "$folder" "$@"
