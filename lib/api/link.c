/* Ordering a link whose linker tells of its symbols and calls, so that no first link is needed. */
#include <stdlib.h>

#include "api/profile.h"
#include "base/alloc.h"
#include "base/number.h"
#include "binary/symbol-table.h"
#include "link/coverage.h"
#include "order/order.h"

struct profiledb_link {
	struct profiledb_context *context;
	struct profiledb_link_opts opts;
	struct binary build; /* has symbols, and no file */
	uint64_t code_end;
	/* For each symbol added, its name among the build's without a version; NONE if ignored. */
	name_id *symbol_names;
	size_t symbol_count, symbol_capacity;
	struct map numbers; /* from a name and an address to a symbol */
	bool ordered;

	struct names names;
	struct profile profile;
	struct graph graph;
	struct order order;
	size_t *placed;
	size_t placed_count;
};

static name_id name_in_build(const struct profiledb_link *link, const char *name)
{
	return names_find(&link->build.symbol_names, name, strlen(name));
}

static size_t find_targets(void *data, const struct symbol *function, const uint64_t **targets)
{
	const struct profiledb_link *link = data;
	const uint64_t *number =
		map_find(&link->numbers, name_in_build(link, function->name), function->address);

	return link->opts.find_calls(link->opts.data, (size_t)*number, targets);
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

static name_id add_to_build(struct profiledb_link *link, const char *name, const GElf_Sym *symbol)
{
	struct binary *build = &link->build;
	struct names *names = &build->symbol_names;
	const size_t before = build->symbol_count;
	const uint64_t end = count_add(symbol->st_value, symbol->st_size ? symbol->st_size : 1);

	symbols_add(build, names_text(names, names_intern(names, name, strlen(name))), symbol);
	if (build->symbol_count == before)
		return NONE;

	const name_id kept = name_in_build(link, build->symbols[before].name);

	*map_at(&link->numbers, kept, symbol->st_value) = link->symbol_count;
	if (end > link->code_end)
		link->code_end = end;
	return kept;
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
	GROW(link->symbol_names, link->symbol_capacity, link->symbol_count + 1);
	link->symbol_names[link->symbol_count] = add_to_build(link, name, &symbol);
	link->symbol_count++;
	return api_leave(link->context);
}

/* Ignored symbols make up the last group. */
static size_t group_of(const void *context, size_t symbol)
{
	const struct profiledb_link *link = context;
	const name_id name = link->symbol_names[symbol];

	return name == NONE ? link->build.symbol_names.count : name;
}

/* An order names functions, and static functions may share a name. */
static void list_placed(struct profiledb_link *link)
{
	struct groups by_name;

	link->placed = xcalloc(link->symbol_count, sizeof *link->placed);
	groups_init(&by_name, link->build.symbol_names.count + 1, link->symbol_count, group_of,
		    link);
	for (size_t place = 0; place < link->order.count; place++) {
		const name_id name = name_in_build(link, order_name(&link->order, place));
		const struct group group =
			name == NONE ? (struct group){0} : groups_get(&by_name, name);

		for (size_t i = 0; i < group.count; i++)
			link->placed[link->placed_count++] = group.members[i];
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
	order_release(&link->order);
	graph_release(&link->graph);
	profile_release(&link->profile);
	names_release(&link->names);
	map_release(&link->numbers);
	free(link->symbol_names);
	symbols_release(&link->build);
	free(link);
}
