/* For hand-written line profiles, which count from the line of each function's name. */
#include <stdio.h>

int (*volatile action)(int);
volatile int seen;

__attribute__((noinline)) int triple(int n)
{
	return 3 * n + seen;
}

__attribute__((noinline)) int idle(int n)
{
	return n / 7;
}

static inline int seventh(int n)
{
	return n / 7;
}

__attribute__((noinline)) int work(int n)
{
	int sum = seen;

	for (int i = 0; i < n; i++) {
		sum += action(i);
		if (seen)
			printf("%d %d\n", idle(sum), puts("rare"));
		sum = seventh(sum);
	}
	return sum;
}

int main(int argc, char **argv)
{
	action = triple;
	return printf("%d\n", work(1000 * argc)) < 0 || !argv;
}
