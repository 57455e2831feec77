//! compiles
//! flags -capability spvShaderInvocationReorderNV
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float> data;
struct Payload { float light; }

[shader("raygeneration")]
void computeMain()
{
    Payload payload = {1};
    RayDesc ray = {0, 0, float3(0, 0, 1), 100};
    let hit = HitObject.TraceRay(scene, RAY_FLAG_NONE, 0xFF, 0, 1, 0, ray, payload);
    ReorderThread(hit, hit.GetInstanceID(), 4);
    HitObject.Invoke(scene, hit, payload);
    if (hit.IsHit()) data[0] = hit.GetAttributes<BuiltInTriangleIntersectionAttributes>().barycentrics.x;
    data[1] = payload.light + HitObject.MakeMiss(1, hit.GetRayDesc()).GetObjectToWorld3x4()[0].w;
    data[2] = HitObject.MakeHit(0, scene, 1, 2, 3, 0, ray, payload).GetPrimitiveIndex();
    TraceMotionRay(scene, RAY_FLAG_NONE, 0xFF, 0, 1, 0, ray, 0.5, payload);
}
