#include "binary/package.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "binary/debug-package.h"

enum package_field {
	FIELD_NAME,
	FIELD_SOURCE,
	FIELD_VERSION,
	FIELD_ARCHITECTURE,
	FIELD_COUNT
};

struct package {
	const char *type;
	struct buffer answer;
	char *fields[FIELD_COUNT]; /* in the answer */
};

const char *architecture_name(const GElf_Ehdr *header)
{
	const bool wide = header->e_ident[EI_CLASS] == ELFCLASS64;
	const bool big = header->e_ident[EI_DATA] == ELFDATA2MSB;

	switch (header->e_machine) {
	case EM_X86_64:
		return "x86_64";
	case EM_386:
		return "i386";
	case EM_AARCH64:
		return big ? "aarch64_be" : "aarch64";
	case EM_ARM:
		return big ? "armeb" : "arm";
	case EM_PPC:
		return "ppc";
	case EM_PPC64:
		return big ? "ppc64" : "ppc64le";
	case EM_S390:
		return wide ? "s390x" : "s390";
	case EM_RISCV:
		return wide ? "riscv64" : "riscv32";
	case EM_MIPS:
		return wide ? "mips64" : "mips";
	case EM_SPARCV9:
		return "sparc64";
	case 258: /* EM_LOONGARCH, which older elf.h lacks */
		return "loongarch64";
	default:
		return NULL;
	}
}

static bool query_fields(const char *const *command, struct package *package)
{
	if (!subprocess_capture(command, &package->answer))
		return false;

	char *at = package->answer.text;

	at[strcspn(at, "\n")] = '\0';
	for (size_t i = 0; i < FIELD_COUNT; i++)
		if (!(package->fields[i] = strsep(&at, "\t")) || !*package->fields[i])
			return false;
	return true;
}

/* The package that dpkg lists the path in, for the caller to free; or NULL. */
static char *dpkg_owner(const char *path)
{
	struct buffer pattern = {0}, answer = {0};
	char *owner = NULL;

	for (; *path; path++)
		buffer_printf(&pattern, "%s%c", strchr("*?[\\", *path) ? "\\" : "", *path);
	if (subprocess_capture((const char *[]){"dpkg-query", "--search", pattern.text, NULL},
			       &answer)) {
		/* "PACKAGE[, PACKAGE]...: PATH"; a line about a diversion starts otherwise. */
		for (char *at = answer.text, *line; !owner && (line = strsep(&at, "\n"));) {
			const size_t word = strcspn(line, " ");

			if (word > 1 && line[word] && strchr(":,", line[word - 1]))
				owner = xstrndup(line, word - 1);
		}
	}
	buffer_release(&pattern);
	buffer_release(&answer);
	return owner;
}

static bool query_dpkg(const char *path, struct package *package)
{
	static const char format[] =
		"--showformat=${Package}\t${source:Package}\t${source:Version}\t${Architecture}\n";
	char *owner = dpkg_owner(path);

	/* With a merged /usr, dpkg may know /usr/bin/ls only as /bin/ls. */
	if (!owner && after_prefix(path, "/usr/"))
		owner = dpkg_owner(path + strlen("/usr"));

	const bool found = owner && query_fields((const char *[]){"dpkg-query", "--show", format,
								  "--", owner, NULL},
						 package);

	free(owner);
	package->type = "deb";
	return found;
}

static bool query_rpm(const char *path, struct package *package)
{
	static const char format[] = "%{NAME}\t%{SOURCERPM}\t%{VERSION}-%{RELEASE}\t%{ARCH}\n";

	if (!query_fields((const char *[]){"rpm", "--query", "--queryformat", format, "--file",
					   path, NULL},
			  package))
		return false;

	/* NAME-VERSION-RELEASE.src.rpm */
	for (int i = 0; i < 2; i++) {
		char *hyphen = strrchr(package->fields[FIELD_SOURCE], '-');

		if (hyphen)
			*hyphen = '\0';
		else
			package->fields[FIELD_SOURCE] = package->fields[FIELD_NAME];
	}
	package->type = "rpm";
	return true;
}

static bool is_installed(const char *path)
{
	static const char *const places[] = {"/usr/", "/bin/", "/sbin/", "/lib", "/opt/"};

	for (size_t i = 0; i < COUNT_OF(places); i++)
		if (after_prefix(path, places[i]))
			return true;
	return false;
}

/* The caller releases the answer. */
static bool find_package(const char *path, enum package_search search, struct package *package)
{
	*package = (struct package){0};
	return path && search != PACKAGE_NEVER &&
	       (search == PACKAGE_ALWAYS || is_installed(path)) &&
	       (query_dpkg(path, package) || query_rpm(path, package));
}

static bool take_note(const struct binary *binary, struct meta *meta)
{
	struct error error = {0};

	if (!binary->package_note)
		return false;
	if (meta_parse(meta, "packaging", binary->package_note, &error))
		return true;
	diag_warn("%s: .note.package is ignored: %s", binary->path, error.message);
	error_release(&error);
	return false;
}

static void set_packaging(const struct package *package, struct meta *meta)
{
	json_t *value =
		json_pack("{ss ss ss ss}", "type", package->type, "name",
			  package->fields[FIELD_SOURCE], "version", package->fields[FIELD_VERSION],
			  "architecture", package->fields[FIELD_ARCHITECTURE]);
	char *json = json_dumps(value, JSON_COMPACT);

	if (json)
		meta_set(meta, "packaging", json);
	free(json);
	json_decref(value);
}

static void set_or_remove(struct meta *meta, const char *key, const char *text)
{
	if (text)
		meta_set_string(meta, key, text);
	else
		meta_remove(meta, key);
}

void binary_describe(const struct binary *binary, enum package_search search, struct meta *meta)
{
	/* Profilers see the file behind any links, so every command names it that way. */
	char *path = realpath(binary->path, NULL);
	struct package package = {0};

	meta_set_string(meta, "binary", base_name(path ? path : binary->path));
	set_or_remove(meta, "architecture", architecture_name(&binary->header));
	set_or_remove(meta, "buildid", binary->build_id);
	meta_remove(meta, "packaging");
	if (!take_note(binary, meta) && find_package(path, search, &package))
		set_packaging(&package, meta);
	buffer_release(&package.answer);
	free(path);
}

static char *how_to_install(const struct binary *binary)
{
	char *path = realpath(binary->path, NULL), *advice;
	struct package package;

	if (!find_package(path, PACKAGE_IF_INSTALLED, &package))
		advice = xstrdup("use an unstripped build, put its debug file beside it");
	else if (equal(package.type, "deb"))
		advice = apt_debug_advice(package.fields[FIELD_NAME], package.fields[FIELD_SOURCE],
					  binary->build_id);
	else
		advice = xasprintf("install %s-debuginfo", package.fields[FIELD_NAME]);
	buffer_release(&package.answer);
	free(path);
	return advice;
}

char *package_debug_advice(const struct binary *binary, bool profiling)
{
	char *install = how_to_install(binary);
	char *advice = xasprintf(profiling && binary->build_id
					 ? "%s, set DEBUGINFOD_URLS, or use prof-record "
					   "--unresolved, which leaves the symbols to prof-resolve"
					 : "%s, or set DEBUGINFOD_URLS",
				 install);

	free(install);
	return advice;
}
