#include "resolve/block-list.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

enum {
	/* A list of blocks ends once it is this long, which leaves room for its last item. */
	LIST_BYTES = LIMIT_FIELD_BYTES - 128
};

name_id entry_name(struct profile *profile, uint64_t address)
{
	char name[sizeof "0x" + 16];

	return profile_name(profile, name, (size_t)sprintf(name, "0x%" PRIx64, address));
}

bool entry_name_parse(const char *name, uint64_t *address, struct error *error)
{
	const char *at = after_prefix(name, "0x");

	return (at && scan_hex(&at, address) && !*at) ||
	       fail(error, "expected an address such as 0x1f40, not '%.80s'", name);
}

/* What the blocks that ran have until the list says otherwise. */
static struct covered_block initial_shares(const struct facts *facts)
{
	return (struct covered_block){.ran = facts->ran == NONE ? SHARE_ONE : facts->ran,
				      .first = facts->first == NONE ? 0 : facts->first};
}

static bool parse_items(const char *at, const char *name, struct covered_block next,
			block_visitor *visit, void *context, struct error *error)
{
	do {
		const char *item = at;
		const int kind = *at && strchr("+-rf", *at) ? *at++ : 0;
		const bool is_share = kind == 'r' || kind == 'f';
		uint64_t number;

		if (!scan_decimal(&at, &number) || number > (is_share ? SHARE_ONE : UINT32_MAX) ||
		    (!number && kind != 'f') || (*at && *at != ',' && *at != ' ') ||
		    (!is_share && number > UINT64_MAX - next.address))
			return fail(error, "%.80s: a faulty item in its blocks: '%.20s'", name,
				    item);
		if (is_share) {
			*(kind == 'r' ? &next.ran : &next.first) = (uint32_t)number;
			continue;
		}
		next.size = (uint32_t)number;
		if (kind != '+' &&
		    !visit(context,
			   kind ? (struct covered_block){next.address, next.size, 0, 0, 0} : next))
			return false;
		next.address += number;
	} while (*at++ == ',');
	return true;
}

bool block_list_parse(const struct names *names, name_id entry, const struct facts *facts,
		      block_visitor *visit, void *context, struct error *error)
{
	const char *name = names_text(names, entry);
	struct covered_block next = initial_shares(facts);

	if (!entry_name_parse(name, &next.address, error))
		return false;
	for (const char *field = facts->other == NONE ? "" : names_text(names, facts->other);
	     *field; field = skip_blanks(field + strcspn(field, " "))) {
		const char *list = after_prefix(field, "blocks=");

		if (list && !parse_items(list, name, next, visit, context, error))
			return false;
	}
	return true;
}

static void add_item(struct buffer *list, const char *kind, uint64_t number)
{
	buffer_add_string(list, list->length ? "," : "blocks=");
	buffer_add_string(list, kind);
	buffer_add_fixed(list, number, 0);
}

/* Returns how many of the blocks fit on the entry. */
static size_t fill_entry(struct profile *profile, uint64_t at, const struct covered_block *blocks,
			 size_t count)
{
	const frame_id entry = profile_frame(profile, entry_name(profile, at));
	struct facts *facts = &profile->frames[entry].facts;
	struct covered_block shares = initial_shares(facts);
	struct buffer list = {0};
	size_t done = 0;

	for (; done < count && list.length < LIST_BYTES; done++) {
		const struct covered_block *block = &blocks[done];

		if (block->address != at)
			add_item(&list, "+", block->address - at);
		if (block->ran && block->ran != shares.ran)
			add_item(&list, "r", shares.ran = block->ran);
		if (block->ran && block->first != shares.first)
			add_item(&list, "f", shares.first = block->first);
		add_item(&list, block->ran ? "" : "-", block->size);
		at = block->address + block->size;
	}
	facts->other = names_intern(profile->names, list.text, list.length);
	buffer_release(&list);
	return done;
}

void block_list_add(struct profile *profile, uint64_t address, const struct covered_block *blocks,
		    size_t count)
{
	for (size_t done = 0; done < count;)
		done += fill_entry(profile, done ? blocks[done].address : address, blocks + done,
				   count - done);
}
