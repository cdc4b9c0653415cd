// Functions that profilers print in awkward ways. It needs no C++ library.
#define KEEP __attribute__((noipa))

namespace shapes
{
volatile int sink;

KEEP int area(int side)
{
	return side * side;
}

KEEP int area(double radius)
{
	sink = 1;
	sink = 2;
	return static_cast<int>(3 * radius * radius);
}

template <typename T> struct box {
	KEEP box()
	{
		sink = 3;
	}
	KEEP int operator<<(T shift)
	{
		return sink << shift;
	}
};

template <typename T> KEEP int measure()
{
	return sizeof(T);
}
} // namespace shapes

KEEP __attribute__((cold)) void complain(int code)
{
	shapes::sink = code;
}

KEEP int check(int value)
{
	if (value == 3) {
		complain(value);
		complain(value + 1);
	}
	return shapes::area(value) + 1;
}

KEEP int fib(int n)
{
	if (n < 2)
		return n;

	const int sum = fib(n - 1) + fib(n - 2);

	shapes::sink = sum;
	return sum;
}

KEEP int rusty() __asm__("_ZN4core3ptr25drop_in_place$LT$Item$GT$17h0123456789abcdefE");
int rusty()
{
	return 4;
}

extern "C" KEEP int old_name()
{
	return 5;
}
extern "C" int real_name() __attribute__((alias("old_name")));

KEEP int never_called()
{
	return 6;
}

int main()
{
	shapes::box<int> box;
	int sum = (box << 1) + rusty() + old_name() + shapes::measure<shapes::box<int>>();

	for (int i = 0; i < 10; i++)
		sum += check(i) + shapes::area(0.5 * i);
	return fib(5) + sum == 0;
}
