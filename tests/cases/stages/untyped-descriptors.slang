//! compiles
[[vk::binding(0)]] __DynamicResource anything[];
[[vk::binding(1)]] RWStructuredBuffer<float4> data;
struct Vertex { nointerpolation [[vk::location(2)]] uint which; }

RaytracingAccelerationStructure sceneAt(uint2 address)
{
    return spirv_asm { result : $$RaytracingAccelerationStructure = OpConvertUToAccelerationStructureKHR $address };
}

[shader("fragment")]
float4 computeMain(Vertex v) : SV_Target
{
    ByteAddressBuffer bytes = anything[v.which];
    Texture2D picture = anything[v.which + 1];
    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    query.TraceRayInline(sceneAt(bytes.Load2(0)), 0, 0xFF, {0, 0, float3(0, 0, 1), 100});
    query.Proceed();
    return picture[uint2(query.CommittedStatus())];
}
