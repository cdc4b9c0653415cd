// flags: --enable=style --template=gcc
#include <memory>
#include <string>

namespace drawing {
class Shape {
public:
	Shape(std::string name) { label = name; }
	virtual double area() const = 0;
	std::string name() { return label; }

protected:
	std::string label;
	int layer;
};

class Square : public Shape {
public:
	explicit Square(double side) : Shape("square"), side(side), corners(new int[4]) {}
	~Square() { delete corners; }
	double area() const override { return side * side; }
	bool operator<(const Square &other) const { return side < other.side; }

private:
	double side;
	int *corners;
};
}

double measure(double side)
{
	try {
		std::unique_ptr<drawing::Shape> shape(new drawing::Square(side));
		if (side < 0)
			throw side;
		return shape->area();
	} catch (double) {
		return 0;
	}
}
