#include "order/linker-formats.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "order/sections.h"

/* Before 2.40, GNU ld tries every statement on every section. */
enum {
	OLD_LD_FUNCTIONS = 1000
};

/* A wildcard that spares GNU ld fewer bytes than this is not worth its matching. */
enum {
	BRACKETS_SPARE_BYTES = 16
};

/*
 * Compilers put a function X in .text.X, or in one of the groups of that section. In x86-64's large
 * code model clang writes .ltext instead. GNU ld leaves that between .text and the data, so moving
 * it into .text takes no code out of reach. gold makes an output section of each, and cannot.
 */
static const char *const text_sections[] = {".text", ".ltext"};
static const char *const groups[] = {"", ".hot", ".startup"};

/* gold takes time in proportion to each glob, so it gets the commonest suffixes spelled out. */
static const char *const usual_suffixes[] = {".part.0", ".isra.0", ".constprop.0",
					     ".constprop.0.isra.0", ".lto_priv.0"};

bool order_format_parse(const char *name, enum order_format *format)
{
	static const char *const names[] = {
		[FORMAT_SYMBOLS] = "symbols",	  [FORMAT_LD] = "ld",
		[FORMAT_LD_SCRIPT] = "ld-script", [FORMAT_GOLD] = "gold",
		[FORMAT_LLD_GRAPH] = "lld-graph", [FORMAT_OLD_LD_SCRIPT] = "old-ld-script",
		[FORMAT_LLD_LTEXT] = "lld-ltext",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (equal(name, names[i])) {
			*format = (enum order_format)i;
			return true;
		}
	}
	return false;
}

static void write_symbols(const struct order *order, FILE *stream)
{
	for (size_t i = 0; i < order->count; i++)
		fprintf(stream, "%s\n", order_name(order, i));
}

/*
 * Whether .text.NAME is the function's only section. It then needs one pattern, and GNU ld's time
 * grows with the bytes of its patterns.
 */
static bool is_solitary(const struct sections *sections, const char *name)
{
	return names_find(sections->solitary, name, strlen(name)) != NONE;
}

/* The index in groups to start from: an ambiguous name must not match plain .text.NAME. */
static size_t first_group(const struct section_name *section)
{
	return section->ambiguous ? 1 : 0;
}

/* The patterns are quoted, and a wildcard comes only last, where it costs GNU ld nothing. */
static void write_patterns(const struct section_name *section, const char *text, FILE *stream)
{
	for (size_t i = first_group(section); i < COUNT_OF(groups); i++) {
		if (section->parts & PART_ITSELF)
			fprintf(stream, " \"%s%s.%s\"", text, groups[i], section->name);
		if (section->parts & PART_CLONES)
			fprintf(stream, " \"%s%s.%s.*\"", text, groups[i], section->name);
	}
	if (section->parts & PART_COLD)
		fprintf(stream, " \"%s.unlikely.%s\"", text, section->name);
}

static int compare_by_name(const void *left, const void *right, void *context)
{
	const struct section_name *list = context;

	return strcmp(list[*(const uint32_t *)left].name, list[*(const uint32_t *)right].name);
}

/* For each section, the most bytes that start both its name and another's. The caller frees it. */
static size_t *count_shared_bytes(const struct sections *sections)
{
	uint32_t *sorted = xcalloc(sections->count, sizeof *sorted);
	size_t *shared = xcalloc(sections->count, sizeof *shared);

	for (size_t i = 0; i < sections->count; i++)
		sorted[i] = (uint32_t)i;
	sort_array_with(sorted, sections->count, sizeof *sorted, compare_by_name, sections->list);
	for (size_t i = 1; i < sections->count; i++) {
		const char *a = sections->list[sorted[i - 1]].name,
			   *b = sections->list[sorted[i]].name;
		size_t length = 0;

		while (a[length] && a[length] == b[length])
			length++;
		shared[sorted[i]] = length;
		if (shared[sorted[i - 1]] < length)
			shared[sorted[i - 1]] = length;
	}
	free(sorted);
	return shared;
}

/*
 * GNU ld makes a node of a tree for each byte of a pattern up to its first wildcard. Brackets
 * around one letter of a long name match the same section, and spare it the nodes for the rest.
 */
static void write_solitary(const char *name, size_t shared, FILE *stream)
{
	const size_t length = strlen(name);
	size_t at = shared + 1;

	while (at < length && (name[at] < 'a' || name[at] > 'z'))
		at++;
	if (at + BRACKETS_SPARE_BYTES < length)
		fprintf(stream, "  *( \".text.%.*s[%c]%s\" )\n", (int)at, name, name[at],
			name + at + 1);
	else
		fprintf(stream, "  *( \".text.%s\" )\n", name);
}

static void write_statements(const struct sections *sections, FILE *stream)
{
	size_t *shared = sections->solitary ? count_shared_bytes(sections) : NULL;

	for (size_t i = 0; i < sections->count; i++) {
		const struct section_name *section = &sections->list[i];

		if (shared && !section->ambiguous && section->parts != PART_COLD &&
		    is_solitary(sections, section->name)) {
			if (section->parts & PART_ITSELF)
				write_solitary(section->name, shared[i], stream);
			continue;
		}
		fputs("  *(", stream);
		for (size_t j = 0; j < COUNT_OF(text_sections); j++)
			write_patterns(section, text_sections[j], stream);
		fputs(" )\n", stream);
	}
	free(shared);
}

