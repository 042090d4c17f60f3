#!/usr/bin/env bash
#SBATCH --job-name=braggbench-nightly
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --time=02:00:00
#
# Validates and times ports, adds the result to FOLDER/history and rebuilds FOLDER/page.html.
# Every step is taken, and the job ends with the status of the first that failed.
set -u
if [[ $# -eq 0 || $1 == -* ]]; then
  echo "usage: sbatch nightly.sbatch FOLDER [OPTIONS OF braggbench run]" >&2
  exit 2
fi
folder=$1
shift

# Load your modules, put braggbench on PATH and build your port here, each with `|| exit`.

status=0
step() {
  "$@"
  local own=$?
  if ((own != 0)); then echo "exit status $own: $*" >&2; fi
  if ((status == 0)); then status=$own; fi
}

tonight="$folder/jobs/$(date -u +%F)-${SLURM_JOB_ID:-$$}"
mkdir -p -- "$folder/history" || exit 2
step braggbench run "$@" --out "$tonight" --history "$folder/history"
step braggbench history "$folder/history"
step braggbench report "$folder/history" --out "$folder/page.html"
exit "$status"
