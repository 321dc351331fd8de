#!/bin/sh
# A batch job in shards with GNU parallel. Options after the count go to parallel, such as
# --sshloginfile hosts --workdir . for machines that share a file system.
#
#     parallel.sh JOB.json SHARDS [OPTION]...
set -u
job=$1
shards=$2
shift 2

seq 0 $((shards - 1)) | parallel --quote "$@" voxelizer batch "$job" --shard "{}/$shards"
# Also after a shard has failed, since this names what is missing.
exec voxelizer batch "$job" --finish
