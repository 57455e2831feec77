//! buffer items = 0 1 2 3 4 5 6 7
//! buffer result zeros 4
//! expect result = 1 2 5 6

struct Thin { float1x3 row; float3x1 column; }

StructuredBuffer<Thin> items;
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    let item = items[0];
    result[0] = items[0].row[id][id + 1];
    result[1] = item.row[0][2];
    result[2] = items[0].column[id + 1][id];
    result[3] = item.column[2][0];
}
