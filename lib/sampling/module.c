#include "sampling/module.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "binary/debuginfo.h"
#include "sampling/remapped-code.h"

static name_id intern(struct module_cache *cache, const char *text)
{
	return names_intern(&cache->names, text, strlen(text));
}

static bool is_wanted(const struct module_cache *cache, const struct module *module)
{
	return !cache->wanted || module_matches(module->path, cache->wanted) ||
	       (module->build_id && is_same_build(module->build_id, cache->wanted_build_id));
}

/* In a pipe, the build-id can follow the mapping. */
void module_cache_expect(struct module_cache *cache, const char *path, const char *build_id)
{
	const name_id key = intern(cache, path), id = intern(cache, build_id);
	const uint64_t *position = map_find(&cache->by_key, key, NONE);
	struct module *earlier = position ? cache->modules[*position - 1] : NULL;

	by_name_set(&cache->build_ids, key, id);
	if (earlier && !earlier->tried && !earlier->build_id) {
		earlier->build_id = names_text(&cache->names, id);
		*map_at(&cache->by_key, key, id) = earlier->number + UINT64_C(1);
	}
}

static struct module *add_module(struct module_cache *cache, name_id path, name_id build_id)
{
	struct module *module = xcalloc(1, sizeof *module);

	module->cache = cache;
	module->number = (uint32_t)cache->count;
	module->path = names_text(&cache->names, path);
	module->build_id = build_id == NONE ? NULL : names_text(&cache->names, build_id);
	module->anonymous = is_anonymous_memory(module->path);
	module->counted =
		!module->anonymous && module_is_orderable(module->path) && is_wanted(cache, module);
	GROW(cache->modules, cache->capacity, cache->count + 1);
	return cache->modules[cache->count++] = module;
}

struct module *module_cache_get(struct module_cache *cache, const char *path, const char *build_id,
				const struct file_identity *identity)
{
	static const char deleted[] = " (deleted)";
	const size_t length = strlen(path) - (ends_with(path, deleted) ? strlen(deleted) : 0);
	const name_id name = names_intern(&cache->names, path, length);
	const name_id id = build_id ? intern(cache, build_id)
				    : by_name_get(&cache->build_ids, intern(cache, path));
	uint64_t *position = map_at(&cache->by_key, name, id);

	if (!*position) {
		struct module *module = add_module(cache, name, id);

		if (identity)
			module->identity = *identity;
		*position = cache->count;
	}
	return cache->modules[*position - 1];
}

struct module *module_cache_add_file(struct module_cache *cache, const char *path,
				     const struct stat *file)
{
	const name_id name = intern(cache, path);
	struct module *module = add_module(cache, name, NONE);

	module->file = *file;
	*map_at(&cache->by_inode, name, file->st_ino) = cache->count;
	return module;
}

struct module *module_cache_find_file(struct module_cache *cache, const char *path, uint64_t inode)
{
	const uint64_t *position = map_find(&cache->by_inode, intern(cache, path), inode);

	return position ? cache->modules[*position - 1] : NULL;
}

struct module_share *module_cache_shares(const struct module_cache *cache, size_t *count)
{
	struct module_share *shares = xcalloc(cache->count, sizeof *shares);

	*count = 0;
	for (size_t i = 0; i < cache->count; i++) {
		struct module *module = cache->modules[i];

		if (module->samples || module->sightings)
			shares[(*count)++] = (struct module_share){module->path, module->cost,
								   module, module->sightings};
	}
	return shares;
}

void module_cache_reset(struct module_cache *cache)
{
	for (size_t i = 0; i < cache->count; i++) {
		struct module *module = cache->modules[i];

		module->cost = module->samples = module->sightings = 0;
		address_counts_release(&module->counts);
		module->place_count = 0;
		index_release(&module->place_index);
		index_release(&module->site_index);
	}
}

void module_restart_counts(struct module *module)
{
	module->sightings += module->samples;
	module->cost = module->samples = 0;
	address_counts_release(&module->counts);
	for (size_t i = 0; i < module->place_count; i++) {
		struct place *place = &module->places[i];

		place->seen = true;
		place->last_callee = place->caller = NONE;
	}
}

void module_cache_release(struct module_cache *cache)
{
	module_cache_reset(cache);
	for (size_t i = 0; i < cache->count; i++) {
		struct module *module = cache->modules[i];

		cfi_release(&module->rules);
		binary_release(&module->binary);
		error_release(&module->failure);
		free(module->places);
		free(module->dedup.last);
		free(module);
	}
	free(cache->modules);
	map_release(&cache->by_key);
	map_release(&cache->by_inode);
	by_name_release(&cache->build_ids);
	names_release(&cache->names);
	*cache = (struct module_cache){0};
}

const struct binary *module_binary(struct module *module)
{
	if (!module->tried && module->cache->open) {
		module->cache->open(module);
	} else if (!module->tried) {
		module->tried = true;
		module->opened = module_find_binary(module);
		if (module->opened && module->counted)
			binary_find_symbols(&module->binary, module->cache->symfs);
	}
	return module->opened ? &module->binary : NULL;
}

static uint32_t find_place(const struct module *module, const struct index *index, uint64_t offset,
			   struct probe *probe)
{
	*probe = index_probe(index, hash_pair(offset, 0));
	for (uint32_t at; index_next(index, probe, &at);)
		if (module->places[at].offset == offset)
			return at;
	return NONE;
}

uint32_t module_place(struct module *module, uint64_t offset)
{
	struct probe probe;
	const uint32_t known = find_place(module, &module->place_index, offset, &probe);

	if (known != NONE)
		return known;

	const struct binary *binary = module_binary(module);
	uint64_t address;

	if (!binary || !binary_address_of_offset(binary, offset, &address))
		return NONE;

	const struct symbol *function = binary_function_at(binary, address);

	GROW(module->places, module->place_capacity, module->place_count + 1);
	module->places[module->place_count] = (struct place){
		.offset = offset,
		.address = address,
		.function = function ? (uint32_t)(function - binary->functions) : NONE,
		.last_callee = NONE,
		.direct_callee = NONE,
		.caller = NONE,
	};
	return index_insert(&module->place_index, &probe, module->place_count++);
}

uint32_t module_site(struct module *module, uint64_t offset)
{
	struct probe probe;
	uint32_t place = find_place(module, &module->site_index, offset, &probe);

	if (place == NONE && (place = module_place(module, offset)) != NONE)
		index_insert(&module->site_index, &probe, place);
	return place;
}

char *build_id_text(const unsigned char *bytes, size_t length)
{
	struct buffer text = {0};
	bool zero = true;

	for (size_t i = 0; i < length; i++) {
		buffer_printf(&text, "%02x", bytes[i]);
		zero &= !bytes[i];
	}
	if (zero)
		buffer_release(&text);
	return text.text;
}
