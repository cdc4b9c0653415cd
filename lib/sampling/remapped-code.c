#include "sampling/remapped-code.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

enum {
	/* The smallest huge page in common use. The others are multiples of it. */
	HUGE_PAGE = 2 << 20
};

/* hugetlbfs can be mounted anywhere: these are the usual place, and libhugetlbfs's files. */
static bool is_hugetlb(const char *path)
{
	return after_prefix(path, "/anon_hugepage") || after_prefix(path, "/dev/hugepages") ||
	       strstr(path, "/hugetlbfs/") || after_prefix(base_name(path), "libhugetlbfs.tmp.");
}

bool is_anonymous_memory(const char *path)
{
	return after_prefix(path, "//anon") || after_prefix(path, "[anon") ||
	       after_prefix(path, "/memfd:") || after_prefix(path, "/dev/zero") ||
	       after_prefix(path, "/SYSV") || is_hugetlb(path) ||
	       (after_prefix(path, "/tmp/perf-") && ends_with(path, ".map"));
}

static bool is_file(const struct mapping *mapping)
{
	return mapping && !mapping->module->anonymous && module_is_orderable(mapping->module->path);
}

static bool is_anonymous(const struct mapping *mapping)
{
	return mapping && mapping->module->anonymous;
}

static bool is_whole_huge_pages(const struct mapping *mapping)
{
	return (mapping->start | mapping->end) % HUGE_PAGE == 0;
}

static bool contains(const struct mapping *outer, const struct mapping *inner, uint64_t margin)
{
	return (inner->start >= outer->start || outer->start - inner->start <= margin) &&
	       (inner->end <= outer->end || inner->end - outer->end <= margin);
}

/* A program is never unloaded. A library is moved to get huge pages, so never in small parts. */
static bool was_moved(const struct space *space, const struct mapping *code,
		      const struct mapping *memory)
{
	if (is_file(code) && code->module == space->program)
		return true;
	/* Other code has already taken a part of this library's addresses. */
	if (!is_file(code) || is_anonymous(space_find(space, code->start - 1)) ||
	    is_anonymous(space_find(space, code->end)))
		return false;
	if (is_whole_huge_pages(memory))
		return contains(code, memory, is_hugetlb(memory->module->path) ? HUGE_PAGE - 1 : 0);
	return memory->start == code->start && memory->end == code->end &&
	       memory->end - memory->start >= HUGE_PAGE;
}

static struct module *module_over(struct module_cache *modules, struct module *library)
{
	char *name = xasprintf("//anon over %s", library->path);
	struct module *module = module_cache_get(modules, name, NULL, NULL);

	module->covered = library;
	free(name);
	return module;
}

/* The memory as a continuation of the code, before it or after it. */
static struct mapping continued(const struct mapping *code, const struct mapping *memory)
{
	return (struct mapping){memory->start, memory->end,
				code->offset + memory->start - code->start, code->module};
}

/*
 * Of a process that moved its code before the recording, only what is left of the file's mapping
 * is reported. Huge pages that adjoin it lie where more of that file belongs.
 */
static void map_anonymous(struct spaces *spaces, struct module_cache *modules, uint32_t pid,
			  struct mapping memory)
{
	const struct space *space = spaces_find(spaces, pid);
	const struct mapping *old = space_find_from(space, memory.start);
	const struct mapping *before = space_find(space, memory.start - 1);
	struct mapping rest = memory;

	if (!old || old->start >= memory.end) {
		if (is_file(before) && is_whole_huge_pages(&memory))
			rest = continued(before, &memory);
	} else if (contains(old, &memory, 0) && old->module->covered) {
		return;
	} else if (contains(old, &memory, 0) && is_file(old) && !was_moved(space, old, &memory)) {
		rest.module = module_over(modules, old->module);
		spaces_map(spaces, pid, rest);
		return;
	}
	for (uint64_t at = memory.start;
	     (old = space_find_from(spaces_find(spaces, pid), at)) && old->start < memory.end;) {
		at = old->end;
		if (!was_moved(spaces_find(spaces, pid), old, &memory))
			continue;
		spaces_map(spaces, pid,
			   (struct mapping){rest.start, old->start, rest.offset, rest.module});
		rest.offset += at - rest.start;
		rest.start = at;
	}
	spaces_map(spaces, pid, rest);
}

static void map_file(struct spaces *spaces, uint32_t pid, struct mapping code)
{
	const struct space *space = spaces_find(spaces, pid);
	const struct mapping *before = space_find(space, code.start - 1);

	if (is_anonymous(before) && before->end == code.start && is_whole_huge_pages(before) &&
	    code.offset >= before->end - before->start)
		spaces_map(spaces, pid, continued(&code, before));
	spaces_map(spaces, pid, code);
}

void spaces_map_keeping_moved(struct spaces *spaces, struct module_cache *modules, uint32_t pid,
			      struct mapping mapping)
{
	if (is_anonymous(&mapping))
		map_anonymous(spaces, modules, pid, mapping);
	else if (is_file(&mapping))
		map_file(spaces, pid, mapping);
	else
		spaces_map(spaces, pid, mapping);
}
