#include "binary/mangle.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/pair-map.h"
#include "base/text.h"
#include "binary/dwarf-file.h"

enum {
	DEEPEST = 16 /* of scopes within scopes, and of pointers to pointers */
};

/* An entry and those around it, outermost first, without the unit. */
struct path {
	Dwarf_Die entries[DEEPEST];
	size_t count;
};

struct mangler {
	struct buffer text;
	struct names words;
	/* From a component and the identifier or "P ", "K " and so on that extends it. */
	struct map substitutions;
	bool exact;
};

struct code {
	const char *source, *mangled;
};

static const struct code builtin_types[] = {
	{"bool", "b"},
	{"char", "c"},
	{"signed char", "a"},
	{"unsigned char", "h"},
	{"short int", "s"},
	{"short unsigned int", "t"},
	{"int", "i"},
	{"unsigned int", "j"},
	{"long int", "l"},
	{"long long int", "x"},
	{"long unsigned int", "m"},
	{"long long unsigned int", "y"},
	{"float", "f"},
	{"double", "d"},
	{"long double", "e"},
	{"wchar_t", "w"},
	{"char16_t", "Ds"},
	{"char32_t", "Di"},
	{"__int128", "n"},
	{"__int128 unsigned", "o"},
	{0},
};

/* Those whose code does not depend on the number of operands, and the commoner use of the rest. */
static const struct code operators[] = {
	{"()", "cl"}, {"[]", "ix"}, {"=", "aS"},  {"==", "eq"}, {"!=", "ne"}, {"<", "lt"},
	{">", "gt"},  {"<=", "le"}, {">=", "ge"}, {"<<", "ls"}, {">>", "rs"}, {"+", "pl"},
	{"-", "mi"},  {"*", "ml"},  {"/", "dv"},  {"%", "rm"},	{"&", "an"},  {"|", "or"},
	{"^", "eo"},  {"+=", "pL"}, {"-=", "mI"}, {"*=", "mL"}, {"/=", "dV"}, {"&=", "aN"},
	{"|=", "oR"}, {"++", "pp"}, {"--", "mm"}, {"->", "pt"}, {"!", "nt"},  {0},
};

static const char *code_for(const struct code *codes, const char *source)
{
	while (codes->source && !(source && equal(codes->source, source)))
		codes++;
	return codes->mangled;
}

/* Entries have no link to their parent, but each lies between that and the parent's sibling. */
static struct path path_to(Dwarf_Die *entry)
{
	struct path path = {.count = 0};
	Dwarf_Die at, next;

	dwarf_diecu(entry, &at, NULL, NULL);
	while (at.addr != entry->addr && path.count < DEEPEST && dwarf_child(&at, &at) == 0) {
		while (dwarf_siblingof(&at, &next) == 0 && next.addr <= entry->addr)
			at = next;
		if (dwarf_tag(&at) != DW_TAG_lexical_block)
			path.entries[path.count++] = at;
	}
	return at.addr == entry->addr && path.count ? path : (struct path){{*entry}, 1};
}

static uint64_t word_of(struct mangler *mangler, const char *word)
{
	return names_intern(&mangler->words, word, strlen(word));
}

/*
 * Ends the component that was written from start on. If it has appeared before, a back reference
 * replaces it. Returns its number, from 1.
 */
static uint64_t end_component(struct mangler *mangler, size_t start, uint64_t inner,
			      const char *word)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	uint64_t *number = map_at(&mangler->substitutions, inner, word_of(mangler, word));

	if (!*number)
		return *number = mangler->substitutions.count;
	mangler->exact &= *number - 1 < sizeof digits;
	mangler->text.length = start;
	buffer_printf(&mangler->text, "S%.*s_", *number > 1, &digits[(*number - 2) % 36]);
	return *number;
}

/* Leaves out template arguments, and stands for the lambdas and types that have no name. */
static void add_identifier(struct mangler *mangler, const char *name)
{
	const size_t length = name ? strcspn(name, "< *[") : 0;

	mangler->exact &= length && !name[length];
	if (length)
		buffer_printf(&mangler->text, "%zu%.*s", length, (int)length, name);
	else
		buffer_add_string(&mangler->text, "7unnamed");
}

static bool is_anonymous_namespace(Dwarf_Die *entry)
{
	return dwarf_tag(entry) == DW_TAG_namespace && !dwarf_diename(entry);
}

static bool starts_in_std(struct path *path)
{
	const char *name = dwarf_diename(&path->entries[0]);

	return path->count > 1 && name && equal(name, "std");
}

static bool is_nested(struct path *path)
{
	return path->count > 1U + starts_in_std(path);
}

static uint64_t add_scopes(struct mangler *mangler, struct path *path, size_t count)
{
	const size_t start = mangler->text.length;
	const bool in_std = starts_in_std(path);
	uint64_t number = in_std ? UINT64_MAX : 0;

	buffer_add_string(&mangler->text, in_std ? "St" : "");
	for (size_t i = in_std; i < count; i++) {
		Dwarf_Die *scope = &path->entries[i];
		const char *name =
			is_anonymous_namespace(scope) ? "_GLOBAL__N_1" : dwarf_diename(scope);

		mangler->exact &= dwarf_tag(scope) != DW_TAG_subprogram;
		add_identifier(mangler, name);
		number = end_component(mangler, start, number, name ? name : "");
	}
	return number;
}

