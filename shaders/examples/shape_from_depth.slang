// The depth of a blend of spheres, by marching a ray. Its gradient flows back through the march.
import ombre;

struct Sphere : IDifferentiable
{
    float3 center;
    float radius;
}

static const float kFar = 2;

[Differentiable]
float distanceTo(DiffBuffer<Sphere> spheres, float3 point)
{
    let sharpness = 16.0;
    float sum = exp(sharpness * (point.z - kFar + 1));  // A wall behind them, where every ray ends.
    for (int i = 0; i < spheres.getCount(); i++)
        sum += exp(sharpness * (spheres[i].radius - distance(point, spheres[i].center)));
    return -log(sum) / sharpness;
}

[Differentiable]
float depth(no_diff float2 pixel, DiffBuffer<Sphere> spheres)
{
    float t = 0;
    for (int i = 0; i < 16; i++)
        t += distanceTo(spheres, float3(pixel, t - 1));
    return t;
}
