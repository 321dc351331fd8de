#!/bin/sh
# A batch job as a Slurm array, and a last task that finishes it. Run it on a login node. Options after the
# count go to sbatch, such as --cpus-per-task=8 --mem=4G --time=2:00:00.
#
#     slurm.sh JOB.json SHARDS [OPTION]...
set -eu
VOXELIZER_JOB=$(realpath "$1")
VOXELIZER_SHARDS=$2
export VOXELIZER_JOB VOXELIZER_SHARDS
shift 2

# The count is not the array's own, so that a further option --array=5 repeats one shard.
array=$(sbatch --parsable --job-name=voxelizer --array="0-$((VOXELIZER_SHARDS - 1))" "$@" <<'TASK'
#!/bin/sh
exec voxelizer batch "$VOXELIZER_JOB" --shard "$SLURM_ARRAY_TASK_ID/$VOXELIZER_SHARDS" \
    ${SLURM_CPUS_PER_TASK:+--threads "$SLURM_CPUS_PER_TASK"}
TASK
)
# Also after a shard has failed, since this names what is missing.
sbatch --job-name=voxelizer-finish --dependency="afterany:${array%%;*}" "$@" <<'TASK'
#!/bin/sh
exec voxelizer batch "$VOXELIZER_JOB" --finish
TASK
