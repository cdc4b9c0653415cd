#include "report/runtime.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "calls/calls.h"

static bool has_runtime_name(const char *name)
{
	static const char *const prefixes[] = {"__", "_GLOBAL__", "_IO_", "_dl_", "_nl_"};
	static const char *const names[] = {
		"_fini",
		"_init",
		"_start",
		"atexit",
		"call_fini",
		"call_weak_fn",
		"deregister_tm_clones",
		"frame_dummy",
		"init_have_lse_atomics",
		"register_tm_clones",
	};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (after_prefix(name, prefixes[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (equal(name, names[i]))
			return true;
	return false;
}

/* These few call the program's own code. */
static bool leads_to_program(const char *name)
{
	return after_prefix(name, "_GLOBAL__") || after_prefix(name, "__cxx_global") ||
	       after_prefix(name, "__wrap_") || equal(name, "_start");
}

/* The rest of a static C library has ordinary names, but is called by those with reserved ones. */
static void add_callees(bool *runtime, const struct binary *binary)
{
	size_t *waiting = xcalloc(binary->function_count, sizeof *waiting), count = 0;
	struct calls calls;

	for (size_t i = 0; i < binary->function_count; i++)
		if (runtime[i] && !leads_to_program(binary->functions[i].name))
			waiting[count++] = i;
	calls_init(&calls, binary);
	while (count) {
		calls_find(&calls, &binary->functions[waiting[--count]]);
		for (size_t i = 0; i < calls.count; i++) {
			const size_t callee = (size_t)(calls.found[i].callee - binary->functions);

			if (!runtime[callee])
				waiting[count++] = callee;
			runtime[callee] = true;
		}
	}
	calls_release(&calls);
	free(waiting);
}

bool *runtime_find(const struct binary *binary)
{
	bool *runtime = xcalloc(binary->function_count, sizeof *runtime);
	bool has_libc = false, has_main = false;

	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];
		const struct symbol *function = binary_function_at(binary, symbol->address);

		has_libc |= equal(symbol->name, "__libc_start_main");
		has_main |= equal(symbol->name, "main");
		if (function && function->address == symbol->address)
			runtime[function - binary->functions] |= has_runtime_name(symbol->name) ||
								 symbol_is_plt_stub(symbol) ||
								 symbol->type == STT_GNU_IFUNC;
	}
	if (has_libc && has_main)
		add_callees(runtime, binary);
	return runtime;
}
