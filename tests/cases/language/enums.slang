// Values, underlying types, flags, casts and switches.
//! buffer result zeros 13
import imports.output;

enum Colour : uint8_t { Red, Green = 5, Blue, Last = Blue + 2 }
[Flags] enum Side { Left, Right, Top }
[UnscopedEnum] enum Level { Low = -1, High }
extension Colour { float brightness() { return float(int(this)) / 2; } }
float tagOf<E : __EnumType>(E value) { return float(value); }
int sized<let C : Colour>() { return int(C); }
float name(Colour colour)
{
    switch (colour)
    {
    case Colour.Red: return 1;
    case Colour::Blue: return 3;
    default: return 0;
    }
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(int(Colour.Blue)); put(int(Colour.Last)); put(sizeof(Colour));
    //! expect result = 6 8 1
    put(int(Side.Left | Side.Top)); put((Side.Top & Side.Right) == Side(0));
    //! expect result = 5 1
    put(int(Low)); put(High > Low);
    //! expect result = -1 1
    put(Colour.Green.brightness()); put(tagOf(Colour.Blue)); put(sized<Colour.Green>());
    //! expect result = 2.5 6 5
    put(name(Colour(late(6)))); put(name(Colour(late(5))));
    //! expect result = 3 0
}
