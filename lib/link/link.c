#include "link/link.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/paths.h"
#include "link/depfile.h"
#include "link/go-build.h"
#include "link/linker.h"
#include "link/ordered-link.h"

/* One write in append mode, so that parallel links cannot mix their lines. */
static void log_outcome(const struct link *link, const char *outcome, const char *detail)
{
	const char *path = link->log;
	struct buffer line = {0};

	if (!path)
		return;

	const int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	char *output = absolute_path(link->line.output);

	buffer_add_printable(&line, output);
	buffer_printf(&line, "\t%s\t", outcome);
	buffer_add_printable(&line, detail);
	buffer_add_char(&line, '\n');
	if (log < 0 || write(log, line.text, line.length) < 0)
		diag_warn("warning: cannot write to PROFILEDB_LOG, %s", path);
	if (log >= 0)
		close(log);
	buffer_release(&line);
	free(output);
}

/* Warns. Under --profile-strict it fails instead, and removes the output, which make would trust.
 */
static bool report_problem(const struct link *link, const char *problem, const char *consequence)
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

/* The output depends on the profile; or on prof-ld, if the profile is in git and so has no path. */
static void fix_dependency_file(const struct link *link)
{
	const struct choice *choice = &link->choice;
	struct error error = {0};

	if (!link->line.dependency_file || !link->process.directory)
		return;

	char *name = choice->path && !choice->database.commit
			     ? database_name(&choice->database, choice->path)
			     : realpath(OWN_PROGRAM, NULL);

	if (!depfile_replace(link->line.dependency_file, link->process.directory,
			     name ? name : link->process.linker, &error))
		diag_warn("warning: %s", error.message);
	error_release(&error);
	free(name);
}

static bool link_plainly(struct link *link)
{
	return linker_process_run(&link->process, &link->line.arguments, MESSAGES_SHOWN);
}

/* Why a link that was given an order does not show it, for the caller to free; or NULL. */
static char *explain_unordered(const struct link *link)
{
	const struct order_check *seen = &link->check;

	if (input_sections_are_shared(&link->objects))
		return xasprintf("%s was compiled without -ffunction-sections",
				 link->objects.example);
	if (!link->verified || order_check_passes(*seen))
		return NULL;
	if (seen->movable)
		return xasprintf("the linker put only %zu of %zu functions in order", seen->placed,
				 seen->present);
	return link->excluded ? xasprintf(CONTIGUOUS_PROBLEM, link->objects.ranges.example)
			      : xasprintf("no function of %s has a section of its own here",
					  link->choice.name);
}

static void log_order(const struct link *link)
{
	const struct order_check *seen = &link->check;
	struct buffer detail = {0};

	buffer_printf(&detail, "%s: ", link->choice.name);
	if (!link->verified)
		buffer_printf(&detail, "the output has no symbols to show the order");
	else if (seen->placed == seen->present)
		buffer_printf(&detail, "%zu functions", seen->placed);
	else
		buffer_printf(&detail, "%zu functions of %zu", seen->placed, seen->present);
	if (link->matched)
		buffer_printf(&detail, ", matched to %s",
			      link->matched == MATCHED_TO_INPUTS ? "the inputs" : "a first link");
	if (link->excluded)
		buffer_printf(&detail, ", and %zu left between labels, as in %s", link->excluded,
			      link->objects.ranges.example);
	log_outcome(link, link->verified ? "ordered" : "unverified", detail.text);
	buffer_release(&detail);
}

static bool report_order(const struct link *link)
{
	const struct choice *choice = &link->choice;
	char *problem = explain_unordered(link);

	linker_process_show_messages(&link->process, NULL);
	if (choice->older)
		diag_warn("%s: %s has no profile of it; using %s", link->line.output,
			  choice->wanted, choice->name);
	if (problem)
		log_outcome(link, "unordered", problem);
	else
		log_order(link);

	const bool ok =
		!problem || report_problem(link, problem, "few functions have moved, if any");

	free(problem);
	return ok;
}

