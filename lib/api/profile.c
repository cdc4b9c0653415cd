/* Building a profile and walking it. */
#include "api/profile.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "import/common/function-facts.h"
#include "profile/fields.h"

struct profiledb_profile *api_profile_new(struct profiledb_context *context)
{
	struct profiledb_profile *profile = xcalloc(1, sizeof *profile);

	profile->context = context;
	profile_init(&profile->profile, &profile->names);
	return profile;
}

struct profiledb_profile *api_profile_detach(struct profiledb_profile **owner)
{
	struct profiledb_profile *profile = *owner;

	*owner = NULL;
	return profile;
}

static name_id copy_name(struct profile *copy, const struct profile *from, name_id name)
{
	if (name == NONE)
		return NONE;
	return names_intern(copy->names, names_text(from->names, name),
			    from->names->entries[name].length);
}

void api_profile_copy(struct profile *copy, const struct profiledb_profile *original)
{
	const struct profile *from = &original->profile;

	meta_release(&copy->meta);
	meta_update(&copy->meta, &from->meta);
	GROW(copy->frames, copy->frame_capacity, from->frame_count);
	GROW(copy->records, copy->record_capacity, from->record_count);
	for (size_t i = 0; i < from->frame_count; i++) {
		copy->frames[i] = from->frames[i];
		copy->frames[i].name = copy_name(copy, from, from->frames[i].name);
		copy->frames[i].facts.other = copy_name(copy, from, from->frames[i].facts.other);
	}
	for (size_t i = 0; i < from->record_count; i++) {
		copy->records[i] = from->records[i];
		copy->records[i].target = copy_name(copy, from, from->records[i].target);
	}
	copy->frame_count = from->frame_count;
	copy->record_count = from->record_count;
}

int profiledb_profile_new(struct profiledb_context *context, struct profiledb_profile **profile)
{
	*profile = NULL;
	API_ENTER(context);

	struct profiledb_profile *made = api_profile_new(context);

	meta_set_string(&made->profile.meta, "offsets", "none");
	*profile = made;
	return api_leave(context);
}

void profiledb_profile_free(struct profiledb_profile *profile)
{
	if (!profile)
		return;
	graph_release(&profile->graph);
	profile_release(&profile->profile);
	names_release(&profile->names);
	free(profile->source);
	free(profile);
}

/* A longer name could make a line that no reader accepts. */
static bool check_name(const char *name, struct error *error)
{
	if (!name || !*name)
		return fail(error, "a function needs a name");
	return strlen(name) <= LIMIT_LINE_BYTES / 4 ||
	       fail(error, "%.60s...: the name is longer than the limit of 4 MiB", name);
}

static frame_id frame_to_change(struct profiledb_profile *profile, const char *function)
{
	profile->graph_is_current = false;
	return function ? profile_function(&profile->profile, function) : NONE;
}

/* These two stand apart from API_ENTER, since gcc warns of a compound literal beside setjmp. */
static void add_samples(struct profiledb_profile *profile, const char *function, uint64_t count)
{
	profile_add_cost(&profile->profile, frame_to_change(profile, function), NO_LOCATION, count);
}

static void add_calls(struct profiledb_profile *profile, const char *caller, const char *callee,
		      uint64_t count)
{
	profile_add_entries(&profile->profile, frame_to_change(profile, caller), NO_LOCATION,
			    profile_name(&profile->profile, callee, strlen(callee)), count);
}

int profiledb_profile_add_samples(struct profiledb_profile *profile, const char *function,
				  uint64_t count)
{
	API_ENTER(profile->context);
	if (check_name(function, &profile->context->error))
		add_samples(profile, function, count);
	return api_leave(profile->context);
}

int profiledb_profile_add_calls(struct profiledb_profile *profile, const char *caller,
				const char *callee, uint64_t count)
{
	struct error *error = &profile->context->error;

	API_ENTER(profile->context);
	if ((!caller || check_name(caller, error)) && check_name(callee, error))
		add_calls(profile, caller, callee, count);
	return api_leave(profile->context);
}

