// The atomics of byte buffers beyond 32-bit integers, and pointers with promises.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! buffer bytes zeros 4
//! buffer numbers = 3 4
//! expect verdict = 1 0 0
//! expect numbers = 3 7
#include "checks.slangh"

RWByteAddressBuffer bytes;
uniform float* numbers;
groupshared uint note;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    let big = uint64_t(U(1)) << 40;
    uint64_t found;
    bytes.InterlockedAddI64(0, int64_t(big));
    bytes.InterlockedOr64(0, 1ull, found);
    HOLDS(found == big && bytes.InterlockedMaxU64(0, 2 * big) == big + 1);
    bytes.InterlockedCompareExchangeU64(0, 2 * big, 5, found);
    HOLDS(found == 2 * big && bytes.Load<uint64_t>(0) == 5);

    float before;
    bytes.InterlockedExchangeFloat(8, 1.5, before);
    bytes.InterlockedCompareStoreFloatBitwise(8, 1.5, 2.5);
    NEAR(float2(before, bytes.LoadAligned<float>(8)), float2(0, 2.5));

    let constant = ConstBufferPointer<float>.fromUInt(ConstBufferPointer<float>(numbers).toUInt());
    HOLDS(constant.isValid() && constant[0] == 3);
    storeAligned<4>(numbers + 1, constant.get() + loadAligned<4>(numbers + 1));

    note = U(9);
    HOLDS(workgroupUniformLoad(note) == 9);
    let handle = Texture2D.Handle(uint2(U(1), 2));
    HOLDS(uint2(handle).y == 2 && handle < Texture2D.Handle(uint2(1, 3)));
}
