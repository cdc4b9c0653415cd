#include "import/elf/static-graph.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/group-by.h"
#include "base/number.h"
#include "base/pair-map.h"
#include "base/text.h"
#include "binary/archive.h"
#include "binary/calls/calls.h"
#include "binary/calls/relocatable.h"
#include "binary/debuginfo.h"
#include "binary/package.h"

struct static_graph {
	struct profile *profile;
	size_t files;		 /* ELF files and members read */
	size_t foreign, slim;	 /* members that are not ELF; objects with LTO bytecode alone */
	struct map global_sizes; /* the size of each global function, of which a link keeps one */
	struct map outgoing;	 /* calls that leave their object: frame, name */
	struct by_name aliases;	 /* from a global symbol to the alias that names its function */
};

static name_id intern(struct static_graph *graph, const char *name)
{
	return profile_name(graph->profile, name, strlen(name));
}

static void add_size(struct profile *profile, frame_id frame, uint64_t size)
{
	profile->frames[frame].facts.size = count_add(profile->frames[frame].facts.size, size);
}

/* The frame of each of the binary's functions, for the caller to free. */
static frame_id *add_functions(struct static_graph *graph, const struct binary *binary)
{
	frame_id *frames = xcalloc(binary->function_count, sizeof *frames);

	for (size_t i = 0; i < binary->function_count; i++) {
		const struct symbol *function = &binary->functions[i];

		if (symbol_is_plt_stub(function))
			continue;
		frames[i] = profile_function(graph->profile, function->name);
		if (function->local || binary->header.e_type != ET_REL) {
			add_size(graph->profile, frames[i], function->size);
		} else {
			uint64_t *size = map_at(&graph->global_sizes, frames[i], 0);

			*size = function->size > *size ? function->size : *size;
		}
	}
	return frames;
}

static size_t frame_of(const void *frames, size_t function)
{
	return ((const frame_id *)frames)[function];
}

/* Same-named functions are read together, so a repeated edge shows without a hash table. */
static void add_linked(struct static_graph *graph, const struct binary *binary)
{
	struct profile *profile = graph->profile;
	const bool is_first = !profile->record_count;
	frame_id *frames = add_functions(graph, binary);
	frame_id *latest = xcalloc(profile->frame_count, sizeof *latest); /* caller, plus 1 */
	struct groups by_frame;
	struct calls calls;

	calls_init(&calls, binary);
	groups_init(&by_frame, profile->frame_count + 1, binary->function_count, frame_of, frames);
	for (size_t i = 0; i < binary->function_count; i++) {
		const frame_id caller = frames[by_frame.members[i]];

		calls_find(&calls, &binary->functions[by_frame.members[i]]);
		for (size_t j = 0; j < calls.count; j++) {
			const frame_id callee = frames[calls.found[j].callee - binary->functions];
			const struct record edge = {caller, RECORD_CALL, NO_LOCATION,
						    profile->frames[callee].name, 0};

			if (!is_first)
				profile_record(profile, edge);
			else if (latest[callee] != caller + 1)
				profile_append_record(profile, edge);
			latest[callee] = caller + 1;
		}
	}
	groups_release(&by_frame);
	calls_release(&calls);
	free(latest);
	free(frames);
}

/* Other objects call a constructor as C1, where the profile has it as C2. */
static void note_aliases(struct static_graph *graph, const struct binary *binary)
{
	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];
		const struct symbol *function =
			binary_function_starting_at(binary, symbol->address);

		if (symbol->local || symbol->type == STT_GNU_IFUNC || !function ||
		    function->name == symbol->name)
			continue;

		const name_id alias = intern(graph, symbol->name);
		const name_id name = intern(graph, function->name);
		const name_id known = by_name_get(&graph->aliases, alias);

		if (known == NONE || names_compare(graph->profile->names, name, known) > 0)
			by_name_set(&graph->aliases, alias, name);
	}
}

static bool add_object(struct static_graph *graph, struct binary *binary, struct error *error)
{
	struct relocatable object;
	GElf_Shdr header;

	if (!relocatable_init(&object, binary, error))
		return false;
	graph->slim += !binary->function_count && binary_section(binary, ".gnu.lto_.opts", &header);

	frame_id *frames = add_functions(graph, binary);

	note_aliases(graph, binary);
	for (size_t i = 0; i < binary->function_count; i++) {
		if (symbol_is_plt_stub(&binary->functions[i]))
			continue;
		relocatable_find_calls(&object, &binary->functions[i]);
		for (size_t j = 0; j < object.count; j++) {
			const name_id callee = intern(graph, object.found[j].name);

			if (object.found[j].callee)
				profile_add_call(graph->profile, frames[i], NO_LOCATION, callee, 0);
			else
				map_at(&graph->outgoing, frames[i], callee);
		}
	}
	relocatable_release(&object);
	free(frames);
	return true;
}

/* The profile's header keeps only the keys on which all its files agree. */
static void describe(struct static_graph *graph, const struct binary *binary, bool is_file)
{
	struct meta meta = {0};

	if (is_file) {
		binary_describe(binary, PACKAGE_IF_INSTALLED, &meta);
	} else {
		meta_set_string(&meta, "architecture", architecture_name(&binary->header));
		if (binary->build_id)
			meta_set_string(&meta, "buildid", binary->build_id);
	}
	if (binary->header.e_type != ET_REL && !binary_has_every_symbol(binary))
		meta_set_exported(&meta);
	if (graph->files++)
		meta_keep_common(&graph->profile->meta, &meta);
	else
		meta_update(&graph->profile->meta, &meta);
	meta_release(&meta);
}

