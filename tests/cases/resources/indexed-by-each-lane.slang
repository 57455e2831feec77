//! compiles

Texture2D<float> maps[];
SamplerState smooth;
RWStructuredBuffer<float> results[];

[numthreads(8, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    results[NonUniformResourceIndex(id)][0] = maps[NonUniformResourceIndex(id)].SampleLevel(smooth, 0.5, 0);
}
