/* ELF files: their notes, symbols and tree of inlined functions. */
#include "base/alloc.h"
#include "binary/debuginfo.h"
#include "binary/dwarf-file.h"
#include "binary/inline-scopes.h"
#include "binary/package.h"
#include "fuzz.h"
#include "record/function-bounds.h"

static void look_up_functions(const struct binary *binary)
{
	uint64_t *addresses = xcalloc(binary->function_count, sizeof *addresses);
	struct scopes scopes = {0};
	struct dwarf_file file;

	for (size_t i = 0; i < binary->function_count; i++) {
		const struct symbol *function = &binary->functions[i];
		const uint64_t address = addresses[i] = function->address;
		size_t length;
		const unsigned char *bytes = binary_bytes(binary, address, &length);

		if (binary_function_at(binary, address) != function)
			abort();
		binary_function_at(binary, address + function->size);
		fputs(function->name, fuzz_sink());
		if (bytes)
			fputc(bytes[length - 1], fuzz_sink());
	}
	if (dwarf_file_open(&file, binary)) {
		scopes_find(&scopes, binary, file.dwarf, addresses, binary->function_count);
		dwarf_file_close(&file);
	}
	scopes_release(&scopes);
	free(addresses);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error error = {0};
	struct meta meta = {0};
	struct binary binary;

	unsetenv("DEBUGINFOD_URLS");
	if (binary_open(&binary, fuzz_file(data, size), &error)) {
		binary_find_symbols(&binary, NULL);
		binary_describe(&binary, PACKAGE_IF_INSTALLED, &meta);
		look_up_functions(&binary);
		function_bounds_add(&binary);
		binary_release(&binary);
	}
	meta_release(&meta);
	error_release(&error);
	return 0;
}
