// Cloth: the bending energy of the two triangles at each diagonal of a sheet, with forces scattered to its vertices.
//! groups 1024
//! buffer offsets uniform 198147 -0.2 0.2
//! buffer forces zeros 198147
//! buffer energies zeros 65536
//! compare forces
[[vk::binding(0)]] StructuredBuffer<float> offsets;
[[vk::binding(1)]] RWStructuredBuffer<Atomic<float>> forces;
[[vk::binding(2)]] RWStructuredBuffer<float> energies;

static const uint kQuads = 256;

uint addressOf(uint2 vertex) { return 3 * (vertex.y * (kQuads + 1) + vertex.x); }

[BackwardDerivative(positionBackward)]
float3 position(uint2 vertex)
{
    uint at = addressOf(vertex);
    return float3(float2(vertex), 0) + float3(offsets[at], offsets[at + 1], offsets[at + 2]);
}

void positionBackward(uint2 vertex, float3 d)
{
    for (int axis = 0; axis < 3; axis++)
        forces[addressOf(vertex) + axis].add(d[axis]);
}

[Differentiable]
float energy(uint quad)
{
    uint2 corner = uint2(quad % kQuads, quad / kQuads);
    float3 origin = position(corner);
    float3 hinge = position(corner + 1) - origin;
    float3 left = cross(position(corner + uint2(1, 0)) - origin, hinge);
    float3 right = cross(hinge, position(corner + uint2(0, 1)) - origin);
    float angle = atan2(dot(cross(left, right), normalize(hinge)), dot(left, right));
    return angle * angle * dot(hinge, hinge) / (length(left) + length(right));
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { energies[id.x] = energy(id.x); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(energy)(id.x, -1.0); }
