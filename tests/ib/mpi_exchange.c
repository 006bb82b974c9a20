// SPDX-License-Identifier: GPL-2.0-only
/* Ranks sum vectors of many sizes, and each checks every element. */
#include <mpi.h>
#include <stdio.h>

#define MAX_COUNT	(1 << 16)

static long mine[MAX_COUNT], sums[MAX_COUNT];

int main(int argc, char **argv)
{
	int rank, ranks, count, i;
	long checked = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);

	for (count = 1; count <= MAX_COUNT; count *= 4) {
		for (i = 0; i < count; i++)
			mine[i] = (long)(rank + 1) * (i + count);
		MPI_Allreduce(mine, sums, count, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
		for (i = 0; i < count; i++, checked++)
			if (sums[i] != (long)ranks * (ranks + 1) / 2 * (i + count))
				MPI_Abort(MPI_COMM_WORLD, 1);
	}

	printf("rank %d of %d checked %ld sums\n", rank, ranks, checked);
	return MPI_Finalize();
}
