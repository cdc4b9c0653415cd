#include "import/common/name-lookup.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "binary/demangle.h"
#include "profile/symbol.h"

enum {
	RUST_HASH_DIGITS = 16
};

/* A way of printing names. The more exact ones are tried first. */
struct style {
	enum demangle_style demangling;
	bool without_templates;
};

static const struct style styles[] = {
	{DEMANGLE_FULL, false},	   /* gprof, valgrind */
	{DEMANGLE_NAME, false},	   /* perf */
	{DEMANGLE_VERBOSE, false}, /* c++filt */
	{DEMANGLE_NAME, true},	   /* pprof, gprof2dot --strip */
};

size_t name_unversioned_length(const char *name)
{
	const char *suffix = *name ? strchr(name + 1, '@') : NULL;

	return suffix && !strpbrk(suffix, " :/()<>") ? (size_t)(suffix - name) : strlen(name);
}

/* Where the decimal or 0x number that ends at end starts; end if there is none. */
static size_t number_start(const char *name, size_t end)
{
	size_t start = end;

	while (start && isxdigit((unsigned char)name[start - 1]))
		start--;
	if (start < end && start >= 2 && after_prefix(name + start - 2, "0x"))
		return start - 2;
	for (start = end; start && is_digit(name[start - 1]);)
		start--;
	return start;
}

size_t name_length_without_offset(const char *name, size_t length)
{
	size_t end = length, start = number_start(name, end);

	if (start && start < end && name[start - 1] == '/')
		start = number_start(name, end = start - 1);
	if (start == end || start < 2)
		return length;
	if (start > 3 && after_prefix(name + start - 3, " + "))
		return start - 3;
	return name[start - 1] == '+' ? start - 1 : length;
}

bool name_is_address(const char *name, uint64_t *address)
{
	const char *digits = after_prefix(name, "0x");

	return digits && scan_hex(&digits, address) && !*digits;
}

/* The "::h" and digits that end one of Rust's older names, or NULL. */
static const char *rust_hash(const char *name, size_t length)
{
	const char *hash =
		length > RUST_HASH_DIGITS + 3 ? name + length - RUST_HASH_DIGITS - 3 : "";
	const char *digits = after_prefix(hash, "::h");

	return digits && strspn(digits, "0123456789abcdef") >= RUST_HASH_DIGITS ? hash : NULL;
}

/*
 * Demanglers disagree on spaces, and those that take Rust for C++ leave its escapes in. The
 * hash alone tells a Rust function from all others.
 */
static void make_key(struct buffer *key, const char *name, size_t length)
{
	const char *hash = rust_hash(name, length), *end = name + length;

	buffer_reset(key);
	for (const char *at = hash ? hash : name; at < end;) {
		const char *space = memchr(at, ' ', (size_t)(end - at));

		buffer_add(key, at, (size_t)((space ? space : end) - at));
		at = space ? space + 1 : end;
	}
	/* Those who fold stacks write [u8; 4] as [u8: 4]. */
	for (size_t i = 0; i < key->length; i++)
		if (key->text[i] == ';')
			key->text[i] = ':';
}

static void remove_templates(char *name)
{
	char *to = name;
	size_t depth = 0;

	for (const char *at = name; *at;) {
		const char *symbol = depth ? NULL : after_prefix(at, "operator");

		if (symbol) {
			for (const char *end = symbol + strspn(symbol, "<=>-"); at < end;)
				*to++ = *at++;
			continue;
		}
		depth += *at == '<';
		if (!depth)
			*to++ = *at;
		depth -= *at++ == '>' && depth;
	}
	*to = '\0';
}

static void make_styled_key(struct buffer *key, const char *symbol, const struct style *style)
{
	char *printed = demangle(symbol, style->demangling);

	if (style->without_templates)
		remove_templates(printed);
	make_key(key, printed, strlen(printed));
	free(printed);
}

bool name_matches_symbol(const char *name, const char *symbol)
{
	struct buffer wanted = {0}, key = {0};

	make_key(&wanted, name, name_unversioned_length(name));

	bool fits = equal(wanted.text, symbol);

	for (size_t i = 0; !fits && i < COUNT_OF(styles); i++) {
		make_styled_key(&key, symbol, &styles[i]);
		fits = equal(wanted.text, key.text);
	}
	buffer_release(&wanted);
	buffer_release(&key);
	return fits;
}

name_id name_lookup_add(struct name_lookup *lookup, const char *name)
{
	struct buffer text = {0};

	make_key(&text, name, name_unversioned_length(name));

	const name_id key = names_intern(&lookup->keys, text.text, text.length);

	buffer_release(&text);
	return key;
}

struct search {
	struct name_lookup *lookup;
	const struct binary *binary;
	bool *settled;	 /* by key: an earlier round found it */
	struct map seen; /* key, the function's name in symbols */
	struct names symbols;
};

