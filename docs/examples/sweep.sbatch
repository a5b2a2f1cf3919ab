#!/bin/sh
# One sweep as a Slurm job array:
#   sbatch --array=0-99 sweep.sbatch scene.json --random cloth.ks=500:5000 --count 100000 --out data/
# Give --time, --mem and --output as your cluster wants them.
#SBATCH --job-name=clothsim
#SBATCH --requeue
#SBATCH --open-mode=append

# With exec, the program gets Slurm's SIGTERM, and writes its checkpoints. A task that is requeued,
# or submitted again, goes on from them.
exec clothsim-batch sweep --shard slurm --resume "$@"
