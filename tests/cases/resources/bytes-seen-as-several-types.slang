//! buffer bytes:uint = 0x3F800000 0 0 0
//! buffer result zeros 3
//! expect result = 1 2.5 1.875
//! expect bytes:uint = 0x3F800000 0x40200000 7 1

RWByteAddressBuffer bytes;
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    result[0] = bytes.Load<float>(id);
    bytes.Store(4, 0x40200000u);
    result[1] = bytes.Load<float>(id + 4);
    result[2] = bytes.Load<half>(2);
    bytes.Store<uint64_t>(8, 0x100000007ull);
}
