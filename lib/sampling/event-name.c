#include "sampling/event-name.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/number.h"
#include "base/text.h"

static const char *const general_pmus[] = {"cpu", "software", "default_core", "cpum_cf", NULL};
static const char *const core_pmus[] = {"cpu_core",    "cpu_atom",    "cpu_lowpower",
					"armv[789]_*", "apple_*_pmu", NULL};

/* The terms that say how to sample, and not what to count. */
static const char *const sampling_terms[] = {
	"period",    "freq",	     "call-graph", "stack-size",  "max-stack",	   "time",
	"inherit",   "no-inherit",   "nr",	   "branch_type", "percore",	   "cpu",
	"overwrite", "no-overwrite", "metric-id",  "aux-*",	  "driver-config", NULL,
};

static bool is_among(const char *word, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, word, 0) != 0)
		patterns++;
	return *patterns;
}

/* What is between the slashes. */
struct terms {
	struct buffer counted, modifiers;
	char *name; /* of name=, or NULL */
};

static void add_term(struct terms *terms, char *term)
{
	char *colon = after_prefix(term, "name=") ? NULL : strchr(term, ':');

	if (colon) {
		buffer_add_string(&terms->modifiers, colon + 1);
		*colon = '\0';
	}

	const char *key = strsep(&term, "="), *value = term;

	if (value && equal(key, "name")) {
		const size_t quote = *value == '\'';

		free(terms->name);
		terms->name = xstrndup(value + quote, strcspn(value + quote, "'"));
	} else if (*key && !is_among(key, sampling_terms)) {
		if (terms->counted.length)
			buffer_printf(&terms->counted, ",");
		if (value && equal(key, "event") && !is_digit(*value))
			buffer_printf(&terms->counted, "%s", value);
		else
			buffer_printf(&terms->counted, "%s%s%s", key, value ? "=" : "",
				      value ? value : "");
	}
}

/* The kernel's two clocks can be given by number. */
static const char *counted_by(const char *pmu, const char *terms)
{
	const char *config = after_prefix(terms, "config=");
	uint64_t number;

	if (config && after_prefix(config, "0x"))
		config += strlen("0x");
	if (!equal(pmu, "software") || !config || !scan_hex(&config, &number) || *config)
		return terms;
	return number == PERF_COUNT_SW_CPU_CLOCK    ? "cpu-clock"
	       : number == PERF_COUNT_SW_TASK_CLOCK ? "task-clock"
						    : terms;
}

/* The word before the first slash is a PMU if the terms say what to count, and else the event. */
static char *plain_name(const char *word, const struct terms *terms)
{
	const char *modifiers = terms->modifiers.length ? terms->modifiers.text : "";
	const char *colon = *modifiers ? ":" : "";

	/* perf prints a renamed event without its modifiers. */
	if (terms->name)
		return xstrdup(terms->name);
	if (!terms->counted.length)
		return xasprintf("%s%s%s", word, colon, modifiers);
	if (is_among(word, general_pmus) || is_among(word, core_pmus))
		return xasprintf("%s%s%s", counted_by(word, terms->counted.text), colon, modifiers);
	return xasprintf("%s/%s/%s", word, terms->counted.text, modifiers);
}

struct event_name event_name_parse(const char *spelling)
{
	char *copy = xstrdup(spelling), *rest = copy;
	const char *word = strsep(&rest, "/");
	struct terms terms = {0};

	if (!rest)
		return (struct event_name){copy, NULL};
	for (char *list = strsep(&rest, "/"); list;)
		add_term(&terms, strsep(&list, ","));
	if (rest)
		buffer_printf(&terms.modifiers, "%s", rest + (*rest == ':'));

	const struct event_name name = {plain_name(word, &terms),
					is_among(word, core_pmus) ? xstrdup(word) : NULL};

	buffer_release(&terms.counted);
	buffer_release(&terms.modifiers);
	free(terms.name);
	free(copy);
	return name;
}

void event_name_release(struct event_name *name)
{
	free(name->plain);
	free(name->core);
}

/* cpu-cycles, and Arm's cpu_cycles, are cycles. */
static const char *without_alias(const char *name)
{
	return fnmatch("cpu[-_]cycles*", name, FNM_CASEFOLD) == 0 ? name + strlen("cpu-") : name;
}

bool is_event(const char *plain, const char *event)
{
	const char *name = without_alias(plain), *wanted = without_alias(event);
	const size_t length = strlen(wanted);

	return strncasecmp(name, wanted, length) == 0 &&
	       (!name[length] || name[length] == ':' || name[length] == '/');
}
