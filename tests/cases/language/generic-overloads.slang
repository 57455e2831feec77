// An unconstrained generic costs more than spreading a scalar, and fewer generic parameters beat a nearer scope.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 7
//! expect result = 2 1 2 2 1 5 2
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

int spread<T>(T x) { return 1; }
int spread(int2 x) { return 2; }

int nearer(int x) { return 1; }
namespace inner
{
    int nearer<T : IArithmetic>(T x) { return 2; }
    int call() { return nearer(1); }
}

int packed<each T>(expand each T x) { return 1; }
int packed(float x) { return 2; }

int constrained<each T>(expand each T x) { return 1; }
int constrained<T : __BuiltinFloatingPointType>(T x) { return 2; }

struct Sum
{
    constexpr int value = 0;
    static int get(Sum sum) { return sum.value; }
    int get() { return get(this); }
}

int shaped<T : IFloat>(T x) { return 1; }
int shaped(vector<int16_t, 2> x) { return 2; }

int widened(float x) { return 1; }
int widened(uint x) { return 2; }

[numthreads(1, 1, 1)]
void computeMain()
{
    put(spread(input[1]));
    put(inner.call());
    put(packed(input[1]));
    put(widened(true));
    put(constrained(input[1])); // Widening `T` costs as much again as converting the argument.
    Sum sum = {};
    sum.value = 5;
    put(sum.get());
    put(shaped(int2(input[1])));
}
