// Corners of the language reference. The values are slangc's.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 15
//! expect result = 42 12 7 0 3 1000 4660 1 3 3 0 4 6 7 2
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

struct Pair { int value; }
int operator,(Pair a, Pair b) { return 42; }
__prefix int operator&(Pair a) { return 12; }

enum Level { Low = 2 }
extension Level { __init(float2 v) { this = (Level)int(v.y); } }

int wrapped(Optional<int> x) { return 1; }
int wrapped(float x) { return 2; }

struct Spread { int3 all; int second; int third; }
struct Base { int a = 2; int k = 5; }
struct Derived : Base { int b; }

[numthreads(1, 1, 1)]
void computeMain()
{
    Pair p = { 1 };
    put((p, p));
    put(&p);
    put(int(Level(float2(1, 7))));
    put(~(input[1] > 0));
    var negated = !input[0];
    negated += 2;
    put(negated);
    put(1_000);
    put('\x{1234}');
    put(0x1.ffffffp0 < 2 && 8388608.5000000000000000001 > 8388608.0);
    put(float[](1, 2, 3).getCount());
    Spread spread = { 3, 4 };
    put(spread.all.z);
    Derived derived = { {}, 4, 3 };
    put(derived.a);
    put(derived.k);
    float2x2 rows = { 6, 7 };
    put(rows[0][1]);
    put(rows[1][0]);
    put(wrapped(input[1] > 0));
}
