// No derivative is taken of the shaders that a ray runs. slangc accepts these, so each gets a warning.
//! compiles
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float> data;
struct Light : IDifferentiable { float amounts[2]; }
struct Hit { float distance; }

[Differentiable] float f(float x)
{
    Light light = { { x, 1 } }, meant = light;
    CallShader(0, light); //! warning `CallShader<Light>` is not differentiable
    no_diff CallShader(1, meant);
    Hit hit = {};
    TraceRay(scene, 0, 0xFF, 0, 0, 0, { float3(2 * x), 0, float3(0, 0, 1), 9 }, hit); //! warning is not differentiable
    return light.amounts[0] + meant.amounts[0] + hit.distance;
}

[shader("raygeneration")]
void computeMain() { data[1] = fwd_diff(f)(diffPair(data[0], 1)).d; }