static void write_exact_statements(const struct sections *sections, FILE *stream)
{
	for (size_t i = 0; i < sections->count && i < OLD_LD_FUNCTIONS; i++) {
		const struct section_name *section = &sections->list[i];

		if (!(section->parts & PART_ITSELF))
			continue;
		for (size_t j = 0; j < COUNT_OF(text_sections); j++)
			for (size_t k = first_group(section); k < COUNT_OF(groups); k++)
				fprintf(stream, "  *(\"%s%s.%s\")\n", text_sections[j], groups[k],
					section->name);
	}
}

/* The script claims every text section, so that the built-in .text is left empty and vanishes. */
static void write_script(const struct sections *sections, enum order_format format, FILE *stream)
{
	fputs("SECTIONS { .text : {\n", stream);
	(format == FORMAT_LD_SCRIPT ? write_statements : write_exact_statements)(sections, stream);
	fputs("  *(.text.unlikely .text.*_unlikely .text.unlikely.*)\n"
	      "  *(.text.exit .text.exit.*)\n"
	      "  *(.text.startup .text.startup.*)\n"
	      "  *(.text.hot .text.hot.*)\n"
	      "  *(SORT(.text.sorted.*))\n"
	      "  *(.text .stub .text.* .gnu.linkonce.t.*)\n"
	      "  *(.gnu.warning)\n"
	      "  *(.glue_7t) *(.glue_7) *(.vfp11_veneer) *(.v4_bx) *(.glink) *(.sfpr)\n"
	      "} } INSERT BEFORE .text;\n",
	      stream);
}

static void write_gold(const struct sections *sections, FILE *stream)
{
	for (size_t i = 0; i < sections->count; i++) {
		const struct section_name *section = &sections->list[i];

		if (section->parts & PART_COLD)
			fprintf(stream, ".text.unlikely.%s\n", section->name);
		for (size_t j = first_group(section);
		     j < COUNT_OF(groups) && section->parts & PART_ITSELF; j++)
			fprintf(stream, ".text%s.%s\n", groups[j], section->name);
		/* Of two lines for one section gold obeys the last. */
		for (size_t j = 0; j < COUNT_OF(usual_suffixes) && section->parts & PART_CLONES;
		     j++)
			if (!sections_has(sections, section->name, usual_suffixes[j]))
				fprintf(stream, ".text.%s%s\n", section->name, usual_suffixes[j]);
	}
	/* Unlisted sections would go first, and any order file turns off gold's own grouping. */
	fputs(".text.unlikely*\n.text.exit*\n.text.startup*\n.text.hot*\n.text*\n", stream);
}

/* lld places only what is on an edge, so a function without one gets an edge to itself. */
static void write_graph(const struct order *order, FILE *stream)
{
	const struct graph *graph = &order->graph;
	const bool dynamic = graph_has_runs(graph);
	bool *listed = xcalloc(graph->node_count, sizeof *listed);
	bool *on_edge = xcalloc(graph->node_count, sizeof *on_edge);

	for (size_t i = 0; i < order->count; i++)
		listed[order->functions[i]] = !graph->nodes[order->functions[i]].facts.inlined;
	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct edge *edge = &graph->edges[i];

		if (!listed[edge->caller] || !listed[edge->callee] || (dynamic && !edge->count))
			continue;
		fprintf(stream, "%s %s %" PRIu64 "\n", graph_name(graph, edge->caller),
			graph_name(graph, edge->callee), dynamic ? edge->count : 1);
		on_edge[edge->caller] = on_edge[edge->callee] = true;
	}
	for (size_t i = 0; i < order->count; i++)
		if (listed[order->functions[i]] && !on_edge[order->functions[i]] &&
		    (graph->nodes[order->functions[i]].facts.ran || !dynamic))
			fprintf(stream, "%s %s 1\n", order_name(order, i), order_name(order, i));
	free(listed);
	free(on_edge);
}

/*
 * lld too makes an output section of each .ltext.X, and orders only within one. Unlike INSERT, this
 * leaves the place of the joined section to lld, which keeps large code out of the way of the rest.
 */
static void write_ltext_script(FILE *stream)
{
	fputs("OVERWRITE_SECTIONS { .ltext : { *(.ltext .ltext.*) } }\n", stream);
}

static void write_sections(const struct order *order, enum order_format format, FILE *stream)
{
	struct sections sections;

	sections_init(&sections, order);
	if (format == FORMAT_GOLD) {
		write_gold(&sections, stream);
	} else if (format == FORMAT_LD) {
		fputs(".text : {\n", stream);
		write_statements(&sections, stream);
		fputs("}\n", stream);
	} else {
		write_script(&sections, format, stream);
	}
	sections_release(&sections);
}

void order_write(const struct order *order, enum order_format format, FILE *stream)
{
	if (format == FORMAT_SYMBOLS)
		write_symbols(order, stream);
	else if (format == FORMAT_LLD_GRAPH)
		write_graph(order, stream);
	else if (format == FORMAT_LLD_LTEXT)
		write_ltext_script(stream);
	else
		write_sections(order, format, stream);
}
