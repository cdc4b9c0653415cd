// Every kind of direct call, and some branches that are none.
#include <cstdio>
#include <map>
#include <string>

#define APART __attribute__((noinline))

extern "C" {
volatile int sink;
void (*hook)();

APART static int nearby(int n)
{
	return sink += n;
}
APART int tail(int n)
{
	return nearby(n + 1);
}
APART int recurse(int n)
{
	return n > 1 ? recurse(n - 1) ^ recurse(n - 2) ^ sink : n;
}
APART __attribute__((cold)) void complain(int n)
{
	sink = std::printf("%d\n", n);
}
APART void addressed()
{
	sink = 1;
}

APART int split(int n)
{
	if (n == 77) {
		complain(n);
		complain(n + sink);
	}
	return tail(n) + 1;
}

APART void indirect()
{
	hook();
	hook = addressed;
}
}

int main(int argc, char **argv)
{
	std::map<std::string, int> seen;

	hook = addressed;
	indirect();
	for (int i = 0; i < argc; i++)
		seen[argv[i]] += split(i) + recurse(i);
	return seen.empty();
}
