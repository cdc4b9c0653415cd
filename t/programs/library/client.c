/*
 * A C99 user of libprofiledb. It prints warnings and errors, and exits with the library's status.
 *
 * usage: client copy path|fd|memory FROM path|fd|memory TO
 *        client walk FILE
 *        client build [samples F N | calls F G N | fields F TEXT | set KEY VALUE | unset KEY |
 *                      get KEY | walk]...
 *        client merge FLAGS FILE...
 *        client lookup DATABASE NAME OUTPUT
 */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <inttypes.h>
#include <profiledb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IS(a, b) (strcmp(a, b) == 0)

static struct profiledb_context *context;
static struct profiledb_reader *reader;
static struct profiledb_profile *profile;
static struct profiledb_merge *merge;
static struct profiledb_choice *choice;

static void finish(int status)
{
	if (status)
		fprintf(stderr, "error: %s\n", profiledb_context_error(context));
	profiledb_reader_free(reader);
	profiledb_profile_free(profile);
	profiledb_merge_free(merge);
	profiledb_choice_free(choice);
	profiledb_context_free(context);
	exit(status);
}

static void must(int status)
{
	if (status)
		finish(status);
}

static int more(int status)
{
	if (status != PROFILEDB_NOT_FOUND)
		must(status);
	return !status;
}

static void warn(void *data, const char *message)
{
	fprintf(data, "warning: %s\n", message);
}

static int next(void)
{
	profiledb_profile_free(profile);
	return more(profiledb_reader_next(reader, &profile));
}

static void open_reader(const char *way, const char *path)
{
	static char bytes[1 << 20];

	profiledb_reader_free(reader);
	if (IS(way, "path"))
		must(profiledb_reader_open_path(context, path, &reader));
	else if (IS(way, "fd"))
		must(profiledb_reader_open_fd(context, 0, path, &reader));
	else
		must(profiledb_reader_open_memory(
			context, bytes, fread(bytes, 1, sizeof bytes, stdin), path, &reader));
}

static void save(const char *way, const char *path)
{
	char *text;
	size_t length;

	fflush(stdout);
	if (IS(way, "path")) {
		must(profiledb_profile_write_path(profile, path));
	} else if (IS(way, "fd")) {
		must(profiledb_profile_write_fd(profile, 1, path));
	} else {
		must(profiledb_profile_write_memory(profile, &text, &length));
		must(strlen(text) != length);
		fputs(text, stdout);
		free(text);
	}
}

static void walk(void)
{
	struct profiledb_function f = {.sz = sizeof f}, g = {.sz = sizeof g};
	struct profiledb_edge edge = {.sz = sizeof edge};
	const char *key, *json;

	for (size_t i = 0; more(profiledb_profile_meta_at(profile, i, &key, &json)); i++)
		printf("%s=%s\n", key, json);
	for (size_t i = 0; more(profiledb_profile_function_at(profile, i, &f)); i++)
		printf("%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %g %g\n", f.name, f.cost, f.entries,
		       f.size, f.ran, f.first);
	for (size_t i = 0; more(profiledb_profile_edge_at(profile, i, &edge)); i++) {
		must(profiledb_profile_function_at(profile, edge.caller, &f));
		must(profiledb_profile_function_at(profile, edge.callee, &g));
		printf("%s -> %s %" PRIu64 "\n", f.name, g.name, edge.count);
	}
}

/* Returns the number of words that it took. */
static int build_step(char **word)
{
	char *value;

	if (IS(*word, "calls")) {
		must(profiledb_profile_add_calls(profile, IS(word[1], "-") ? NULL : word[1],
						 word[2], strtoull(word[3], NULL, 10)));
		return 4;
	}
	if (IS(*word, "walk")) {
		walk();
		return 1;
	}
	if (IS(*word, "unset")) {
		must(profiledb_profile_set_meta(profile, word[1], NULL));
		return 2;
	}
	if (IS(*word, "get")) {
		must(profiledb_profile_get_meta(profile, word[1], &value));
		puts(value);
		free(value);
		return 2;
	}
	if (IS(*word, "samples"))
		must(profiledb_profile_add_samples(profile, word[1], strtoull(word[2], NULL, 10)));
	else if (IS(*word, "fields"))
		must(profiledb_profile_add_fields(profile, word[1], word[2]));
	else
		must(profiledb_profile_set_meta(profile, word[1], word[2]));
	return 3;
}

static void merge_files(unsigned long flags, char **paths)
{
	const struct profiledb_merge_opts opts = {sizeof opts, flags};

	must(profiledb_merge_new(context, &opts, &merge));
	for (; *paths; paths++)
		for (open_reader("path", *paths); next();)
			must(profiledb_merge_add(merge, profile));
	must(profiledb_merge_finish(merge, &profile));
	profiledb_merge_free(merge);
	merge = NULL;
	save("memory", NULL);
}

static void look_up(const char *database, const char *name, const char *output)
{
	const struct profiledb_choice_opts opts = {sizeof opts, database, output, 0};
	struct profiledb_choice_info info = {.sz = sizeof info};

	must(profiledb_choice_look_up(context, name, &opts, &choice));
	must(profiledb_choice_describe(choice, &info));
	must(profiledb_choice_read(choice, &profile));
	printf("%s %s%s%s\n", info.name, info.path ? info.path : "git",
	       info.flags & PROFILEDB_CHOICE_OLDER ? " older" : "",
	       info.flags & PROFILEDB_CHOICE_GUESSED ? " guessed" : "");
	save("fd", "standard output");
}

int main(int argc, char **argv)
{
	const struct profiledb_context_opts opts = {sizeof opts, warn, stderr};

	if (getenv("IGNORE_SIGNALS")) {
		signal(SIGCHLD, SIG_IGN);
		signal(SIGPIPE, SIG_IGN);
	}
	must(profiledb_context_new(getenv("NO_CALLBACK") ? NULL : &opts, &context));
	if (IS(argv[1], "copy")) {
		for (open_reader(argv[2], argv[3]); next();)
			save(argv[4], argv[5]);
	} else if (IS(argv[1], "walk")) {
		for (open_reader("path", argv[2]); next();)
			walk();
	} else if (IS(argv[1], "build")) {
		must(profiledb_profile_new(context, &profile));
		for (int i = 2; i < argc;)
			i += build_step(argv + i);
		save("fd", "standard output");
	} else if (IS(argv[1], "merge")) {
		merge_files(strtoul(argv[2], NULL, 10), argv + 3);
	} else {
		look_up(argv[2], argv[3], argv[4]);
	}
	finish(PROFILEDB_OK);
}
