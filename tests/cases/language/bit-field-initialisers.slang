// The implicit constructor skips bit fields, and any other list fills whole words. The values are slangc's.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 7
//! expect result = 0 7 7 1 2 3 0
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

struct Mixed { uint low : 3; uint high : 5; int whole; uint last : 4; }

[numthreads(1, 1, 1)]
void computeMain()
{
    Mixed a = { 7 }; //! warning skip the bit fields
    put(a.low);
    put(a.whole);
    Mixed b = { 15, 2, 3 }; //! warning skip the bit fields
    put(b.low);
    put(b.high);
    put(b.whole);
    put(b.last);
    Mixed c = { 0 };
    put(c.high);
}
