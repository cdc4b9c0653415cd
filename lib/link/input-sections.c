#include "link/input-sections.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "profile/symbol.h"

enum {
	ENOUGH_MOVABLE = 100,
	/* Any link has immovable assembly and libraries, so it takes this ratio to blame the flags.
	 */
	IMMOVABLE_PER_MOVABLE = 10,
};

struct scan {
	struct input_sections *found;
	const struct graph *graph;
	bool by_symbol; /* the linker finds sections by the symbols in them, and not by name */
	bool *in_text;	/* for each node, whether there is a .text.NAME; NULL but for GNU ld */
};

static bool is_shared_section(const char *name)
{
	static const char *const groups[] = {"", ".hot", ".exit", ".startup", ".unlikely"};
	const char *rest = section_after_text(name);

	for (size_t i = 0; rest && i < COUNT_OF(groups); i++)
		if (equal(rest, groups[i]))
			return true;
	return false;
}

/* The compiler adds these to any link, and no package can compile them again. */
static bool is_runtime_library(const char *path)
{
	const char *name = base_name(path);

	return equal(name, "libc.a") || equal(name, "libc_nonshared.a") || equal(name, "libm.a") ||
	       after_prefix(name, "libm-2.") || equal(name, "libgcc.a") ||
	       equal(name, "libgcc_eh.a");
}

static bool is_settled(const struct input_sections *found)
{
	return found->deferred || found->movable >= ENOUGH_MOVABLE;
}

/* A clone, such as .text.startup.f.isra.0, counts for f too. */
static void note_section_kind(const struct scan *scan, const char *section)
{
	struct names *scattered = &scan->found->scattered;
	const char *rest = section_after_text(section);

	if (!rest || !*rest)
		return;

	const char *name = rest + 1, *hot = after_prefix(name, "hot.");
	const char *member = hot ? hot : after_prefix(name, "startup.");

	if (member)
		name = member;
	if (member || !after_prefix(section, ".text")) {
		names_intern(scattered, name, strlen(name));
	} else {
		const node_id node = graph_find(scan->graph, name);

		if (node != NONE)
			scan->in_text[node] = true;
	}
	if (strchr(name, '.') && name[symbol_stem_length(name)])
		names_intern(scattered, name, symbol_stem_length(name));
}

static void add_if_solitary(struct input_sections *found, const char *name)
{
	if (names_find(&found->scattered, name, strlen(name)) == NONE)
		names_intern(&found->solitary, name, strlen(name));
}

static void note_function(const struct scan *scan, const struct object *object,
			  const struct code_symbol *symbol)
{
	struct input_sections *found = scan->found;
	/* Inline functions have sections of their own whatever the flags, and so tell nothing. */
	const bool is_inline = symbol->section.sh_flags & SHF_GROUP;
	const char *section = object_section_name(object, symbol->section_index);
	const bool immovable =
		!is_inline &&
		!(scan->by_symbol && symbol->entry.st_size == symbol->section.sh_size) &&
		is_shared_section(section);
	const char *name = symbol->name;

	found->large = found->large || after_prefix(section, LARGE_SECTION_PREFIX);
	if (immovable)
		names_intern(&found->sharing, name, strlen(name));
	if (is_settled(found) || GELF_ST_TYPE(symbol->entry.st_info) != STT_FUNC ||
	    graph_find(scan->graph, name) == NONE || symbol_is_start_code(name) ||
	    is_runtime_library(object->path))
		return;
	/* No compiler flag would let code between labels move. */
	if (is_inline || names_find(&found->ranges.names, name, strlen(name)) != NONE)
		return;
	if (!immovable)
		found->movable++;
	else if (found->immovable++ == 0)
		found->example = xstrdup(object->path);
}

static void scan_object(void *context, const struct object *object)
{
	const struct scan *scan = context;
	struct input_sections *found = scan->found;
	struct code_symbol symbol;

	found->deferred = found->deferred || object->lto;
	contiguous_add_object(&found->ranges, object);
	for (size_t i = 1; scan->in_text && !found->deferred && i < object->section_count; i++)
		note_section_kind(scan, object_section_name(object, i));
	for (size_t i = 1; i < object->symbol_count; i++)
		if (object_code_symbol(object, i, &symbol))
			note_function(scan, object, &symbol);
}

void input_sections_scan(struct input_sections *found, const struct string_list *files,
			 const struct graph *graph, enum order_format format)
{
	struct scan scan = {.found = found, .graph = graph, .by_symbol = format == FORMAT_SYMBOLS};

	if (format == FORMAT_LD || format == FORMAT_LD_SCRIPT)
		scan.in_text = xcalloc(graph->node_count, sizeof *scan.in_text);
	for (size_t i = 0; i < files->count; i++)
		object_visit_file(files->items[i], scan_object, &scan);
	contiguous_finish(&found->ranges, files);
	for (node_id node = 0; scan.in_text && !found->deferred && node < graph->node_count; node++)
		if (scan.in_text[node])
			add_if_solitary(found, graph_name(graph, node));
	free(scan.in_text);
}

void input_sections_add_solitary(struct input_sections *found, const struct order *order)
{
	for (size_t i = 0; i < order->count; i++)
		add_if_solitary(found, order_name(order, i));
}

void input_sections_release(struct input_sections *found)
{
	free(found->example);
	names_release(&found->solitary);
	names_release(&found->scattered);
	names_release(&found->sharing);
	contiguous_release(&found->ranges);
}

bool input_sections_are_shared(const struct input_sections *found)
{
	return !is_settled(found) && found->immovable > found->movable * IMMOVABLE_PER_MOVABLE;
}
