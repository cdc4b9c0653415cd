#include "import/perf-script/syntax.h"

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

void split_offset(struct printed_frame *frame)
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

const char *closing_parenthesis(struct slice text)
{
	size_t depth = 0;

	for (const char *at = text.start; at < text.end; at++) {
		depth += *at == '(';
		if (*at == ')' && !--depth)
			return at;
	}
	return NULL;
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

static bool take_text(const char **at, const char *text)
{
	const char *rest = after_prefix(*at, text);

	if (rest)
		*at = rest;
	return rest;
}

/* As %#x prints it. */
static bool take_hex(const char **at, uint64_t *value)
{
	take_text(at, "0x");
	return scan_hex(at, value);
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

	return at && take_text(&at, mark) && take_hex(&at, cookie);
}

bool parse_mapping(const char *at, struct printed_mapping *mapping)
{
	uint64_t pid;

	if ((!take_text(&at, "MMAP ") && !take_text(&at, "MMAP2 ")) || !scan_decimal(&at, &pid) ||
	    !(at = strchr(at, '[')) || !take_text(&at, "[") || !take_hex(&at, &mapping->start) ||
	    !take_text(&at, "(") || !take_hex(&at, &mapping->length) || !take_text(&at, ") @ ") ||
	    !take_hex(&at, &mapping->offset))
		return false;
	mapping->pid = (uint32_t)pid;
	mapping->build_id = (struct slice){at, at};
	if (take_text(&at, " <"))
		mapping->build_id = (struct slice){at, at + strspn(at, "0123456789abcdef")};
	if (!(at = strstr(at, "]: ")))
		return false;
	at += strlen("]: ");

	const size_t permissions = strcspn(at, " ");

	mapping->path = skip_blanks(at + permissions);
	return *mapping->path && memchr(at, 'x', permissions);
}
