//! compiles
Texture2D plain, layers[8];
SamplerState smooth, sharp;

Texture2D pick(uint which)
{
    if (which > 8) return plain;
    if (which > 4) return layers[NonUniformResourceIndex(which - 4)];
    return layers[NonUniformResourceIndex(which)];
}

[shader("fragment")]
float4 computeMain(float2 uv : UV, uint which : WHICH) : SV_Target
{
    let picture = pick(which);
    uint2 size;
    picture.GetDimensions(size.x, size.y);
    return picture.Sample(uv.x > 0 ? smooth : sharp, uv) + picture[size / 2];
}
