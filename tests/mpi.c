// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * mpi [SECONDS]: every rank exchanges checked data with every other, in sizes for each of MPI's
 * protocols. With SECONDS, it goes on for so long, and prints the milliseconds of each exchange.
 */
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

static void go_on(int *out, int *in, double seconds)
{
	double end = MPI_Wtime() + seconds;

	for (int words = 3, more = 1; more; words = words < MAX_WORDS / 100 ? words * 10 : 3) {
		double start = MPI_Wtime();

		exchange(out, in, words);
		more = start < end;
		MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD);
		if (!rank)
			printf("%.0f\n", 1000 * (MPI_Wtime() - start));
	}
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
	if (argc > 1)
		go_on(out, in, atof(argv[1]));
	MPI_Barrier(MPI_COMM_WORLD);
	if (!rank)
		printf("%d ranks: all data is right\n", ranks);
	return MPI_Finalize();
}
