// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Every rank exchanges checked data with every other, in sizes for each of MPI's protocols. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_WORDS	300000

static int rank, ranks;

static int word(int from, int to, int place)
{
	return from << 28 | to << 24 | place;
}

static void check(int ok, const char *what)
{
	if (ok)
		return;
	fprintf(stderr, "rank %d: wrong data after %s\n", rank, what);
	MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void exchange(int *out, int *in, int words)
{
	for (int i = 0; i < ranks * words; i++)
		out[i] = word(rank, i / words, i % words + words);
	MPI_Alltoall(out, words, MPI_INT, in, words, MPI_INT, MPI_COMM_WORLD);
	for (int i = 0; i < ranks * words; i++)
		check(in[i] == word(i / words, rank, i % words + words), "an all-to-all");

	for (int i = 0; i < words; i++)
		out[i] = rank + i;
	MPI_Allreduce(out, in, words, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	for (int i = 0; i < words; i++)
		check(in[i] == ranks * i + ranks * (ranks - 1) / 2, "a reduction");
}

int main(int argc, char **argv)
{
	int *out, *in;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	out = calloc(ranks * MAX_WORDS, sizeof(*out));
	in = calloc(ranks * MAX_WORDS, sizeof(*in));
	if (!out || !in)
		return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);

	for (int words = 3; words <= MAX_WORDS; words *= 10)
		exchange(out, in, words);
	MPI_Barrier(MPI_COMM_WORLD);
	if (!rank)
		printf("%d ranks: all data is right\n", ranks);
	return MPI_Finalize();
}
