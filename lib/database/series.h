/*
 * Distributions put the start of a version, its series, into the names of packages and binaries,
 * so that several can be installed at once: gcc-12, python3.11, java-17-openjdk.
 */
#ifndef DATABASE_SERIES_H
#define DATABASE_SERIES_H

/* As version_compare, but 0 for any version of the series: 3.11.2 is of 3, 3.11 and 311. */
int series_compare(const char *version, const char *series);

/* Each of the others returns a copy for the caller to free. */

/* The number that is the package's series if any is: 21 for java-21-openjdk. Or NULL. */
char *series_find(const char *package);
/* The package without its series: python for python3.11 at 3.11.2, but bzip2 at 1.0.8 stays. */
char *series_drop_from_package(const char *package, const char *version);
/* Likewise, but the series must follow a hyphen or hold a dot: cc1 at 1.0 stays. */
char *series_drop_from_binary(const char *binary, const char *version);
/*
 * PACKAGE-VERSION[/BINARY] without either series, and without any deeper parts of the path. Two
 * directories are synonyms if this is the same for both.
 */
char *series_drop_from_path(const char *path);

#endif
