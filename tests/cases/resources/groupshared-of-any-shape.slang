//! buffer result zeros 4
//! expect result = 1013 10 1007 4

struct Cell { float2x2 turn; bool odd; }

groupshared Cell cells[4];
groupshared uint arrived;
RWStructuredBuffer<float> result;

[numthreads(4, 1, 1)]
void computeMain(uint id : SV_GroupIndex)
{
    cells[id] = {float2x2(0, 0, id * 3, 0), id % 2 == 1};
    if (id == 0)
        arrived = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(arrived, 1);
    GroupMemoryBarrierWithGroupSync();
    let other = cells[3 - id];
    result[id] = other.turn[1][0] + (other.odd ? 1000 : 0) + arrived;
}
