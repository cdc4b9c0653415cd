#include "order/sections.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "profile/symbol.h"

/* What follows one of the words at the start of the text, if that is nothing or a dot; or NULL. */
static const char *after_word(const char *text, const char *const *words)
{
	for (; *words; words++) {
		const char *rest = after_prefix(text, *words);

		if (rest && (!*rest || *rest == '.'))
			return rest;
	}
	return NULL;
}

/* .text.hot is a whole group and .text.hot.f is f's, but .text.hot.part.0 is a clone of hot. */
static bool is_ambiguous(const char *name)
{
	static const char *const groups[] = {"eh",	"exit",	   "hot",      "sorted", "split",
					     "startup", "unknown", "unlikely", NULL};
	static const char *const clones[] = {".constprop", ".isra", ".llvm",
					     ".lto_priv",  ".part", NULL};
	const char *suffix = after_word(name, groups);
	const char *number = suffix ? after_word(suffix, clones) : NULL;

	return suffix && !(number && *number && is_digit(number[1]));
}

static void append(struct sections *sections, const char *text, size_t length, unsigned parts)
{
	const char *name =
		names_text(&sections->names, names_intern(&sections->names, text, length));

	GROW(sections->list, sections->capacity, sections->count + 1);
	sections->list[sections->count++] = (struct section_name){name, parts, is_ambiguous(name)};
}

static void add(struct sections *sections, const char *text, size_t length, unsigned parts)
{
	if (names_find(&sections->names, text, length) == NONE)
		append(sections, text, length, parts);
}

/* f.cold lies in .text.unlikely.f. Its name is interned with the NUL, to differ from f's entry. */
static void add_cold_part(struct sections *sections, const char *name)
{
	const size_t length = (size_t)(strstr(name, ".cold") - name);
	char *owner = xstrndup(name, length);

	if (length && names_find(&sections->names, owner, length + 1) == NONE)
		append(sections, owner, length + 1, PART_COLD);
	free(owner);
}

/* Profilers may name a constructor C1 or a destructor D1, which are aliases in C2's section. */
static void add_base_object_spelling(struct sections *sections, const struct graph *graph,
				     const char *name)
{
	const char *at = after_prefix(name, "_Z") ? name : "";

	while ((at = strpbrk(at, "CD")) && !(at[1] == '1' && at[2] && strchr("EIB", at[2])))
		at++;
	if (!at)
		return;

	char *other = xstrdup(name);

	other[at + 1 - name] = '2';

	const node_id node = graph_find(graph, other);

	if (node == NONE || !graph->nodes[node].facts.ran)
		add(sections, other, strlen(other), PART_ITSELF);
	free(other);
}

/* gcc's local alias of an exported function is no clone, and shares its section. */
static size_t section_length(const char *name)
{
	return strlen(name) - (ends_with(name + 1, ".localalias") ? strlen(".localalias") : 0);
}

/* If the symbol is an alias that the graph lacks, its function's node; else node_count. */
static size_t owner_of(const struct graph *graph, const struct binary *build,
		       const struct symbol *symbol)
{
	const struct symbol *function = binary_function_at(build, symbol->address);
	const bool is_alias = function && function->address == symbol->address &&
			      function->name != symbol->name && symbol->type == STT_FUNC &&
			      !symbol_is_variant(symbol->name, function->name) &&
			      !ends_with(symbol->name, ".localalias") &&
			      symbol_is_linkable(symbol->name) &&
			      graph_find(graph, symbol->name) == NONE;
	const node_id node = is_alias ? graph_find(graph, function->name) : NONE;

	return node == NONE ? graph->node_count : node;
}

static size_t element_of(const void *array, size_t position)
{
	return ((const size_t *)array)[position];
}

/*
 * The order's names, each followed by the aliases that the source or the linker's folding gave that
 * function. GNU ld and gold find a function only by the name in its section's name, and the build
 * does not tell which that is.
 */
static const char **list_symbols(const struct order *order, size_t *listed)
{
	const struct binary *build = order->build;
	const size_t count = build ? build->symbol_count : 0;
	const char **symbols = xcalloc(order->count + count, sizeof *symbols);
	size_t *owners = xcalloc(count, sizeof *owners);
	struct groups by_owner;

	for (size_t i = 0; i < count; i++)
		owners[i] = owner_of(&order->graph, build, &build->symbols[i]);
	groups_init(&by_owner, order->graph.node_count + 1, count, element_of, owners);
	*listed = 0;
	for (size_t place = 0; place < order->count; place++) {
		const struct group group = groups_get(&by_owner, order->functions[place]);

		symbols[(*listed)++] = order_name(order, place);
		for (size_t i = 0; build && i < group.count; i++)
			symbols[(*listed)++] = build->symbols[group.members[i]].name;
	}
	groups_release(&by_owner);
	free(owners);
	return symbols;
}

/*
 * The build being linked may give clones other suffixes than the profiled one did. A function
 * that alone bears its stem brings all its clones along; where several do, each has its own place,
 * and any further clones come last.
 */
void sections_init(struct sections *sections, const struct order *order)
{
	size_t count;
	const char **symbols = list_symbols(order, &count);
	uint32_t *stem_counts = xcalloc(count, sizeof *stem_counts);
	name_id *stem_ids = xcalloc(count, sizeof *stem_ids);
	struct names stems = {0};

	*sections = (struct sections){.solitary = order->solitary};
	for (size_t i = 0; i < count; i++) {
		stem_ids[i] = names_intern(&stems, symbols[i], symbol_stem_length(symbols[i]));
		stem_counts[stem_ids[i]] += !symbol_is_cold_part(symbols[i]);
	}
	for (size_t i = 0; i < count; i++) {
		const char *name = symbols[i];
		const struct name stem = stems.entries[stem_ids[i]];

		if (symbol_is_cold_part(name)) {
			add_cold_part(sections, name);
			continue;
		}
		if (stem_counts[stem_ids[i]] == 1)
			add(sections, stem.text, stem.length, PART_ITSELF | PART_CLONES);
		add(sections, name, section_length(name), PART_ITSELF);
		add_base_object_spelling(sections, &order->graph, name);
	}
	for (name_id id = 0; id < stems.count; id++) {
		const struct name stem = stems.entries[id];

		if (stem_counts[id] < 2)
			continue;
		add(sections, stem.text, stem.length, PART_ITSELF);
		append(sections, stem.text, stem.length, PART_CLONES);
	}
	names_release(&stems);
	free(stem_ids);
	free(stem_counts);
	free(symbols);
}

bool sections_has(const struct sections *sections, const char *name, const char *suffix)
{
	char *whole = xasprintf("%s%s", name, suffix);
	const bool found = names_find(&sections->names, whole, strlen(whole)) != NONE;

	free(whole);
	return found;
}

void sections_release(struct sections *sections)
{
	free(sections->list);
	names_release(&sections->names);
}
