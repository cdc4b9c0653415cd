#include "link/command-line.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"

enum role {
	ROLE_OTHER,
	ROLE_INPUT,
	ROLE_LIBRARY,
	ROLE_DIRECTORY,
	ROLE_STATIC,
	ROLE_DYNAMIC,
	ROLE_WHOLE_ARCHIVE,
	ROLE_NO_WHOLE_ARCHIVE,
	ROLE_PUSH_STATE,
	ROLE_POP_STATE,
	ROLE_GC,
	ROLE_NO_GC,
	ROLE_ICF,
	ROLE_EXPORT,
	ROLE_ROOT,
	ROLE_WRAP,
	ROLE_OUTPUT,
	ROLE_DEPENDENCY_FILE,
	ROLE_SIDE_OUTPUT,
	ROLE_LAYOUT,
	ROLE_TEXT_ADDRESS,
	ROLE_SECTION_ADDRESS,
	ROLE_RELOCATABLE,
	ROLE_PIE,
	ROLE_NO_DYNAMIC_LINKER,
	ROLE_QUERY,
	ROLE_STRIP,
	ROLE_USE_LD,
};

struct linker_option {
	const char *name;
	enum role role;
	bool has_value;
	size_t shortest; /* the abbreviation that GNU ld still takes for it, or 0 */
};

/* The options that affect ordering, and those whose value could pass for such or for an input. */
static const struct linker_option long_options[] = {
	{"Bdynamic", ROLE_DYNAMIC, false, 0},
	{"Bshareable", ROLE_EXPORT, false, 0},
	{"Bstatic", ROLE_STATIC, false, 0},
	{"Map", ROLE_SIDE_OUTPUT, true, 2},
	{"Tbss", ROLE_OTHER, true, 0},
	{"Tdata", ROLE_OTHER, true, 0},
	{"Tldata-segment", ROLE_OTHER, true, 0},
	{"Trodata-segment", ROLE_OTHER, true, 0},
	{"Ttext", ROLE_TEXT_ADDRESS, true, 0},
	{"Ttext-segment", ROLE_OTHER, true, 0},
	{"Ur", ROLE_RELOCATABLE, false, 0},
	{"call-graph-ordering-file", ROLE_LAYOUT, true, 0},
	{"dT", ROLE_LAYOUT, true, 0},
	{"default-script", ROLE_LAYOUT, true, 10},
	{"dependency-file", ROLE_DEPENDENCY_FILE, true, 3},
	{"discard-all", ROLE_STRIP, false, 9},
	{"dynamic-linker", ROLE_OTHER, true, 0},
	{"dynamic-list", ROLE_EXPORT, true, 0},
	{"entry", ROLE_ROOT, true, 0},
	{"export-dynamic", ROLE_EXPORT, false, 0},
	{"export-dynamic-symbol", ROLE_EXPORT, true, 0},
	{"export-dynamic-symbol-list", ROLE_EXPORT, true, 0},
	{"fini", ROLE_ROOT, true, 0},
	{"fuse-ld", ROLE_USE_LD, true, 0},
	{"gc-sections", ROLE_GC, false, 0},
	{"help", ROLE_QUERY, false, 0},
	{"icf", ROLE_ICF, true, 0},
	{"init", ROLE_ROOT, true, 0},
	{"just-symbols", ROLE_OTHER, true, 0},
	{"library", ROLE_LIBRARY, true, 0},
	{"library-path", ROLE_DIRECTORY, true, 0},
	{"mllvm", ROLE_OTHER, true, 0},
	{"mri-script", ROLE_LAYOUT, true, 2},
	{"no-dynamic-linker", ROLE_NO_DYNAMIC_LINKER, false, 0},
	{"no-gc-sections", ROLE_NO_GC, false, 0},
	{"no-whole-archive", ROLE_NO_WHOLE_ARCHIVE, false, 0},
	{"out-implib", ROLE_SIDE_OUTPUT, true, 0},
	{"output", ROLE_OUTPUT, true, 0},
	{"pie", ROLE_PIE, false, 0},
	{"plugin", ROLE_OTHER, true, 0},
	{"plugin-opt", ROLE_OTHER, true, 0},
	{"pop-state", ROLE_POP_STATE, false, 0},
	{"push-state", ROLE_PUSH_STATE, false, 0},
	{"relocatable", ROLE_RELOCATABLE, false, 4},
	{"require-defined", ROLE_ROOT, true, 0},
	{"retain-symbols-file", ROLE_STRIP, true, 3},
	{"rpath", ROLE_OTHER, true, 0},
	{"rpath-link", ROLE_OTHER, true, 0},
	{"script", ROLE_LAYOUT, true, 2},
	{"section-ordering-file", ROLE_LAYOUT, true, 9},
	{"section-start", ROLE_SECTION_ADDRESS, true, 9},
	{"shared", ROLE_EXPORT, false, 0},
	{"soname", ROLE_OTHER, true, 0},
	{"static", ROLE_STATIC, false, 0},
	{"strip-all", ROLE_STRIP, false, 7},
	{"symbol-ordering-file", ROLE_LAYOUT, true, 0},
	{"target-help", ROLE_QUERY, false, 0},
	{"undefined", ROLE_ROOT, true, 0},
	{"version", ROLE_QUERY, false, 0},
	{"version-script", ROLE_OTHER, true, 0},
	{"whole-archive", ROLE_WHOLE_ARCHIVE, false, 0},
	{"wrap", ROLE_WRAP, true, 0},
};

