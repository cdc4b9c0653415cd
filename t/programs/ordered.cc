// Constructors, virtual functions, templates, an initialiser and an exception.
#include <cstdio>
#include <stdexcept>

#define KEPT __attribute__((noinline))

static volatile int sink = 3;

struct Shape {
	KEPT Shape(int size);
	virtual ~Shape();
	virtual int area() const;
	virtual int unused() const;
	int size;
};

Shape::Shape(int size) : size(size + sink)
{
}

Shape::~Shape()
{
	sink = 0;
}

int Shape::unused() const
{
	return size + 17;
}

KEPT int Shape::area() const
{
	if (size > 100)
		throw std::range_error("large");
	return size * size;
}

template <typename T> KEPT T twice(T value)
{
	return value + value + sink;
}

Shape global(2);

int main()
{
	try {
		std::printf("%d\n", twice(global.area()));
		Shape(200).area();
	} catch (const std::exception &error) {
		std::puts(error.what());
	}
}
