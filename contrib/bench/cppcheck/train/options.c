// flags: --enable=all --inconclusive --xml
#include <stdio.h>

#define LIMIT 8
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

enum mode { QUIET, LOUD = 4 };

static unsigned widths[LIMIT];

int parse(int count, char **words, enum mode *mode)
{
	FILE *log = NULL;

	for (int i = 0; i <= LIMIT; i++)
		widths[i] = LARGER(i, count) << 1;
	switch (words[1][0]) {
	case 'q':
		*mode = QUIET;
		break;
#ifdef WITH_LOG
	case 'l':
		log = fopen(words[2], "w");
		break;
#endif
	default:
		goto bad;
	}
	fprintf(log, "%s %d\n", count, 1.5 / count);
	return 0;
bad:
	return -1;
}
