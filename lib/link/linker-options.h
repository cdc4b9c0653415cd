/* The options that prof-ld adds to a linker. */
#ifndef LINK_LINKER_OPTIONS_H
#define LINK_LINKER_OPTIONS_H

#include "base/diag.h"
#include "base/string-list.h"

#define PROFILE_VARIABLE "PROFILEDB_PROFILE"
#define OPTIONS_VARIABLE "PROFILEDB_OPTIONS"
#define OPTIONS_SEPARATORS " \t\r\n,"

/* Settings double as keys of struct cli_option, and so are numbered above any letter. */
enum setting {
	SETTING_PROFILE = 256,
	SETTING_DATABASE,
	SETTING_STRICT,
	SETTING_MATCH,
	SETTING_LINKER,
	SETTING_FILE,
	SETTING_SPLIT,
	SETTING_END
};

/* The start of a table of struct cli_option. gcc.specs.in lists them too. */
/* clang-format off */
#define SETTING_OPTIONS \
	{SETTING_PROFILE, "profile", "NAME", "order by PACKAGE[-VERSION][/BINARY]"}, \
	{SETTING_DATABASE, "profiledb", "DIR", "look in this snapshot, checkout or repository"}, \
	{SETTING_STRICT, "profile-strict", NULL, "turn warnings into errors"}, \
	{SETTING_MATCH, "profile-match", "WHEN", "match names to this build: auto, always, never"}, \
	{SETTING_LINKER, "profile-linker", "PROGRAM", "run this as the real linker"}, \
	{SETTING_FILE, "profile-is-file", NULL, "take NAME for the path of a profile"}, \
	{SETTING_SPLIT, "profile-split", NULL, "leave functions' cold parts out of the order"}
/* clang-format on */

enum match_mode {
	MATCH_AUTO,
	MATCH_ALWAYS,
	MATCH_NEVER,
};

/* Starts zeroed. The strings are borrowed, and never empty. */
struct settings {
	const char *profile, *database, *linker;
	enum match_mode match;
	bool strict, is_file, split;
};

/* The last value given wins, and an empty one restores the default. */
bool settings_set(struct settings *settings, enum setting setting, const char *value,
		  struct error *error);
/* Applies a word of the link line if it is one of these options; *taken tells. */
bool settings_take(struct settings *settings, const char *word, bool *taken, struct error *error);
/*
 * Applies PROFILEDB_PROFILE and, with it, PROFILEDB_OPTIONS, whose strings the storage keeps. Both
 * leave the environment, or a second prof-ld below this one would order the link again.
 */
bool settings_take_environment(struct settings *settings, struct string_list *storage,
			       struct error *error);

#endif