static const struct linker_option letters[] = {
	{"L", ROLE_DIRECTORY, true, 0}, {"R", ROLE_OTHER, true, 0},
	{"T", ROLE_LAYOUT, true, 0},	{"c", ROLE_LAYOUT, true, 0},
	{"E", ROLE_EXPORT, false, 0},	{"e", ROLE_ROOT, true, 0},
	{"h", ROLE_OTHER, true, 0},	{"i", ROLE_RELOCATABLE, false, 0},
	{"l", ROLE_LIBRARY, true, 0},	{"m", ROLE_OTHER, true, 0},
	{"o", ROLE_OUTPUT, true, 0},	{"r", ROLE_RELOCATABLE, false, 0},
	{"s", ROLE_STRIP, false, 0},	{"u", ROLE_ROOT, true, 0},
	{"x", ROLE_STRIP, false, 0},	{"z", ROLE_OTHER, true, 0},
};

/* One option or input: a word, or two. */
struct item {
	enum role role;
	const char *value;
	size_t length;
};

static const struct linker_option *find_long_option(const char *name, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(long_options); i++) {
		const struct linker_option *option = &long_options[i];
		const size_t least = option->shortest ? option->shortest : strlen(option->name);

		if (length >= least && strncmp(name, option->name, length) == 0)
			return option;
	}
	return NULL;
}

/* Any other letter with more behind it may be the start of a long option. */
static const struct linker_option *find_letter(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(letters); i++)
		if (*name == *letters[i].name && (!name[1] || strchr("LTlo", *name)))
			return &letters[i];
	return NULL;
}

static struct item read_item(char *const *words)
{
	const char *word = words[0];

	if (*word != '-')
		return (struct item){ROLE_INPUT, word, 1};

	const bool two_dashes = word[1] == '-';
	const char *name = word + 1 + two_dashes, *end = name + strcspn(name, "=");
	const char *value = *end ? end + 1 : NULL;
	const struct linker_option *option = NULL;

	/* After one dash, an o is always -o. */
	if (two_dashes || *name != 'o')
		option = find_long_option(name, (size_t)(end - name));
	if (!option && !two_dashes && (option = find_letter(name)))
		value = name[1] ? name + 1 : NULL;
	if (!option)
		return (struct item){ROLE_OTHER, "", 1};
	if (value || !option->has_value)
		return (struct item){option->role, value ? value : "", 1};
	/* An option that lacks its value would take ours. Let the linker complain of it. */
	return words[1] ? (struct item){option->role, words[1], 2}
			: (struct item){ROLE_QUERY, "", 1};
}

static void add_input(struct link_line *line, const char *prefix, const char *name)
{
	string_list_take(&line->inputs, xasprintf("%s%s", prefix, name));
	if (line->is_whole)
		string_list_add(&line->whole_archives, line->inputs.items[line->inputs.count - 1]);
}

