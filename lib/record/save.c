#include "record/save.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/output.h"
#include "base/text.h"
#include "profile/write.h"
#include "record/output-directory.h"
#include "record/target-profile.h"

enum {
	NAMES_IN_A_MESSAGE = 8
};

bool destination_check(const struct destination *destination, struct error *error)
{
	const char *directory = destination->directory, *file = destination->file;
	struct output output;
	struct stat status;

	if (directory) {
		char *inside = xasprintf("%s/.", directory);
		const bool ok =
			mkdir(directory, 0777) == 0 ||
			(errno == EEXIST && access(inside, W_OK | X_OK) == 0) ||
			fail_system(error, "%s: cannot write: %s", directory, strerror(errno));

		free(inside);
		return ok;
	}
	/* Opening a pipe and closing it again would end its reader. */
	if (!file || (stat(file, &status) == 0 && S_ISFIFO(status.st_mode)))
		return true;
	if (!output_open(&output, file, error))
		return false;
	output_abandon(&output);
	return true;
}

static void add_name(struct buffer *list, size_t *count, const char *name)
{
	if (++*count <= NAMES_IN_A_MESSAGE)
		buffer_printf(list, "%s%s", *count > 1 ? ", " : "", name);
	else if (*count == NAMES_IN_A_MESSAGE + 1)
		buffer_add_string(list, " and more");
}

/* The basenames of all that was mapped, or else of what had no symbols. The caller frees. */
static char *list_names(const struct targets *targets, bool stripped)
{
	struct buffer list = {0};
	size_t count = 0;

	for (size_t i = 0; i < (stripped ? targets->stripped.count : targets->modules->count); i++)
		if (stripped || targets->modules->modules[i]->mapped)
			add_name(&list, &count,
				 stripped ? names_text(&targets->stripped, (name_id)i)
					  : base_name(targets->modules->modules[i]->path));
	return buffer_detach(&list);
}

static bool fail_empty(const struct recording *recording, const char *name, struct error *error)
{
	const struct targets *targets = &recording->targets;
	const struct module *found = NULL;

	for (size_t i = 0; i < targets->modules->count; i++) {
		const struct module *module = targets->modules->modules[i];

		if (module->mapped && (name ? target_is_named(module, name) : module->counted))
			found = module;
	}
	if (found && !found->counted && targets->unresolved)
		return fail(error, "no profile of %s, for want of a build-id or .eh_frame",
			    found->path);
	if (found && !found->counted)
		return fail(error, "no profile of %s, for want of its symbols", found->path);
	if (found && !found->coverage->runs && found->coverage->partial)
		return fail(error, "%s cannot take breakpoints, and no sample fell in it",
			    found->path);
	if (found && !found->coverage->runs)
		return fail(error, "no sample fell in %s; record for longer, or with breakpoints",
			    found->path);
	if (found)
		return fail(error, "no function of %s ran", found->path);

	if (!name && targets->unresolved)
		return fail(error, "nothing that ran has a build-id and .eh_frame");

	char *list = list_names(targets, !name);

	if (name)
		error_set(error, STATUS_BAD_INPUT, "%s was not run or loaded; there were %s", name,
			  *list ? list : "no others either");
	else
		error_set(error, STATUS_BAD_INPUT,
			  "nothing that ran has symbols: %s; name one with --binary for advice, "
			  "or use --unresolved",
			  list);
	free(list);
	return false;
}

/*
 * Two files of one name, such as a program before and after an upgrade, have runs and pieces of
 * their own, so they must not pass for one recording. The caller frees the result.
 */
static char *recording_id_of(const struct module *module, const char *id)
{
	for (size_t i = 0; i < module->number; i++) {
		const struct module *other = module->cache->modules[i];

		if (other->counted && equal(base_name(other->path), base_name(module->path)))
			return xasprintf("%s%" PRIx32, id, module->number);
	}
	return xstrdup(id);
}

/* The random part of its name keeps a piece from replacing any other file. */
static bool save_piece(const struct module *module, const struct destination *destination,
		       struct profile *profile, struct error *error)
{
	char *id = recording_id_of(module, destination->recording_id);
	char *path = xasprintf("%s/%s@%s-%06" PRIu64 ".profdata", destination->directory,
			       base_name(module->path), id, module->coverage->pieces);

