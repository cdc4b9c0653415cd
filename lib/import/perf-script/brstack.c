#include "import/perf-script/brstack.h"

#include "base/number.h"
#include "base/text.h"

static bool is_one_of(char byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

/* The slash before an entry's flags: predicted or not, in a transaction, and aborted. */
static const char *find_flags(struct slice text)
{
	for (const char *at = text.start; (at = memchr(at, '/', (size_t)(text.end - at))); at++) {
		if (!is_one_of(at[1], "MP-"))
			continue;

		const char *rest = at + 2 + (at[2] == 'N');

		if (rest[0] == '/' && is_one_of(rest[1], "X-") && rest[2] == '/' &&
		    is_one_of(rest[3], "A-"))
			return at;
	}
	return NULL;
}

/* Where an address, an offset or [unknown] that starts here ends; or NULL. */
static const char *after_mark(const char *at, const char *start)
{
	const char *digits =
		at == start || at[-1] == '+' || is_blank(at[-1]) ? after_prefix(at, "0x") : NULL;
	uint64_t value;

	return digits && scan_hex(&digits, &value) ? digits : after_prefix(at, "[unknown]");
}

/* One end of a branch. Its mark is followed by the module, if that is printed, and a slash. */
struct end {
	const char *mark, *after_mark, *module, *slash;
};

/* The slash after the module that the text starts with, whose path may hold parentheses. */
static const char *slash_after_module(struct slice text)
{
	const char *close = closing_parenthesis(text), *from = close ? close : text.start;

	close = memmem(from, (size_t)(text.end - from), ")/", 2);
	return close ? close + 1 : NULL;
}

/*
 * The text includes the slash. Newer releases of perf put a blank before a branch's module, as
 * before that of the sample's own frame, so the last such mark before the slash is the branch's.
 */
static bool find_end(struct slice text, struct end *end)
{
	end->slash = NULL;
	for (const char *mark = text.start; mark < (end->slash ? end->slash : text.end); mark++) {
		const char *at = *mark == '0' || *mark == '[' ? after_mark(mark, text.start) : NULL;

		if (!at || at >= text.end)
			continue;

		const char *open = at + (*at == ' ');

		if (*open == '(')
			*end = (struct end){mark, at, open + 1,
					    slash_after_module((struct slice){open, text.end})};
		else if (*at == '/' && !end->slash)
			*end = (struct end){mark, at, NULL, at};
		else
			continue;
		if (open == at || !end->slash)
			break;
	}
	return end->slash;
}

static void take_end(struct slice *text, struct printed_frame *frame)
{
	const struct slice none = {text->end, text->end};
	struct end end;

	*frame = (struct printed_frame){.offset = NO_OFFSET, .symbol = none, .module = none};
	if (!find_end(*text, &end))
		return;
	if (end.module)
		frame->module = (struct slice){end.module, end.slash - 1};
	if (end.mark == text->start && *end.mark == '0') {
		end.mark += strlen("0x");
		frame->has_address = scan_hex(&end.mark, &frame->address);
	} else if (*end.mark == '0') {
		frame->symbol = (struct slice){text->start, end.after_mark};
		split_offset(frame);
	}
	text->start = end.slash + 1;
}

/*
 * perf puts nothing between a sample's own frame and a first branch that is a symbol. If no
 * module parts them, the branches start at the mark, and that symbol is lost.
 */
const char *find_branches(struct slice line, bool after_chain)
{
	const char *flags = find_flags(line);
	struct end end;

	if (!flags || !find_end((struct slice){line.start, flags + 1}, &end))
		return line.end;
	if (end.mark == line.start || end.mark[-1] != '+')
		return end.mark;
	if (after_chain)
		return line.start;

	const size_t length = (size_t)(end.mark - line.start);
	const char *open = memmem(line.start, length, " (/", 3);

	if (!open)
		open = memmem(line.start, length, " ([", 3);

	const char *close = open ? closing_parenthesis((struct slice){open + 1, end.mark}) : NULL;

	if (close)
		return close + 1;
	return is_blank(*line.start) || memchr(line.start, ' ', length) ? end.mark - 1 : line.start;
}

bool take_branch(struct slice *text, struct printed_branch *branch)
{
	const char *flags = find_flags(*text);

	if (!flags)
		return false;

	struct slice entry = {skip_blanks(text->start), flags + 1};

	take_end(&entry, &branch->from);
	take_end(&entry, &branch->to);
	text->start = flags + strcspn(flags, " \t");
	return true;
}
