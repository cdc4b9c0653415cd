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
	bool by_symbol;	 /* the linker finds sections by the symbols in them, and not by name */
	bool by_pattern; /* the linker is GNU ld, which is slowed by each pattern */
	struct presence *presence; /* for each node; or NULL */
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
static void note_section_kind(struct names *scattered, const char *section)
{
	const char *rest = section_after_text(section);

	if (!rest || !*rest)
		return;

	const char *name = rest + 1, *hot = after_prefix(name, "hot.");
	const char *member = hot ? hot : after_prefix(name, "startup.");

	if (member)
		name = member;
	if (member || !after_prefix(section, ".text"))
		names_intern(scattered, name, strlen(name));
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
	const bool immovable =
		!is_inline &&
		!(scan->by_symbol && symbol->entry.st_size == symbol->section.sh_size) &&
		is_shared_section(object_section_name(object, symbol->section_index));
	const char *name = symbol->name;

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

/* Names are looked up in batches, since each lookup is mostly a wait for memory. */
static void note_presence(const struct scan *scan, const struct code_symbol *symbols, size_t count)
{
	const struct graph *graph = scan->graph;
	struct name names[PREFETCH_BATCH] = {0};
	name_id guesses[PREFETCH_BATCH];

	for (size_t i = 0; i < count; i++)
		names[i] = (struct name){symbols[i].name, strlen(symbols[i].name)};
	names_guess(graph->names, names, count, guesses);
	for (size_t i = 0; i < count; i++) {
		const node_id node = guesses[i] == NONE ? NONE : graph_find(graph, names[i].text);

		if (node == NONE)
			continue;
		/* Of an inline function's copies, any may be the one that was profiled. */
		if (!scan->presence[node].found ||
		    symbols[i].entry.st_size == graph->nodes[node].facts.size)
			scan->presence[node] = (struct presence){true, symbols[i].entry.st_size};
	}
}

static void scan_sections(const struct scan *scan, const struct object *object)
{
	struct input_sections *found = scan->found;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
		const char *name =
			gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR
				? elf_strptr(object->elf, object->section_names, header.sh_name)
				: NULL;

		if (!name)
			continue;
		found->large = found->large ||
			       (header.sh_size && after_prefix(name, LARGE_SECTION_PREFIX));
		if (scan->by_pattern && !found->deferred)
			note_section_kind(&found->scattered, name);
	}
}

static void scan_object(void *context, const struct object *object)
{
	const struct scan *scan = context;
	struct input_sections *found = scan->found;
	struct code_symbol symbols[PREFETCH_BATCH];

	found->deferred = found->deferred || object->lto;
	contiguous_add_object(&found->ranges, object);
	scan_sections(scan, object);
	for (size_t next = 1; next < object->symbol_count;) {
		size_t count = 0;

		while (count < PREFETCH_BATCH && next < object->symbol_count)
			if (object_code_symbol(object, next++, &symbols[count]))
				note_function(scan, object, &symbols[count++]);
		if (scan->presence)
			note_presence(scan, symbols, count);
	}
}

void input_sections_scan(struct input_sections *found, const struct string_list *files,
			 const struct graph *graph, enum order_format format,
			 struct presence *presence)
{
	struct scan scan = {.found = found,
			    .graph = graph,
			    .by_symbol = format == FORMAT_SYMBOLS,
			    .by_pattern = format == FORMAT_LD || format == FORMAT_LD_SCRIPT,
			    .presence = presence};

	for (size_t i = 0; i < files->count; i++)
		object_visit_file(files->items[i], scan_object, &scan);
	contiguous_finish(&found->ranges, files);
	for (node_id node = 0;
	     presence && scan.by_pattern && !found->deferred && node < graph->node_count; node++)
		if (presence[node].found)
			add_if_solitary(found, graph_name(graph, node));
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
