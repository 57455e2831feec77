// Each word holds its own number, so a field shows where it was read from.
//! uniforms 0.0 1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0 9.0 10.0 11.0 12.0 13.0 14.0 15.0 16.0 17.0 18.0 19.0 20.0 21.0 22.0 23.0 24.0 25.0 26.0 27.0 28.0 29.0 30.0 31.0
//! buffer result zeros 8
//! expect result = 0 6 7 8 16 21 24 29

struct Small { float only; }

uniform float first;
uniform float3 aligned;
uniform float inItsPadding;
uniform Small nested;
uniform float spread[2];
uniform float2x2 byColumns;
uniform float2 pair;
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    float read[] = {first, aligned.z, inItsPadding, nested.only, spread[id + 1], byColumns[1][0], byColumns[0][1], pair.y};
    for (int i = 0; i < 8; i++)
        result[i] = read[i];
}
