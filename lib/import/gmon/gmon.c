#include "import/gmon/gmon.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/calls/return-address.h"
#include "binary/package.h"
#include "import/gmon/attribution.h"
#include "import/gmon/sidecar-files.h"
#include "profile/evidence.h"

char *gmon_find_binary(const char *path, struct error *error)
{
	struct sidecars sidecars = {0};
	char *binary = NULL;

	if (input_file_starts_with(path, "gmon") && sidecars_read(&sidecars, path, error)) {
		if (sidecars.binary)
			binary = xstrdup(sidecars.binary);
		else
			error_set(
				error, STATUS_BAD_INPUT,
				"%s: this is gmon.out; name the binary that it profiles before it",
				path);
	}
	sidecars_release(&sidecars);
	return binary;
}

static bool check_build_id(const struct sidecars *sidecars, const char *name,
			   const struct binary *binary, struct error *error)
{
	if (!sidecars->build_id ||
	    (binary->build_id && equal(sidecars->build_id, binary->build_id)))
		return true;
	return fail(error, "%s: a profile of build-id %s, but %s has %s", name, sidecars->build_id,
		    binary->path, binary->build_id ? binary->build_id : "none");
}

static bool rounds_up_to(uint64_t address, uint64_t high)
{
	return high - address < 4;
}

/* Linkers differ in where they put etext: after the code, or after the segment that has it. */
static bool could_be_etext(const struct binary *binary, uint64_t high)
{
	GElf_Shdr header;

	for (size_t i = 0; i < binary->segment_count; i++)
		if (rounds_up_to(binary->segments[i].address + binary->segments[i].memory_size,
				 high))
			return true;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
		    rounds_up_to(header.sh_addr + header.sh_size, high))
			return true;
	return false;
}

static bool follows_call(const struct binary *binary, uint64_t address)
{
	uint64_t target;

	return call_before(binary, binary_code_address(binary, address), &target) != CALL_NONE;
}

/* self follows the call of mcount, unless gprof -s has moved it to the function's start. */
static bool arc_fits(const struct gmon_file *file, const struct map_entry *arc,
		     const struct binary *binary)
{
	const uint64_t self = binary_code_address(binary, arc->b);

	if (!binary_has_code_at(binary, self))
		return false;
	if (follows_call(binary, file->dialect == GMON_STACKPROF ? arc->a : self))
		return true;

	const struct symbol *callee = binary_function_at(binary, self);

	return callee && callee->address == self;
}

/* gmon.out names no binary, so whether this one wrote it has to be told from its addresses. */
static bool check_addresses(const struct gmon_file *file, const char *name,
			    const struct binary *binary, struct error *error)
{
	size_t misfits = 0;

	if (file->dialect == GMON_GLIBC && !could_be_etext(binary, file->high))
		return fail(error,
			    "%s: not written by this build of %s, whose code does not end at "
			    "%#" PRIx64,
			    name, binary->path, file->high);
	for (size_t i = 0; i < file->arcs.count; i++)
		misfits += !arc_fits(file, &file->arcs.entries[i], binary);
	/* Only glibc is known never to record a stray address. */
	if (misfits > (file->dialect == GMON_GLIBC ? 0 : file->arcs.count / 2))
		return fail(error,
			    "%s: not written by this build of %s, whose code does not fit %zu of "
			    "the %zu arcs",
			    name, binary->path, misfits, file->arcs.count);
	return true;
}

static bool check_units(struct gmon_sum *sum, const struct gmon_file *file, const char *event,
			const char *name, struct error *error)
{
	const bool sampled_arcs = file->dialect == GMON_STACKPROF;
	const char *unit = *file->unit && !equal(file->unit, "seconds") ? file->unit : "ticks";

	/* The file has only the start of a long name. */
	if (event)
		unit = event;
	if (!sum->files++) {
		sum->first_name = xstrdup(name);
		sum->unit = xstrdup(unit);
		sum->sampled_arcs = sampled_arcs;
	}
	if (!sum->rate)
		sum->rate = file->rate;
	if (sampled_arcs == sum->sampled_arcs && equal(unit, sum->unit) &&
	    (!file->rate || file->rate == sum->rate))
		return true;
	return fail(error,
		    "%s: differs from %s in its profiler, event or rate, so they cannot be added; "
		    "convert each alone, and use prof-merge",
		    name, sum->first_name);
}

