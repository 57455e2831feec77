// Each thread reads its own element of arrays among the push constants.
//! set weights = 1 2 3
//! set corners = 10 20 30 40 50 60 70 80
//! buffer result zeros 4
//! expect result = 31 72 113 151
RWStructuredBuffer<float> result;

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID, uniform float weights[3], uniform float2 corners[2][2])
{
    float2 corner = corners[id / 2][id % 2];
    result[id] = weights[id % 3] + corner.x + corner.y;
}
