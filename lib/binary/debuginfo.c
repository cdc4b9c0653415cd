#include "binary/debuginfo.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "binary/debug-directories.h"
#include "binary/package.h"
#include "binary/symbol-table.h"

#define ALT_LINK_SECTION ".gnu_debugaltlink"

static size_t dynamic_symbol_count(const struct binary *binary)
{
	GElf_Shdr header;

	if (!binary_section(binary, ".dynsym", &header) || !header.sh_entsize)
		return 0;
	return (size_t)(header.sh_size / header.sh_entsize);
}

static void take_symbols(struct binary *binary, Dwfl_Module *module)
{
	const int count = dwfl_module_getsymtab(module);
	const char *debug_path = NULL;
	GElf_Shdr header;

	dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_path);
	if (count <= 0 || (size_t)count <= dynamic_symbol_count(binary))
		return;
	symbols_release(binary);
	for (int i = 0; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		GElf_Word section;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);

		/* libdw gives -1 for a section that is not loaded, where a value is no address. */
		if (!name || section == (GElf_Word)-1)
			continue;

		const name_id copy = names_intern(&binary->symbol_names, name, strlen(name));

		symbol.st_value = address;
		symbols_add(binary, names_text(&binary->symbol_names, copy), &symbol);
	}
	symbols_finish(binary);
	binary->debug_path = debug_path ? xstrdup(debug_path) : NULL;
	binary->symbol_source = !debug_path && binary_section(binary, ".gnu_debugdata", &header)
					? SYMBOLS_DEBUG_DATA
					: SYMBOLS_DEBUG_FILE;
}

/* A libdw session with one module, which is NULL if libdw cannot read the file. */
struct search {
	char *directories;
	char *hidden_servers; /* DEBUGINFOD_URLS, while the search is kept off the network */
	char *found;	      /* the last file that libdw asked for and got */
	Dwfl_Callbacks callbacks;
	Dwfl *session;
	Dwfl_Module *module;
};

static const char *servers(void)
{
	const char *setting = getenv("DEBUGINFOD_URLS");

	return setting && *setting ? setting : NULL;
}

/* libdw gives only a descriptor for a file in debuginfod's cache, and our callers need its name. */
static int find_named(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
		      const char *path, const char *link, GElf_Word checksum, char **found)
{
	struct search *search = *context;
	const int fd = dwfl_standard_find_debuginfo(module, context, name, base, path, link,
						    checksum, found);

	if (fd >= 0 && !*found) {
		char *descriptor = xasprintf("/proc/self/fd/%d", fd);

		*found = realpath(descriptor, NULL);
		free(descriptor);
	}
	free(search->found);
	search->found = fd >= 0 && *found ? xstrdup(*found) : NULL;
	return fd;
}

/* Without a path the module has no file, and is for a search by build-id. */
static void search_begin(struct search *search, const char *path, const char *root, bool online)
{
	const char *hidden = online ? NULL : servers();
	void **context;

	*search = (struct search){
		.directories = xasprintf(":.debug:%s/usr/lib/debug", root ? root : ""),
		.hidden_servers = hidden ? xstrdup(hidden) : NULL,
		.callbacks = {.find_debuginfo = find_named, .debuginfo_path = &search->directories},
	};
	if (hidden)
		setenv("DEBUGINFOD_URLS", "", 1);
	if (!(search->session = dwfl_begin(&search->callbacks)))
		out_of_memory();
	/* At base 0 the addresses stay those of the link. */
	search->module = path ? dwfl_report_elf(search->session, "", path, -1, 0, true)
			      : dwfl_report_module(search->session, "", 0, 0);
	if (dwfl_report_end(search->session, NULL, NULL) != 0)
		search->module = NULL;
	if (dwfl_module_info(search->module, &context, NULL, NULL, NULL, NULL, NULL, NULL))
		*context = search;
}

static void search_end(struct search *search)
{
	dwfl_end(search->session);
	if (search->hidden_servers)
		setenv("DEBUGINFOD_URLS", search->hidden_servers, 1);
	free(search->hidden_servers);
	free(search->directories);
	free(search->found);
}

static void search_symbols(struct binary *binary, const char *root, bool online)
{
	struct search search;

	search_begin(&search, binary->path, root, online);
	if (search.module)
		take_symbols(binary, search.module);
	search_end(&search);
}

void binary_find_local_symbols(struct binary *binary, const char *root)
{
	if (binary->symbol_source == SYMBOLS_DYNAMIC)
		search_symbols(binary, root, false);
}

void binary_find_symbols(struct binary *binary, const char *root)
{
	/* libdw would ask the network before it tried .gnu_debugdata. */
	binary_find_local_symbols(binary, root);
	if (binary->symbol_source == SYMBOLS_DYNAMIC && servers())
		search_symbols(binary, root, true);
}

