//! flags -matrix-layout-column-major -fvk-use-scalar-layout
//! buffer inBuffer = 0 1 2 3 4 5 0 1 2 3 4 5 0 1 2 3 4 5
//! buffer behindPointer = 0 1 2 3 4 5
//! buffer result zeros 10
//! expect result = 1 3 5 3 1 3 5 3 1 2
//! expect inBuffer = 10 20 11 21 12 22
//! expect behindPointer = 10 20 11 21 12 22

struct Three
{
    float2x3 usual;
    row_major int2x3 byRows;
    column_major float2x3 byColumns;
}

RWStructuredBuffer<Three> inBuffer;
uniform float2x3* behindPointer;
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    let row = inBuffer[0].usual[id + 1];
    let pointedRow = (*behindPointer)[id + 1];
    for (int i = 0; i < 3; i++)
    {
        result[i] = row[i];
        result[4 + i] = pointedRow[i];
    }
    result[3] = inBuffer[0].usual[id + 1][id + 1];
    result[7] = (*behindPointer)[id + 1][id + 1];
    result[8] = asfloat(inBuffer[0].byRows[0][1]);
    result[9] = inBuffer[0].byColumns[0][1];
    inBuffer[0].usual = float2x3(10, 11, 12, 20, 21, 22);
    *behindPointer = float2x3(10, 11, 12, 20, 21, 22);
}
