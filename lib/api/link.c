/* Ordering a link whose linker tells of its symbols and calls, so that no first link is needed. */
#include <stdlib.h>

#include "api/profile.h"
#include "base/alloc.h"
#include "base/number.h"
#include "base/pair-map.h"
#include "binary/symbol-table.h"
#include "link/coverage.h"
#include "order/order.h"

struct profiledb_link {
	struct profiledb_context *context;
	struct profiledb_link_opts opts;
	struct binary build; /* has symbols, and no file */
	uint64_t code_end;
	size_t symbol_count; /* with those that the build ignores */
	struct map numbers;  /* from a name and an address to a symbol */
	bool ordered;

	struct names names;
	struct profile profile;
	struct graph graph;
	struct order order;
	size_t *placed;
	size_t placed_count;
	bool *is_placed; /* by number */
};

static name_id name_in_build(const struct profiledb_link *link, const char *name)
{
	return names_find(&link->build.symbol_names, name, strlen(name));
}

static size_t number_of(const struct profiledb_link *link, const struct symbol *symbol)
{
	return (size_t)*map_find(&link->numbers, name_in_build(link, symbol->name),
				 symbol->address);
}

static size_t find_targets(void *data, const struct symbol *function, const uint64_t **targets)
{
	const struct profiledb_link *link = data;

	return link->opts.find_calls(link->opts.data, number_of(link, function), targets);
}

int profiledb_link_new(struct profiledb_context *context, const struct profiledb_link_opts *opts,
		       struct profiledb_link **link)
{
	struct profiledb_link_opts known = {0};

	*link = NULL;
	API_ENTER(context);
	if (!api_import(&known, sizeof known, opts, &context->error))
		return api_leave(context);

	struct profiledb_link *made = xcalloc(1, sizeof *made);

	made->context = context;
	made->opts = known;
	made->build.find_targets = known.find_calls ? find_targets : NULL;
	made->build.linker_data = made;
	profile_init(&made->profile, &made->names);
	*link = made;
	return api_leave(context);
}

static void add_to_build(struct profiledb_link *link, const char *name, const GElf_Sym *symbol)
{
	struct binary *build = &link->build;
	struct names *names = &build->symbol_names;
	const size_t before = build->symbol_count;
	const uint64_t end = count_add(symbol->st_value, symbol->st_size ? symbol->st_size : 1);

	symbols_add(build, names_text(names, names_intern(names, name, strlen(name))), symbol);
	if (build->symbol_count == before)
		return;

	const name_id kept = name_in_build(link, build->symbols[before].name);

	*map_at(&link->numbers, kept, symbol->st_value) = link->symbol_count;
	if (end > link->code_end)
		link->code_end = end;
}

static int refuse_ordered(struct profiledb_context *context)
{
	return api_fail(context, PROFILEDB_BAD_USAGE, "the link has been ordered before");
}

int profiledb_link_add_symbol(struct profiledb_link *link, const char *name, uint64_t address,
			      uint64_t size, unsigned char info)
{
	const GElf_Sym symbol = {
		.st_info = info, .st_shndx = SHN_XINDEX, .st_value = address, .st_size = size};

	API_ENTER(link->context);
	if (link->ordered)
		return refuse_ordered(link->context);
	add_to_build(link, name, &symbol);
	link->symbol_count++;
	return api_leave(link->context);
}

static size_t name_of_symbol(const void *context, size_t index)
{
	const struct profiledb_link *link = context;

	return name_in_build(link, link->build.symbols[index].name);
}

static void place_symbol(struct profiledb_link *link, const struct symbol *symbol)
{
	const size_t number = number_of(link, symbol);

	if (!link->is_placed[number])
		link->placed[link->placed_count++] = number;
	link->is_placed[number] = true;
}

/*
 * A function that was compiled to nothing shares the address of the next section's, and either may
 * have given the pair its name. So all functions at the address are placed.
 */
static void place_with_aliases(struct profiledb_link *link, size_t index)
{
	const struct symbol *symbols = link->build.symbols;
	const uint64_t address = symbols[index].address;

	place_symbol(link, &symbols[index]);
	while (index > 0 && symbols[index - 1].address == address)
		index--;
	for (; index < link->build.symbol_count && symbols[index].address == address; index++)
		if (symbols[index].type == STT_FUNC)
			place_symbol(link, &symbols[index]);
}

/* An order names functions, and static functions may share a name. */
static void list_placed(struct profiledb_link *link)
{
	struct groups by_name;

	link->placed = xcalloc(link->symbol_count, sizeof *link->placed);
	link->is_placed = xcalloc(link->symbol_count, sizeof *link->is_placed);
	groups_init(&by_name, link->build.symbol_names.count, link->build.symbol_count,
		    name_of_symbol, link);
	for (size_t place = 0; place < link->order.count; place++) {
		const name_id name = name_in_build(link, order_name(&link->order, place));
		const struct group group =
			name == NONE ? (struct group){0} : groups_get(&by_name, name);

		for (size_t i = 0; i < group.count; i++)
			place_with_aliases(link, group.members[i]);
	}
	groups_release(&by_name);
}

int profiledb_link_order(struct profiledb_link *link, const struct profiledb_profile *profile,
			 const size_t **symbols, size_t *count)
{
	struct profiledb_context *context = link->context;

	*symbols = NULL;
	*count = 0;
	API_ENTER(context);
	if (link->ordered)
		return refuse_ordered(context);
	link->ordered = true;
	symbols_finish_below(&link->build, link->code_end);
	api_profile_copy(&link->profile, profile);
	graph_flatten(&link->graph, &link->profile);
	if (!coverage_check_fit(coverage_by_name(&link->build, &link->graph), &link->build,
				&link->graph, profile->source ? profile->source : "given",
				&context->error))
		return api_leave_as(context, PROFILEDB_STALE);
	order_init(&link->order, &link->profile, &link->build);
	list_placed(link);
	*symbols = link->placed;
	*count = link->placed_count;
	return api_leave(context);
}

void profiledb_link_free(struct profiledb_link *link)
{
	if (!link)
		return;
	free(link->placed);
	free(link->is_placed);
	order_release(&link->order);
	graph_release(&link->graph);
	profile_release(&link->profile);
	names_release(&link->names);
	map_release(&link->numbers);
	symbols_release(&link->build);
	free(link);
}
