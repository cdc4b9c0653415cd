#include "callgrind/names.h"

#include "base/text.h"

size_t callgrind_name_length(const char *name)
{
	const char *at = name;

	/* Rust's lifetimes have a quote too. */
	while (*(at = strchrnul(at, '\'')) && (at == name || strchr("<& ", at[-1])))
		at++;
	return (size_t)(at - name);
}

void callgrind_name_below_main(struct ledger *ledger)
{
	const char *starter = "__libc_start_main";

	for (name_id name = 0; name < ledger->names.count; name++)
		if (after_prefix(names_text(&ledger->names, name), "__libc_start_main"))
			starter = "__libc_start_call_main";
	for (size_t i = 0; i < ledger->function_count; i++) {
		struct ledger_function *function = &ledger->functions[i];

		if (!equal(names_text(&ledger->names, function->name), BELOW_MAIN))
			continue;

		const char *module = base_name(names_text(&ledger->modules, function->module));
		const bool in_libc = after_prefix(module, "libc.") || after_prefix(module, "libc-");
		const char *name = in_libc ? starter : "_start";

		function->name = names_intern(&ledger->names, name, strlen(name));
	}
}
