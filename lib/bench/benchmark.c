#include "bench/benchmark.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "bench/mapped-files.h"
#include "bench/page-cache.h"

double *benchmark_values(const struct benchmark *benchmark, size_t contender,
			 enum cache_state state, enum quantity quantity)
{
	return benchmark->values + ((contender * CACHE_STATES + state) * QUANTITIES + quantity) *
					   benchmark->options.runs;
}

/* A forked child does not count shared memory in its RSS until it touches it; the heap it would. */
static void allocate_values(struct benchmark *benchmark)
{
	const size_t round_bytes =
		benchmark->options.commands.count * CACHE_STATES * QUANTITIES * sizeof(double);
	void *memory = MAP_FAILED;

	if (!__builtin_mul_overflow(round_bytes, benchmark->options.runs, &benchmark->value_bytes))
		memory = mmap(NULL, benchmark->value_bytes, PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		out_of_memory();
	benchmark->values = memory;
}

/* If one command needs a shell then all get one, so that none has an advantage. */
static void make_contenders(struct benchmark *benchmark)
{
	const struct benchmark_options *options = &benchmark->options;
	char *const *commands = options->commands.items;
	bool through_shell = false;

	benchmark->contenders = xcalloc(options->commands.count, sizeof *benchmark->contenders);
	for (size_t i = 0; i < options->commands.count; i++)
		through_shell |= text_needs_shell(commands[i]);
	for (size_t i = 0; i < options->commands.count; i++) {
		struct invocation *command = &benchmark->contenders[i].command;
		struct invocation *preparation = &benchmark->contenders[i].preparation;

		command->name = i < options->names.count ? options->names.items[i] : commands[i];
		command->shows_errors = preparation->shows_errors = options->shows_errors;
		invocation_parse(command, commands[i], through_shell);
		if (options->preparations.count) {
			preparation->name =
				options->preparations.items[i % options->preparations.count];
			invocation_parse(preparation, preparation->name, true);
		}
	}
}

static bool prepare(const struct contender *contender, struct error *error)
{
	double ignored[QUANTITIES];

	return !contender->preparation.words.count ||
	       invocation_run(&contender->preparation, ignored, error);
}

/* Sorts the command's files into those that can be evicted and the rest, and evicts the first. */
static bool find_files(const struct benchmark_options *options, struct contender *contender,
		       struct error *error)
{
	struct string_list files = {0};
	bool ok = true;

	if (options->files.count)
		string_list_append(&files, &options->files);
	else if (!options->skips[CACHE_COLD])
		ok = prepare(contender, error) &&
		     find_mapped_files(&contender->command, &files, error);
	for (size_t i = 0; ok && i < files.count; i++)
		string_list_add(page_cache_try_evict(files.items[i]) ? &contender->evicted
								     : &contender->resident,
				files.items[i]);
	if (ok && !options->skips[CACHE_COLD] && !contender->evicted.count)
		diag_warn("no file of '%s' could be evicted, so its cold runs are warm; the files "
			  "are in use, or on a file system in memory",
			  contender->command.name);
	string_list_release(&files);
	return ok;
}

static bool run_once(struct benchmark *benchmark, size_t at, enum cache_state state,
		     double values[QUANTITIES], struct error *error)
{
	const struct contender *contender = &benchmark->contenders[at];

	if (!prepare(contender, error))
		return false;
	for (size_t i = 0; state == CACHE_COLD && i < contender->evicted.count; i++)
		page_cache_evict(contender->evicted.items[i]);
	return invocation_run(&contender->command, values, error);
}

/* A new random order in each round makes drift and position favour neither command. */
static void shuffle(size_t *turns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const size_t other = (size_t)random() % (i + 1);

		turns[i] = turns[other];
		turns[other] = i;
	}
}

static bool run_rounds(struct benchmark *benchmark, enum cache_state state, bool measured,
		       struct error *error)
{
	const struct benchmark_options *options = &benchmark->options;
	const size_t count = options->commands.count;
	const size_t rounds = measured ? options->runs : options->warmup;
	const char *stage = !measured ? "warming up" : state == CACHE_COLD ? "cold" : "warm";
	size_t *turns = xcalloc(count, sizeof *turns);
	double values[QUANTITIES];
	bool ok = true;

	for (size_t round = 0; ok && round < rounds; round++) {
		if (options->progress)
			options->progress(stage, round + 1, rounds);
		shuffle(turns, count);
		for (size_t i = 0; ok && i < count; i++) {
			ok = run_once(benchmark, turns[i], state, values, error);
			for (enum quantity each = 0; ok && measured && each < QUANTITIES; each++)
				benchmark_values(benchmark, turns[i], state, each)[round] =
					values[each];
		}
	}
	free(turns);
	return ok;
}

bool benchmark_run(struct benchmark *benchmark, struct error *error)
{
	const struct benchmark_options *options = &benchmark->options;

	srandom((unsigned)time(NULL) ^ (unsigned)getpid() << 8);
	make_contenders(benchmark);
	allocate_values(benchmark);
	for (size_t i = 0; i < options->commands.count; i++)
		if (!find_files(options, &benchmark->contenders[i], error))
			return false;
	if (!run_rounds(benchmark, CACHE_WARM, false, error))
		return false;
	for (enum cache_state state = 0; state < CACHE_STATES; state++)
		if (!options->skips[state] && !run_rounds(benchmark, state, true, error))
			return false;
	return true;
}

void benchmark_release(struct benchmark *benchmark)
{
	for (size_t i = 0; benchmark->contenders && i < benchmark->options.commands.count; i++) {
		struct contender *contender = &benchmark->contenders[i];

		string_list_release(&contender->command.words);
		string_list_release(&contender->preparation.words);
		string_list_release(&contender->evicted);
		string_list_release(&contender->resident);
	}
	free(benchmark->contenders);
	if (benchmark->values)
		munmap(benchmark->values, benchmark->value_bytes);
	string_list_release(&benchmark->options.commands);
	string_list_release(&benchmark->options.names);
	string_list_release(&benchmark->options.preparations);
	string_list_release(&benchmark->options.files);
}
