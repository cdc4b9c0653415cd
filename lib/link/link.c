#include "link/link.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "link/depfile.h"
#include "link/files.h"
#include "link/linker.h"
#include "link/ordered.h"

/* One write in append mode, so that parallel links cannot mix their lines. */
static void log_outcome(const struct link *link, const char *verdict, const char *detail)
{
	const char *path = getenv("PROFILEDB_LOG");
	struct buffer line = {0};

	if (!path || !*path)
		return;

	const int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	char *output = absolute_path(link->line.output);

	buffer_add_printable(&line, output);
	buffer_printf(&line, "\t%s\t", verdict);
	buffer_add_printable(&line, detail);
	buffer_add_char(&line, '\n');
	if (log < 0 || write(log, line.text, line.length) < 0)
		diag_warn("warning: cannot write to PROFILEDB_LOG, %s", path);
	if (log >= 0)
		close(log);
	buffer_release(&line);
	free(output);
}

/* Returns false if that is an error, and then no output is left for make to trust. */
static bool complain(const struct link *link, const char *problem, const char *consequence)
{
	const char *output = link->line.output;

	if (!link->settings.strict) {
		diag_warn("warning: %s: %s; %s", output, problem, consequence);
		return true;
	}
	diag_warn("error: %s: %s", output, problem);
	if (is_regular_file(output))
		unlink(output);
	return false;
}

/* A profile in git is no file, and so a rule names this program in its place. */
static void mend_dependency_file(const struct link *link)
{
	const struct choice *choice = &link->choice;
	struct error error = {0};

	if (!link->line.dependency_file || !link->runner.directory)
		return;

	char *name = choice->path && !choice->database.commit
			     ? database_name(&choice->database, choice->path)
			     : realpath(OWN_PROGRAM, NULL);

	if (!depfile_replace(link->line.dependency_file, link->runner.directory,
			     name ? name : link->runner.linker, &error))
		diag_warn("warning: %s", error.message);
	error_release(&error);
	free(name);
}

static bool link_plainly(struct link *link)
{
	return runner_run(&link->runner, &link->line.arguments, MESSAGES_SHOWN);
}

static bool report_order(const struct link *link)
{
	const struct choice *choice = &link->choice;
	const bool stuck = objects_lack_function_sections(&link->objects);
	char *problem = stuck ? xasprintf("%s was compiled without -ffunction-sections",
					  link->objects.example)
			      : NULL;
	char *detail = xasprintf("%s: %zu functions%s%s%s", choice->name, link->ordered,
				 link->matched ? ", matched to a first link" : "",
				 stuck ? ", but " : "", stuck ? problem : "");

	runner_show_messages(&link->runner);
	if (choice->older)
		diag_warn("%s: %s has no profile of it; using %s", link->line.output,
			  choice->wanted, choice->name);

	const bool ok = !stuck || complain(link, problem, "few functions can move, if any");

	log_outcome(link, ok ? "ordered" : "unordered", ok ? detail : problem);
	free(detail);
	free(problem);
	return ok;
}

static bool fall_back(struct link *link, const char *problem)
{
	static const char consequence[] = "linking without an order";
	const struct choice *choice = &link->choice;
	/* Most binaries have no profile, and one that only sounded like theirs is none either. */
	const bool expected =
		(choice->absent && choice->inferred) || (link->stale && choice->guessed);

	/* Only a link that works without us shows that the fault was ours. */
	if (link->refused && !link_plainly(link)) {
		log_outcome(link, "unordered", "the link failed");
		return true;
	}
	log_outcome(link, "unordered", problem);
	if (!expected && !complain(link, problem, consequence))
		return false;
	if (!link->refused)
		link_plainly(link);
	return true;
}

/* While a profile is being handled: the link, and its command without an order. */
static struct link *endangered;
static struct words plain_command;

/* Only a lack of memory exits at that time, and has said so. The linker may well need less. */
static void rescue(void)
{
	if (!endangered)
		return;
	runner_release(&endangered->runner);
	if (!endangered->settings.strict && !endangered->runner.signal)
		execv(plain_command.items[0], plain_command.items);
}

static bool try_to_order(struct link *link, struct error *error)
{
	words_add(&plain_command, link->runner.linker);
	words_append(&plain_command, &link->line.arguments);
	endangered = atexit(rescue) == 0 ? link : NULL;

	const bool ok = lookup_profile(&link->choice, &link->settings, link->line.output, error) &&
			link_ordered(link, error);

	endangered = NULL;
	words_release(&plain_command);
	return ok;
}

static const char *reason_to_stand_aside(const struct link *link)
{
	if (!link->settings.profile)
		return "no --profile was given";
	if (link->line.relocatable)
		return "a relocatable link";
	return line_is_probe(&link->line) ? "a configure probe" : NULL;
}

/* False if --profile-strict has failed the link. The linker's own status is in the runner. */
static bool perform(struct link *link)
{
	const char *reason = reason_to_stand_aside(link);
	struct error error = {0};
	bool ok = true;

	if (line_is_query(&link->line)) {
		link_plainly(link);
	} else if (reason) {
		log_outcome(link, "unordered", reason);
		link_plainly(link);
	} else if (try_to_order(link, &error)) {
		ok = report_order(link);
	} else {
		ok = fall_back(link, error.message);
	}
	mend_dependency_file(link);
	error_release(&error);
	return ok;
}

static int stand_in(struct link *link, char *linker, char **command, struct error *error)
{
	/* With nothing to add or remove, not even a response file is rewritten. */
	if (!link->settings.profile && !line_has_settings(&link->line)) {
		command[0] = linker;
		execv(linker, command);
		error_set_errno(error, "cannot run %s", linker);
		return STATUS_SYSTEM;
	}
	link->runner = (struct runner){.linker = linker,
				       .takes_response_file = link->line.given.files > 0};

	const bool ok = perform(link);
	const int status = runner_finish(&link->runner);

	return ok ? status : STATUS_BAD_INPUT;
}

int link_command(const struct settings *settings, char **command)
{
	struct link link = {.settings = *settings};
	struct error error = {0};
	char *linker = NULL;
	int status = STATUS_OK;

	if (line_parse(&link.line, &link.settings, command + 1, &error) &&
	    (linker = linker_find(command[0], link.settings.linker, &error)))
		status = stand_in(&link, linker, command, &error);
	free(linker);
	objects_release(&link.objects);
	choice_release(&link.choice);
	line_release(&link.line);
	return error.status ? cli_finish(&error) : status;
}
