/*
 * usage: measure [-n ROUNDS] [-e] [-c] [-p] [-b PLACE] LABEL COMMAND [LABEL COMMAND]...
 *
 * Runs the commands once to warm up, then in random order in each round, without their output.
 * A command goes through sh only if it has characters that need one.
 *
 *	-e	first evict each command's program from the page cache
 *	-c	do that before every run
 *	-p	stay on one core
 *	-b	also compare with the command at this place, counted from 1
 *
 * Prints a line for each, with tabs between: the label; the medians of wall seconds, CPU seconds
 * and peak RSS in KiB; the median of the rounds' ratios of wall time to the first command's, and
 * the ends of its 95% interval; with -b, three more such columns.
 */
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct command {
	const char *label;
	char **words;
	double *wall, *cpu, *memory;
};

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		err(1, "calloc");
	return memory;
}

static char **split(char *text)
{
	static char shell[] = "sh", flag[] = "-c";
	char **words = allocate(strlen(text) + 4, sizeof *words), **word = words;

	if (strpbrk(text, "|&;<>()$`\\\"'*?[\n")) {
		words[0] = shell;
		words[1] = flag;
		words[2] = text;
		return words;
	}
	for (*word = strtok(text, " \t"); *word; *word = strtok(NULL, " \t"))
		word++;
	return words;
}

static void evict(const char *path)
{
	const int fd = open(path, O_RDONLY);

	if (fd < 0 || fsync(fd) != 0 || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) != 0)
		err(1, "cannot evict %s", path);
	close(fd);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void run(struct command *command, size_t round)
{
	const double start = now();
	const pid_t child = fork();
	struct rusage usage;
	int status;

	if (child == 0) {
		if (freopen("/dev/null", "w", stdout))
			execvp(command->words[0], command->words);
		err(127, "%s", command->words[0]);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
		errx(1, "%s failed", command->label);
	command->wall[round] = now() - start;
	command->cpu[round] = seconds(usage.ru_utime) + seconds(usage.ru_stime);
	command->memory[round] = (double)usage.ru_maxrss;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* The values over any divisors, sorted, for the caller to free. */
static double *ranked(const double *values, const double *divisors, size_t count)
{
	double *result = allocate(count, sizeof *result);

	for (size_t i = 0; i < count; i++)
		result[i] = divisors ? values[i] / divisors[i] : values[i];
	qsort(result, count, sizeof *result, compare);
	return result;
}

static double middle(const double *sorted, size_t count)
{
	return (sorted[count / 2] + sorted[(count - 1) / 2]) / 2;
}

static void print_median(const double *values, size_t count, int decimals)
{
	double *sorted = ranked(values, NULL, count);

	printf("\t%.*f", decimals, middle(sorted, count));
	free(sorted);
}

/* The interval is the sign test's, which assumes nothing about the noise. */
static void print_ratio(const double *values, const double *divisors, size_t count)
{
	double *sorted = ranked(values, divisors, count);
	const double rank = floor(((double)count + 1) / 2 - 0.98 * sqrt((double)count));
	const size_t low = rank > 1 ? (size_t)rank - 1 : 0;

	printf("\t%.4f\t%.4f\t%.4f", middle(sorted, count), sorted[low], sorted[count - 1 - low]);
	free(sorted);
}

static void stay_on_this_core(void)
{
	cpu_set_t cores;

	CPU_ZERO(&cores);
	CPU_SET((size_t)sched_getcpu(), &cores);
	if (sched_setaffinity(0, sizeof cores, &cores) != 0)
		err(1, "sched_setaffinity");
}

static void run_rounds(struct command *commands, size_t count, size_t rounds, bool cold)
{
	size_t *turns = allocate(count, sizeof *turns);

	for (size_t round = 0; round < rounds; round++) {
		for (size_t i = 0; i < count; i++) {
			const size_t other = (size_t)random() % (i + 1);

			turns[i] = turns[other];
			turns[other] = i;
		}
		for (size_t i = 0; i < count; i++) {
			if (cold)
				evict(commands[turns[i]].words[0]);
			run(&commands[turns[i]], round);
		}
	}
	free(turns);
}

int main(int argc, char **argv)
{
	size_t rounds = 5, other = 0;
	bool evicted = false, cold = false;

	for (int option; (option = getopt(argc, argv, "+n:ecpb:")) != -1;) {
		if (option == 'n')
			rounds = strtoul(optarg, NULL, 10);
		else if (option == 'b')
			other = strtoul(optarg, NULL, 10);
		else if (option == 'p')
			stay_on_this_core();
		else if (option == '?')
			return 2;
		evicted |= option == 'e';
		cold |= option == 'c';
	}

	const size_t count = (size_t)(argc - optind) / 2;

	if (!rounds || !count || other > count || (argc - optind) % 2)
		errx(2, "usage: measure [-n ROUNDS] [-ecp] [-b PLACE] LABEL COMMAND...");

	struct command *commands = allocate(count, sizeof *commands);

	for (size_t i = 0; i < count; i++, optind += 2) {
		double *samples = allocate(3 * rounds, sizeof *samples);

		commands[i] = (struct command){argv[optind], split(argv[optind + 1]), samples,
					       samples + rounds, samples + 2 * rounds};
		if (evicted)
			evict(commands[i].words[0]);
		run(&commands[i], 0);
	}
	run_rounds(commands, count, rounds, cold);
	for (size_t i = 0; i < count; i++) {
		fputs(commands[i].label, stdout);
		print_median(commands[i].wall, rounds, 5);
		print_median(commands[i].cpu, rounds, 5);
		print_median(commands[i].memory, rounds, 0);
		print_ratio(commands[i].wall, commands[0].wall, rounds);
		if (other)
			print_ratio(commands[i].wall, commands[other - 1].wall, rounds);
		putchar('\n');
	}
	return 0;
}
