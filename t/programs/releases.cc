// Two releases of a program: compile with -DRELEASE=1 or 2.
#define KEPT __attribute__((noipa))

volatile int sink;

#if RELEASE == 1
typedef int Count;
#else
typedef long Count;

KEPT void third_level()
{
	sink += 9;
}

KEPT void second_level()
{
	third_level();
	sink += 8;
}

KEPT void added()
{
	second_level();
	sink += 7;
}

KEPT void unrelated()
{
	sink += 6;
}
#endif

KEPT void unused()
{
	sink += 5;
}

KEPT void resigned(Count count)
{
	sink += count;
}

KEPT void caller()
{
	if (sink < 0)
		unused();
#if RELEASE == 2
	added();
#endif
	sink += 3;
}

KEPT void last()
{
	sink += 2;
}

int main()
{
	resigned(1);
	caller();
	last();
	return 0;
}
