#include "import/callgrind/names.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

static bool follows(const char *name, const char *at, const char *text)
{
	const size_t length = strlen(text);

	return (size_t)(at - name) >= length && memcmp(at - length, text, length) == 0;
}

/* A name ends in a word or a closing bracket, unless it is like operator< or f() const &. */
static bool can_end_at(const char *name, const char *at)
{
	static const char *const before_sign[] = {"operator", ") ", ") const ", " volatile "};
	const char *sign = at;

	if (at == name || strchr(" (:", at[-1]))
		return false;
	while (sign > name && strchr("<&,", sign[-1]))
		sign--;
	for (size_t i = 0; i < COUNT_OF(before_sign); i++)
		if (follows(name, sign, before_sign[i]))
			return true;
	return sign == at;
}

/* What follows a template's argument such as 'x' or '\'', or NULL. No caller starts so. */
static const char *after_character(const char *quote)
{
	const char *at = quote + 1 + (quote[1] == '\\');

	if (!*at++)
		return NULL;
	while (quote[1] == '\\' ? *at && *at != '\'' : (*at & 0xc0) == 0x80)
		at++;
	return *at == '\'' && at[1] && strchr(",>) ", at[1]) ? at + 1 : NULL;
}

/* LLVM's 'lambda0' and 'unnamed' have a closing quote, and Rust's lifetimes have none. */
static const char *after_word(const char *quote)
{
	const char *end = quote + 1 + strspn(quote + 1, "abcdefghijklmnopqrstuvwxyz0123456789-");

	return end + (*end == '\'');
}

/* pprof -call_tree numbers a function's contexts: "f [2/3]", or "[2/3]" if it has no name. */
static size_t without_context(const char *name, size_t length)
{
	const char *open = memrchr(name, '[', length), *at = open ? open + 1 : NULL;
	uint64_t number;

	if (!open || !scan_decimal(&at, &number) || *at++ != '/' || !scan_decimal(&at, &number) ||
	    !equal(at, "]"))
		return length;
	if (open == name)
		return 0;
	return open[-1] == ' ' ? (size_t)(open - 1 - name) : length;
}

size_t callgrind_name_length(const char *name)
{
	const char *at = name;

	while (*(at = strchrnul(at, '\''))) {
		const char *next = after_character(at);

		if (!next && at[1] && can_end_at(name, at))
			break;
		at = next ? next : after_word(at);
	}
	return without_context(name, (size_t)(at - name));
}

void callgrind_name_below_main(struct name_counts *counts)
{
	const char *starter = "__libc_start_main";

	for (name_id name = 0; name < counts->names.count; name++)
		if (after_prefix(names_text(&counts->names, name), "__libc_start_main"))
			starter = "__libc_start_call_main";
	for (size_t i = 0; i < counts->function_count; i++) {
		struct name_counts_function *function = &counts->functions[i];

		if (!equal(names_text(&counts->names, function->name), BELOW_MAIN))
			continue;

		const char *module = base_name(names_text(&counts->modules, function->module));
		const bool in_libc = after_prefix(module, "libc.") || after_prefix(module, "libc-");
		const char *name = in_libc ? starter : "_start";

		function->name = names_intern(&counts->names, name, strlen(name));
	}
}
