// isnan and isinf, on the bit patterns at the edges of each class.
//! buffer bits:uint = 0x7F7FFFFF 0x7F800000 0xFF800000 0x7F800001 0xFFC00000 0x7FEFFFFF 0xFFF00000 0xFFF80000 0 1
//! buffer result:int zeros 14
//! expect result:int = 0 2 2 1 1  0 2 1 1  2 2 2 1 0
StructuredBuffer<uint> bits;
RWStructuredBuffer<int> result;

int classOf<T : __BuiltinFloatingPointType>(T x) { return int(isnan(x)) + 2 * int(isinf(x)); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    for (int i = 0; i < 5; i++) result[i] = classOf(asfloat(bits[i]));
    for (int i = 0; i < 3; i++) result[5 + i] = classOf(asdouble(bits[8], bits[5 + i]));
    result[8] = classOf(asdouble(bits[9], bits[6]));
    let large = half(bits[9] * 60000.0);
    result[9] = classOf(large * large);
    result[10] = classOf(half(asfloat(bits[1])));
    result[11] = classOf(half(asfloat(bits[2])));
    result[12] = classOf(half(asfloat(bits[4])));
    result[13] = classOf(large);
}
