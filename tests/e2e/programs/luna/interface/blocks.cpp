#include "ucenv.h"

using namespace luna::ucenv;

namespace
{
struct Point {
    double x;
    int y;
};
} // namespace

extern "C" void make_block(OutputDF &block, int count)
{
    auto *cells = block.create<long>(count, 1L);
    cells[count - 1] = count;
}

extern "C" void show_block(const InputDF &block)
{
    const auto *cells = block.getData<long>();
    printf("block of %zu: %ld %ld\n", block.getSize(), cells[0], cells[2]);
}

extern "C" void make_point(OutputDF &point)
{
    point.set(Point{1.0, 2});
}

extern "C" void show_point(const InputDF &point)
{
    printf("point %.1f %d\n", point.getValue<Point>().x, point.getValue<Point>().y);
}
