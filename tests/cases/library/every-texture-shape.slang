// Each group of members gives valid SPIR-V on each shape that has it.
//! compiles
RWStructuredBuffer<float4> result;
SamplerState plain;
SamplerComparisonState comparing;
Texture1D line1;
Texture1DArray lines;
Texture2D<half4> small;
DepthTexture2D depth;
DepthTextureCubeArray cubes;
TextureCube<float3> cube;
Texture2DMS<int2> multi;
Texture2DMSArray multis;
Sampler2D combined;
Sampler2DArrayShadow shadows;
Buffer<uint> typed;
RWBuffer<half2> halves;
RWTexture1DArray<float> rows;
WTexture3D<uint4> volume;
RWTexture2DMS<float4> samples;
Texture2D many[4];

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain(uint3 id : SV_DispatchThreadID)
{
    let at = float4(id, 1);
    float4 sum = line1[id.x] + line1.SampleLevel(plain, at.x, 0, 1) + lines.SampleGrad(plain, at.xy, 1, 1);
    sum += small.SampleLevel(plain, at.xy, 0) + small.GatherGreen(plain, at.xy, int2(1, 0));
    sum += depth.SampleCmpLevelZero(comparing, at.xy, 0.5, int2(1, 1)) + depth.GatherCmp(comparing, at.xy, 0.5);
    sum += cubes.SampleCmpLevel(comparing, at, 0.5, 1) + cube.SampleLevel(plain, at.xyz, 0).x + cube.Gather(plain, at.xyz);
    sum += multi.Load(int2(id.xy), 1, int2(0, 1)).x + multis[id, 2] + typed[id.x];
    sum += combined.SampleLevel(at.xy, 0) + combined[id.xy] + combined.GatherAlpha(at.xy);
    sum += shadows.SampleCmpLevelZero(at.xyz, 0.5) + many[NonUniformResourceIndex(id.x)][id.yz];

    uint4 size;
    line1.GetDimensions(size.x);
    typed.GetDimensions(size.y);
    combined.GetDimensions(size.z, size.w);
    sum += size;
    multis.GetDimensions(size.x, size.y, size.z, size.w);
    sum += size;
    cubes.GetDimensions(0, size.x, size.y, size.z, size.w);
    result[0] = sum + size;

    halves[id.x] += 1.0h;
    rows[id.xy] = sum.x;
    volume.Store(id, size);
    samples[id.xy, 1] = samples[id.xy, 0];
}
