#include "link/symbol-resolution.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"

/* Numbers, each of which is added once, in the order of their adding. */
struct worklist {
	bool *has;
	uint32_t *items;
	size_t count;
};

struct resolver {
	struct resolution *result;
	const struct input_objects *objects;
	struct by_name providers; /* the first lazy object to define each name */
	struct worklist taken;	  /* objects */
	struct worklist roots;	  /* names that something outside the objects needs */
	struct worklist kept;	  /* sections */
};

static struct worklist worklist_new(size_t limit)
{
	return (struct worklist){xcalloc(limit, sizeof(bool)), xcalloc(limit, sizeof(uint32_t)), 0};
}

/* Ignores NONE. */
static void worklist_add(struct worklist *list, size_t item)
{
	if (item == NONE || list->has[item])
		return;
	list->has[item] = true;
	list->items[list->count++] = (uint32_t)item;
}

static void worklist_release(struct worklist *list)
{
	free(list->has);
	free(list->items);
}

static bool is_global(const struct input_symbol *symbol)
{
	return symbol->name != NONE && GELF_ST_BIND(symbol->info) != STB_LOCAL;
}

static bool is_weak(const struct input_symbol *symbol)
{
	return GELF_ST_BIND(symbol->info) == STB_WEAK;
}

/* A name that is not defined in a taken object may still be needed from an archive. */
static void add_root(struct resolver *resolver, const char *name, bool is_needed)
{
	const name_id id = names_find(&resolver->objects->names, name, strlen(name));

	worklist_add(&resolver->roots, id);
	if (id != NONE && is_needed && resolver->result->definitions[id] == NONE)
		worklist_add(&resolver->taken, by_name_get(&resolver->providers, id));
}

/* The output exports what a shared library needs, and what it overrides there. */
static void add_roots_of_library(struct resolver *resolver, const char *path)
{
	const int descriptor = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (descriptor < 0)
		return;

	Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);

	for (Elf_Scn *table = NULL; (table = elf_nextscn(elf, table));) {
		Elf_Data *data = gelf_getshdr(table, &header) && header.sh_type == SHT_DYNSYM
					 ? elf_getdata(table, NULL)
					 : NULL;

		for (int i = 1; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

			if (name)
				add_root(resolver, name, symbol.st_shndx == SHN_UNDEF);
		}
	}
	elf_end(elf);
	close(descriptor);
}

/* A strong definition beats a weak one, and otherwise the first in the link wins. */
static void define_symbols(struct resolver *resolver, const struct input_object *object)
{
	const struct input_symbol *symbols = resolver->objects->symbols;

	for (uint32_t i = object->first_symbol; i < object->symbol_end; i++) {
		if (!is_global(&symbols[i]) || symbols[i].section == NONE)
			continue;

		uint32_t *best = &resolver->result->definitions[symbols[i].name];

		if (*best == NONE ||
		    (is_weak(&symbols[*best]) == is_weak(&symbols[i]) ? i < *best
								      : is_weak(&symbols[*best])))
			*best = i;
	}
}

static void list_providers(struct resolver *resolver)
{
	const struct input_objects *objects = resolver->objects;

	for (size_t i = 0; i < objects->count; i++) {
		const struct input_object *object = &objects->list[i];

		if (!object->lazy) {
			worklist_add(&resolver->taken, i);
			define_symbols(resolver, object);
			continue;
		}
		for (size_t j = object->first_symbol; j < object->symbol_end; j++) {
			const struct input_symbol *symbol = &objects->symbols[j];

			if (is_global(symbol) && symbol->section != NONE &&
			    by_name_get(&resolver->providers, symbol->name) == NONE)
				by_name_set(&resolver->providers, symbol->name, i);
		}
	}
}

/* Any archive may serve any object, as in lld. A link that GNU ld accepts seldom differs. */
static void take_members(struct resolver *resolver)
{
	const struct input_objects *objects = resolver->objects;

	for (size_t next = 0; next < resolver->taken.count; next++) {
		const struct input_object *object = &objects->list[resolver->taken.items[next]];

		define_symbols(resolver, object);
		for (size_t i = object->first_symbol; i < object->symbol_end; i++) {
			const struct input_symbol *symbol = &objects->symbols[i];

			if (is_global(symbol) && !is_weak(symbol) &&
			    resolver->result->definitions[symbol->name] == NONE)
				worklist_add(&resolver->taken,
					     by_name_get(&resolver->providers, symbol->name));
		}
	}
}

const struct input_symbol *resolution_find(const struct resolution *resolution, size_t symbol)
{
	const struct input_symbol *symbols = resolution->objects->symbols;

	if (is_global(&symbols[symbol]))
		symbol = resolution->definitions[symbols[symbol].name];
	return symbol == NONE || symbols[symbol].section == NONE ? NULL : &symbols[symbol];
}

/* A section in a group is kept only for a symbol that won, or when a kept section refers to it. */
static void keep_roots(struct resolver *resolver, const struct link_line *line)
{
	const struct input_objects *objects = resolver->objects;

	for (size_t i = 0; i < resolver->taken.count; i++) {
		const struct input_object *object = &objects->list[resolver->taken.items[i]];

		for (size_t j = object->first_section; j < object->section_end; j++)
			if (objects->sections[j].retained ||
			    (!line->collects_garbage && !objects->sections[j].in_group))
				worklist_add(&resolver->kept, j);
	}
	for (name_id name = 0; name < objects->names.count; name++) {
		const uint32_t symbol = resolver->result->definitions[name];

		if (symbol != NONE && (!line->collects_garbage || resolver->roots.has[name] ||
				       (line->exports && !objects->symbols[symbol].hidden)))
			worklist_add(&resolver->kept, objects->symbols[symbol].section);
	}
}

static void keep_referenced(struct resolver *resolver)
{
	const struct input_objects *objects = resolver->objects;

	for (size_t next = 0; next < resolver->kept.count; next++) {
		const struct input_section *from = &objects->sections[resolver->kept.items[next]];

		for (size_t i = 0; i < from->reference_count; i++) {
			const struct input_symbol *to = resolution_find(
				resolver->result,
				objects->references[from->first_reference + i].symbol);

			if (to)
				worklist_add(&resolver->kept, to->section);
		}
	}
}

void resolution_init(struct resolution *resolution, const struct input_objects *objects,
		     const struct link_line *line, const struct string_list *files)
{
	const size_t name_count = objects->names.count;
	struct resolver resolver = {.result = resolution,
				    .objects = objects,
				    .taken = worklist_new(objects->count),
				    .roots = worklist_new(name_count),
				    .kept = worklist_new(objects->section_count)};

	*resolution = (struct resolution){objects, xcalloc(name_count, sizeof(uint32_t)),
					  resolver.kept.has};
	for (size_t i = 0; i < name_count; i++)
		resolution->definitions[i] = NONE;
	list_providers(&resolver);
	add_root(&resolver, "_start", true);
	for (size_t i = 0; i < line->roots.count; i++)
		add_root(&resolver, line->roots.items[i], true);
	for (size_t i = 0; i < files->count; i++)
		add_roots_of_library(&resolver, files->items[i]);
	take_members(&resolver);
	keep_roots(&resolver, line);
	keep_referenced(&resolver);
	free(resolver.kept.items);
	worklist_release(&resolver.roots);
	worklist_release(&resolver.taken);
	by_name_release(&resolver.providers);
}

void resolution_release(struct resolution *resolution)
{
	free(resolution->definitions);
	free(resolution->kept);
}
