/* Versions of packages. */
#ifndef DATABASE_VERSION_H
#define DATABASE_VERSION_H

/* As strcmp, in the order that dpkg gives upstream versions: 1.0~rc1 < 1.0 < 1.0a < 1.9 < 1.10. */
int version_compare(const char *a, const char *b);

#endif
