// Functions of each kind of name. Built with -DKEEP they stay real, which shows their symbols.
#include <string>

#ifdef KEEP
#define F __attribute__((noinline))
#else
#define F inline __attribute__((always_inline))
#endif

volatile long sink;

struct Point {
	F explicit Point(int at)
	{
		sink = at;
	}
	F ~Point()
	{
		sink++;
	}
};

namespace outer
{
struct Shape {
};
enum Colour {
	RED
};
static F void nested(const Shape &, Shape *, const Shape *, Colour)
{
	sink += 2;
}
} // namespace outer

namespace
{
struct Hidden {
	F explicit Hidden(const char *text, const char **)
	{
		sink += *text;
	}
	F ~Hidden()
	{
		sink += 3;
	}
	F void look(const Hidden &, outer::Shape &&) const
	{
		sink += 4;
	}
	F void operator()(bool)
	{
		sink += 5;
	}
};

F void loose(Point *, std::size_t)
{
	sink += 6;
}
} // namespace

static F void overloaded()
{
	sink += 7;
}
static F void overloaded(const unsigned char, double)
{
	sink += 8;
}
static F void with_template(const std::string *)
{
	sink += 9;
}
static F void never()
{
	sink += 10;
}

int main(int argc, char **argv)
{
	Point point(argc);
	Hidden hidden(*argv, nullptr);
	outer::Shape shape;

	outer::nested(shape, &shape, &shape, outer::RED);
	hidden.look(hidden, outer::Shape());
	hidden(true);
	loose(&point, 1);
	overloaded();
	overloaded(1, 2);
	with_template(nullptr);
	if (argc > 5)
		never();
}
