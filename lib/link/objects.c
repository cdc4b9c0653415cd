#include "link/objects.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "calls/archive.h"
#include "link/files.h"
#include "profile/symbol.h"

enum {
	ENOUGH_MOVABLE = 100,
	/* Assembly and foreign libraries are stuck in any link, so this many must be for each. */
	STUCK_PER_MOVABLE = 10,
};

struct scan {
	struct object_survey *survey;
	const struct graph *graph;
	const char *path;
	bool by_symbol; /* the linker finds sections by the symbols in them, and not by name */
	unsigned char *homes; /* for each node, where it was seen; NULL if that is of no use */
};

enum home {
	HOME_TEXT = 1,
	HOME_ELSEWHERE = 2, /* in a group, or as a clone */
};

static bool is_shared_section(const char *name)
{
	static const char *const names[] = {".text", ".text.hot", ".text.exit", ".text.startup",
					    ".text.unlikely"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (equal(name, names[i]))
			return true;
	return false;
}

static bool is_settled(const struct object_survey *survey)
{
	return survey->deferred || survey->movable >= ENOUGH_MOVABLE;
}

static bool is_done(const struct scan *scan)
{
	return scan->homes ? scan->survey->deferred : is_settled(scan->survey);
}

static void mark_home(const struct scan *scan, const char *name, enum home home)
{
	const node_id node = graph_find(scan->graph, name);

	if (node != NONE)
		scan->homes[node] |= (unsigned char)home;
}

/* A clone, such as .text.startup.f.isra.0, counts for f too. */
static void note_home(const struct scan *scan, const char *name)
{
	const char *hot = after_prefix(name, "hot.");
	const char *member = hot ? hot : after_prefix(name, "startup.");

	mark_home(scan, member ? member : name, member ? HOME_ELSEWHERE : HOME_TEXT);
	if (member)
		name = member;
	if (!strchr(name, '.'))
		return;

	char *stem = xstrndup(name, symbol_stem_length(name));

	if (!equal(stem, name))
		mark_home(scan, stem, HOME_ELSEWHERE);
	free(stem);
}

static void count_function(const struct scan *scan, Elf *elf, size_t section_names,
			   const GElf_Sym *symbol)
{
	struct object_survey *survey = scan->survey;
	GElf_Shdr header;

	/* Inline functions have sections of their own whatever the flags, and so tell nothing. */
	if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) ||
	    (header.sh_flags & SHF_GROUP))
		return;

	const char *section = elf_strptr(elf, section_names, header.sh_name);
	const bool alone = symbol->st_size == header.sh_size;

	if (section && (!is_shared_section(section) || (scan->by_symbol && alone)))
		survey->movable++;
	else if (survey->stuck++ == 0)
		survey->example = xstrdup(scan->path);
}

static void scan_symbols(const struct scan *scan, Elf *elf, size_t section_names, Elf_Scn *table,
			 size_t strings)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym symbol;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_shndx >= SHN_LORESERVE)
			continue;

		const char *name = elf_strptr(elf, strings, symbol.st_name);

		if (!name || graph_find(scan->graph, name) == NONE || symbol_is_start_code(name))
			continue;
		scan->survey->telling = scan->survey->telling || !equal(name, "main");
		count_function(scan, elf, section_names, &symbol);
	}
}

static bool is_bitcode(Elf *elf)
{
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);

	return bytes && size >= 4 && memcmp(bytes, "BC\xc0\xde", 4) == 0;
}

static void scan_object(const struct scan *scan, Elf *elf)
{
	size_t section_names;
	GElf_Ehdr file;
	GElf_Shdr header;

	if (elf_kind(elf) == ELF_K_NONE && is_bitcode(elf))
		scan->survey->deferred = true;
	if (!gelf_getehdr(elf, &file) || file.e_type != ET_REL ||
	    elf_getshdrstrndx(elf, &section_names) != 0)
		return;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, section_names, header.sh_name);

		if (name && (after_prefix(name, ".gnu.lto_") || equal(name, ".llvm.lto")))
			scan->survey->deferred = true;
		if (name && scan->homes && after_prefix(name, ".text."))
			note_home(scan, name + strlen(".text."));
		if (header.sh_type == SHT_SYMTAB && !is_settled(scan->survey))
			scan_symbols(scan, elf, section_names, section, header.sh_link);
	}
}

static void scan_archive(const struct scan *scan, int descriptor, Elf *archive)
{
	Elf_Cmd command = ELF_C_READ_MMAP;

	for (Elf *member; !is_done(scan) && (member = elf_begin(descriptor, command, archive));) {
		scan_object(scan, member);
		command = elf_next(member);
		elf_end(member);
	}
}

static bool scan_thin_member(void *context, const char *name, struct buffer *bytes,
			     struct error *error)
{
	const struct scan *scan = context;
	Elf *elf = elf_memory(bytes->text, bytes->length);

	if (elf)
		scan_object(scan, elf);
	elf_end(elf);
	return !is_settled(scan->survey) || fail(error, "%s: enough was seen", name);
}

/* libelf does not know these. Each member is read whole, so no more are read than must be. */
static void scan_thin_archive(struct scan *scan)
{
	struct error ignored = {0};
	struct input *input = input_open(scan->path, &ignored);

	if (input && archive_follows(input))
		archive_read(input, scan_thin_member, scan, &ignored);
	input_close(input);
	error_release(&ignored);
}

/* What cannot be read is the linker's to complain of. */
static void scan_file(struct scan *scan)
{
	const int descriptor =
		is_regular_file(scan->path) ? open(scan->path, O_RDONLY | O_CLOEXEC) : -1;

	if (descriptor < 0)
		return;

	Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);

	if (elf_kind(elf) == ELF_K_AR)
		scan_archive(scan, descriptor, elf);
	else if (elf_kind(elf) == ELF_K_ELF || is_bitcode(elf))
		scan_object(scan, elf);
	else if (!is_settled(scan->survey))
		scan_thin_archive(scan);
	elf_end(elf);
	close(descriptor);
}

void objects_survey(struct object_survey *survey, const struct words *files,
		    const struct graph *graph, enum order_format format)
{
	struct scan scan = {
		.survey = survey, .graph = graph, .by_symbol = format == FORMAT_SYMBOLS};

	if (format == FORMAT_LD || format == FORMAT_LD_SCRIPT)
		scan.homes = xcalloc(graph->node_count, sizeof *scan.homes);
	elf_version(EV_CURRENT);
	for (size_t i = 0; i < files->count && !is_done(&scan); i++) {
		scan.path = files->items[i];
		scan_file(&scan);
	}
	for (node_id node = 0; scan.homes && !survey->deferred && node < graph->node_count; node++)
		if (scan.homes[node] == HOME_TEXT)
			names_intern(&survey->solitary, graph_name(graph, node),
				     strlen(graph_name(graph, node)));
	free(scan.homes);
}

void objects_release(struct object_survey *survey)
{
	free(survey->example);
	names_release(&survey->solitary);
}

bool objects_lack_function_sections(const struct object_survey *survey)
{
	return !is_settled(survey) && survey->stuck > survey->movable * STUCK_PER_MOVABLE;
}
