#include "import/pprof/wire.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_LENGTH = 2,
	WIRE_FIXED32 = 5,
};

bool wire_fail(const struct wire *wire, const char *cause)
{
	if (!wire->fault->cause)
		*wire->fault = (struct wire_fault){cause, wire->at};
	return false;
}

static bool read_varint(struct wire *wire, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; shift < 64 && wire->at < wire->end; shift += 7) {
		*value |= (uint64_t)(*wire->at & 0x7f) << shift;
		if (*wire->at++ < 0x80)
			return true;
	}
	return wire_fail(wire, "a number is cut short or too long");
}

bool wire_next_number(struct wire *list, uint64_t *value)
{
	return list->at < list->end && !list->fault->cause && read_varint(list, value);
}

static bool read_contents(struct wire *message, uint64_t key, struct wire *contents)
{
	const uint64_t type = key & 7;
	uint64_t length = type == WIRE_FIXED64 ? 8 : 4;

	*contents = *message;
	if (!(key >> 3) || (type > WIRE_LENGTH && type != WIRE_FIXED32))
		return wire_fail(message, "not a field of pprof's protobuf");
	if ((type == WIRE_VARINT || type == WIRE_LENGTH) && !read_varint(message, &length))
		return false;
	if (type != WIRE_VARINT) {
		if (length > (uint64_t)(message->end - message->at))
			return wire_fail(message, "a field is cut short");
		contents->at = message->at;
		message->at += length;
	}
	contents->end = message->at;
	return true;
}

bool wire_next_field(struct wire *message, uint64_t number, struct wire *contents)
{
	for (uint64_t key;
	     wire_next_number(message, &key) && read_contents(message, key, contents);)
		if (key >> 3 == number)
			return true;
	return false;
}

uint64_t wire_number(struct wire message, uint64_t number)
{
	uint64_t value = 0;

	for (struct wire field; wire_next_field(&message, number, &field);)
		wire_next_number(&field, &value);
	return value;
}
