#include "import/perf-script/mappings.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "sampling/remapped-code.h"

/* Has every process's mappings, for the threads and children that the text does not explain. */
#define ANY_PID UINT32_MAX

/* Notes a part of what the process now has where it mapped the printed memory. */
static void add_part(struct text_mappings *mappings, const struct mapping *printed,
		     struct mapping part)
{
	uint64_t *code_end = map_at(&mappings->code_ends, part.module->number, 0);
	const uint64_t shift = printed->offset - printed->start;

	spaces_map(&mappings->sampler->spaces, ANY_PID, part);
	if (*code_end < part.offset + part.end - part.start)
		*code_end = part.offset + part.end - part.start;
	if (!mappings->wanted && mappings->sampler->modules.wanted && part.module->counted)
		mappings->wanted = part.module;
	if (part.module == printed->module)
		return;
	if (part.start < printed->start) {
		part.offset += printed->start - part.start;
		part.start = printed->start;
	}
	part.start += shift;
	part.end = (part.end < printed->end ? part.end : printed->end) + shift;
	spaces_map(&mappings->copies, printed->module->number, part);
}

static void add_mapping(struct text_mappings *mappings, const struct printed_mapping *printed)
{
	struct module_cache *modules = &mappings->sampler->modules;
	struct spaces *spaces = &mappings->sampler->spaces;

	if (slice_length(printed->build_id) > 2) {
		char *build_id = xstrndup(printed->build_id.start, slice_length(printed->build_id));

		module_cache_expect(modules, printed->path, build_id);
		free(build_id);
	}

	const struct mapping mapping = {printed->start, printed->start + printed->length,
					printed->offset,
					module_cache_get(modules, printed->path, NULL, NULL)};
	const struct mapping *part;

	spaces_map_keeping_moved(spaces, modules, printed->pid, mapping);
	for (uint64_t at = mapping.start;
	     (part = space_find_from(spaces_find(spaces, printed->pid), at)) &&
	     part->start < mapping.end;) {
		at = part->end;
		add_part(mappings, &mapping, *part);
	}
}

/* The number that follows the first such mark. */
static bool pid_after(const char *text, const char *mark, uint32_t *pid)
{
	const char *at = strstr(text, mark);
	uint64_t value = 0;
	const bool found = at && (at += strlen(mark), scan_decimal(&at, &value));

	*pid = (uint32_t)value;
	return found;
}

/* The other records are COMM exec: NAME:PID/TID and FORK(PID:TID):(PARENT:TID). */
void text_mappings_add(struct text_mappings *mappings, const char *text)
{
	struct spaces *spaces = &mappings->sampler->spaces;
	struct printed_mapping printed;
	uint32_t pid, parent;

	if (parse_mapping(text, &printed))
		add_mapping(mappings, &printed);
	else if (after_prefix(text, "COMM exec:") && pid_after(strrchr(text, ':'), ":", &pid))
		spaces_exec(spaces, pid);
	else if (after_prefix(text, "FORK(") && pid_after(text, "(", &pid) &&
		 pid_after(text, "):(", &parent) && pid != parent)
		spaces_fork(spaces, parent, pid);
}

bool text_mappings_reach(const struct text_mappings *mappings, const struct module *module,
			 uint64_t offset)
{
	const uint64_t *code_end = map_find(&mappings->code_ends, module->number, 0);

	return code_end && offset < *code_end;
}

static const struct mapping *find_loaded(const struct spaces *spaces, uint32_t pid,
					 uint64_t address)
{
	const struct mapping *own = space_find(spaces_find(spaces, pid), address);

	return own ? own : space_find(spaces_find(spaces, ANY_PID), address);
}

/* perf calls most such memory /tmp/perf-PID.map. In the rest, a chain can have offsets. */
static const struct mapping *find_moved(const struct text_mappings *mappings, uint32_t pid,
					uint64_t address, const struct module *module)
{
	uint32_t owner;
	const bool owned = pid_after(module->path, "/tmp/perf-", &owner);
	const struct mapping *mapping =
		owned ? NULL : space_find(spaces_find(&mappings->copies, module->number), address);

	if (!mapping)
		mapping = find_loaded(&mappings->sampler->spaces, owned ? owner : pid, address);
	return mapping && (!mapping->module->anonymous || mapping->module->covered) ? mapping
										    : NULL;
}

const struct mapping *text_mappings_find(const struct text_mappings *mappings, uint32_t pid,
					 uint64_t address, const struct module *module,
					 enum origin origin)
{
	if (module && module->anonymous)
		return find_moved(mappings, pid, address, module);

	const struct mapping *mapping = find_loaded(&mappings->sampler->spaces, pid, address);

	if (!mapping || (module && module != mapping->module))
		return NULL;
	/* Some releases of perf print a chain's addresses as loaded, and others as offsets. */
	return origin == ORIGIN_CHAIN && !mapping->module->anonymous &&
			       text_mappings_reach(mappings, mapping->module, address)
		       ? NULL
		       : mapping;
}

void text_mappings_release(struct text_mappings *mappings)
{
	map_release(&mappings->code_ends);
	spaces_release(&mappings->copies);
}