/* Refused fields leave the profile as it was. */
static bool add_fields(struct profiledb_profile *public, const char *function, const char *fields,
		       struct error *error)
{
	struct profile *profile = &public->profile;
	const frame_id known =
		by_name_get(&profile->functions, profile_name(profile, function, strlen(function)));
	struct facts facts = known == NONE ? NO_FACTS : profile->frames[known].facts;
	const char *fault = strchr(fields, '\n') ? "fields must be on one line"
						 : fields_parse(&facts, profile->names, fields);

	if (fault)
		return fail(error, "%.200s: %s", function, fault);

	const frame_id frame = frame_to_change(public, function);

	profile->frames[frame].facts = facts;
	return true;
}

int profiledb_profile_add_fields(struct profiledb_profile *profile, const char *function,
				 const char *fields)
{
	API_ENTER(profile->context);
	if (check_name(function, &profile->context->error))
		add_fields(profile, function, fields, &profile->context->error);
	return api_leave(profile->context);
}

int profiledb_profile_set_meta(struct profiledb_profile *profile, const char *key,
			       const char *value)
{
	API_ENTER(profile->context);
	if (value)
		meta_parse_loosely(&profile->profile.meta, key, value, &profile->context->error);
	else
		meta_remove(&profile->profile.meta, key);
	return api_leave(profile->context);
}

int profiledb_profile_get_meta(struct profiledb_profile *profile, const char *key, char **value)
{
	*value = NULL;
	API_ENTER(profile->context);
	*value = meta_get_plain(&profile->profile.meta, key);
	if (!*value)
		return api_fail(profile->context, PROFILEDB_NOT_FOUND, "%s has no key '%s'",
				api_profile_source(profile), key);
	return api_leave(profile->context);
}

static const struct graph *current_graph(struct profiledb_profile *profile)
{
	if (!profile->graph_is_current) {
		graph_flatten(&profile->graph, &profile->profile);
		graph_sort(&profile->graph);
		profile->graph_is_current = true;
	}
	return &profile->graph;
}

static int end_walk(const struct profiledb_profile *profile, const char *what, size_t index)
{
	return api_fail(profile->context, PROFILEDB_NOT_FOUND, "%s has no %s number %zu",
			api_profile_source(profile), what, index);
}

int profiledb_profile_function_at(struct profiledb_profile *profile, size_t index,
				  struct profiledb_function *function)
{
	API_ENTER(profile->context);
	if (index >= current_graph(profile)->node_count)
		return end_walk(profile, "function", index);

	const struct node *node = &profile->graph.nodes[index];
	const struct profiledb_function found = {
		.name = names_text(&profile->names, node->name),
		.cost = node->cost,
		.entries = node->head,
		.size = node->facts.size,
		.ran = node->facts.ran / (double)SHARE_ONE,
		.first = node->facts.first == NONE ? -1 : node->facts.first / (double)SHARE_ONE,
		.inlined = node->facts.inlined,
	};

	api_export(function, &found, sizeof found, &profile->context->error);
	return api_leave(profile->context);
}

int profiledb_profile_edge_at(struct profiledb_profile *profile, size_t index,
			      struct profiledb_edge *edge)
{
	API_ENTER(profile->context);
	if (index >= current_graph(profile)->edge_count)
		return end_walk(profile, "edge", index);

	const struct edge *own = &profile->graph.edges[index];
	const struct profiledb_edge found = {0, own->caller, own->callee, own->count};

	api_export(edge, &found, sizeof found, &profile->context->error);
	return api_leave(profile->context);
}

int profiledb_profile_meta_at(struct profiledb_profile *profile, size_t index, const char **key,
			      const char **json)
{
	*key = *json = NULL;
	API_ENTER(profile->context);
	if (index >= profile->profile.meta.count)
		return end_walk(profile, "key", index);
	*key = profile->profile.meta.entries[index].key;
	*json = profile->profile.meta.entries[index].json;
	return api_leave(profile->context);
}