char *debug_file_find(const char *build_id)
{
	const size_t length = strlen(build_id) / 2;
	unsigned char *bytes = xcalloc(length, 1);
	struct search search;
	void *context = &search;
	char *path = NULL;

	for (size_t i = 0; i < length; i++)
		bytes[i] = (unsigned char)strtoul(
			(const char[]){build_id[2 * i], build_id[2 * i + 1], '\0'}, NULL, 16);
	search_begin(&search, NULL, NULL, true);

	const int fd = dwfl_module_report_build_id(search.module, bytes, length, 0) == 0
			       ? find_named(search.module, &context, "", 0, NULL, NULL, 0, &path)
			       : -1;

	search_end(&search);
	if (fd >= 0)
		close(fd);
	free(bytes);
	return path;
}

bool binary_has_dwarf(const struct binary *binary)
{
	GElf_Shdr header;

	return binary_section(binary, ".debug_info", &header) ||
	       binary_section(binary, ".zdebug_info", &header);
}

bool binary_has_every_symbol(const struct binary *binary)
{
	GElf_Shdr header;

	if (binary->symbol_source == SYMBOLS_DYNAMIC)
		return false;
	for (size_t i = 0; i < binary->symbol_count; i++)
		if (binary->symbols[i].local)
			return true;
	/* The start-up code that fills this array is static, so strip -x has been here. */
	return !binary_section(binary, ".init_array", &header);
}

char *binary_find_dwarf(const struct binary *binary)
{
	struct search search;
	Dwarf_Addr bias;
	const char *found = NULL;

	if (binary_has_dwarf(binary))
		return xstrdup(binary->path);
	if (binary->debug_path)
		return xstrdup(binary->debug_path);
	/* The search for its symbols has already failed. */
	if (binary->symbol_source == SYMBOLS_DYNAMIC)
		return NULL;
	search_begin(&search, binary->path, NULL, true);
	if (search.module && dwfl_module_getdwarf(search.module, &bias))
		dwfl_module_info(search.module, NULL, NULL, NULL, NULL, NULL, NULL, &found);

	char *path = found ? xstrdup(found) : NULL;

	search_end(&search);
	return path;
}

static bool take_path(const char *path, void *context)
{
	char **taken = context;

	*taken = realpath(path, NULL);
	return *taken;
}

/* The link is a path, absolute or from the file's true directory, then a NUL and a build-id. */
static char *follow_alt_link(const char *path, const Elf_Data *link, const char *const *directories)
{
	const char *name = link->d_buf, *end = name ? memchr(name, '\0', link->d_size) : NULL;
	char *real = end && end + 1 < name + link->d_size ? realpath(path, NULL) : NULL;

	if (!real)
		return NULL;

	char *alt =
		xasprintf("%.*s%s", *name == '/' ? 0 : (int)(base_name(real) - real), real, name);
	struct buffer id = {0};

	while (++end < name + link->d_size)
		buffer_printf(&id, "%02x", (unsigned char)*end);
	if (!file_has_build_id(alt, id.text)) {
		free(alt);
		alt = NULL;
		debug_directories_search(directories, id.text, take_path, &alt);
	}
	buffer_release(&id);
	free(real);
	return alt;
}

static char *search_alt(const char *path)
{
	struct search search;
	Dwarf_Addr bias;
	char *alt = NULL;

	search_begin(&search, path, NULL, true);
	/* The file has DWARF of its own, so the alt file is all that libdw asks for. */
	if (search.module && dwfl_module_getdwarf(search.module, &bias) && search.found)
		alt = realpath(search.found, NULL);
	search_end(&search);
	return alt;
}

char *dwarf_file_find_alt(const char *path, const struct binary *binary)
{
	struct error ignored = {0};
	struct binary file;
	GElf_Shdr header;
	const Elf_Data *link =
		binary_open(&file, path, &ignored)
			? elf_getdata(binary_section(&file, ALT_LINK_SECTION, &header), NULL)
			: NULL;
	char *alt = link ? follow_alt_link(path, link, binary->debug_directories) : NULL;

	if (link && !alt && !(alt = search_alt(path)))
		diag_warn("%s: source lines may be missing, since the dwz file that its %s names "
			  "was not found",
			  path, ALT_LINK_SECTION);
	binary_release(&file);
	error_release(&ignored);
	return alt;
}

static bool open_with_symbols(struct binary *binary, const char *path, bool profiling,
			      struct error *error)
{
	if (!binary_open(binary, path, error))
		return false;
	binary_find_symbols(binary, NULL);
	if (binary->header.e_type == ET_REL) {
		error_set(error, STATUS_BAD_INPUT, "%s: an object file, not a linked program",
			  path);
	} else if (binary_has_every_symbol(binary) && binary->function_count) {
		return true;
	} else {
		char *advice = package_debug_advice(binary, profiling);

		if (binary->function_count)
			diag_warn("%s is stripped, so only its exported functions have names; %s",
				  path, advice);
		else
			error_set(error, STATUS_BAD_INPUT, "%s: no function symbols; %s", path,
				  advice);
		free(advice);
		if (binary->function_count)
			return true;
	}
	binary_release(binary);
	return false;
}

bool binary_open_with_symbols(struct binary *binary, const char *path, struct error *error)
{
	return open_with_symbols(binary, path, false, error);
}

bool binary_open_profiled(struct binary *binary, const char *path, struct error *error)
{
	return open_with_symbols(binary, path, true, error);
}