	meta_set_string(&profile->meta, "recording", id);
	meta_set_count(&profile->meta, "piece", module->coverage->pieces);
	/* Whoever collects the pieces may have taken the directory with them. */
	mkdir(destination->directory, 0777);

	const bool ok = profile_save(profile, path, error);

	free(path);
	free(id);
	return ok;
}

bool save_profile(struct module *module, const struct destination *destination, const char *name,
		  struct error *error)
{
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);

	bool ok = target_to_profile(module, destination->lines, &profile, error);

	if (ok && destination->directory && destination->recording_id)
		ok = save_piece(module, destination, &profile, error);
	else if (ok && destination->directory)
		ok = output_directory_save(destination->directory, name, &profile, error);
	else if (ok)
		ok = profile_save(&profile, destination->file, error);
	profile_release(&profile);
	names_release(&names);
	return ok;
}

/* The user may not know that the work is done in a library or a child. */
static void mention_busier(const struct recording *recording, const struct module *profiled)
{
	const struct sampler *sampler = &recording->sampler;
	const uint64_t own = profiled->samples, enough = 20;
	const struct module *busiest = NULL;

	for (size_t i = 0; i < sampler->modules.count; i++) {
		const struct module *module = sampler->modules.modules[i];

		if (module_is_orderable(module->path) &&
		    (!busiest || module->samples > busiest->samples))
			busiest = module;
	}
	if (busiest && busiest->samples >= enough && busiest->samples > 4 * own)
		diag_warn("%.0f%% of the time went to %s and %.0f%% to %s; --binary chooses",
			  100 * (double)busiest->samples / (double)sampler->samples,
			  base_name(busiest->path), 100 * (double)own / (double)sampler->samples,
			  base_name(profiled->path));
}

static bool save_busiest(const struct recording *recording, struct module_share *shares,
			 size_t count, const struct destination *destination, struct error *error)
{
	const struct module_share *share = modules_choose(shares, count, NULL, "recording", error);

	if (share && (recording->default_name || !recording->targets.name_count))
		mention_busier(recording, share->module);
	return share && save_profile(share->module, destination, NULL, error);
}

static bool save_all(const struct recording *recording, const struct module_share *shares,
		     size_t count, const struct destination *destination, struct error *error)
{
	bool ok = true;

	for (size_t i = 0; i < count; i++) {
		const char *base = base_name(shares[i].path);
		size_t copy = 1;

		for (size_t j = 0; j < i; j++)
			copy += equal(base_name(shares[j].path), base);

		char *name = copy > 1 ? xasprintf("%s~%zu", base, copy) : xstrdup(base);

		ok &= save_profile(shares[i].module, destination, name, error);
		free(name);
	}
	if (recording->targets.stripped.count) {
		char *list = list_names(&recording->targets, true);

		diag_warn("passed over for want of symbols: %s; --unresolved needs none", list);
		free(list);
	}
	return ok;
}

static bool check_names(const struct recording *recording, const struct module_share *shares,
			size_t count, struct error *error)
{
	const struct targets *targets = &recording->targets;

	for (size_t i = 0; i < targets->name_count; i++) {
		bool found = false;

		for (size_t j = 0; j < count && !found; j++)
			found = target_is_named(shares[j].module, targets->names[i]);
		if (!found)
			return fail_empty(recording, targets->names[i], error);
	}
	return count || fail_empty(recording, NULL, error);
}

bool save_profiles(struct recording *recording, const struct destination *destination,
		   struct error *error)
{
	const struct targets *targets = &recording->targets;
	struct module_share *shares = xcalloc(targets->modules->count, sizeof *shares);
	size_t count = 0;

	for (size_t i = 0; i < targets->modules->count; i++) {
		struct module *module = targets->modules->modules[i];
		const uint64_t activity = target_activity(module);

		if (activity)
			shares[count++] = (struct module_share){module->path, activity, module, 0};
	}

	bool ok = true;

	if (count && destination->directory)
		ok = save_all(recording, shares, count, destination, error);
	ok = ok && check_names(recording, shares, count, error);
	if (ok && !destination->directory)
		ok = save_busiest(recording, shares, count, destination, error);

	free(shares);
	return ok;
}
