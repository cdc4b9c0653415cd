/* Edit or print a profile's metadata. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/output.h"
#include "base/text.h"
#include "binary/package.h"
#include "cli/cli.h"
#include "profile/read.h"
#include "profile/write.h"

static const struct cli_option option_table[] = {
	{'w', "weight", "N", "set its say in a merge"},
	{'s', "set", "KEY=VALUE", "set a key to a JSON value or a string"},
	{'u', "unset", "KEY", "remove a key"},
	{'b', "binary", "ELF", "fill in binary, architecture, buildid and packaging"},
	{'j', "json", NULL, "print the metadata as JSON"},
	{'g', "get", "KEY", "print one value"},
	CLI_OUTPUT_OPTION,
	{0},
};

static const struct cli cli = {
	.name = "prof-meta",
	.usage = "[--weight N] [--set KEY=VALUE] [--binary ELF] [--json | --get KEY] [FILE]",
	.summary = "Edit or print the metadata of a profile.",
	.options = option_table,
};

struct options {
	struct meta set, unset;
	const char *binary, *key, *input, *output;
	bool json;
};

static void set_key(struct options *options, const char *key, const char *text)
{
	struct error error = {0};

	if (!meta_parse_loosely(&options->set, key, text, &error))
		cli_usage_error(&cli, "%s", error.message);
}

static void parse_options(struct options *options, int argc, char **argv)
{
	for (int key; (key = cli_next(&cli, argc, argv)) != -1;) {
		char *equals;

		switch (key) {
		case 'w':
			set_key(options, "weight", optarg);
			break;
		case 's':
			if (!(equals = strchr(optarg, '=')))
				cli_usage_error(&cli, "--set takes KEY=VALUE, not '%s'", optarg);
			*equals = '\0';
			set_key(options, optarg, equals + 1);
			break;
		case 'u':
			meta_remove(&options->set, optarg);
			meta_set(&options->unset, optarg, "null");
			break;
		case 'b':
			options->binary = optarg;
			break;
		case 'j':
			options->json = true;
			break;
		case 'g':
			options->key = optarg;
			break;
		case 'o':
			options->output = optarg;
			break;
		}
	}
	if (options->json && options->key)
		cli_usage_error(&cli, "--json and --get exclude each other");
	options->input = cli_last_operand(&cli, argc, argv);
}

static const char *input_label(const struct options *options)
{
	return options->input ? options->input : "standard input";
}

static bool edit(struct meta *meta, const struct options *options, struct error *error)
{
	struct binary binary;

	if (options->binary) {
		if (!binary_open(&binary, options->binary, error))
			return false;
		binary_describe(&binary, PACKAGE_ALWAYS, meta);
		binary_release(&binary);
	}
	for (size_t i = 0; i < options->unset.count; i++)
		meta_remove(meta, options->unset.entries[i].key);
	for (size_t i = 0; i < options->set.count; i++)
		if (!meta_parse(meta, options->set.entries[i].key, options->set.entries[i].json,
				error))
			return false;
	return true;
}

/* An unresolved profile means nothing without its mark, or with another build's id. */
static bool edit_safely(struct meta *meta, const struct options *options, struct error *error)
{
	const bool unresolved = meta_unresolved(meta);
	char *before = meta_get_string(meta, "buildid");
	bool ok = edit(meta, options, error);
	char *after = meta_get_string(meta, "buildid");

	if (ok && (meta_unresolved(meta) != unresolved ||
		   (unresolved && before && (!after || !equal(before, after)))))
		ok = fail(error, "%s: %s", input_label(options),
			  unresolved ? "the profile is unresolved, so its symbols and buildid must "
				       "stay; prof-resolve makes an ordinary one"
				     : "the profile has names, so its symbols cannot be \"none\"");
	free(before);
	free(after);
	return ok;
}

/* Control characters are escaped for a terminal, but a script gets the value exactly. */
static void print_text(char *text, FILE *stream)
{
	struct buffer shown = {0};

	for (const char *line; (line = strsep(&text, "\n"));) {
		buffer_reset(&shown);
		buffer_add_printable(&shown, line);
		fprintf(stream, "%s\n", isatty(fileno(stream)) ? shown.text : line);
	}
	buffer_release(&shown);
}

static bool print(const struct meta *meta, const struct options *options, struct error *error)
{
	char *text = options->key ? meta_get_plain(meta, options->key) : meta_to_json(meta);
	struct output output;

	if (!text)
		return fail(error, "%s: the profile has no key '%s'", input_label(options),
			    options->key);

	const bool ok = output_open(&output, options->output, error);

	if (ok)
		print_text(text, output.stream);
	free(text);
	return ok && output_commit(&output, error);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	parse_options(&options, argc, argv);
	profile_init(&profile, &names);
	profile.may_be_unresolved = true;
	if (profile_load(&profile, options.input, &error) &&
	    edit_safely(&profile.meta, &options, &error)) {
		if (options.json || options.key)
			print(&profile.meta, &options, &error);
		else
			profile_save(&profile, options.output, &error);
	}
	profile_release(&profile);
	names_release(&names);
	meta_release(&options.set);
	meta_release(&options.unset);
	return cli_finish(&error);
}
