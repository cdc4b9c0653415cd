#include "perf/choice.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"

enum {
	EVENTS_IN_A_MESSAGE = 8,
	UNWANTED = 2
};

static name_id intern(struct event_choice *choice, const char *name, size_t length)
{
	const size_t known = choice->events.count;

	if (known == LIMIT_EVENTS)
		return names_find(&choice->events, name, length);

	const name_id event = names_intern(&choice->events, name, length);

	GROW(choice->samples, choice->capacity, choice->events.count);
	if (event == known)
		choice->samples[event] = 0;
	return event;
}

/* A processor with two kinds of core has each event twice: cpu_core/cycles/u is cycles:u. */
name_id event_choice_add(struct event_choice *choice, const char *name, size_t length)
{
	const size_t prefix = strlen("cpu_core/");
	const char *end = name + length;
	const char *slash = length > prefix && (after_prefix(name, "cpu_core/") ||
						after_prefix(name, "cpu_atom/"))
				    ? memchr(name + prefix, '/', length - prefix)
				    : NULL;

	if (!slash)
		return intern(choice, name, length);

	char *plain = xasprintf("%.*s%s%.*s", (int)(slash - name - (int)prefix), name + prefix,
				slash + 1 < end ? ":" : "", (int)(end - slash - 1), slash + 1);
	const name_id event = intern(choice, plain, strlen(plain));

	free(plain);
	return event;
}

/* Whether the name is that of the event, perhaps with modifiers. */
static bool is_event(const char *name, const char *event)
{
	const char *rest = after_prefix(name, event);

	return rest && (!*rest || *rest == ':' || *rest == '/');
}

/* The lower the better. */
static int rank(const struct event_choice *choice, name_id event)
{
	static const char *const clocks[] = {"cycles", "cpu-cycles", "cpu-clock", "task-clock"};
	const char *name = names_text(&choice->events, event);

	if (choice->wanted)
		return equal(name, choice->wanted)	? 0
		       : is_event(name, choice->wanted) ? 1
							: UNWANTED;
	for (size_t i = 0; i < COUNT_OF(clocks); i++)
		if (is_event(name, clocks[i]))
			return 0;
	return 1;
}

static bool is_better(const struct event_choice *choice, name_id a, name_id b)
{
	const int difference = rank(choice, a) - rank(choice, b);

	return difference ? difference < 0 : names_compare(&choice->events, a, b) < 0;
}

enum verdict event_choice_judge(struct event_choice *choice, name_id event)
{
	if (choice->samples[event]++)
		return choice->made && event == choice->chosen ? VERDICT_TAKE : VERDICT_SKIP;
	if (rank(choice, event) == UNWANTED ||
	    (choice->made && !is_better(choice, event, choice->chosen)))
		return VERDICT_SKIP;
	choice->made = true;
	choice->chosen = event;
	return VERDICT_RESTART;
}

static void list_others(const struct event_choice *choice, struct buffer *text)
{
	size_t listed = 0;

	for (name_id event = 0; event < choice->events.count; event++) {
		const char *name = names_text(&choice->events, event);

		if (!choice->samples[event] || (choice->made && event == choice->chosen))
			continue;
		if (listed++ < EVENTS_IN_A_MESSAGE)
			buffer_printf(text, "%s%.80s (%" PRIu64 " samples)",
				      text->length ? ", " : "", *name ? name : "an unnamed event",
				      choice->samples[event]);
	}
	if (listed > EVENTS_IN_A_MESSAGE)
		buffer_printf(text, " and %zu more", listed - EVENTS_IN_A_MESSAGE);
}

bool event_choice_finish(const struct event_choice *choice, const char *input, struct error *error)
{
	struct buffer others = {0};

	list_others(choice, &others);
	if (!choice->made)
		error_set(error, STATUS_BAD_INPUT, "%s: no sample of %s; it has %s", input,
			  choice->wanted, others.text);
	else if (others.length && !choice->wanted)
		diag_warn("%s: taking %s and skipping %s; --event chooses", input,
			  event_choice_name(choice), others.text);
	buffer_release(&others);
	return choice->made;
}

const char *event_choice_name(const struct event_choice *choice)
{
	const char *name = names_text(&choice->events, choice->chosen);

	return *name ? name : "samples";
}

void event_choice_release(struct event_choice *choice)
{
	names_release(&choice->events);
	free(choice->samples);
}