static uint64_t add_named_type(struct mangler *mangler, Dwarf_Die *type)
{
	struct path path = path_to(type);
	const size_t start = mangler->text.length, known = mangler->substitutions.count;
	const uint64_t number = add_scopes(mangler, &path, path.count);

	if (number > known && is_nested(&path)) {
		char *inside = xstrdup(mangler->text.text + start);

		mangler->text.length = start;
		buffer_printf(&mangler->text, "N%sE", inside);
		free(inside);
	}
	return number;
}

/* Moves to an entry's type, past typedefs and const. Returns its tag, or 0 for void. */
static int step_to_type(struct mangler *mangler, Dwarf_Die *entry, bool *is_const)
{
	*is_const = false;
	for (size_t i = 0; i < DEEPEST; i++) {
		if (!dwarf_follow(entry, DW_AT_type))
			return 0;

		const int tag = dwarf_tag(entry);

		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type)
			return tag;
		*is_const |= tag == DW_TAG_const_type;
	}
	mangler->exact = false;
	return 0;
}

/* Adds the type of a parameter, at depth 0, or what a pointer or reference leads to. */
static uint64_t add_type_of(struct mangler *mangler, Dwarf_Die entry, size_t depth)
{
	bool is_const;
	const int tag = step_to_type(mangler, &entry, &is_const);
	const char *builtin = !tag ? "v"
			      : tag == DW_TAG_base_type
				      ? code_for(builtin_types, dwarf_diename(&entry))
				      : NULL;
	const char *indirection = tag == DW_TAG_pointer_type		? "P "
				  : tag == DW_TAG_reference_type	? "R "
				  : tag == DW_TAG_rvalue_reference_type ? "O "
									: NULL;
	const size_t start = mangler->text.length;
	uint64_t number = 0;

	is_const &= depth > 0;
	buffer_add_string(&mangler->text, is_const ? "K" : "");
	if (builtin) {
		buffer_add_string(&mangler->text, builtin);
		number = (word_of(mangler, builtin) + 1) << 32;
	} else if (indirection && depth < DEEPEST) {
		buffer_add_char(&mangler->text, *indirection);
		number = end_component(mangler, start + is_const,
				       add_type_of(mangler, entry, depth + 1), indirection);
	} else if (tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
		   tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type) {
		number = add_named_type(mangler, &entry);
	} else {
		mangler->exact = false;
	}
	return is_const ? end_component(mangler, start, number, "K ") : number;
}

static bool is_object_pointer(Dwarf_Die *parameter)
{
	return dwarf_tag(parameter) == DW_TAG_formal_parameter &&
	       dwarf_hasattr(parameter, DW_AT_artificial);
}

static bool is_const_member(struct mangler *mangler, Dwarf_Die *function)
{
	Dwarf_Die entry;
	bool is_const;

	return dwarf_child(function, &entry) == 0 && is_object_pointer(&entry) &&
	       step_to_type(mangler, &entry, &is_const) &&
	       step_to_type(mangler, &entry, &is_const) && is_const;
}

static void add_parameters(struct mangler *mangler, Dwarf_Die *function)
{
	const size_t start = mangler->text.length;
	Dwarf_Die child;

	for (int end = dwarf_child(function, &child); !end && mangler->exact;
	     end = dwarf_siblingof(&child, &child))
		if (dwarf_tag(&child) == DW_TAG_unspecified_parameters)
			buffer_add_char(&mangler->text, 'z');
		else if (dwarf_tag(&child) == DW_TAG_formal_parameter && !is_object_pointer(&child))
			add_type_of(mangler, child, 0);
	if (mangler->text.length == start)
		buffer_add_char(&mangler->text, 'v');
	if (!mangler->exact)
		mangler->text.text[mangler->text.length = start] = '\0';
}

static void add_own_name(struct mangler *mangler, struct path *path, const char *name)
{
	Dwarf_Die *scope = path->count > 1 ? &path->entries[path->count - 2] : NULL;
	const bool member = scope && dwarf_tag(scope) != DW_TAG_namespace;
	const char *type = member ? dwarf_diename(scope) : NULL;
	const char *operation = code_for(operators, after_prefix(name, "operator"));
	const size_t length = strcspn(name, "<");
	bool hidden = member;

	for (size_t i = 0; i < path->count; i++)
		hidden |= is_anonymous_namespace(&path->entries[i]);
	if (operation) {
		buffer_add_string(&mangler->text, operation);
	} else if (member && *name == '~') {
		buffer_add_string(&mangler->text, "D2");
	} else if (type && strcspn(type, "<") == length && memcmp(type, name, length) == 0) {
		buffer_add_string(&mangler->text, "C2");
	} else {
		/* L marks a function that is static, and has no other reason to be local. */
		buffer_add_string(&mangler->text, hidden || name[length] ? "" : "L");
		add_identifier(mangler, name);
	}
}

char *mangle_subprogram(Dwarf_Die *entry)
{
	struct mangler mangler = {.exact = true};
	Dwarf_Die declaration = *entry;

	for (size_t i = 0; i < DEEPEST && (dwarf_follow(&declaration, DW_AT_abstract_origin) ||
					   dwarf_follow(&declaration, DW_AT_specification));)
		i++;

	struct path path = path_to(&declaration);
	const bool nested = is_nested(&path);

	buffer_add_string(&mangler.text, !nested				   ? "_Z"
					 : is_const_member(&mangler, &declaration) ? "_ZNK"
										   : "_ZN");
	add_scopes(&mangler, &path, path.count - 1);
	add_own_name(&mangler, &path, dwarf_diename(entry));
	buffer_add_string(&mangler.text, nested ? "E" : "");
	add_parameters(&mangler, &declaration);
	names_release(&mangler.words);
	map_release(&mangler.substitutions);
	return buffer_detach(&mangler.text);
}