static void add_match(struct search *search, name_id key, uint64_t address)
{
	const struct symbol *function = key == NONE || search->settled[key]
						? NULL
						: binary_function_at(search->binary, address);

	if (!function)
		return;

	/* Same-named statics are one function to a profile. */
	const name_id name = names_intern(&search->symbols, function->name, strlen(function->name));

	if (search->lookup->every_function || !(*map_at(&search->seen, key, name))++)
		map_at(&search->lookup->matches, key,
		       (uint64_t)(function - search->binary->functions));
}

static void settle(struct search *search)
{
	const struct map *matches = &search->lookup->matches;

	for (size_t i = 0; i < matches->count; i++)
		search->settled[matches->entries[i].a] = true;
}

static void match_exactly(struct search *search)
{
	const struct names *keys = &search->lookup->keys;
	uint64_t address;

	for (size_t i = 0; i < search->binary->symbol_count; i++) {
		const struct symbol *symbol = &search->binary->symbols[i];

		add_match(search, names_find(keys, symbol->name, strlen(symbol->name)),
			  symbol->address);
	}
	for (name_id key = 0; key < keys->count; key++) {
		if (!name_is_address(names_text(keys, key), &address))
			continue;

		const struct symbol *function = binary_function_at(search->binary, address);

		/* An address in the middle is likelier to be another build's, or a loaded one. */
		if (function && function->address == address)
			add_match(search, key, address);
		search->settled[key] = true;
	}
	settle(search);
}

static bool is_mangled(const char *name)
{
	return after_prefix(name, "_Z") || after_prefix(name, "_R");
}

static bool may_be_in_style(const char *key, const struct style *style)
{
	if (after_prefix(key, "_Z"))
		return false;
	if (style->demangling == DEMANGLE_NAME)
		return ends_with(key, "operator()") ||
		       !(ends_with(key, ")") || ends_with(key, ")const"));
	return strchr(key, '(') || (style->demangling == DEMANGLE_VERBOSE && strchr(key, ':'));
}

/* Demangling a large program takes longer than all the rest. */
static bool is_worth_trying(const struct search *search, const struct style *style)
{
	const struct names *keys = &search->lookup->keys;

	for (name_id key = 0; key < keys->count; key++)
		if (!search->settled[key] && may_be_in_style(names_text(keys, key), style))
			return true;
	return false;
}

static void match_in_style(struct search *search, const struct style *style)
{
	/* Without its suffix a cold part prints as the function does, which is likelier. */
	const bool skips_cold =
		style->demangling == DEMANGLE_NAME && !search->lookup->every_function;
	struct buffer key = {0};

	for (size_t i = 0; i < search->binary->symbol_count; i++) {
		const struct symbol *symbol = &search->binary->symbols[i];

		if (!is_mangled(symbol->name) || (skips_cold && symbol_is_cold_part(symbol->name)))
			continue;
		make_styled_key(&key, symbol->name, style);
		add_match(search, names_find(&search->lookup->keys, key.text, key.length),
			  symbol->address);
	}
	buffer_release(&key);
	settle(search);
}

static size_t key_of_match(const void *matches, size_t position)
{
	return (size_t)((const struct map *)matches)->entries[position].a;
}

static int compare_functions(const void *first, const void *second, void *functions)
{
	const struct symbol *a = (const struct symbol *)functions + *(const uint32_t *)first;
	const struct symbol *b = (const struct symbol *)functions + *(const uint32_t *)second;
	const int colder = symbol_is_cold_part(a->name) - symbol_is_cold_part(b->name);

	if (colder)
		return colder;
	return a->size != b->size ? COMPARE(b->size, a->size) : strcmp(b->name, a->name);
}

static void group_matches(struct name_lookup *lookup, const struct binary *binary)
{
	const struct map *matches = &lookup->matches;

	groups_init(&lookup->by_key, lookup->keys.count, matches->count, key_of_match, matches);
	for (name_id key = 0; key < lookup->keys.count; key++) {
		const struct group group = name_lookup_get(lookup, key);

		for (size_t i = 0; i < group.count; i++)
			group.members[i] = (uint32_t)matches->entries[group.members[i]].b;
		sort_array_with(group.members, group.count, sizeof *group.members,
				compare_functions, binary->functions);
	}
}

void name_lookup_resolve(struct name_lookup *lookup, const struct binary *binary)
{
	struct search search = {
		.lookup = lookup,
		.binary = binary,
		.settled = xcalloc(lookup->keys.count, sizeof *search.settled),
	};

	match_exactly(&search);
	for (size_t i = 0; i < COUNT_OF(styles); i++)
		if (is_worth_trying(&search, &styles[i]))
			match_in_style(&search, &styles[i]);
	group_matches(lookup, binary);
	free(search.settled);
	map_release(&search.seen);
	names_release(&search.symbols);
}

struct group name_lookup_get(const struct name_lookup *lookup, name_id key)
{
	return groups_get(&lookup->by_key, key);
}

void name_lookup_release(struct name_lookup *lookup)
{
	names_release(&lookup->keys);
	map_release(&lookup->matches);
	groups_release(&lookup->by_key);
}
