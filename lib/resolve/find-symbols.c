#include "resolve/find-symbols.h"

#include <stdlib.h>

#include "base/text.h"
#include "binary/debug-directories.h"
#include "binary/debuginfo.h"

enum quality {
	QUALITY_NONE,
	QUALITY_GLOBAL_SYMBOLS, /* what strip -x leaves */
	QUALITY_SYMBOLS,
	QUALITY_DWARF,
};

struct search {
	const char *build_id;
	struct binary *best;
	enum quality quality;
};

static enum quality quality_of(const struct binary *binary)
{
	if (binary->symbol_source == SYMBOLS_DYNAMIC || !binary->function_count)
		return QUALITY_NONE;
	if (!binary_has_every_symbol(binary))
		return QUALITY_GLOBAL_SYMBOLS;
	return binary->debug_path || binary_has_dwarf(binary) ? QUALITY_DWARF : QUALITY_SYMBOLS;
}

/* Takes the binary over. */
static void keep_better(struct search *search, struct binary *binary)
{
	const enum quality quality = quality_of(binary);

	if (quality <= search->quality) {
		binary_release(binary);
		return;
	}
	binary_release(search->best);
	*search->best = *binary;
	search->quality = quality;
}

/* Returns whether the search is over. */
static bool try_file(const char *path, void *context)
{
	struct search *search = context;
	struct error ignored = {0};
	struct binary binary;

	if (binary_open(&binary, path, &ignored))
		keep_better(search, &binary);
	error_release(&ignored);
	return search->quality == QUALITY_DWARF;
}

static bool try_named(struct search *search, const char *path, struct error *error)
{
	struct binary binary;

	if (!binary_open(&binary, path, error))
		return false;
	if (!binary.build_id || !equal(binary.build_id, search->build_id)) {
		error_set(error, STATUS_BAD_INPUT,
			  "%s is another build: its build-id is %s, and the profile's is %s", path,
			  binary.build_id ? binary.build_id : "missing", search->build_id);
		binary_release(&binary);
		return false;
	}
	binary_find_local_symbols(&binary, NULL);
	keep_better(search, &binary);
	return true;
}

bool find_symbols(struct binary *binary, const char *build_id, const struct symbol_places *places,
		  struct error *error)
{
	struct search search = {build_id, binary, QUALITY_NONE};

	*binary = (struct binary){0};
	if (places->binary && !try_named(&search, places->binary, error))
		return false;
	if (search.quality < QUALITY_DWARF)
		debug_directories_search(places->directories, build_id, try_file, &search);

	char *installed = search.quality < QUALITY_DWARF ? debug_file_find(build_id) : NULL;

	if (installed && file_has_build_id(installed, build_id))
		try_file(installed, &search);
	free(installed);
	binary->debug_directories = places->directories;
	if (search.quality == QUALITY_GLOBAL_SYMBOLS)
		diag_warn("%s lacks the symbols of its static functions", binary->path);
	return true;
}
