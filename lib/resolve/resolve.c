#include "resolve/resolve.h"

#include <stdlib.h>

#include "base/text.h"
#include "binary/debug-package.h"
#include "import/common/count-estimate.h"
#include "profile/symbol.h"
#include "resolve/unresolved.h"

enum {
	LONGEST_BUILD_ID = 64 /* bytes; libdw and debuginfod take no more */
};

static void add_functions(struct profile *profile, const struct unresolved *unresolved,
			  const struct binary *binary)
{
	for (size_t i = 0; i < unresolved->function_count; i++) {
		const struct entered_function *entered = &unresolved->functions[i];
		const struct symbol *function = binary_function_at(binary, entered->address);

		if (!function || symbol_is_plt_stub(function))
			continue;

		const frame_id frame = profile_function(profile, function->name);

		profile_add_coverage(profile, frame, entered->ran, entered->first);
		if (profile->frames[frame].facts.ran == entered->ran)
			profile->frames[frame].facts.among = entered->among;
	}
	profile_add_block_functions(profile, binary, unresolved->blocks, unresolved->block_count);
}

/* Without names the recorder takes a jump to a cold part for a tail call. */
static void drop_cold_jumps(struct unresolved *unresolved, const struct binary *binary)
{
	const struct map *calls = &unresolved->counts.calls;

	for (size_t i = 0; i < calls->count; i++) {
		const struct symbol *callee = binary_function_at(binary, calls->entries[i].b);

		if (callee && symbol_is_cold_part(callee->name))
			calls->entries[i].value = 0;
	}
}

/* False unless counts are wanted, or the recorder has already worked them out. */
static bool add_executions(struct profile *profile, const struct unresolved *found,
			   const struct binary *binary, bool wanted)
{
	struct execution_counts counts = {0};

	if (!unresolved_get_executions(found, &profile->meta, &counts)) {
		if (!wanted)
			return false;
		counts_estimate(&counts, &found->counts, found->blocks, found->block_count, binary);
	}
	execution_counts_to_profile(&counts, binary, profile);
	execution_counts_release(&counts);
	return true;
}

bool resolve_with_binary(struct profile *profile, const struct profile *unresolved,
			 const struct binary *binary, bool counts, struct error *error)
{
	struct unresolved found = {0};
	const bool ok = unresolved_parse(&found, unresolved, binary, error);

	if (ok) {
		meta_update(&profile->meta, &unresolved->meta);
		meta_remove(&profile->meta, "symbols");
		add_functions(profile, &found, binary);
		/* In a profile of samples alone, a jump may be all that shows a cold part ran. */
		if (found.function_count)
			drop_cold_jumps(&found, binary);
		if (!add_executions(profile, &found, binary, counts)) {
			address_counts_to_profile(&found.counts, binary, true, profile);
			block_coverage_to_profile(found.blocks, found.block_count, binary, true,
						  profile);
		}
	}
	unresolved_release(&found);
	return ok &&
	       (profile->frame_count || fail(error, "none of its addresses is in a function"));
}

/* A build-id becomes part of paths and URLs. */
static bool check_build_id(const char *build_id, struct error *error)
{
	if (!build_id)
		return fail(error, "the profile has no buildid, so its symbols cannot be found");

	const size_t length = strspn(build_id, "0123456789abcdef");

	return (!build_id[length] && length && length % 2 == 0 && length <= 2 * LONGEST_BUILD_ID) ||
	       fail(error, "buildid must be 1 to %d bytes in lower-case hex, not '%.80s'",
		    LONGEST_BUILD_ID, build_id);
}

static bool fail_not_found(const struct meta *meta, const char *build_id, struct error *error)
{
	char *type = meta_get_plain(meta, "packaging.type");
	char *source = meta_get_plain(meta, "packaging.name");
	char *package = type && source && equal(type, "deb")
				? apt_find_debug_package(source, build_id)
				: NULL;

	error_set(error, STATUS_BAD_INPUT,
		  "found no symbols for build-id %s; unpack %s under --debug-dir, or set "
		  "DEBUGINFOD_URLS",
		  build_id, package ? package : "its debug package");
	free(package);
	free(source);
	free(type);
	return false;
}

bool resolve_profile(struct profile *profile, const struct profile *unresolved,
		     const struct symbol_places *places, bool counts, struct error *error)
{
	char *build_id = meta_get_string(&unresolved->meta, "buildid");
	struct binary binary = {0};
	const bool ok = check_build_id(build_id, error) &&
			find_symbols(&binary, build_id, places, error) &&
			(binary.function_count
				 ? resolve_with_binary(profile, unresolved, &binary, counts, error)
				 : fail_not_found(&unresolved->meta, build_id, error));

	binary_release(&binary);
	free(build_id);
	return ok;
}
