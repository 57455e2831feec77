// `a op= b` works in the type of `a`, and `a = b` gives what `a` then holds. The values are slangc's.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 10
//! expect result = 7 -3 3 14 6 7 1 16 12 26
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

struct Doubling
{
    int held;
    uint nibble : 4;
    property int twice { get { return held; } set { held = 2 * newValue; } }
}

int reset(inout Doubling it) { it.held = 100; return 1; }
void add(inout int to, int amount) { to += amount; }

[numthreads(1, 1, 1)]
void computeMain()
{
    int a = input[7];
    a *= 1.5; //! warning cut to `int`
    put(a);
    int b = -input[7];
    b /= uint(input[2]);
    put(b);
    uint8_t c = uint8_t(input[7]);
    c /= 258;
    put(c);
    int2 d = input[7];
    d *= float2(1.5, 2.5); //! warning cut to `int`
    put(d.y);
    Doubling e = {};
    put(e.twice = 3);
    put(e.twice += 1);
    put(e.nibble = 17);
    put(e.nibble += 15);
    // A property is read before the operand, or a later argument, is evaluated.
    e.held = 5;
    e.twice += reset(e);
    put(e.held);
    add(e.twice, reset(e));
    put(e.held);
}
