// DiffBuffer as a parameter and as a global, and a differentiable entry point.
//! check --samples 6 --effects
//! check gather scatter --samples 4 --effects --threads 12 --with-value
//! check blur --samples 4 --effects --groups 2 --no-float-atomics
import ombre;

struct Point : IDifferentiable { float2 at; int label; float mass; }

DiffBuffer<float> source;
RWDiffBuffer<float> target;

[Differentiable] float gather(DiffBuffer<Point> points, int i, float2 from)
{
    return points[i].mass * distance(points[i + 1].at, from) + points[0].label * points[0].mass;
}

[Differentiable] void scatter(RWDiffBuffer<float2> into, uint i, float x) { into[i] = into[i].yx * x * source[i % 3]; }

[Differentiable] [shader("compute")] [numthreads(4, 2, 1)]
void blur(uint index: SV_GroupIndex, uint3 group: SV_GroupID, uniform float sharpness)
{
    uint at = 8 * group.x + index;
    target[at] = source[at] * exp(no_diff sharpness * source[at + 1]);
}
