#include "database/reserved-names.h"

#include <stdlib.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/text.h"

enum {
	SHORT_NAME_BYTES = 8,
	SHORT_STEM_BYTES = 6
};

/* NTFS shortens a name to its start and ~1 to ~4, and after those to a hash and any number. */
static const struct {
	const char *start, *hash;
} short_stems[] = {
	{"gitatt", "gi7d29"}, /* .gitattributes */
	{"gitign", "gi250a"}, /* .gitignore */
	{"gitmod", "gi7eba"}, /* .gitmodules */
	{"mailma", "maba30"}, /* .mailmap */
};

static bool is_short_name(const char *name)
{
	const size_t stem = strcspn(name, "~");

	if (!name[stem] || stem > SHORT_STEM_BYTES)
		return false;

	const char *number = name + stem + 1;
	const size_t digits = strspn(number, "0123456789");
	/* NTFS drops dots and spaces at the end, and a colon starts the name of a stream. */
	const char after = number[digits + strspn(number + digits, ". ")];

	if (stem + 1 + digits != SHORT_NAME_BYTES || *number == '0' || (after && after != ':'))
		return false;
	for (size_t i = 0; i < COUNT_OF(short_stems); i++)
		if (strncasecmp(name, short_stems[i].hash, stem) == 0 ||
		    (stem == SHORT_STEM_BYTES && *number <= '4' &&
		     strncasecmp(name, short_stems[i].start, stem) == 0))
			return true;
	return false;
}

/* Whether the UTF-8 text starts with a code point that HFS+ leaves out when it compares names. */
static bool is_ignorable(const char *text)
{
	static const char *const ranges[][2] = {
		{"\xe2\x80\x8c", "\xe2\x80\x8f"}, /* U+200C to U+200F */
		{"\xe2\x80\xaa", "\xe2\x80\xae"}, /* U+202A to U+202E */
		{"\xe2\x81\xaa", "\xe2\x81\xaf"}, /* U+206A to U+206F */
		{"\xef\xbb\xbf", "\xef\xbb\xbf"}, /* U+FEFF */
	};

	for (size_t i = 0; i < COUNT_OF(ranges); i++)
		if (strncmp(text, ranges[i][0], 3) >= 0 && strncmp(text, ranges[i][1], 3) <= 0)
			return true;
	return false;
}

/* file_name_fault refuses names that start with a dot or git~, even in stored submissions. */
static const char *git_fault(const char *name)
{
	const char *visible = name;

	while (is_ignorable(visible))
		visible += 3;
	if (visible != name && *visible == '.')
		return "git reserves the name, which HFS+ takes for one that starts with a dot";
	if (is_short_name(name))
		return "git reserves the name, which NTFS can take for one of git's own files";
	return NULL;
}

/* An extension makes no difference: aux.c is the device too. */
static bool is_device(const char *name)
{
	static const char *const devices[] = {"aux", "con", "conin$", "conout$", "nul", "prn"};
	size_t length = strcspn(name, ".");

	while (length && name[length - 1] == ' ')
		length--;
	for (size_t i = 0; i < COUNT_OF(devices); i++)
		if (length == strlen(devices[i]) && strncasecmp(name, devices[i], length) == 0)
			return true;
	return length == 4 && is_digit(name[3]) &&
	       (strncasecmp(name, "lpt", 3) == 0 ||
		(strncasecmp(name, "com", 3) == 0 && name[3] != '0'));
}

static const char *windows_fault(const char *name)
{
	if (strpbrk(name, "*:<>?|") || ends_with(name, "."))
		return "git reserves names that end in a dot or hold any of *:<>?|, which Windows "
		       "cannot store";
	return is_device(name) ? "git reserves the name, which is a device on Windows" : NULL;
}

static const char *first_fault(const char *path, const char *(*name_fault)(const char *name))
{
	char *copy = xstrdup(path), *rest = copy;
	const char *fault = NULL;

	while (rest && !fault)
		fault = name_fault(strsep(&rest, "/"));
	free(copy);
	return fault;
}

const char *reserved_by_git(const char *path)
{
	return first_fault(path, git_fault);
}

const char *reserved_fault(const char *path)
{
	const char *fault = reserved_by_git(path);

	return fault ? fault : first_fault(path, windows_fault);
}
