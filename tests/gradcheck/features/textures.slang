//! check --samples 8
// The interpreter must read the texel that the device does, for each shape and each way of reading.

Texture2D<float3> colors;
Texture1DArray<float2> rows;
Texture3D<half> volume;
Texture2D<int> counts;
Sampler2D combined;
[format("r32f")] RWTexture2D<float> scratch;
Buffer<float2> line;
SamplerState filter;

[Differentiable]
float3 loads(float x, int2 at)
{
    let color = no_diff colors.Load(int3(at, 0), int2(2, 1));
    let others = no_diff rows[at].y + no_diff volume[uint3(at, 3)] + no_diff scratch[at.yx] + no_diff line[at.x].y;
    return x * color * others * counts[at];
}

[Differentiable]
float3 samples(float3 at)
{
    let color = no_diff colors.SampleLevel(filter, at.xy, 2, int2(-1, 3));
    let row = no_diff rows.SampleLevel(filter, float2(at.x, 8 * at.z), 0);
    let slanted = no_diff combined.SampleGrad(at.yz, at.xx, at.zz);
    return at * (color + row.x + slanted.w + no_diff volume.SampleLevel(filter, at, 0));
}

[Differentiable]
float blended(Texture2D<float> image, float2 uv)
{
    uint width, height, levels;
    image.GetDimensions(0, width, height, levels);
    let at = frac(uv) * float2(width - levels, height - levels);
    let corner = uint2(at);
    let left = no_diff image[corner];
    return lerp(left, no_diff image[corner + 1], frac(at.x) * frac(at.y));
}
