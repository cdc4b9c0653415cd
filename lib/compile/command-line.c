#include "compile/command-line.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"

/* Lists of words between spaces. One that ends with * stands for all that start so. */
static const char take_next_word[] =
	"-o -x -MF -MT -MQ -MJ -I -D -U -L -l -B -T -u -e -z -A -F -G -include -include-pch "
	"-imacros -isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot "
	"-imultilib -Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm -target -arch -specs "
	"-wrapper -aux-info -dumpbase -dumpbase-ext -dumpdir --param --sysroot --config --output "
	"--serialize-diagnostics";
static const char make_no_code[] =
	"-M -MM -fsyntax-only -### --version --help* --target-help -dumpversion -dumpfullversion "
	"-dumpmachine -dumpspecs -print-* --print-* --analyze --precompile -emit-ast -cc1*";
static const char own_profile[] =
	"-fprofile-generate* -fprofile-use* -fprofile-instr-generate* -fprofile-instr-use* "
	"-fcs-profile-generate* -fprofile-sample-use* -fauto-profile* -fbranch-probabilities "
	"-fprofile-arcs --coverage -coverage -fpseudo-probe-for-profiling";
static const char source_languages[] = "c c++ cpp-output c++-cpp-output objective-c objective-c++";
static const char source_suffixes[] = ".c .i .cc .cp .cxx .cpp .c++ .C .CPP .ii .m .mm .M";
static const char header_suffixes[] = ".h .hh .hp .hxx .hpp .h++ .H .HPP .tcc";

static bool is_one_of(const char *word, const char *list)
{
	for (size_t length; *list; list += length + (list[length] == ' ')) {
		length = strcspn(list, " ");

		const bool prefix = list[length - 1] == '*';

		if (strncmp(word, list, length - prefix) == 0 && (prefix || !word[length]))
			return true;
	}
	return false;
}

static const char *suffix_of(const char *path)
{
	const char *dot = strrchr(base_name(path), '.');

	return dot ? dot : path + strlen(path);
}

/* Whether autoconf, CMake or Meson is trying out the compiler. */
static bool is_probe_file(const char *file)
{
	static const char *const places[] = {"/CMakeFiles/CMakeTmp/", "/CMakeFiles/CMakeScratch/",
					     "/CMakeFiles/cmTC_", "/meson-private/"};
	char *path = absolute_path(file);
	bool probe = is_one_of(base_name(path), "conftest conftest.* libconftest.* cmTC_* "
						"CMakeCCompilerId.* CMakeCXXCompilerId.*");

	for (size_t i = 0; i < COUNT_OF(places); i++)
		probe = probe || strstr(path, places[i]);
	free(path);
	return probe;
}

/* A second attempt could not read or write it again. /dev/stdout is one whatever it leads to. */
static bool is_pipe_or_device(const char *path)
{
	struct stat status;

	return is_one_of(path, "/dev/std* /dev/fd/* /proc/*") ||
	       (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static void take_input(struct compile_line *line, const char *path)
{
	const char *language =
		line->language && !equal(line->language, "none") ? line->language : NULL;

	if (is_one_of(path, "- /dev/stdin"))
		line->reads_stdin = true;
	else
		line->uses_pipe |= is_pipe_or_device(path);
	line->is_probe |= is_probe_file(path);
	if (language ? is_one_of(language, source_languages)
		     : is_one_of(suffix_of(path), source_suffixes))
		string_list_add(&line->sources, path);
	else if (language ? !ends_with(language, "-header")
			  : !is_one_of(suffix_of(path), header_suffixes))
		line->has_objects = true;
}

/* The value of an option that is either joined to it or, as next, the following word. */
static void take_value(const char *word, const char *next, const char *option, const char **value)
{
	const char *rest = after_prefix(word, option);

	if (rest && (*rest || next))
		*value = *rest ? rest + (*rest == '=' && option[1] == '-') : next;
}

static void take_option(struct compile_line *line, const char *word, const char *next)
{
	take_value(word, next, "-o", &line->output);
	take_value(word, next, "--output", &line->output);
	take_value(word, next, "-x", &line->language);
	take_value(word, next, "-MF", &line->dependency_file);
	take_value(word, next, "-target", &line->target);
	take_value(word, next, "--target", &line->target);
	if (is_one_of(word, "-Wp,-MD,* -Wp,-MMD,*")) {
		line->dependency_file = strchr(word + strlen("-Wp,"), ',') + 1;
		line->writes_dependencies = line->through_preprocessor = true;
	}
	if (after_prefix(word, "-O")) {
		line->optimises = !is_one_of(word, "-O0 -Og");
		line->at_level_3 = !is_one_of(word, "-O -O0 -O1 -O2 -Og -Os -Oz");
	}
	if (is_one_of(word, "-flto -flto=* -fno-lto"))
		line->lto = !equal(word, "-fno-lto");
	line->writes_dependencies |= is_one_of(word, "-MD -MMD");
	line->preprocesses |= equal(word, "-E");
	line->stops_before_link |= is_one_of(word, "-c -S -E");
	line->makes_no_code |= is_one_of(word, make_no_code);
	line->own_profile |= is_one_of(word, own_profile);
}

bool compile_line_parse(struct compile_line *line, char *const *arguments, struct error *error)
{
	const struct string_list *words = &line->given.words;

	for (; *arguments; arguments++)
		if (!response_expand(&line->given, *arguments, error))
			return false;
	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];

		if (*word != '-' || !word[1])
			take_input(line, word);
		else
			take_option(line, word,
				    is_one_of(word, take_next_word) ? words->items[++i] : NULL);
	}
	if (line->output) {
		line->uses_pipe |= is_pipe_or_device(line->output);
		line->is_probe |= is_probe_file(line->output);
	}
	return true;
}

void compile_line_release(struct compile_line *line)
{
	string_list_release(&line->given.words);
	string_list_release(&line->sources);
}

bool compile_line_passes_through(const struct compile_line *line)
{
	if (line->makes_no_code || line->own_profile || line->is_probe || line->uses_pipe)
		return true;
	return line->sources.count ? !line->optimises : !compile_line_links(line);
}

static void add_with_suffix_d(struct string_list *files, const char *path)
{
	string_list_take(files, xasprintf("%.*s.d", (int)(suffix_of(path) - path), path));
}

void compile_line_dependency_files(const struct compile_line *line, struct string_list *files)
{
	if (!line->writes_dependencies)
		return;
	if (line->dependency_file && !is_pipe_or_device(line->dependency_file))
		string_list_add(files, line->dependency_file);
	else if (!line->dependency_file && line->output)
		add_with_suffix_d(files, line->output);
	else if (!line->dependency_file)
		for (size_t i = 0; i < line->sources.count; i++)
			add_with_suffix_d(files, base_name(line->sources.items[i]));
}