bool gmon_add(struct gmon_sum *sum, struct input *input, const char *path, struct error *error)
{
	const char *name = input_name(input);
	struct sidecars sidecars = {0};
	struct gmon_file file = {0};
	const bool ok = gmon_read(&file, input, sum->binary, error) &&
			(file.dialect != GMON_STACKPROF || sidecars_read(&sidecars, path, error)) &&
			check_build_id(&sidecars, name, sum->binary, error) &&
			check_addresses(&file, name, sum->binary, error) &&
			check_units(sum, &file, sidecars.event, name, error);

	if (ok)
		gmon_attribute(&file, sum->binary, &sum->counts);
	sidecars_release(&sidecars);
	gmon_release(&file);
	return ok;
}

static void mark_line(struct profile *profile, frame_id frame, struct location location)
{
	struct record *line =
		profile_record(profile, (struct record){frame, RECORD_COST, location, NONE, 0});

	if (!line->count)
		line->count = 1;
}

/*
 * clang calls a count cold if none in the profile is smaller, and ticks are so few that the
 * smallest may be a busy loop's. The arcs show lines that ran without a tick, and a count of 1
 * on those keeps every sampled line above that threshold. The totals stay the ticks.
 */
static void mark_lines_that_ran(struct profile *profile)
{
	for (size_t i = 0, count = profile->record_count; i < count; i++) {
		const struct record call = profile->records[i];

		if (call.kind != RECORD_CALL || !call.count)
			continue;

		const frame_id callee = profile_frame(profile, call.target);

		mark_line(profile, call.frame, call.location);
		if (!profile->frames[callee].facts.inlined)
			mark_line(profile, callee, NO_LOCATION);
	}
}

bool gmon_to_profile(const struct gmon_sum *sum, bool lines, struct profile *profile,
		     struct error *error)
{
	const char *others = sum->files > 1 ? " and the rest" : "";

	if (!sum->counts.costs.count && !sum->counts.calls.count)
		return fail(error,
			    "%s%s: neither ticks nor calls; -pg is needed both to compile and to "
			    "link the program",
			    sum->first_name, others);

	const struct unattributed_counts misses =
		address_counts_to_profile(&sum->counts, sum->binary, lines, profile);

	if (!profile->frame_count)
		return fail(error,
			    "%s%s: none of the %" PRIu64 " ticks and %" PRIu64
			    " calls is in a function of %s; is that the right binary?",
			    sum->first_name, others, misses.cost, misses.calls, sum->binary->path);
	if (misses.cost || misses.calls)
		diag_warn("%s%s: %" PRIu64 " ticks and the edges of %" PRIu64
			  " calls are left out, being outside the functions of %s",
			  sum->first_name, others, misses.cost, misses.calls, sum->binary->path);
	if (equal(meta_get(&profile->meta, "offsets"), "\"lines\""))
		mark_lines_that_ran(profile);
	binary_describe(sum->binary, PACKAGE_IF_INSTALLED, &profile->meta);
	profile_set_origin(profile, sum->sampled_arcs ? "eu-stackprof" : "gmon", sum->unit,
			   sum->sampled_arcs ? "samples" : "calls");
	profile_estimate_samples(profile);
	if (!sum->sampled_arcs)
		meta_set_count(&profile->meta, "runs", sum->files);
	return true;
}

void gmon_sum_release(struct gmon_sum *sum)
{
	address_counts_release(&sum->counts);
	free(sum->first_name);
	free(sum->unit);
}
