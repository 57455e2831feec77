//! groups 2
//! buffer o zeros 4
//! expect o = 0 1 10 11
RWStructuredBuffer<float> o;
in uint3 group : SV_GroupID;
in uint lane : SV_GroupIndex;
static uint first = 2 * group.x;

[numthreads(2, 1, 1)]
void computeMain() { o[first + lane] = 10 * group.x + lane; }
