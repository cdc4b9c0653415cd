#include "import/perf-script/syntax.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"

enum {
	/* Columns, with the blank before them. A pid's is narrower than either. */
	ADDRESS_COLUMN = 17,
	PERIOD_COLUMN = 10,
	HIGHEST_PID = 1 << 22,
	TIME_DECIMALS = 6,
};

static bool is(struct slice slice, const char *text)
{
	return slice_length(slice) == strlen(text) && !memcmp(slice.start, text, strlen(text));
}

static bool ends_in(struct slice slice, const char *suffix)
{
	return slice_length(slice) >= strlen(suffix) &&
	       is((struct slice){slice.end - strlen(suffix), slice.end}, suffix);
}

static struct slice trimmed(struct slice slice)
{
	while (slice.start < slice.end && is_blank(*slice.start))
		slice.start++;
	while (slice.start < slice.end && is_blank(slice.end[-1]))
		slice.end--;
	return slice;
}

static bool is_hex_digit(char byte)
{
	return is_digit(byte) || (byte >= 'a' && byte <= 'f');
}

/* Takes the next word from the text. Its column includes the blanks before it. */
static bool take_word(struct slice *text, struct slice *word, size_t *column)
{
	const char *from = text->start, *at = from;

	while (at < text->end && is_blank(*at))
		at++;
	word->start = at;
	while (at < text->end && !is_blank(*at))
		at++;
	text->start = word->end = at;
	*column = (size_t)(at - from);
	return word->start < at;
}

static bool is_hex(struct slice word, uint64_t *value)
{
	return scan_hex(&word.start, value) && word.start == word.end;
}

static bool is_decimal(struct slice word, uint64_t *value)
{
	return scan_decimal(&word.start, value) && word.start == word.end;
}

/* Cuts +0xOFFSET from the frame's symbol, and empties a symbol that names no function. */
static void split_offset(struct printed_frame *frame)
{
	struct slice *symbol = &frame->symbol;
	const char *digits = symbol->end;
	uint64_t offset;

	while (digits > symbol->start && is_hex_digit(digits[-1]))
		digits--;
	frame->offset = NO_OFFSET;
	if (ends_in((struct slice){symbol->start, digits}, "+0x")) {
		symbol->end = digits - strlen("+0x");
		/* Some releases of perf subtracted the wrong address. */
		if (scan_hex(&digits, &offset) && offset <= INT32_MAX)
			frame->offset = (uint32_t)offset;
	}
	if (is(*symbol, "[unknown]") || ends_in(*symbol, "@plt") || ends_in(*symbol, "$plt") ||
	    ends_in(*symbol, "$pltgot"))
		symbol->end = symbol->start;
}

/* A path starts so, and a list of parameters or a return type never does. */
static const char *find_module(struct slice text)
{
	for (const char *at = text.start; (at = memchr(at, '(', (size_t)(text.end - at))); at++)
		if ((at == text.start || is_blank(at[-1])) && (at[1] == '/' || at[1] == '['))
			return at;
	return NULL;
}

/* The parenthesis that opens the one at the end, if it starts a word; or NULL. */
static const char *opening_parenthesis(struct slice text)
{
	size_t depth = 0;

	for (const char *at = text.end; at-- > text.start && text.end[-1] == ')';) {
		depth += *at == ')';
		if (*at == '(' && !--depth)
			return at == text.start || is_blank(at[-1]) ? at : NULL;
	}
	return NULL;
}

/*
 * The module is matched from the right. Failing that, its parentheses do not pair up or other
 * fields follow it, and it is sought from the left.
 */
static void split_module(struct printed_frame *frame)
{
	const struct slice text = frame->symbol;
	const char *open = opening_parenthesis(text), *close = text.end - 1;
	const char *path = open && (open[1] == '/' || open[1] == '[') ? open : find_module(text);

	if (path && path != open) {
		open = path;
		close = memrchr(path, ')', (size_t)(text.end - path));
	}
	if (!open || !close)
		return;
	frame->symbol = trimmed((struct slice){text.start, open});
	frame->module = (struct slice){open + 1, close};
	frame->inlined = is(frame->module, "inlined");
	if (frame->inlined)
		frame->module.end = frame->module.start;

	/* The field dsoff. */
	struct printed_frame module = {.symbol = frame->module};

	split_offset(&module);
	if (module.offset != NO_OFFSET && slice_length(module.symbol))
		frame->module = module.symbol;
}

