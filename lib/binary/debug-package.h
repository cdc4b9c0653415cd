/* Which of a distribution's packages has the symbols of a build. */
#ifndef BINARY_DEBUG_PACKAGE_H
#define BINARY_DEBUG_PACKAGE_H

/*
 * "NAME=VERSION" of the package that apt's indexes list the build-id in, among those of a source
 * package, for the caller to free; or NULL. It can take a second.
 */
char *apt_find_debug_package(const char *source, const char *build_id);

/*
 * How to get the symbols of an installed Debian package, as a phrase for the caller to free. The
 * build-id may be NULL.
 */
char *apt_debug_advice(const char *package, const char *source, const char *build_id);

#endif