static bool check_code(const struct binary *binary, struct error *error)
{
	const char *name = architecture_name(&binary->header);
	GElf_Shdr text;

	if (!machine_of(&binary->header))
		return fail(error,
			    "%s: cannot read the code of %s, only that of x86_64 and aarch64",
			    binary->path, name ? name : "its machine");
	if (binary_section(binary, ".text", &text) && text.sh_type == SHT_NOBITS)
		return fail(error, "%s: a debug file, with no code; give the binary that it is for",
			    binary->path);
	return true;
}

/* Releases the binary. */
static bool add_binary(struct static_graph *graph, struct binary *binary, bool is_file,
		       struct error *error)
{
	bool ok = check_code(binary, error);

	if (ok) {
		describe(graph, binary, is_file);
		if (binary->header.e_type == ET_REL)
			ok = add_object(graph, binary, error);
		else
			add_linked(graph, binary);
	}
	binary_release(binary);
	return ok;
}

static bool add_image(void *context, const char *name, char *bytes, size_t size,
		      struct error *error)
{
	struct static_graph *graph = context;
	struct binary binary;

	if (size < SELFMAG || !after_prefix(bytes, ELFMAG)) {
		(*(object_is_bitcode(bytes, size) ? &graph->slim : &graph->foreign))++;
		return true;
	}
	if (!binary_from_memory(&binary, name, bytes, size, error))
		return false;
	if (binary.header.e_type != ET_REL && binary.symbol_source == SYMBOLS_DYNAMIC)
		diag_warn("%s is stripped; given as a plain file, its symbols would be looked for",
			  name);
	return add_binary(graph, &binary, false, error);
}

static bool add_input(struct static_graph *graph, struct input *input, const char *path,
		      struct error *error)
{
	size_t available;
	const unsigned char *start = input_peek(input, sizeof(Elf32_Ehdr), &available);
	const bool is_elf = after_prefix((const char *)start, ELFMAG);
	const bool is_linked = is_elf && available >= sizeof(Elf32_Ehdr) &&
			       load_word(start + offsetof(Elf32_Ehdr, e_type), sizeof(Elf32_Half),
					 start[EI_DATA] == ELFDATA2MSB) != ET_REL;
	struct buffer bytes = {0};
	struct binary binary;

	if (archive_has_magic(start, available))
		return archive_read(input, add_image, graph, error);
	if (!is_elf && !object_is_bitcode((const char *)start, available))
		return !input_advise(input, INPUT_ELF, error) &&
		       fail(error, "%s: not an ELF file or an archive", input_name(input));
	if (is_linked && path && !equal(path, "-") && input_seekable_fd(input) >= 0)
		return binary_open_with_symbols(&binary, path, error) &&
		       add_binary(graph, &binary, true, error);
	read_bytes(input, UINT64_MAX, &bytes);

	const bool ok = input_ok(input, error) &&
			add_image(graph, input_name(input), bytes.text, bytes.length, error);

	buffer_release(&bytes);
	return ok;
}

static bool report_omissions(const struct static_graph *graph, struct error *error)
{
	struct buffer text = {0};

	if (graph->slim)
		buffer_printf(&text, "; LTO objects, which have no code until they are linked: %zu",
			      graph->slim);
	if (graph->foreign)
		buffer_printf(&text, "; members that are not ELF: %zu", graph->foreign);
	if (!graph->profile->frame_count)
		error_set(error, STATUS_BAD_INPUT, "found no function; ELF files read: %zu%s",
			  graph->files, text.text ? text.text : "");
	else if (text.text)
		diag_warn("left out%s", text.text + 1);
	buffer_release(&text);
	return graph->profile->frame_count;
}

/* Joins the objects' calls to their targets. */
static void link_objects(struct static_graph *graph)
{
	struct profile *profile = graph->profile;

	for (size_t i = 0; i < graph->global_sizes.count; i++)
		add_size(profile, (frame_id)graph->global_sizes.entries[i].a,
			 graph->global_sizes.entries[i].value);
	for (size_t i = 0; i < graph->outgoing.count; i++) {
		const struct map_entry *call = &graph->outgoing.entries[i];
		const name_id preferred = by_name_get(&graph->aliases, (name_id)call->b);

		profile_add_call(profile, (frame_id)call->a, NO_LOCATION,
				 preferred == NONE ? (name_id)call->b : preferred, 0);
	}
}

bool static_graph_read(struct profile *profile, const char *const *paths, size_t count,
		       struct error *error)
{
	struct static_graph graph = {.profile = profile};
	bool ok = true;

	for (size_t i = 0; ok && i < count; i++) {
		struct input *input = input_open(paths[i], error);

		ok = input && add_input(&graph, input, paths[i], error);
		input_close(input);
	}
	if (ok)
		link_objects(&graph);
	profile_set_origin(profile, "elf2prof", NULL, "static");
	map_release(&graph.global_sizes);
	map_release(&graph.outgoing);
	by_name_release(&graph.aliases);
	return ok && report_omissions(&graph, error);
}
