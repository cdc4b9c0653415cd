#include "report/c-runtime.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/calls/calls.h"
#include "profile/symbol.h"

/* gfortran and Cython give reserved names to a program's own functions. */
static bool has_reserved_name(const char *name)
{
	return (after_prefix(name, "__") || after_prefix(name, "_IO_") ||
		after_prefix(name, "_dl_") || after_prefix(name, "_nl_")) &&
	       !strstr(name, "_MOD_") && !after_prefix(name, "__pyx_");
}

static bool is_runtime_symbol(const struct symbol *symbol, bool is_libc)
{
	const char *name = symbol->name;

	return symbol_is_start_code(name) || symbol_is_plt_stub(symbol) ||
	       symbol->type == STT_GNU_IFUNC || after_prefix(name, "_GLOBAL__") ||
	       equal(name, "atexit") || equal(name, "call_fini") ||
	       equal(name, "init_have_lse_atomics") || (!is_libc && has_reserved_name(name));
}

/* Whether a run-time function calls the program's own code, which is not run-time code. */
static bool leads_to_program(const char *name)
{
	return after_prefix(name, "_GLOBAL__") || after_prefix(name, "__cxx_global") ||
	       after_prefix(name, "__wrap_") || equal(name, "_start");
}

/* The rest of a static C library has ordinary names, but is called by those with reserved ones. */
static void add_callees(bool *runtime, const struct binary *binary)
{
	size_t *worklist = xcalloc(binary->function_count, sizeof *worklist), count = 0;
	struct calls calls;

	for (size_t i = 0; i < binary->function_count; i++)
		if (runtime[i] && !leads_to_program(binary->functions[i].name))
			worklist[count++] = i;
	calls_init(&calls, binary);
	while (count) {
		calls_find(&calls, &binary->functions[worklist[--count]]);
		for (size_t i = 0; i < calls.count; i++) {
			const size_t callee = (size_t)(calls.found[i].callee - binary->functions);

			if (!runtime[callee])
				worklist[count++] = callee;
			runtime[callee] = true;
		}
	}
	calls_release(&calls);
	free(worklist);
}

static bool defines(const struct binary *binary, const char *name)
{
	for (size_t i = 0; i < binary->symbol_count; i++)
		if (equal(binary->symbols[i].name, name))
			return true;
	return false;
}

bool *c_runtime_find(const struct binary *binary)
{
	bool *runtime = xcalloc(binary->function_count, sizeof *runtime);
	const bool has_libc = defines(binary, "__libc_start_main");
	const bool has_main = defines(binary, "main");

	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];
		const struct symbol *function =
			binary_function_starting_at(binary, symbol->address);

		if (function)
			runtime[function - binary->functions] |=
				is_runtime_symbol(symbol, has_libc && !has_main);
	}
	if (has_libc && has_main)
		add_callees(runtime, binary);
	return runtime;
}
