#include "binary/debug.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/package.h"
#include "binary/symbols.h"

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
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

		if (!name)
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
	Dwfl_Callbacks callbacks;
	Dwfl *session;
	Dwfl_Module *module;
};

static const char *servers(void)
{
	const char *setting = getenv("DEBUGINFOD_URLS");

	return setting && *setting ? setting : NULL;
}

static void search_begin(struct search *search, const char *path, const char *root, bool online)
{
	const char *hidden = online ? NULL : servers();

	*search = (struct search){
		.directories = xasprintf(":.debug:%s/usr/lib/debug", root ? root : ""),
		.hidden_servers = hidden ? xstrdup(hidden) : NULL,
		.callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
			      .debuginfo_path = &search->directories},
	};
	if (hidden)
		setenv("DEBUGINFOD_URLS", "", 1);
	if (!(search->session = dwfl_begin(&search->callbacks)))
		out_of_memory();
	/* At base 0 the addresses stay those of the link. */
	search->module = dwfl_report_elf(search->session, "", path, -1, 0, true);
	if (dwfl_report_end(search->session, NULL, NULL) != 0)
		search->module = NULL;
}

static void search_end(struct search *search)
{
	dwfl_end(search->session);
	if (search->hidden_servers)
		setenv("DEBUGINFOD_URLS", search->hidden_servers, 1);
	free(search->hidden_servers);
	free(search->directories);
}

static void search_symbols(struct binary *binary, const char *root, bool online)
{
	struct search search;

	search_begin(&search, binary->path, root, online);
	if (search.module)
		take_symbols(binary, search.module);
	search_end(&search);
}

void binary_find_symbols(struct binary *binary, const char *root)
{
	/* libdw would ask the network before it tried .gnu_debugdata. */
	if (binary->symbol_source == SYMBOLS_DYNAMIC)
		search_symbols(binary, root, false);
	if (binary->symbol_source == SYMBOLS_DYNAMIC && servers())
		search_symbols(binary, root, true);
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
	GElf_Shdr header;
	struct search search;
	Dwarf_Addr bias;
	const char *found = NULL;

	if (binary_section(binary, ".debug_info", &header) ||
	    binary_section(binary, ".zdebug_info", &header))
		return xstrdup(binary->path);
	if (binary->debug_path)
		return xstrdup(binary->debug_path);
	if (binary->symbol_source != SYMBOLS_OWN ||
	    !binary_section(binary, ".gnu_debuglink", &header))
		return NULL;
	search_begin(&search, binary->path, NULL, false);
	if (search.module && dwfl_module_getdwarf(search.module, &bias))
		dwfl_module_info(search.module, NULL, NULL, NULL, NULL, NULL, NULL, &found);

	char *path = found ? xstrdup(found) : NULL;

	search_end(&search);
	return path;
}

bool binary_open_with_symbols(struct binary *binary, const char *path, struct error *error)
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
		char *advice = package_debug_advice(binary);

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
