#include "import/perf-script/mappings.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "sampling/remapped-code.h"

/*
 * Has every process's mappings, for the threads and children that the text does not explain.
 * perf prints this pid, as -1, where it means no process.
 */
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

/* MMAP or MMAP2, then PID/TID: [0xSTART(0xLENGTH) @ OFFSET <BUILD-ID>]: r-xp PATH */
static void add_mapping(struct text_mappings *mappings, const char *text)
{
	struct module_cache *modules = &mappings->sampler->modules;
	struct spaces *spaces = &mappings->sampler->spaces;
	const char *tail = strstr(text, "]: ");
	char build_id[129] = "", permissions[8];
	struct mapping mapping;
	const struct mapping *part;
	uint64_t length;
	uint32_t pid;
	int path;

	if (sscanf(text,
		   "%*s %10" SCNu32 "%*[^[][%18" SCNx64 "(%18" SCNx64 ") @ %18" SCNx64
		   " <%128[0-9a-f]",
		   &pid, &mapping.start, &length, &mapping.offset, build_id) < 4 ||
	    pid == ANY_PID)
		return;
	if (!tail || sscanf(tail, "]: %7s %n", permissions, &path) != 1 || !tail[path] ||
	    !strchr(permissions, 'x'))
		return;
	if (strlen(build_id) > 2)
		module_cache_expect(modules, tail + path, build_id);
	mapping.end = mapping.start + length;
	mapping.module = module_cache_get(modules, tail + path, NULL, NULL);
	spaces_map_keeping_moved(spaces, modules, pid, mapping);
	for (uint64_t at = mapping.start;
	     (part = space_find_from(spaces_find(spaces, pid), at)) && part->start < mapping.end;) {
		at = part->end;
		add_part(mappings, &mapping, *part);
	}
}

/* The other records are COMM exec: NAME:PID/TID and FORK(PID:TID):(PARENT:TID). */
void text_mappings_add(struct text_mappings *mappings, const char *text)
{
	struct spaces *spaces = &mappings->sampler->spaces;
	uint32_t pid, parent;

	if (after_prefix(text, "MMAP ") || after_prefix(text, "MMAP2 "))
		add_mapping(mappings, text);
	else if (after_prefix(text, "COMM exec:") &&
		 sscanf(strrchr(text, ':'), ":%10" SCNu32, &pid) == 1 && pid != ANY_PID)
		spaces_exec(spaces, pid);
	else if (after_prefix(text, "FORK(") &&
		 sscanf(text, "FORK(%10" SCNu32 "%*[^)]):(%10" SCNu32, &pid, &parent) == 2 &&
		 pid != parent && pid != ANY_PID && parent != ANY_PID)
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
	const char *digits = after_prefix(module->path, "/tmp/perf-");
	uint64_t owner = pid;
	const bool owned = digits && scan_decimal(&digits, &owner);
	const struct mapping *mapping =
		owned ? NULL : space_find(spaces_find(&mappings->copies, module->number), address);

	if (!mapping)
		mapping = find_loaded(&mappings->sampler->spaces, (uint32_t)owner, address);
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
