// Package slurm hands a study to Slurm: a job array with one task for each shard,
// and a job that merges the shards. Slurm does all the scheduling.
package slurm
