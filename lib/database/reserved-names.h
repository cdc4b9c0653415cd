/*
 * Names that git treats as special on some file system. No new submission may have one, but
 * databases that already do are still read.
 */
#ifndef DATABASE_RESERVED_NAMES_H
#define DATABASE_RESERVED_NAMES_H

/* Each looks at every name in a path, and returns NULL or what is wrong. */

/* What NTFS or HFS+ could take for .git, .gitmodules and the like. git fsck objects to some. */
const char *reserved_by_git(const char *path);
/* Those, and what git refuses to check out on Windows. */
const char *reserved_fault(const char *path);

#endif
