#include "sampling/event-choice.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"

enum {
	EVENTS_IN_A_MESSAGE = 8,
	UNWANTED = 3
};

struct spelled_event {
	struct event_name name;
	name_id event; /* its own number, or that of the same event on another kind of core */
	bool shared;   /* another spelling has its number */
	uint64_t samples;
};

/* A processor with several kinds of core has each event once for each of them. */
static name_id on_other_cores(const struct event_choice *choice, name_id added)
{
	const struct event_name *name = &choice->spelled[added].name;
	name_id found = added;

	for (name_id i = 0; name->core && !choice->wanted_name.core && i < added; i++) {
		const struct spelled_event *other = &choice->spelled[i];

		if (!other->name.core || !equal(other->name.plain, name->plain))
			continue;
		if (equal(other->name.core, name->core))
			return added;
		if (found == added)
			found = other->event;
	}
	return found;
}

void event_choice_want(struct event_choice *choice, const char *wanted)
{
	choice->wanted = wanted;
	if (wanted)
		choice->wanted_name = event_name_parse(wanted);
}

name_id event_choice_add(struct event_choice *choice, const char *name, size_t length)
{
	const name_id known = names_find(&choice->events, name, length);

	if (known != NONE)
		return choice->spelled[known].event;
	if (choice->events.count == LIMIT_EVENTS)
		return NONE;

	const name_id added = names_intern(&choice->events, name, length);

	GROW(choice->spelled, choice->capacity, choice->events.count);
	choice->spelled[added] = (struct spelled_event){
		.name = event_name_parse(names_text(&choice->events, added))};

	const name_id event = choice->spelled[added].event = on_other_cores(choice, added);

	choice->spelled[event].shared = event != added;
	return event;
}

/* The event's name as the user would give it to --event. */
static const char *label(const struct event_choice *choice, name_id event)
{
	const struct spelled_event *spelled = &choice->spelled[event];
	const char *name =
		spelled->shared ? spelled->name.plain : names_text(&choice->events, event);

	return *name ? name : "an unnamed event";
}

/* How well the event suits; the lower the better. */
static int rank(const struct event_choice *choice, name_id event)
{
	static const char *const clocks[] = {"cycles", "cpu-clock", "task-clock"};
	const char *spelling = names_text(&choice->events, event), *core = choice->wanted_name.core;
	const struct event_name *name = &choice->spelled[event].name;

	if (choice->wanted) {
		if (core && name->core && !equal(core, name->core))
			return UNWANTED;
		if (equal(spelling, choice->wanted))
			return 0;
		if (equal(name->plain, choice->wanted_name.plain))
			return 1;
		return is_event(name->plain, choice->wanted_name.plain) ||
				       is_event(spelling, choice->wanted)
			       ? 2
			       : UNWANTED;
	}
	for (size_t i = 0; i < COUNT_OF(clocks); i++)
		if (is_event(name->plain, clocks[i]))
			return 0;
	return 1;
}

static bool is_better(const struct event_choice *choice, name_id a, name_id b)
{
	int difference = rank(choice, a) - rank(choice, b);

	if (!difference)
		difference = strcmp(choice->spelled[a].name.plain, choice->spelled[b].name.plain);
	return difference ? difference < 0 : names_compare(&choice->events, a, b) < 0;
}

enum sample_action event_choice_action(struct event_choice *choice, name_id event)
{
	if (choice->spelled[event].samples++)
		return choice->made && event == choice->chosen ? SAMPLE_TAKE : SAMPLE_SKIP;
	if (rank(choice, event) == UNWANTED ||
	    (choice->made && !is_better(choice, event, choice->chosen)))
		return SAMPLE_SKIP;
	choice->made = true;
	choice->chosen = event;
	return SAMPLE_RESTART;
}

static void list_others(const struct event_choice *choice, struct buffer *text)
{
	size_t listed = 0;

	for (name_id event = 0; event < choice->events.count; event++) {
		const uint64_t samples = choice->spelled[event].samples;

		if (!samples || (choice->made && event == choice->chosen))
			continue;
		if (listed++ < EVENTS_IN_A_MESSAGE)
			buffer_printf(text, "%s%.80s (%" PRIu64 " samples)",
				      text->length ? ", " : "", label(choice, event), samples);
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
			  label(choice, choice->chosen), others.text);
	buffer_release(&others);
	return choice->made;
}

const char *event_choice_name(const struct event_choice *choice)
{
	const char *name = choice->spelled[choice->chosen].name.plain;

	return *name ? name : "samples";
}

void event_choice_release(struct event_choice *choice)
{
	for (size_t i = 0; i < choice->events.count; i++)
		event_name_release(&choice->spelled[i].name);
	event_name_release(&choice->wanted_name);
	names_release(&choice->events);
	free(choice->spelled);
}