/* Returns whether a trial link keeps the item. */
static bool note_item(struct link_line *line, const struct item *item, const char *word)
{
	switch (item->role) {
	case ROLE_OTHER:
		break;
	case ROLE_INPUT:
		add_input(line, "", word);
		break;
	case ROLE_LIBRARY:
		add_input(line, line->is_static ? INPUT_STATIC_LIBRARY : INPUT_LIBRARY,
			  item->value);
		break;
	case ROLE_WHOLE_ARCHIVE:
	case ROLE_NO_WHOLE_ARCHIVE:
		line->is_whole = item->role == ROLE_WHOLE_ARCHIVE;
		break;
	case ROLE_PUSH_STATE:
		line->pushed_states =
			line->pushed_states << 2 | (line->is_static ? 2U : 0) | line->is_whole;
		break;
	case ROLE_POP_STATE:
		line->is_static = line->pushed_states & 2;
		line->is_whole = line->pushed_states & 1;
		line->pushed_states >>= 2;
		break;
	case ROLE_GC:
	case ROLE_NO_GC:
		line->collects_garbage = item->role == ROLE_GC;
		break;
	case ROLE_ICF:
		line->folds = !equal(item->value, "none");
		break;
	case ROLE_EXPORT:
		line->exports = true;
		break;
	case ROLE_ROOT:
		string_list_add(&line->roots, item->value);
		break;
	case ROLE_WRAP:
		string_list_take(&line->roots, xasprintf("__wrap_%s", item->value));
		string_list_add(&line->roots, item->value);
		break;
	case ROLE_DIRECTORY:
		string_list_add(&line->directories, item->value);
		break;
	case ROLE_STATIC:
	case ROLE_DYNAMIC:
		line->is_static = item->role == ROLE_STATIC;
		break;
	case ROLE_TEXT_ADDRESS:
		line->places_text = true;
		break;
	case ROLE_SECTION_ADDRESS:
		line->places_text = line->places_text || after_prefix(item->value, ".text=");
		break;
	case ROLE_LAYOUT:
		line->own_layout = item->value;
		break;
	case ROLE_RELOCATABLE:
		line->relocatable = true;
		break;
	case ROLE_PIE:
		line->pie = true;
		break;
	case ROLE_NO_DYNAMIC_LINKER:
		line->no_dynamic_linker = true;
		break;
	case ROLE_QUERY:
		line->query = true;
		break;
	case ROLE_USE_LD:
		line->use_ld = word;
		break;
	case ROLE_OUTPUT:
		line->output = item->value;
		return false;
	case ROLE_DEPENDENCY_FILE:
		line->dependency_file = item->value;
		return false;
	case ROLE_STRIP:
		line->strips = true;
		return false;
	case ROLE_SIDE_OUTPUT:
		return false;
	}
	return true;
}

/* Returns the number of words used. */
static size_t add_item(struct link_line *line, char *const *words)
{
	const struct item item = read_item(words);
	const bool in_trial = note_item(line, &item, words[0]);

	for (size_t i = 0; i < item.length; i++) {
		string_list_add(&line->arguments, words[i]);
		if (in_trial)
			string_list_add(&line->trial, words[i]);
	}
	return item.length;
}

bool link_line_parse(struct link_line *line, struct settings *settings, char *const *arguments,
		     struct error *error)
{
	const struct string_list *words = &line->given.words;

	line->output = "a.out";
	for (; *arguments; arguments++)
		if (!response_expand(&line->given, *arguments, error))
			return false;
	for (size_t i = 0; i < words->count;) {
		bool taken;

		if (!settings_take(settings, words->items[i], &taken, error))
			return false;
		line->has_settings = line->has_settings || taken;
		i += taken ? 1 : add_item(line, words->items + i);
	}
	return true;
}

void link_line_add_option(struct link_line *line, const char *option)
{
	string_list_add(&line->arguments, option);
	string_list_add(&line->trial, option);
}

void link_line_release(struct link_line *line)
{
	string_list_release(&line->given.words);
	string_list_release(&line->arguments);
	string_list_release(&line->trial);
	string_list_release(&line->inputs);
	string_list_release(&line->whole_archives);
	string_list_release(&line->roots);
	string_list_release(&line->directories);
}

/* Go's linker tries its flags in the directory where it has written the program's object. */
static bool is_probe_of_go(const char *path)
{
	char *directory = xstrndup(path, (size_t)(base_name(path) - path));
	const bool probe = equal(base_name(path), "a.out") && directory_has(directory, "go.o") &&
			   directory_has(directory, "trivial.c");

	free(directory);
	return probe;
}

bool link_line_is_probe(const struct link_line *line)
{
	static const char *const names[] = {"conftest",	   "libconftest.",	"cmTC_",
					    "sanitycheck", "sanity_check_for_", "_cgo_.o"};
	static const char *const places[] = {"/CMakeFiles/", "/meson-private/"};
	char *path = absolute_path(line->output);
	/* autoconf's first probe has no -o. */
	bool probe = equal(path, "/dev/null") || is_probe_of_go(path) ||
		     (equal(line->output, "a.out") && directory_has(".", "confdefs.h"));

	for (size_t i = 0; i < COUNT_OF(names); i++)
		probe = probe || after_prefix(base_name(path), names[i]);
	for (size_t i = 0; i < COUNT_OF(places); i++)
		probe = probe || strstr(path, places[i]);
	free(path);
	/* CMake links there only what it will then copy into place. */
	return probe && !strstr(line->output, "CMakeRelink.dir/");
}
