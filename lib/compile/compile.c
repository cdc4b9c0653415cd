#include "compile/compile.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "base/text.h"
#include "compile/ancestors.h"
#include "compile/cache.h"
#include "compile/ccache.h"
#include "compile/command-line.h"
#include "compile/compiler.h"
#include "compile/profile-source.h"
#include "link/compiler-hook.h"
#include "link/depfile.h"
#include "link/linker-options.h"
#include "link/linker-process.h"

/*
 * Compilers record their options in debug information and LTO objects, so the profile has the same
 * path everywhere: that of an inherited descriptor. Its number is one that builds do not use.
 */
#define PROFILE_PATH "/proc/self/fd/237"

enum {
	PROFILE_DESCRIPTOR = 237,
	/* As the shell has them. */
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

struct compile {
	const struct compile_settings *settings;
	char **command, **arguments; /* the second follow the compiler's name */
	struct compile_line line;
	struct compiler compiler;
	struct profile_source source;
	struct string_list common_flags;  /* of every attempt */
	struct string_list profile_flags; /* none if there is no profile to use */
	struct linker_process process;
};

/* While the profile is being handled, the command as it was given. */
static char **plain_command;

/* Handling a profile exits only when memory runs out. The compiler alone may well need less. */
static void compile_plainly_at_exit(void)
{
	if (plain_command)
		execvp(plain_command[0], plain_command);
}

static const char *subject(const struct compile_line *line)
{
	if (line->sources.count == 1)
		return line->sources.items[0];
	return line->output ? line->output : line->sources.count ? line->sources.items[0] : "a.out";
}

static bool pass_profile(int entry, struct error *error)
{
	if (entry < 0)
		return false;

	const bool ok = (dup2(entry, PROFILE_DESCRIPTOR) >= 0 && access(PROFILE_PATH, R_OK) == 0) ||
			fail_errno(error, "cannot pass the profile as " PROFILE_PATH);

	close(entry);
	return ok;
}

/* Only the compiler reads the profile, which a link runs only under LTO. */
static unsigned circumstances_of(const struct compile_line *line)
{
	const unsigned level = line->at_level_3 ? 0U : WHEN_BELOW_O3;
	const unsigned compiling = compile_line_compiles(line) ? WHEN_COMPILING | level : 0U;

	if (!line->lto)
		return compiling;
	return compiling | WHEN_LTO | (compile_line_links(line) ? WHEN_LINKING : 0U);
}

static bool note_first(void *first, FILE *entry, struct error *error)
{
	(void)entry, (void)error;
	return *(bool *)first = true;
}

/* A makefile's own trial of the compiler, whose messages go nowhere, must not use the news up. */
static bool is_news_to_build(const char *message)
{
	char *messages = realpath("/proc/self/fd/2", NULL);
	struct buffer key = {0};
	struct error ignored = {0};
	bool first = false;

	buffer_printf(&key, "warning %s\n", message);

	const int entry = !(messages && equal(messages, "/dev/null")) && ancestors_add_build(&key)
				  ? cache_open(&key, note_first, &first, &ignored)
				  : -1;

	if (entry >= 0)
		close(entry);
	error_release(&ignored);
	buffer_release(&key);
	free(messages);
	return first || entry < 0;
}

/* Whether there is a profile to use. That a package has none is no news, as for prof-ld. */
static bool prepare_profile(struct compile *compile)
{
	const struct compile_settings *settings = compile->settings;
	const unsigned circumstances = circumstances_of(&compile->line);
	struct profile_source *source = &compile->source;
	struct error error = {0};

	plain_command = atexit(compile_plainly_at_exit) == 0 ? compile->command : NULL;
	source->stale = settings->stale;

	const bool ok =
		profile_source_find(source, settings->database, settings->profile, &error) &&
		pass_profile(profile_source_open(source, compile->compiler.dialect, &error),
			     &error) &&
		linker_process_open(&compile->process, &error);

	plain_command = NULL;
	if (ok && circumstances)
		compiler_add_flags(&compile->compiler, circumstances | source->circumstances,
				   PROFILE_PATH, &compile->profile_flags);
	if (!ok && circumstances & WHEN_COMPILING && !compile->line.preprocesses &&
	    !(source->choice.absent && source->choice.inferred) && is_news_to_build(error.message))
		diag_warn("warning: %s; compiling without a profile", error.message);
	error_release(&error);
	return ok;
}

static void set_variable(const char *name, char *value)
{
	if (setenv(name, value, true) != 0)
		out_of_memory();
	free(value);
}

/*
 * The options go through the environment, which nothing records, and which is harmless if clang
 * passes prof-ld by. GCC looks in COMPILER_PATH only after its own directories, which may have an
 * ld.
 */
static void hook_linker(struct compile *compile, bool has_profile)
{
	const struct compile_settings *settings = compile->settings;
	const char *options = getenv(OPTIONS_VARIABLE);
	const bool is_file = profile_name_is_file(settings->profile);

	if (compile->compiler.dialect->family == FAMILY_GCC)
		string_list_take(&compile->common_flags, hook_gcc_flag());
	else
		set_variable("COMPILER_PATH", hook_compiler_path());
	set_variable(PROFILE_VARIABLE, xstrdup(settings->profile));
	set_variable(OPTIONS_VARIABLE, xasprintf("%s%s%s", options ? options : "",
						 is_file ? " --profile-is-file" : "",
						 has_profile ? " --profile-split" : ""));
	if (!is_file)
		set_variable("PROFILEDB", database_find_root(settings->database, TREE_CONSENSUS));
}

/* Replaces standard input with a copy that each attempt can read from the start. */
static bool spool_stdin(struct error *error)
{
	FILE *copy = fdopen(memfd_create("stdin", MFD_CLOEXEC), "w");
	char chunk[BUFSIZ];

	for (size_t count; copy && (count = fread(chunk, 1, sizeof chunk, stdin)) > 0;)
		fwrite(chunk, 1, count, copy);

	const bool ok = (copy && !ferror(stdin) && fflush(copy) == 0 && !ferror(copy) &&
			 dup2(fileno(copy), STDIN_FILENO) >= 0) ||
			fail_errno(error, "cannot keep a copy of standard input");

	if (copy)
		fclose(copy);
	return ok;
}

enum attempt {
	ATTEMPT_WITH_PROFILE,
	ATTEMPT_WITHOUT_PROFILE,
	ATTEMPT_WITHOUT_LTO,
};

/* Our flags come first, so that the build's own override them. */
static bool run_attempt(struct compile *compile, enum attempt attempt, enum messages messages)
{
	struct string_list words = {0};
	char **word = compile->command + 1;

	for (; word < compile->arguments; word++)
		string_list_add(&words, *word);
	string_list_append(&words, &compile->common_flags);
	if (attempt == ATTEMPT_WITH_PROFILE)
		string_list_append(&words, &compile->profile_flags);
	for (; *word; word++)
		string_list_add(&words, *word);
	if (attempt == ATTEMPT_WITHOUT_LTO)
		string_list_add(&words, "-fno-lto");
	if (compile->line.reads_stdin)
		lseek(STDIN_FILENO, 0, SEEK_SET);

	const bool ok = linker_process_run(&compile->process, &words, messages);

	string_list_release(&words);
	return ok;
}

/* clang says this of every file that it splits by a profile, and no flag turns it off. */
static void show_messages(const struct compile *compile)
{
	linker_process_show_messages(&compile->process,
				     "warning: Using AutoFDO without FSDiscriminator for MFS may "
				     "regress performance.\n");
}

/* GCC's objects keep the profile's counts, and bring LTO to a link that does not ask for it. */
static bool links_with_gcc(const struct compile *compile)
{
	return compile->compiler.dialect->family == FAMILY_GCC &&
	       compile_line_links(&compile->line);
}

/* The name of GCC's driver for LTO is the same in every language. */
static bool last_failure_was_in_lto(const struct compile *compile)
{
	struct buffer messages = {0};
	const bool was = links_with_gcc(compile) &&
			 file_read(compile->process.paths[SCRATCH_STDERR], &messages) &&
			 strstr(messages.text, "lto-wrapper");

	buffer_release(&messages);
	return was;
}

static bool retry(struct compile *compile)
{
	const struct compile_line *line = &compile->line;

	if (last_failure_was_in_lto(compile) &&
	    !(compile->profile_flags.count &&
	      run_attempt(compile, ATTEMPT_WITHOUT_PROFILE, MESSAGES_HELD)) &&
	    run_attempt(compile, ATTEMPT_WITHOUT_LTO, MESSAGES_HELD)) {
		show_messages(compile);
		diag_warn("warning: %s: LTO failed, perhaps on the profile's counts; linked "
			  "without LTO",
			  subject(line));
		return true;
	}
	if (!run_attempt(compile, ATTEMPT_WITHOUT_PROFILE, MESSAGES_SHOWN))
		return false;
	diag_warn("warning: %s: the compiler failed with the profile; compiled without it",
		  subject(line));
	return true;
}

/* No failure tells whether the profile caused it, except that the same command works without. */
static bool run_attempts(struct compile *compile, bool has_profile)
{
	if (!compile->profile_flags.count && !(has_profile && links_with_gcc(compile)))
		return run_attempt(compile, ATTEMPT_WITHOUT_PROFILE, MESSAGES_SHOWN);
	if (!run_attempt(compile, ATTEMPT_WITH_PROFILE, MESSAGES_HELD))
		return retry(compile);
	show_messages(compile);
	return true;
}

/* Linux's build passes -MD through -Wp, and then reads each prerequisite, so it gets only files. */
static void add_dependencies(const struct compile *compile)
{
	const struct string_list *all = &compile->source.dependencies;
	struct string_list files = {0}, prerequisites = {0};
	struct error error = {0};

	for (size_t i = 0; i < all->count; i++)
		if (!compile->line.through_preprocessor || is_regular_file(all->items[i]))
			string_list_add(&prerequisites, all->items[i]);
	compile_line_dependency_files(&compile->line, &files);
	for (size_t i = 0; i < files.count; i++)
		if (!depfile_add(files.items[i], &prerequisites, &error))
			diag_warn("warning: %s", error.message);
	error_release(&error);
	string_list_release(&prerequisites);
	string_list_release(&files);
}

static int preprocess_for_ccache(struct compile *compile)
{
	struct error error = {0};
	const bool ok = !run_attempt(compile, ATTEMPT_WITHOUT_PROFILE, MESSAGES_SHOWN) ||
			ccache_add_key(compile->line.output, compile->process.linker,
				       &compile->profile_flags, PROFILE_DESCRIPTOR, &error);
	const int status = linker_process_finish(&compile->process);

	/* On any failure here, ccache runs the compile uncached. */
	error_release(&error);
	return ok ? status : STATUS_SYSTEM;
}

static int wrap_compiler(struct compile *compile)
{
	struct error error = {0};

	/* Signals are held from the first scratch file on, so wait for the input before that. */
	if (compile->line.reads_stdin && !spool_stdin(&error)) {
		diag_warn("%s", error.message);
		error_release(&error);
		return STATUS_SYSTEM;
	}

	const bool has_profile = prepare_profile(compile);

	if (compile_line_compiles(&compile->line))
		string_list_add(&compile->common_flags, "-ffunction-sections");
	if (compile->line.preprocesses)
		return preprocess_for_ccache(compile);
	if (compile_line_links(&compile->line))
		hook_linker(compile, has_profile);
	if (run_attempts(compile, has_profile))
		add_dependencies(compile);

	const int status = linker_process_finish(&compile->process);

	/* The compiler's output may have come through us. */
	if (status || !ferror(stdout))
		return status;
	diag_warn("standard output: cannot write");
	return STATUS_SYSTEM;
}

static bool has_work(struct compile *compile)
{
	struct error ignored = {0};
	const bool parsed = compile->settings->profile &&
			    compile_line_parse(&compile->line, compile->arguments, &ignored);

	error_release(&ignored);
	if (!parsed || compile_line_passes_through(&compile->line) ||
	    (compile->line.preprocesses && !parent_is_ccache()))
		return false;
	compile->compiler = compiler_identify(compile->arguments[-1], compile->line.target);
	return compile->compiler.dialect != NULL;
}

int compile_command(const struct compile_settings *settings, char **command)
{
	const bool launched =
		equal(base_name(command[0]), "ccache") && command[1] && *command[1] != '-';
	struct compile compile = {
		.settings = settings, .command = command, .arguments = command + 1 + launched};
	char *program = compiler_find(command[0]);
	int status;

	compile.process.linker = program;
	if (program && has_work(&compile)) {
		status = wrap_compiler(&compile);
	} else {
		execvp(command[0], command);
		status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
		diag_warn("cannot run %s: %s", command[0], strerror(errno));
	}
	string_list_release(&compile.common_flags);
	string_list_release(&compile.profile_flags);
	profile_source_release(&compile.source);
	compile_line_release(&compile.line);
	free(program);
	return status;
}