bool parse_frame(struct slice text, struct printed_frame *frame)
{
	struct slice word;
	size_t column;

	*frame = (struct printed_frame){.module = {text.end, text.end}, .has_address = true};
	if (!take_word(&text, &word, &column) || !is_hex(word, &frame->address))
		return false;
	frame->symbol = trimmed(text);
	split_module(frame);
	split_offset(frame);
	return true;
}

static bool is_time(struct slice word)
{
	const char *at = word.start;
	uint64_t part;

	if (!scan_decimal(&at, &part) || *at++ != '.' || word.end - at <= TIME_DECIMALS)
		return false;
	return scan_decimal(&at, &part) && *at == ':' && at + 1 == word.end;
}

/* The last full column of hex before the module: a data address or a weight may come before. */
static const char *find_address(struct slice text)
{
	const char *found = NULL;
	struct slice word;
	size_t column;
	uint64_t value;

	while (take_word(&text, &word, &column) && !(found && *word.start == '('))
		if (column >= ADDRESS_COLUMN && is_hex(word, &value))
			found = word.start;
	return found;
}

/* PID, TID or PID/TID. */
static bool is_pid(struct slice word, uint64_t *pid)
{
	return scan_decimal(&word.start, pid) && (word.start == word.end || *word.start == '/');
}

/* What looked like an event or a period was the thread's name, if a time or a pid follows. */
static const char *parse_fields(struct slice text, struct printed_head *head)
{
	const char *rest = text.start;
	bool after_pid = false, event_is_sure = false;
	struct slice word;
	size_t column;
	uint64_t value;

	while (take_word(&text, &word, &column)) {
		if (!head->has_time && is_time(word)) {
			*head = (struct printed_head){
				.period = 1, .pid = head->pid, .has_time = true};
			event_is_sure = false;
			rest = word.end;
		} else if (event_is_sure) {
			continue;
		} else if (word.end[-1] == ':') {
			head->event = (struct slice){word.start, word.end - 1};
			rest = word.end;
			event_is_sure = after_pid;
			if (head->has_time)
				break;
		} else if (is_decimal(word, &value) &&
			   (head->has_time || column >= PERIOD_COLUMN || value > HIGHEST_PID)) {
			head->period = value;
			after_pid = true;
		} else if (head->has_time) {
			break;
		} else if (is_pid(word, &value)) {
			head->pid = (uint32_t)value;
			head->period = 1;
			after_pid = true;
		}
	}
	return rest;
}

void parse_head(struct slice text, struct printed_head *head)
{
	const char *address = find_address(text);

	*head = (struct printed_head){.period = 1};

	const char *rest =
		parse_fields((struct slice){text.start, address ? address : text.end}, head);

	if (!head->event.start)
		head->event = (struct slice){text.end, text.end};
	/* Text that lost its columns on the way must at least name a module. */
	head->has_frame =
		parse_frame((struct slice){address ? address : rest, text.end}, &head->frame) &&
		(address || find_module((struct slice){rest, text.end}));
}

/* Without the field dso, "(cookie)" looks like a module. */
bool is_cookie(const struct printed_frame *frame)
{
	return is(frame->symbol, "(cookie)") ||
	       (!slice_length(frame->symbol) && is(frame->module, "cookie"));
}

bool parse_deferred_head(struct slice text, uint64_t *cookie)
{
	static const char mark[] = "DEFERRED CALLCHAIN [cookie: ";
	const char *at = ends_in(trimmed(text), "]") ? strstr(text.start, mark) : NULL;

	return at && sscanf(at + strlen(mark), "%18" SCNx64, cookie) == 1;
}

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

/* The parenthesis that closes the one at the start, or NULL. */
static const char *closing_parenthesis(struct slice text)
{
	size_t depth = 0;

	for (const char *at = text.start; at < text.end; at++) {
		depth += *at == '(';
		if (*at == ')' && !--depth)
			return at;
	}
	return NULL;
}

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
