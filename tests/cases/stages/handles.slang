//! compiles
struct Material { Texture2D.Handle albedo; DescriptorHandle<StructuredBuffer<float>> gains; uint mask; }
ConstantBuffer<Material> material;

[shader("fragment")]
float4 computeMain(float2 uv : UV) : SV_Target
{
    Texture2D mask = ResourceDescriptorHeap[material.mask];
    SamplerState filter = SamplerDescriptorHeap[1];
    return nonuniform(material.albedo).Sample(filter, uv) * mask.Sample(filter, uv) * material.gains[1];
}
