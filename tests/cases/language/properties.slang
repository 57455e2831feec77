// Getters and setters are called once for each read and write, and work through interfaces.
//! buffer result zeros 7
import imports.output;

interface IScaled { property float scale { get; set; } }
struct Stored : IScaled { float scale; }
struct Halved : IScaled
{
    float whole;
    float2 corner;
    property scale : float { get { return whole / 2; } set(value) { whole = 2 * value; } }
    property float2 flipped { get { return corner.yx; } set { corner = newValue.yx; } }
    property float first { ref { return corner.x; } }
}
struct Grid
{
    float cells[4];
    __subscript(int row, int column) -> float
    {
        get { return cells[2 * row + column]; }
        set { cells[2 * row + column] = newValue; }
    }
}
void triple<T : IScaled>(inout T value) { value.scale *= 3; }
void negate(inout float x) { x = -x; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Stored stored = { 2 };
    Halved halved = { 8, { 1, 2 } };
    triple(stored);
    triple(halved);
    put(stored.scale); put(halved.whole);
    //! expect result = 6 24
    halved.flipped.x = 5;
    halved.first += 2;
    negate(halved.scale);
    put(halved.corner); put(halved.whole);
    //! expect result = 3 5 -24
    Grid grid = {};
    grid[1, late(0)] = 4;
    grid[1, 0]++;
    put(grid.cells[2]);
    //! expect result = 5
}