static bool fall_back(struct link *link, const char *problem)
{
	static const char consequence[] = "linking without an order";
	const struct choice *choice = &link->choice;
	/* No warning if the profile was only guessed from the output's name: most have none. */
	const bool expected =
		(choice->absent && choice->inferred) || (link->stale && choice->guessed);

	/* The order is to blame only if the link works without it. */
	if (link->refused && !link_plainly(link)) {
		log_outcome(link, "unordered", "the link failed");
		return true;
	}
	log_outcome(link, "unordered", problem);
	if (!expected && !report_problem(link, problem, consequence))
		return false;
	if (!link->refused)
		link_plainly(link);
	return true;
}

/* While a profile is being handled: the link, and its command without an order. */
static struct link *link_in_progress;
static struct string_list plain_command;

/* Handling a profile exits only when memory runs out. The linker alone may well need less. */
static void link_plainly_at_exit(void)
{
	if (!link_in_progress)
		return;
	linker_process_release(&link_in_progress->process);
	if (!link_in_progress->settings.strict && !link_in_progress->process.signal)
		execv(plain_command.items[0], plain_command.items);
}

static bool try_to_order(struct link *link, struct error *error)
{
	string_list_add(&plain_command, link->process.linker);
	string_list_append(&plain_command, &link->line.arguments);
	link_in_progress = atexit(link_plainly_at_exit) == 0 ? link : NULL;
	link->choice.unchecked = link->settings.match == MATCH_NEVER;
	if (link->settings.is_file)
		lookup_file(&link->choice, link->settings.profile);

	const bool ok = (link->settings.is_file ||
			 lookup_profile(&link->choice, link->settings.database,
					link->settings.profile, link->line.output, error)) &&
			ordered_link_run(link, error);

	link_in_progress = NULL;
	string_list_release(&plain_command);
	return ok;
}

static const char *reason_not_to_order(const struct link *link)
{
	if (!link->settings.profile)
		return "no --profile was given";
	if (link->line.relocatable)
		return "a relocatable link";
	return link_line_is_probe(&link->line) ? "a configure probe" : NULL;
}

/* The start files of a PIE serve any program, so the one option is enough. */
static bool restore_no_pie(struct link *link)
{
	static const char problem[] = "Go left out -no-pie, since its probes fail on -Wl,--profile "
				      "(set PROFILEDB_PROFILE instead)";

	if (!go_lost_no_pie(&link->line))
		return true;
	link_line_add_option(&link->line, "-no-pie");
	if (report_problem(link, problem, "adding it"))
		return true;
	log_outcome(link, "unordered", problem);
	return false;
}

/* False if --profile-strict has failed the link. link->process has the linker's status. */
static bool run_link(struct link *link)
{
	const char *reason = reason_not_to_order(link);
	struct error error = {0};
	bool ok = true;

	if (link_line_is_query(&link->line)) {
		link_plainly(link);
	} else if (reason) {
		log_outcome(link, "unordered", reason);
		link_plainly(link);
	} else if (try_to_order(link, &error)) {
		ok = report_order(link);
	} else {
		ok = fall_back(link, error.message);
	}
	fix_dependency_file(link);
	error_release(&error);
	return ok;
}

static int wrap_linker(struct link *link, char *linker, char **command, struct error *error)
{
	/* With nothing to add or remove, not even a response file is rewritten. */
	if (!link->settings.profile && !link->line.has_settings) {
		command[0] = linker;
		execv(linker, command);
		error_set_errno(error, "cannot run %s", linker);
		return STATUS_SYSTEM;
	}
	link->process = (struct linker_process){.linker = linker,
						.takes_response_file = link->line.given.files > 0};

	const bool ok = restore_no_pie(link) && run_link(link);
	const int status = linker_process_finish(&link->process);

	return ok ? status : STATUS_BAD_INPUT;
}

int link_command(const struct settings *settings, char **command)
{
	const char *log = getenv("PROFILEDB_LOG");
	struct link link = {.settings = *settings, .log = log && *log ? log : NULL};
	struct error error = {0};
	char *linker = NULL;
	int status = STATUS_OK;

	if (link_line_parse(&link.line, &link.settings, command + 1, &error) &&
	    (linker = linker_find(command[0], link.settings.linker, &error)))
		status = wrap_linker(&link, linker, command, &error);
	free(linker);
	input_sections_release(&link.objects);
	string_list_release(&link.files);
	choice_release(&link.choice);
	link_line_release(&link.line);
	if (error.status) {
		diag_warn("%s", error.message);
		status = (int)error.status;
	}
	error_release(&error);
	return status;
}
