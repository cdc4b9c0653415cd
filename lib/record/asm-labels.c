#include "record/asm-labels.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/calls/calls.h"

static bool is_in_doubt(const struct symbol *function)
{
	return !symbol_is_surely_code(function) && !symbol_is_plt_stub(function);
}

static bool any_in_doubt(const struct binary *binary)
{
	for (size_t i = 0; i < binary->function_count; i++)
		if (is_in_doubt(&binary->functions[i]))
			return true;
	return false;
}

static void follow_calls(struct binary *binary)
{
	struct symbol *functions = binary->functions;
	size_t *unread = xcalloc(binary->function_count, sizeof *unread), count = 0;
	struct calls calls;

	for (size_t i = 0; i < binary->function_count; i++) {
		/* The entry point in the header may be a linker's mere default. */
		if (equal(functions[i].name, "_start"))
			functions[i].type = STT_FUNC;
		if (symbol_is_surely_code(&functions[i]))
			unread[count++] = i;
	}
	calls_init(&calls, binary);
	while (count) {
		const struct symbol *caller = &functions[unread[--count]];

		for (size_t i = calls_find(&calls, caller); i-- > 0;) {
			const size_t callee = (size_t)(calls.found[i].callee - functions);

			/* With no size to tell, a jump may be local, and skip only a prefix. */
			if (is_in_doubt(&functions[callee]) &&
			    (caller->sized || !calls.found[i].is_jump)) {
				functions[callee].type = STT_FUNC;
				unread[count++] = callee;
			}
		}
	}
	calls_release(&calls);
	free(unread);
}

bool asm_labels_resolve(struct binary *binary)
{
	if (any_in_doubt(binary))
		follow_calls(binary);
	return !any_in_doubt(binary);
}
