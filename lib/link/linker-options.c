#include "link/linker-options.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

static const struct setting_option {
	enum setting key;
	const char *name, *argument, *help;
} options[] = {SETTING_OPTIONS};

static bool set_match(struct settings *settings, const char *value, struct error *error)
{
	if (!*value || equal(value, "auto")) {
		settings->match = MATCH_AUTO;
	} else if (equal(value, "always")) {
		settings->match = MATCH_ALWAYS;
	} else if (equal(value, "never")) {
		settings->match = MATCH_NEVER;
	} else {
		error_set(error, STATUS_BAD_USAGE,
			  "--profile-match takes auto, always or never, not '%s'", value);
		return false;
	}
	return true;
}

bool settings_set(struct settings *settings, enum setting setting, const char *value,
		  struct error *error)
{
	const char *text = value && *value ? value : NULL;

	switch (setting) {
	case SETTING_PROFILE:
		settings->profile = text;
		break;
	case SETTING_DATABASE:
		settings->database = text;
		break;
	case SETTING_LINKER:
		settings->linker = text;
		break;
	case SETTING_STRICT:
		settings->strict = true;
		break;
	case SETTING_FILE:
		settings->is_file = true;
		break;
	case SETTING_SPLIT:
		settings->split = true;
		break;
	case SETTING_MATCH:
		return set_match(settings, text ? text : "", error);
	case SETTING_END:
		break;
	}
	return true;
}

bool settings_take(struct settings *settings, const char *word, bool *taken, struct error *error)
{
	const char *name = after_prefix(word, "--");

	for (size_t i = 0; name && i < COUNT_OF(options); i++) {
		const struct setting_option *option = &options[i];
		const char *rest = after_prefix(name, option->name);

		if (!rest || (*rest && *rest != '='))
			continue;
		*taken = true;
		if ((*rest == '=') == (option->argument != NULL))
			return settings_set(settings, option->key, *rest ? rest + 1 : NULL, error);
		if (option->argument)
			error_set(error, STATUS_BAD_USAGE, "%s is written %s=%s", word, word,
				  option->argument);
		else
			error_set(error, STATUS_BAD_USAGE, "--%s takes no argument", option->name);
		return false;
	}
	*taken = false;
	return true;
}

bool settings_take_environment(struct settings *settings, struct string_list *storage,
			       struct error *error)
{
	const char *profile = getenv(PROFILE_VARIABLE);

	if (!profile || !*profile)
		return true;
	string_list_take(storage, xasprintf("--profile=%s", profile));
	string_list_split(storage, getenv(OPTIONS_VARIABLE), OPTIONS_SEPARATORS);
	unsetenv(PROFILE_VARIABLE);
	unsetenv(OPTIONS_VARIABLE);
	for (size_t i = 0; i < storage->count; i++) {
		bool taken;

		if (!settings_take(settings, storage->items[i], &taken, error))
			error_set(error, STATUS_BAD_USAGE, OPTIONS_VARIABLE ": %s", error->message);
		else if (!taken)
			error_set(error, STATUS_BAD_USAGE, OPTIONS_VARIABLE ": unknown option %s",
				  storage->items[i]);
		if (error->status)
			return false;
	}
	return true;
}
