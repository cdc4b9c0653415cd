#include "profile/symbol.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"

/* LLVM ends a call target's name at the first ":DIGITS ". */
static bool ends_target(const char *text, size_t space)
{
	size_t at = space;

	while (at && is_digit(text[at - 1]))
		at--;
	return at && at < space && text[at - 1] == ':';
}

static bool is_syntax(const char *text, size_t at)
{
	return (unsigned char)text[at] < ' ' || (text[at] == ' ' && ends_target(text, at));
}

static bool starts_badly(const char *text, size_t length)
{
	return !length || *text == '[' || *text == '#' || *text == ' ' ||
	       (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0);
}

name_id symbol_intern(struct names *names, const char *text, size_t length)
{
	size_t plain = 0;

	while (plain < length && !is_syntax(text, plain))
		plain++;
	if (plain == length && !starts_badly(text, length))
		return names_intern(names, text, length);

	struct buffer altered = {0};

	if (starts_badly(text, length))
		buffer_add_char(&altered, '_');
	for (size_t i = 0; i < length; i++)
		buffer_add(&altered, is_syntax(text, i) ? "_" : &text[i], 1);

	const name_id name = names_intern(names, altered.text, altered.length);

	buffer_release(&altered);
	return name;
}

bool symbol_is_linkable(const char *name)
{
	const unsigned char *at = (const unsigned char *)name;

	while (*at > ' ' && *at != 0x7f)
		at++;
	return *name && !*at && !strpbrk(name, "\"\\*?[#");
}

size_t symbol_stem_length(const char *name)
{
	/* Rust's legacy mangling has dots inside a name, which ends in 17h, 16 hex digits and E. */
	const char *hash = after_prefix(name, "_ZN") ? strstr(name, "17h") : NULL;

	for (; hash; hash = strstr(hash + 1, "17h"))
		if (strspn(hash + 3, "0123456789abcdef") == 16 && hash[19] == 'E')
			return (size_t)(hash + 20 - name);
	/*
	 * A C++ initialiser is named after its file, as _GLOBAL__sub_I_main.cc is: that is no
	 * suffix.
	 */
	if (after_prefix(name, "_GLOBAL__") || !*name)
		return strlen(name);
	return 1 + strcspn(name + 1, ".");
}

bool symbol_is_variant(const char *a, const char *b)
{
	size_t at = 0;

	while (a[at] && a[at] == b[at])
		at++;
	return after_prefix(a, "_Z") && at && strchr("CD", a[at - 1]) && is_digit(a[at]) &&
	       is_digit(b[at]) && equal(a + at + 1, b + at + 1);
}

bool symbol_is_cold_part(const char *name)
{
	for (const char *at = name; (at = strstr(at, ".cold")); at++)
		if (!at[5] || at[5] == '.' || at[5] == ']')
			return true;
	return false;
}

bool symbol_is_cold_jump(const char *from, const char *to)
{
	const char *suffix = after_prefix(from, to);

	return symbol_is_cold_part(to) ||
	       (suffix && (after_prefix(suffix, ".cold") || after_prefix(suffix, " [clone .cold")));
}

bool symbol_is_start_code(const char *name)
{
	static const char *const names[] = {
		"__do_global_dtors_aux",
		"_fini",
		"_init",
		"_start",
		"call_weak_fn",
		"deregister_tm_clones",
		"frame_dummy",
		"register_tm_clones",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (equal(name, names[i]))
			return true;
	return false;
}
