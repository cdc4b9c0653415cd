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

static void search(struct binary *binary, const char *root)
{
	char *directories = xasprintf(":.debug:%s/usr/lib/debug", root ? root : "");
	const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.debuginfo_path = &directories,
	};
	Dwfl *session = dwfl_begin(&callbacks);

	if (!session)
		out_of_memory();

	/* At base 0 the addresses stay those of the link. */
	Dwfl_Module *module = dwfl_report_elf(session, "", binary->path, -1, 0, true);

	if (module && dwfl_report_end(session, NULL, NULL) == 0)
		take_symbols(binary, module);
	dwfl_end(session);
	free(directories);
}

void binary_find_symbols(struct binary *binary, const char *root)
{
	const char *setting = getenv("DEBUGINFOD_URLS");
	char *servers = setting && *setting ? xstrdup(setting) : NULL;

	/* libdw would ask the network before it tried .gnu_debugdata. */
	if (binary->symbol_source == SYMBOLS_DYNAMIC) {
		if (servers)
			setenv("DEBUGINFOD_URLS", "", 1);
		search(binary, root);
		if (servers)
			setenv("DEBUGINFOD_URLS", servers, 1);
	}
	if (binary->symbol_source == SYMBOLS_DYNAMIC && servers)
		search(binary, root);
	free(servers);
}

bool binary_open_with_symbols(struct binary *binary, const char *path, struct error *error)
{
	if (!binary_open(binary, path, error))
		return false;
	binary_find_symbols(binary, NULL);
	if (binary->header.e_type == ET_REL) {
		error_set(error, STATUS_BAD_INPUT, "%s: an object file, not a linked program",
			  path);
	} else if (binary->symbol_source != SYMBOLS_DYNAMIC && binary->function_count) {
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
