// Each of these flags changes what the source means.
//! flags -disable-short-circuit -unscoped-enum -zero-initialize -std 2026
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 4
//! expect result = 3 1 60 4
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

enum Side { Left, Right }
struct Lamp { int power = 60; int wear; }
static int calls = 0;
int next() { return ++calls; }

[numthreads(1, 1, 1)]
void computeMain()
{
    bool both = input[0] > 0 && next() > 0;
    int either = input[0] > 0 ? next() : next();
    put(calls);
    put(int(Right));
    Lamp lamps[2];
    put(lamps[1].power);
    put((4, 5)._0);
}
