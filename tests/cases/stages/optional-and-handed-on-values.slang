//! compiles
struct Vertex { float4 position : SV_Position; uint instance : SV_InstanceID; }
struct Pixel
{
    float4 color : SV_Target;
    Conditional<float, true> depth : SV_Depth;
    Conditional<uint, false> mask : SV_Coverage;
}
[[vk::image_format("r11g11b10f")]] RWTexture2D<float3> glow;

[shader("fragment")]
Pixel computeMain(Vertex v) { return {float4(glow[uint2(v.instance)], 1), v.position.z, 0}; }
